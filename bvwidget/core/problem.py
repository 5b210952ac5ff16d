"""A problem: the data, its splits, the test set and the metric. It knows no model."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, cast

import numpy as np

from bvwidget.core import notes
from bvwidget.core.data.dataset import Truth
from bvwidget.core.data.finding import Finding, Kind
from bvwidget.core.data.prepared import Data
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation import pooling
from bvwidget.core.evaluation.engine import Engine, Scores
from bvwidget.core.metrics.metric import Metric
from bvwidget.core.metrics.scoring import Scoring
from bvwidget.core.model.candidate import Candidate, SearchSpace
from bvwidget.core.model.family import Family
from bvwidget.core.model.knob import Knob, whole
from bvwidget.core.model.solver import Solver
from bvwidget.core.options import Options, is_auto
from bvwidget.core.schema.schema import Schema
from bvwidget.core.splitting.groups import Groups
from bvwidget.core.splitting.splits import without
from bvwidget.core.splitting.splitting import Plan, Splitting

#: The default number of points on a learning curve, and that for slow families.
SIZES, SLOW_SIZES = 10, 5


def memoized[F: Callable](*, large: bool = False, by_scoring: bool = True) -> Callable[[F], F]:
    """Cache a function of a problem and hashable arguments in the problem's engine."""

    def decorate(function: F) -> F:
        @wraps(function)
        def cached(problem: Problem, *arguments: Any) -> Any:
            key = cached, problem.scope, problem.scoring_key if by_scoring else None, *arguments
            return problem.engine.remember(key, lambda: function(problem, *arguments), large)

        return cast(F, cached)

    return decorate


def recalled[T](function: Callable[..., T], problem: Problem, *arguments: Any) -> T | None:
    """Return the cached result of a plain `@memoized()` function, or None. Nothing is computed."""
    return problem.engine.recall((function, problem.scope, problem.scoring_key, *arguments))


@dataclass(frozen=True, eq=False)
class Problem:
    engine: Engine
    splitting: Splitting
    test_rows: np.ndarray
    groups: Groups
    scoring: Scoring
    options: Options
    schema: Schema
    #: The schema's findings about the rows, each with whether these splits respect it.
    structure: tuple[Finding, ...]
    #: Whether each family's `max_rows` may subsample the rows.
    families_sample: bool
    #: Whether some test rows were outside the test set under earlier options.
    is_test_seen: bool
    #: The part of a cache key that separates a rough problem from others with the same engine.
    scope: Hashable = None
    #: Whether it is a rough problem on only a sample of its split's rows.
    is_subsampled: bool = False

    @property
    def data(self) -> Data:
        return self.engine.data

    @property
    def table(self) -> Table:
        return self.data.table

    @property
    def target(self) -> Target:
        return self.data.target

    @property
    def metric(self) -> Metric:
        return self.scoring.metric

    @property
    def scoring_key(self) -> Hashable:
        return self.scoring.key

    @property
    def positive(self) -> int | None:
        return self.scoring.positive

    @property
    def non_test_rows(self) -> np.ndarray:
        return without(self.target.rows, self.test_rows)

    @property
    def time_columns(self) -> list[Any]:
        """The columns that order the rows, whether they were named or found."""
        if is_auto(time := self.options.time):
            followed = (f.columns for f in self.structure if f.kind is Kind.TIME and f.acted)
            return list(next(followed, self.schema.clock or ())) if self.splitting.in_time else []
        return [] if time is None else list(time) if isinstance(time, list | tuple) else [time]

    @property
    def truth(self) -> Truth | None:
        """The process behind the data, if it is known and still describes it."""
        dataset = self.table.given.dataset
        if dataset is None or self.target.has_classes != (dataset.y.dtype.kind == "i"):
            return None
        return dataset.truth

    def space(self, family: Family, knobs: Mapping[str, Any] | None = None) -> SearchSpace:
        """Return a family's search space on this problem. `knobs` overrides the default ranges."""

        def make() -> SearchSpace:
            features = family.features(self.data)
            if not features:
                raise InputError(
                    "No column of X is left to predict from. "
                    f"{' '.join(notes.left_out(self.table, (), ()))} Add a column that varies; "
                    "for a large sparse matrix, pass your own pipeline as model."
                )
            max_rows = family.max_rows(self.data) if self.families_sample else None
            if max_rows and len(self.splitting.splits) == 1:  # five folds' work goes into one fit
                max_rows *= 2 if family.is_quadratic else 5
            splitting = self._splitting(family, max_rows)
            most = splitting.most
            sizes = splitting.sizes(SLOW_SIZES if family.is_slow else SIZES)
            rows = Knob("rows", "training rows", sizes, 0, whole(1, most), most)
            chosen = family.chosen_knobs(self.data, most, knobs)
            return SearchSpace(
                family, chosen, rows, features, max_rows, family.takes_raw(self.table)
            )

        return self.engine.remember((family, self.scope), make) if knobs is None else make()

    def rough(self, space: SearchSpace, rows: int | None) -> Problem:
        """Return a cheap version of the problem: one split, sampled to `rows` if that is given."""
        splitting = self.splitting_for(space).rough(rows)
        scope, sampled = ("rough", splitting.splits[0].key), rows is not None
        return replace(
            self, splitting=splitting, families_sample=False, scope=scope, is_subsampled=sampled
        )

    def splitting_of(self, candidate: Candidate) -> Splitting:
        return self.splitting_for(candidate.space)

    def splitting_for(self, space: SearchSpace) -> Splitting:
        """Return the splits for a family: unrepeated if it is slow, and sampled to `max_rows`."""
        return self._splitting(space.family, space.max_rows)

    def _splitting(self, family: Family, max_rows: int | None) -> Splitting:
        return (self.splitting.unrepeated if family.is_slow else self.splitting).sampled(max_rows)

    def plan(self, candidate: Candidate) -> Plan:
        """Return the candidate's splits, each cut to its number of training rows."""
        return self.splitting_of(candidate).plan([candidate.rows])

    def solver(self, candidate: Candidate) -> Solver:
        return self.engine.solver(candidate.setup)

    def is_quick(self, candidate: Candidate) -> bool:
        return self.solver(candidate).is_quick(candidate.rows)

    def is_parametric(self, candidate: Candidate) -> bool:
        """Whether its number of weights is fixed. A score's words or levels grow with the rows."""
        return candidate.family.is_parametric and not self.solver(candidate).inputs.scored

    def score(self, candidates: Sequence[Candidate], metric: Metric | None = None) -> Scores:
        """Return the errors of candidates that share their splits and number of training rows."""
        return self.engine.score(self.plan(candidates[0]), candidates, metric or self.metric)

    def notes(self, candidate: Candidate) -> list[str]:
        """Return sentences that describe how the data is prepared for this candidate."""
        inputs, non_test_rows = self.solver(candidate).inputs, self.non_test_rows
        sample = self.splitting_of(candidate).sample
        return [
            *self.schema.notes,
            *self.target.notes,
            *notes.left_out(self.table, candidate.features, candidate.space.features),
            *notes.on_calendar(candidate.setup.calendar),
            *inputs.notes(),
            *candidate.family.notes(candidate.params, inputs),
            *notes.on_rows(self.groups, sample, len(non_test_rows), len(self.options.edits)),
            *notes.on_splits(self.splitting, self.is_test_seen),
            *notes.on_repeats(self.splitting, self.splitting_of(candidate)),
            *notes.rare_classes(self.target, non_test_rows),
            *self.scoring.notes,
            *pooling.notes(self.metric, self.splitting_of(candidate).splits, self.target),
            *notes.on_predictions(self.target, candidate),
        ]
