"""Splitting so as to respect a finding, and whether given splits and test rows do."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from bvwidget.core.checks import copies, subjects
from bvwidget.core.checks.clocks import ranks_in_time
from bvwidget.core.checks.finding import Finding, Kind
from bvwidget.core.data.table import Table
from bvwidget.core.splitting.groups import Groups
from bvwidget.core.splitting.schemes import Pool
from bvwidget.core.splitting.splits import Split, without


def respecting(findings: Iterable[Finding], pool: Pool, table: Table) -> Pool:
    """The pool with their groups or times. Subjects that share a copy become one group."""
    for finding in findings:
        if finding.kind is Kind.TIME:
            pool = in_time(pool, table, finding.columns)
        elif finding.kind is Kind.GROUPS:
            pool = replace(pool, groups=Groups(_codes(finding, table), str(finding.columns[0])))
        elif pool.groups.codes is not None:
            codes = _merged(pool.groups.codes, _codes(finding, table))
            pool = replace(pool, groups=Groups(codes, pool.groups.name))
        elif pool.times is None:  # else copies have one time, and so one side
            pool = replace(pool, groups=Groups(_codes(finding, table), "copies"))
    return pool


def in_time(pool: Pool, table: Table, names: Sequence[Hashable]) -> Pool:
    return replace(pool, times=Groups(ranks_in_time(table, names), str(names[0])))


def as_split(
    findings: Sequence[Finding], table: Table, splits: Sequence[Split], pool: Pool, test: np.ndarray
) -> tuple[Finding, ...]:
    """Each as acted on if the splits respect it, then one more for test rows that do not."""
    found, exposed, rest = [], [], without(pool.rows, test)
    for finding in findings:
        codes = _codes(finding, table)
        crossing = _earlier if finding.kind is Kind.TIME else _shared
        acted = not any(crossing(codes, s.train, s.validation) for s in splits)
        found.append(replace(finding, acted=acted))
        if (acted or finding.kind is Kind.COPIES) and (rows := crossing(codes, rest, test)):
            exposed.append(Finding(finding.kind, finding.columns, True, False, True, rows))
    return (*found, *exposed)


def _codes(finding: Finding, table: Table) -> np.ndarray:
    if finding.kind is Kind.TIME:
        return ranks_in_time(table, finding.columns)
    if finding.kind is Kind.COPIES:
        return copies.row_codes(table, finding.columns)
    return subjects.codes_of(table, finding.columns[0])


def _earlier(times: np.ndarray, train: np.ndarray, held: np.ndarray) -> int:
    return int(np.count_nonzero(times[held] < times[train].max()))


def _shared(codes: np.ndarray, train: np.ndarray, held: np.ndarray) -> int:
    return int(np.isin(codes[held], codes[train], kind="table").sum()) if len(held) else 0


def _merged(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Equal for rows that a chain of equal codes, of either kind, connects."""
    other = other + one.max() + 1
    links = coo_array((np.ones(len(one)), (one, other)), shape=(other.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][one]
