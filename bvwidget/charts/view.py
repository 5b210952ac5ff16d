"""Everything that the screen depends on, as one immutable value. changes.py makes the next."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

from bvwidget.core.data.dataset import Dataset
from bvwidget.core.evaluation.engine import Setting
from bvwidget.core.knob import Knob
from bvwidget.core.serialization import encode
from bvwidget.core.study import Study
from bvwidget.evaluator import Evaluator

#: Points can be edited in tables of up to this many rows.
EDITED_ROWS = 500


@dataclass(frozen=True, eq=False)
class View:
    evaluator: Evaluator
    setting: Setting
    threshold: float = 0.5
    tab: str = ""
    #: The names of those to show; None for all.
    panels: tuple[str, ...] | None = None
    controls: tuple[str, ...] | None = None
    enlarged: str = ""
    #: Whether validation errors and advice are hidden, for the class to guess.
    guess: bool = False
    many_fits: bool = False
    playing: bool = False
    pinned: "View | None" = None
    #: What the pointer does to points: "", "drag", "remove" or "add", and what it adds.
    tool: str = ""
    pen: Any = None
    #: The knob that was moved last.
    moved: str = ""
    #: The chosen (true, predicted) cell of the confusion matrix.
    cell: tuple[int, int] | None = None
    #: The settings from before each remedy that was applied.
    undo: tuple[Setting, ...] = ()
    revealed: bool = False
    #: The (data, model) pairs whose test error has been shown.
    looks: frozenset[tuple[str, str]] = frozenset()

    @property
    def study(self) -> Study:
        return self.evaluator.study

    @property
    def dataset(self) -> Dataset | None:
        return self.evaluator.given.dataset

    @property
    def params(self) -> dict[str, Any]:
        setting = self.setting
        return {**setting.params, "rows": setting.rows, "features": setting.features}

    @property
    def focus(self) -> str:
        """The knob that Play sweeps, and that bias² and variance are drawn against."""
        knobs = *self.study.knobs, "rows"
        return next(name for name in (self.moved, *(self.controls or ()), *knobs) if name in knobs)

    @property
    def is_editable(self) -> bool:
        study, features = self.study, self.setting.features
        few = len(features) <= 2 and features == study.family.features
        numbers = all(study.table.column(name).reading.how == "number" for name in features[:2])
        small = len(self.evaluator.given.y) <= EDITED_ROWS
        return few and numbers and small and study.solver(self.setting).inputs.continuous

    @property
    def look(self) -> tuple[str, str]:
        """The test set and the model that a test error would be of."""
        study, options = self.study, self.evaluator.options
        sealed = study.test_rows[:200]
        targets = self.evaluator.given.y.iloc[sealed].tolist()
        data = sealed.tolist(), [f"{y:.6g}" if isinstance(y, float) else str(y) for y in targets]
        rows = self.setting.rows if self.setting.rows < study.subsets.most else study.sample
        params = sorted(self.setting.params.items())
        model = (
            encode(options.model),
            study.target.task,
            options.scaling,
            rows,
            params,
            options.edits,
        )
        sample = options.reshuffles if study.sample else 0
        return _digest(data), _digest((*model, sample, self.setting.features))

    @property
    def times_looked(self) -> int:
        data = self.look[0]
        return sum(looked == data for looked, _ in self.looks)

    def knob(self, name: str) -> Knob:
        """A knob, with a place for its present value."""
        return self.study.knob(name).including(self.params[name])

    def shows(self, control: str) -> bool:
        return self.controls is None or control in self.controls

    def at(self, setting: Setting) -> "View":
        same = (setting.key, setting.rows) == (self.setting.key, self.setting.rows)
        return replace(self, setting=setting, revealed=self.revealed and same, playing=False)


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
