"""Everything that the screen depends on, as one immutable value. transitions.py has the next."""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

from bvwidget.analysis.importance import importance
from bvwidget.charts.history import Change, PathStep
from bvwidget.charts.own_choice import OwnChoice
from bvwidget.core.data.dataset import Dataset
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.knob import Knob
from bvwidget.core.problem import Problem
from bvwidget.core.serialization import encode
from bvwidget.evaluator import Evaluator
from bvwidget.params import as_params

#: Points can be edited in tables of up to this many rows.
EDITED_ROWS = 500


@dataclass(frozen=True, eq=False)
class View:
    evaluator: Evaluator
    candidate: Candidate
    tab: str = ""
    #: The names of those to show; None for all.
    panels: tuple[str, ...] | None = None
    controls: tuple[str, ...] | None = None
    enlarged: str = ""
    #: Whether validation errors and advice are hidden, for the class to guess.
    guess: bool = False
    many_fits: bool = False
    playing: bool = False
    #: Whether Play would go on from here.
    is_paused: bool = False
    #: Whether the validation rows are drawn beside the fitted model.
    held_back: bool = True
    pinned: View | None = None
    #: What the pointer does to points: "", "drag", "remove" or "add", and what it adds.
    tool: str = ""
    pen: Any = None
    #: The knob of this model that was moved last.
    moved: str = ""
    #: The chosen (true, predicted) cell of the confusion matrix.
    cell: tuple[int, int] | None = None
    #: The column that the prediction is drawn against; None for the most important.
    column: Hashable = None
    #: What Apply, Improve, a click on a model and edits of points have changed, oldest first.
    undo: tuple[Change, ...] = ()
    #: The steps that Improve took, whether it is still at work, and whether it was stopped.
    path: tuple[PathStep, ...] = ()
    improving: bool = False
    is_cut_short: bool = False
    #: The view that Improve set out from, while it is at work.
    origin: View | None = None
    #: How many of the paths that it finds, one after another, have been on screen.
    paths_shown: int = 0
    #: The user's own estimator. It stays in the picker, and among the models that are compared.
    own: OwnChoice | None = None
    revealed: bool = False
    #: Whether any split that was on screen had other test rows. Reset cannot take that back.
    is_test_seen: bool = False
    #: The (data, model) pairs whose test error has been shown.
    looks: frozenset[tuple[str, str]] = frozenset()
    #: For a mystery model: the least error that its simulated data allows. The learning curve and
    #: the sum then show only what was measured, and give no remedy away.
    known_floor: float | None = None
    #: For a rough view: the full view that it approximates.
    final: View | None = None

    @property
    def is_mystery(self) -> bool:
        return self.known_floor is not None

    @property
    def problem(self) -> Problem:
        return self.evaluator.problem

    @property
    def dataset(self) -> Dataset | None:
        return self.evaluator.given.dataset

    @property
    def params(self) -> dict[str, Any]:
        return as_params(self.candidate)

    @property
    def sample(self) -> int | None:
        """How many rows the curves use, if that is only a sample."""
        return self.problem.splitting_of(self.candidate).sample

    @property
    def focus(self) -> str:
        """The knob that Play sweeps, and that bias² and variance are drawn against."""
        knobs = *self.candidate.knobs, "rows"
        return next(name for name in (self.moved, *(self.controls or ()), *knobs) if name in knobs)

    @property
    def chosen_column(self) -> Hashable:
        """The column for the effect chart: `column`, or the most important, which takes fits."""
        if self.column is not None:
            return self.column
        used = self.candidate.setup.columns
        return used[0] if len(used) == 1 else importance(self.problem, self.candidate).columns[0]

    @property
    def is_editable(self) -> bool:
        problem, features = self.problem, self.candidate.features
        few = len(features) <= 2 and features == self.candidate.space.features
        numbers = all(problem.table.column(name).reading.how == "number" for name in features[:2])
        small = len(self.evaluator.given.y) <= EDITED_ROWS and problem.options.test is None
        return few and numbers and small and problem.solver(self.candidate).inputs.continuous

    @property
    def look(self) -> tuple[str, str]:
        """Digests of the test set and of the model, which together identify a test error."""
        problem, options = self.problem, self.evaluator.options
        sealed = problem.test_rows[:200]
        given = self.evaluator.given if options.test is None else problem.table.given
        targets = given.y.iloc[sealed].tolist()
        data = sealed.tolist(), [f"{y:.6g}" if isinstance(y, float) else str(y) for y in targets]
        candidate = self.candidate
        rows = problem.splitting.sample if candidate.has_all_rows else candidate.rows
        params = sorted(candidate.params.items())
        model = encode(options.model), problem.target.task, options.scaling, rows, params
        sample = options.reshuffles if problem.splitting.sample else 0
        more = filter(
            None, (candidate.decision, candidate.setup.transform, candidate.setup.is_balanced)
        )
        columns = *candidate.features, *(part.name for part in candidate.setup.calendar)
        return _digest(data), _digest((*model, options.edits, sample, columns, *more))

    @property
    def undoable(self) -> int | None:
        """The index in `undo` of the last change that is still in effect, if any is."""
        places = reversed(range(len(self.undo)))
        return next((place for place in places if self.undo[place].reversal(self)), None)

    @property
    def times_looked(self) -> int:
        data = self.look[0]
        return sum(looked == data for looked, _ in self.looks)

    def knob(self, name: str) -> Knob:
        """Return a knob, with its present value among its values."""
        return self.candidate.knob(name).including(self.params[name])

    def shows(self, control: str) -> bool:
        return self.controls is None or {"undo": "points"}.get(control, control) in self.controls

    def at(self, candidate: Candidate) -> View:
        same = candidate == self.candidate
        return replace(self.halted(), candidate=candidate, revealed=self.revealed and same)

    def halted(self) -> View:
        """Return this view with Play and Improve stopped."""
        cut_short = self.is_cut_short or self.improving
        return replace(
            self,
            playing=False,
            is_paused=False,
            improving=False,
            origin=None,
            is_cut_short=cut_short,
        )


def _digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]
