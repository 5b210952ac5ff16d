"""A problem: the data, its splits, the test set and the metric. It knows no model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, TypeVar, cast

import numpy as np

from bvwidget.core import notes
from bvwidget.core.candidate import Candidate, SearchSpace
from bvwidget.core.data.dataset import Truth
from bvwidget.core.data.prepared import Data
from bvwidget.core.data.table import Table, read_table
from bvwidget.core.data.target import Target, read_target
from bvwidget.core.data.task import task_of_metric
from bvwidget.core.data.validation import Given
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.engine import Engine, Scores
from bvwidget.core.family import Family
from bvwidget.core.knob import Knob, whole
from bvwidget.core.metrics import Metric
from bvwidget.core.options import Options
from bvwidget.core.scoring import Scoring, choose_scoring
from bvwidget.core.solver import Solver
from bvwidget.core.splitting import editing
from bvwidget.core.splitting.groups import Groups
from bvwidget.core.splitting.schemes import Pool, scheme_of
from bvwidget.core.splitting.splits import without
from bvwidget.core.splitting.splitting import Plan, Splitting

F = TypeVar("F", bound=Callable)

#: Options that change no fit.
SCORING = {"metric", "positive", "target_error", "model", "knobs"}
#: Options that choose the test rows. While they stand, so does the test set.
SEALING = {"test_size", "test_rows", "groups", "random_state"}


def memoized(*, large: bool = False, by_scoring: bool = True) -> Callable[[F], F]:
    """Keep what a function of a problem and hashable arguments gives, in the problem's engine."""

    def decorate(function: F) -> F:
        @wraps(function)
        def cached(problem: "Problem", *arguments: Any) -> Any:
            scoring = problem.scoring.key if by_scoring else None
            return problem.engine.remember(
                (cached, scoring, *arguments), lambda: function(problem, *arguments), large
            )

        return cast(F, cached)

    return decorate


@dataclass(frozen=True, eq=False)
class Problem:
    engine: Engine
    splitting: Splitting
    test_rows: np.ndarray
    groups: Groups
    scoring: Scoring
    #: Whether each family chooses how many of the rows it is validated on.
    families_sample: bool
    edits: int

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
    def positive(self) -> int | None:
        return self.scoring.positive

    @property
    def unsealed(self) -> np.ndarray:
        return without(self.target.rows, self.test_rows)

    @property
    def truth(self) -> Truth | None:
        """The process behind the data, if it is known and still describes it."""
        dataset = self.table.given.dataset
        if dataset is None or self.target.has_classes != (dataset.y.dtype.kind == "i"):
            return None
        return dataset.truth

    def space(self, family: Family, knobs: Mapping[str, Any] | None = None) -> SearchSpace:
        """A family's ranges on this problem, or those of the `knobs` option."""

        def make() -> SearchSpace:
            features = family.features(self.data)
            if not features:
                raise InputError(
                    "No column of X is left to predict from. "
                    f"{' '.join(notes.left_out(self.table, (), ()))} Add a column that varies; "
                    "for free text or a large sparse matrix, pass your own pipeline as model."
                )
            max_rows = family.max_rows(self.data) if self.families_sample else None
            splitting = self.splitting.sampled(max_rows)
            most = splitting.most
            rows = Knob("rows", "training rows", splitting.sizes(), 0, whole(1, most), most)
            chosen = family.chosen_knobs(self.data, most, knobs)
            return SearchSpace(family, chosen, rows, features, max_rows)

        return self.engine.remember(family, make) if knobs is None else make()

    def splitting_of(self, candidate: Candidate) -> Splitting:
        """The problem's splits or, for a slow family, a sample of each side of them."""
        return self.splitting.sampled(candidate.space.max_rows)

    def plan(self, candidate: Candidate) -> Plan:
        """Those splits, cut to the candidate's training rows."""
        return self.splitting_of(candidate).plan([candidate.rows])

    def solver(self, candidate: Candidate) -> Solver:
        return self.engine.solver(candidate.setup)

    def is_quick(self, candidate: Candidate) -> bool:
        return self.solver(candidate).is_quick(candidate.rows)

    def score(self, candidates: Sequence[Candidate], metric: Metric | None = None) -> Scores:
        """Of candidates that have the same splits and training rows."""
        return self.engine.score(self.plan(candidates[0]), candidates, metric or self.metric)

    def notes(self, candidate: Candidate) -> list[str]:
        """What is done to the data for this candidate, in sentences."""
        inputs, unsealed = self.solver(candidate).inputs, self.unsealed
        sample = self.splitting_of(candidate).sample
        return [
            *self.target.notes,
            *notes.left_out(self.table, candidate.features, candidate.space.features),
            *inputs.notes(),
            *candidate.family.notes(candidate.params, inputs),
            *notes.on_rows(self.groups, sample, len(unsealed), self.edits),
            *notes.rare_classes(self.target, unsealed),
            *self.scoring.notes,
            *notes.on_predictions(self.target, candidate),
        ]


def build_problem(
    given: Given,
    options: Options,
    task: str | None,
    before: Problem | None = None,
    changed: frozenset[str] = frozenset(),
) -> Problem:
    """The problem that these options set. It shares with the one `before` what has not changed."""
    hint = None if task else task_of_metric(options.metric)
    if before is not None and changed <= SCORING and before.target.suits(hint):
        return replace(before, scoring=choose_scoring(before.target, before.test_rows, options))
    target = read_target(given.y, task, hint=hint)
    edited = editing.edited(given.grouped(options.groups), options.edits)
    if options.edits:
        again = read_target(edited.y, target.task, target.totals)
        target = replace(again, ranking=target.ranking, overruled=target.overruled)
    added, gone = target.rows[target.rows >= len(given.y)], editing.removed(options.edits)
    groups, scheme, seed = Groups.of(edited.groups), scheme_of(options.cv), options.random_state
    pool = Pool(target, groups, without(target.rows, added))
    target = replace(target, rows=without(target.rows, gone))

    has_say = scheme.chooses_test_set or before is None or not len(before.test_rows)
    if before is None or changed & SEALING or ("cv" in changed and has_say):
        test = scheme.test_set(pool, options.test_size, options.test_rows, seed)
    else:
        test = before.test_rows
    unsealed = without(target.rows, test)
    _require_variety(target, unsealed)

    same_rows = before is not None and test is before.test_rows and "edits" not in changed
    if before is not None and same_rows and target.task == before.target.task:
        table = before.table
    else:
        table = read_table(edited, target, unsealed)
    scheme.check(table)

    engine = Engine(Data(table, target, options.scaling, seed, groups.codes), options.n_jobs)
    by_family = isinstance(options.max_rows, str) and options.max_rows == "auto"
    seeds = seed, 1 + options.reshuffles
    splitting = scheme.split(pool, test, None if by_family else options.max_rows, seeds)
    if options.edits:
        splitting = editing.adjusted(splitting, added, gone)
    return Problem(
        engine,
        replace(splitting, cache=engine.arrays),
        test,
        groups,
        choose_scoring(target, test, options),
        by_family and scheme.may_be_sampled,
        len(options.edits),
    )


def _require_variety(target: Target, rows: np.ndarray) -> None:
    values = target.values[rows]
    if len(rows) < 2:
        raise InputError(
            f"Too few rows: {len(rows)} with a target outside the test set. Add rows, or make "
            "the test set smaller."
        )
    if (values == values[0]).all():
        held = target.classes[values[0]] if target.has_classes else float(values[0])
        raise InputError(
            f"The target {target.name!r} is constant: it has only one class or value, {held!r}, "
            "outside the test set. There is nothing to predict; add rows with other values."
        )
