"""Choosing the test set and splitting the other rows, by the options and the findings."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from bvwidget.core.data.finding import Finding, Kind
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.options import Options, is_auto
from bvwidget.core.splitting import editing
from bvwidget.core.splitting.groups import Groups
from bvwidget.core.splitting.schemes import Pool, Scheme, scheme_of
from bvwidget.core.splitting.splits import Folds, without
from bvwidget.core.splitting.splitting import Splitting
from bvwidget.core.splitting.structure import codes_of, count_exposed, ranks_in_time


@dataclass(frozen=True, eq=False)
class Partition:
    options: Options
    #: The target, without the rows that were removed by hand.
    target: Target
    #: The rows to split, before any finding is applied, and without those added by hand.
    pool: Pool
    added: np.ndarray
    #: The test rows that the user chose, if any.
    test_rows: Any

    @classmethod
    def of(cls, options: Options, target: Target, groups: Groups, size: int) -> Partition:
        """Build it. Rows from `size` on were added by hand, or come from a test table."""
        added = target.rows[target.rows >= size] if options.edits else target.rows[:0]
        pool = Pool(target, groups, without(target.rows, added))
        target = replace(target, rows=without(target.rows, editing.removed(options.edits)))
        appended = np.arange(size, len(target.values))
        test_rows = options.test_rows if options.test is None else appended
        return cls(options, target, pool, added, test_rows)

    def in_time(self, table: Table, clock: Sequence[Hashable]) -> Partition:
        """Return it ordered by the `time` option or, for a time-series splitter, by `clock`."""
        time = self.options.time
        if is_auto(time):
            names = clock if clock and scheme_of(self.options.cv, self.pool).goes_forward else ()
        else:
            names = () if time is None else time if isinstance(time, list | tuple) else [time]
        return replace(self, pool=_in_time(self.pool, table, names)) if names else self

    def scheme(self, pool: Pool) -> Scheme:
        return scheme_of(self.options.cv, pool if self.options.time is not None else None)

    def is_settled(self, finding: Finding) -> bool:
        """Whether the user's `groups` or `time` option already answers this finding."""
        own, other = self.options.groups, self.options.time
        own, other = (other, own) if finding.kind is Kind.TIME else (own, other)
        return not is_auto(own) or not (other is None or is_auto(other))

    def follows(self, finding: Finding, table: Table) -> bool:
        """Whether to act on a finding: it is clear, and the user's cv and test rows allow it."""
        scheme, is_time = self.scheme(self.pool), finding.kind is Kind.TIME
        if not finding.is_clear or self.is_settled(finding):
            return False
        if not (scheme.is_ours or (scheme.needs_groups and not is_time)):
            return False
        if self.test_rows is not None and finding.kind is not Kind.COPIES:
            test = self.test_set([], table)
            codes, rest = codes_of(finding, table), without(self.pool.rows, test)
            if count_exposed(finding.kind, codes, rest, test):
                return False
        if is_time or not isinstance(cv := self.options.cv, Folds):
            return True
        rest = without(self.pool.rows, self.test_set([finding], table))
        return len(np.unique(codes_of(finding, table)[rest])) >= cv.folds

    def test_set(self, findings: Sequence[Finding] = (), table: Table | None = None) -> np.ndarray:
        """Return the test rows: those that the user chose, or a draw that respects the findings."""
        options, pool = self.options, self.pool
        if table is not None and self.test_rows is None:
            pool = respecting(findings, pool, table)
        scheme = self.scheme(pool)
        return scheme.test_set(pool, options.test_size, self.test_rows, options.random_state)

    def split(self, pool: Pool, test: np.ndarray) -> Splitting:
        options = self.options
        max_rows = None if is_auto(options.max_rows) else options.max_rows
        seeds = options.random_state, 1 + options.reshuffles
        splitting = self.scheme(pool).split(pool, test, max_rows, seeds)
        if options.edits:
            return editing.adjusted(splitting, self.added, editing.removed(options.edits))
        return splitting


def respecting(findings: Sequence[Finding], pool: Pool, table: Table) -> Pool:
    """Return the pool with the findings' groups or times. Duplicates merge their groups."""
    for finding in findings:
        if finding.kind is Kind.TIME:
            pool = _in_time(pool, table, finding.columns)
        elif finding.kind is Kind.GROUPS:
            pool = replace(pool, groups=Groups(codes_of(finding, table), str(finding.columns[0])))
        elif pool.groups.codes is not None:
            codes = _merged(pool.groups.codes, codes_of(finding, table))
            pool = replace(pool, groups=Groups(codes, pool.groups.name))
        elif pool.times is None:  # else copies have one time, and so one side
            pool = replace(pool, groups=Groups(codes_of(finding, table), "copies"))
    return pool


def _in_time(pool: Pool, table: Table, names: Sequence[Hashable]) -> Pool:
    return replace(pool, times=Groups(ranks_in_time(table, names), str(names[0])))


def _merged(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Return codes for the connected components of rows that share either kind of code."""
    other = other + one.max() + 1
    links = coo_array((np.ones(len(one)), (one, other)), shape=(other.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][one]
