"""Everything that the screen depends on, as one immutable value."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import joblib

from bvwidget.analysis.confusion import check_threshold
from bvwidget.core.engine import Setting
from bvwidget.core.knob import Knob
from bvwidget.core.metrics import convert
from bvwidget.core.options import NAMES
from bvwidget.core.study import Study
from bvwidget.evaluator import Evaluator

#: The fields of a view that can be set by name.
SHOWN = "threshold", "tab", "cell", "undo", "revealed"
HINTS = (*NAMES, "threshold", "tab")


@dataclass(frozen=True, eq=False)
class View:
    evaluator: Evaluator
    setting: Setting
    threshold: float = 0.5
    tab: str = ""
    #: The knob that was moved last.
    moved: str = ""
    #: The chosen (true, predicted) cell of the confusion matrix.
    cell: tuple[int, int] | None = None
    #: The settings from before each remedy that was applied.
    undo: tuple[Setting, ...] = ()
    revealed: bool = False
    #: The models whose test error has been shown.
    looks: frozenset[str] = frozenset()

    @classmethod
    def open(cls, X: Any, y: Any, settings: Mapping[str, Any]) -> "View":
        options, params, shown = _part(settings)
        evaluator = Evaluator(X, y, **options)
        return cls(evaluator, evaluator.study.setting(params, HINTS))._showing(shown)

    @property
    def study(self) -> Study:
        return self.evaluator.study

    @property
    def params(self) -> dict[str, Any]:
        setting = self.setting
        return {**setting.params, "rows": setting.rows, "features": setting.features}

    def knob(self, name: str) -> Knob:
        """A knob, with a place for its present value."""
        return self.study.knob(name).including(self.params[name])

    @property
    def focus(self) -> str:
        """The knob to draw the decomposition against."""
        return (
            self.moved if self.moved in self.study.knobs else next(iter(self.study.knobs), "rows")
        )

    def changed(self, changes: Mapping[str, Any]) -> "View":
        """The view after a change of any options and params. Raises ValueError if one is bad."""
        options, params, shown = _part(changes)
        view = self
        if options:
            evaluator = self._with_options(options)
            setting = evaluator.study.setting({**self._carried(evaluator), **params}, HINTS)
            view = replace(self, evaluator=evaluator, setting=setting, undo=(), revealed=False)
            if evaluator.task != self.evaluator.task:
                view = replace(view, threshold=0.5, cell=None)
        elif params:
            view = self.at(self.study.change(self.setting, params, HINTS))
        moved = [name for name in params if name in view.study.knobs]
        return replace(view, moved=moved[0] if len(moved) == 1 else view.moved)._showing(shown)

    def at(self, setting: Setting) -> "View":
        same = (setting.key, setting.rows) == (self.setting.key, self.setting.rows)
        return replace(self, setting=setting, revealed=self.revealed and same)

    def reset(self, first: "View") -> "View":
        """The first view again. Looks at the test set cannot be taken back."""
        return replace(first, tab=self.tab, looks=self.looks, revealed=False)

    def _showing(self, shown: dict[str, Any]) -> "View":
        view = self
        if shown.get("undo") is ...:
            view, shown["undo"] = self.at(self.undo[-1]) if self.undo else self, self.undo[:-1]
        if "threshold" in shown:
            shown["threshold"] = check_threshold(self.study, shown["threshold"])
        if shown.get("revealed") and len(self.study.test_rows):
            shown["looks"] = self.looks | {self._model_name()}
        return replace(view, **shown)

    def _model_name(self) -> str:
        """Tells apart the models that test errors are of."""
        options, study = self.evaluator.options, self.study
        rows = self.setting.rows if self.setting.rows < study.subsets.most else study.sample
        model = study.family.label, study.target.task, options.scaling, rows
        return joblib.hash(
            repr((model, sorted(self.setting.params.items()), self.setting.features))
        )

    def _with_options(self, options: dict[str, Any]) -> Evaluator:
        """Options that were not named are kept for as long as they still make sense."""
        old = self.evaluator
        if not options.keys() & {"task", "model", "metric"}:
            return old.with_options(**options)
        unset = dict.fromkeys(("metric", "positive", "target_error"))
        new = old.with_options(**unset | options)
        kept = {name: getattr(old.options, name) for name in unset if name not in options}
        if new.task != old.task:
            return new
        if isinstance(kept.get("metric"), str) and kept["metric"] not in new.study.scoring.offered:
            del kept["metric"]
        goal = kept.pop("target_error", None)
        new = new.with_options(**kept)
        if goal is None:
            return new
        return new.with_options(target_error=convert(goal, old.study.metric, new.study.metric))

    def _carried(self, evaluator: Evaluator) -> dict[str, Any]:
        """The params that keep their meaning in another study."""
        old, setting, study = self.study, self.setting, evaluator.study
        model, before = evaluator.options.model, self.evaluator.options.model
        same_model = (model is before or model == before) and evaluator.task == self.evaluator.task
        carried = dict(setting.params) if same_model else {}
        if setting.rows < min(old.subsets.most, study.subsets.most):
            carried["rows"] = setting.rows
        if setting.features != old.family.features:
            carried["features"] = setting.features
        return carried


def _part(settings: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The options among these settings, the params, and what only changes what is shown."""
    parts: list[dict[str, Any]] = [{}, {}, {}]
    for name, value in settings.items():
        parts[0 if name in NAMES else 2 if name in SHOWN else 1][name] = value
    return parts
