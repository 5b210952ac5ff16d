"""From the user's data and options to a problem, with what the checks found acted on."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from bvwidget.core.checks.clocks import clocks
from bvwidget.core.checks.copies import shared_with_test
from bvwidget.core.checks.finding import Finding, Kind
from bvwidget.core.checks.leaks import find_leaks
from bvwidget.core.checks.respect import as_split, in_time, respecting
from bvwidget.core.checks.structure import find_structure
from bvwidget.core.data.column import LeftOut
from bvwidget.core.data.prepared import Data
from bvwidget.core.data.table import Known, Table, read_table
from bvwidget.core.data.target import Target, read_target
from bvwidget.core.data.task import task_of_metric
from bvwidget.core.data.validation import Given
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.engine import Engine
from bvwidget.core.options import Options, is_auto
from bvwidget.core.problem import Problem
from bvwidget.core.scoring import choose_scoring
from bvwidget.core.splitting import editing
from bvwidget.core.splitting.groups import Groups
from bvwidget.core.splitting.schemes import Pool, Scheme, scheme_of
from bvwidget.core.splitting.splits import without
from bvwidget.core.splitting.splitting import Splitting

#: Options that change no fit.
SCORING = {"metric", "positive", "target_error", "model", "knobs", "trusted"}
#: Options that choose the test rows. While they stand, so does the test set.
SEALING = {"test_size", "test_rows", "test", "groups", "time", "random_state"}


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
        scoring = choose_scoring(before.target, before.test_rows, options)
        return replace(before, scoring=scoring, options=options)
    builder = _Builder.of(given, options, task, before, changed)
    found = options.found if before is None else before.structure
    if found is None:
        found = () if given.dataset else builder.find()
    found = tuple(replace(f, is_settled=_is_settled(f, options)) for f in found if not f.test_rows)
    wanted = [f for f in found if f.is_clear and not f.is_settled and builder.allows(f)]
    # With copies if they can be respected too; else each alone.
    for chosen in [wanted, *([f] for f in wanted if len(wanted) > 1)] if wanted else ():
        with suppress(InputError):  # too few groups, say: then it stays a doubt
            return builder.build(chosen, found)
    return builder.build([], found)


def resplit(problem: Problem, finding: Finding) -> Problem:
    """The same rows and test set, split as they would be if the finding were taken otherwise."""
    options, table = problem.options, problem.table
    pool = Pool(problem.target, Groups(), problem.splitting.rows)
    pool = pool if finding.acted else respecting([finding], pool, table)
    cv = options.cv if scheme_of(options.cv).is_ours else None
    data = replace(problem.data, groups=pool.groups.ranks())
    engine, seeds = Engine(data, options.n_jobs), problem.splitting.seeds
    splitting = scheme_of(cv, pool).split(pool, pool.rows[:0], None, seeds)
    splitting = replace(splitting, cache=engine.arrays)
    return replace(problem, engine=engine, splitting=splitting, groups=pool.groups, structure=())


def _is_settled(finding: Finding, options: Options) -> bool:
    """Whether the user has said how to split, in a way that answers it."""
    own, other = options.groups, options.time
    own, other = (other, own) if finding.kind is Kind.TIME else (own, other)
    return not is_auto(own) or not (other is None or is_auto(other))


@dataclass(eq=False)
class _Builder:
    given: Given
    options: Options
    target: Target
    #: As the options alone have it, and without the rows that were edited by hand.
    pool: Pool
    added: np.ndarray
    test_rows: Any
    before: Problem | None
    changed: frozenset[str]
    #: The table that was read last, and the test rows that it was read without.
    read: tuple[Table, np.ndarray] | None = None
    known: Known = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        given: Given,
        options: Options,
        task: str | None,
        before: Problem | None,
        changed: frozenset[str],
    ) -> "_Builder":
        hint = None if task else task_of_metric(options.metric)
        read = partial(read_target, as_version_1=options.as_version_1)
        target, size, test_rows = read(given.y, task, hint=hint), len(given.y), options.test_rows
        given = given.grouped(None if is_auto(options.groups) else options.groups)
        given = editing.edited(given, options.edits)
        if options.test is not None:
            given = given.joined(options.test)
            test_rows = np.arange(size, len(given.y))
        if options.edits or options.test is not None:
            again = read(given.y, target.task, target.totals)
            target = replace(again, ranking=target.ranking, overruled=target.overruled)
        added = target.rows[target.rows >= size] if options.edits else target.rows[:0]
        pool = Pool(
            target, Groups.of(given.groups, not options.as_version_1), without(target.rows, added)
        )
        target = replace(target, rows=without(target.rows, editing.removed(options.edits)))
        builder = cls(given, options, target, pool, added, test_rows, before, changed)
        same_table = not changed & {"edits", "test", "groups", "time"}
        if before is not None and same_table and target.task == before.target.task:
            builder.read = before.table, before.test_rows
        builder._order_in_time()
        return builder

    def _order_in_time(self) -> None:
        """By the column that was named or, for a splitter that goes forward, the likeliest."""
        time = self.options.time
        names: Sequence[Hashable] = ()
        if is_auto(time) and scheme_of(self.options.cv, self.pool).goes_forward:
            table = self._any_table().with_index()
            for clock in clocks(table, self.pool.rows)[:1]:
                names = [table.columns[i].name for i in clock.positions]
        elif time is not None and not is_auto(time):
            names = time if isinstance(time, list | tuple) else [time]
        if names:
            self.pool = in_time(self.pool, self._any_table(), names)

    def find(self) -> tuple[Finding, ...]:
        table = self._any_table()

        def sealed_by(findings: Sequence[Finding]) -> np.ndarray:
            with suppress(InputError):
                return self._seal(respecting(findings, self.pool, table))
            return self.pool.rows[:0]

        return find_structure(table, self.target, sealed_by)

    def allows(self, finding: Finding) -> bool:
        """An explicit splitter overrules a finding, unless it is one that needs groups."""
        scheme = self._scheme(self.pool)
        return scheme.is_ours or (finding.kind is not Kind.TIME and scheme.needs_groups)

    def build(self, chosen: list[Finding], found: tuple[Finding, ...]) -> Problem:
        """Split so as to respect the `chosen` ones among those `found`."""
        options, target, before = self.options, self.target, self.before
        pool = respecting(chosen, self.pool, self._any_table()) if chosen else self.pool
        if before is None or self._reseals(before, pool, chosen):
            # The user's own test rows say which question is meant; copies answer none.
            questions = [f for f in chosen if f.kind is not Kind.COPIES]
            is_given = self.test_rows is not None and len(questions) < len(chosen)
            test = self._seal(
                respecting(questions, self.pool, self._any_table()) if is_given else pool
            )
        else:
            test = before.test_rows
        unsealed = without(target.rows, test)
        _require_variety(target, unsealed)
        splitting = self._split(pool, test)
        if chosen and not all(np.ptp(target.values[s.train]) for s in splitting.splits):
            raise InputError("A split would train on one class or value.")
        table, leaks = self._judged(self._table(test), unsealed, chosen, found)
        structure = as_split(found, table, splitting.splits, pool, test)
        if self.test_rows is not None and all(f.kind is not Kind.COPIES for f in found):
            structure += () if self.given.dataset else shared_with_test(table, unsealed, test)
        data = Data(table, target, options.scaling, options.random_state, pool.groups.ranks())
        engine = Engine(data, options.n_jobs)
        seen = (
            before is not None
            and not np.isin(test[test < len(before.target.values)], before.test_rows).all()
        )
        return Problem(
            engine,
            replace(splitting, cache=engine.arrays),
            test,
            pool.groups,
            choose_scoring(target, test, options),
            options,
            structure,
            leaks,
            families_sample=is_auto(options.max_rows) and self._scheme(pool).may_be_sampled,
            is_resealed=seen or (before is not None and before.is_resealed),
        )

    def _scheme(self, pool: Pool) -> Scheme:
        return scheme_of(self.options.cv, pool if self.options.time is not None else None)

    def _seal(self, pool: Pool) -> np.ndarray:
        options = self.options
        return self._scheme(pool).test_set(
            pool, options.test_size, self.test_rows, options.random_state
        )

    def _reseals(self, before: Problem, pool: Pool, chosen: list[Finding]) -> bool:
        has_say = self._scheme(pool).chooses_test_set or not len(before.test_rows)
        # Where the splits respected a finding and the test set did not, it must move too.
        acted = {f.kind for f in before.structure if f.acted}
        acted -= {f.kind for f in before.structure if f.test_rows}
        newly = {f.kind for f in chosen} - acted
        return bool(newly or self.changed & SEALING) or ("cv" in self.changed and has_say)

    def _split(self, pool: Pool, test: np.ndarray) -> Splitting:
        options = self.options
        max_rows = None if is_auto(options.max_rows) else options.max_rows
        seeds = options.random_state, 1 + options.reshuffles
        splitting = self._scheme(pool).split(pool, test, max_rows, seeds)
        if options.edits:
            return editing.adjusted(splitting, self.added, editing.removed(options.edits))
        return splitting

    def _any_table(self) -> Table:
        return self.read[0] if self.read else self._table(self._seal(self.pool))

    def _table(self, test: np.ndarray) -> Table:
        if self.read is None or not np.array_equal(self.read[1], test):
            unsealed = without(self.target.rows, test)
            _require_variety(self.target, unsealed)
            self.read = read_table(self.given, self.target, unsealed, known=self.known), test
        return self.read[0]

    def _judged(
        self, table: Table, rows: np.ndarray, chosen: list[Finding], found: tuple[Finding, ...]
    ) -> tuple[Table, tuple[Finding, ...]]:
        """The table without the subjects' names and the leaks, and those leaks."""
        grouped = [f.columns[0] for f in chosen if f.kind is Kind.GROUPS]
        table = table.leaving_out(grouped, LeftOut.SUBJECTS)
        table = table.leaving_out((), LeftOut.LEAK)
        if grouped and all(column.left_out for column in table.columns):
            raise InputError("No column would be left.")
        if self.given.dataset is not None:
            return table, ()
        spared = {name for f in found if f.kind is not Kind.COPIES for name in f.columns}
        leaks = find_leaks(table, self.target, rows, spared)
        clear = [name for finding in leaks if finding.is_clear for name in finding.columns]
        if len(clear) == sum(not column.left_out for column in table.columns):
            clear = []  # nothing would be left, so they stay as a doubt
        return table.leaving_out(clear, LeftOut.LEAK), tuple(leaks)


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
