"""Covariate shift: the columns in which two sets of rows differ. No target is read."""

from collections.abc import Hashable, Sequence

import numpy as np

from bvwidget.core.data.column import LeftOut
from bvwidget.core.data.finding import Kind
from bvwidget.core.problem import Problem, memoized
from bvwidget.core.schema.clocks import clocks
from bvwidget.core.schema.counters import numbers_the_rows
from bvwidget.core.splitting.structure import count_exposed, ranks_in_time

#: The highest chance of reporting any column when the rows were split at random.
FALSE_ALARMS = 0.01
#: The least distance that matters: that of a normal column moved by a quarter of its spread.
MATERIAL = 0.1
#: The rows sampled from each side, which are enough to detect that distance.
MOST_ROWS = 2_000


def differing_columns(
    problem: Problem, features: Sequence[Hashable], rows: np.ndarray, others: np.ndarray
) -> tuple[Hashable, ...]:
    """Return the `features` whose values in `others` differ from those in `rows`, furthest first.

    A column is named if its Kolmogorov-Smirnov distance is material, and is significant after
    Bonferroni's correction for the number of columns. Missing values count as the highest. If the
    problem has groups, one row of each is used, so that a random split by groups passes too.
    """
    table, rng = problem.table, np.random.default_rng(0)
    rows, others = (_independent_rows(problem, side, rng) for side in (rows, others))
    if min(len(rows), len(others)) < 2:
        return ()
    distances = {}
    for name in features:
        one, other = (table.values[side, table.positions[name]] for side in (rows, others))
        if not table.column(name).is_number:
            one, other = _as_numbers(one, other)
        # By chance, a distance exceeds d with a probability of about 2·exp(−2d² / (1/n + 1/m)).
        chance = np.log(2 * len(features) / FALSE_ALARMS) * (1 / len(one) + 1 / len(other)) / 2
        if (distance := _distance(one, other)) > max(MATERIAL, np.sqrt(chance)):
            distances[name] = distance
    return tuple(sorted(distances, key=lambda name: -distances[name]))


@memoized(by_scoring=False)
def shifted_on_test(problem: Problem) -> tuple[Hashable, ...]:
    """Return the columns in which the test rows differ from the training rows, furthest first.

    Columns that are constant or empty in training count. Those that only say which row it is do
    not: IDs, counters, groups, and the dates of a later test set. Leaks are not read.
    """
    table, train = problem.table, problem.splitting.rows
    # Groups and time order have findings of their own.
    reported = (finding for finding in problem.structure if finding.kind is not Kind.COPIES)
    skipped = {name for f in (*reported, *(problem.schema.leaks or ())) for name in f.columns}
    compared = None, LeftOut.CONSTANT, LeftOut.EMPTY
    names = [c.name for c in table.columns if c.left_out in compared and c.name not in skipped]
    found = differing_columns(problem, names, train, problem.test_rows)
    times = _clocks_of_later_test(problem) if found else set()
    return tuple(name for name in found if name not in times and not _is_serial(problem, name))


def _clocks_of_later_test(problem: Problem) -> set[Hashable]:
    """Return the time columns by which the test rows come last, and if any, all date columns."""
    table, train, test = problem.table, problem.splitting.rows, problem.test_rows
    known = [clock.names for clock in clocks(table, problem.target.rows) if clock.is_dated]
    known += [finding.columns for finding in problem.structure if finding.kind is Kind.TIME]
    known += [(c.name,) for c in table.columns if c.is_date and not c.reading.ambiguous]
    later = set(problem.time_columns)
    for names in set(known):
        if not count_exposed(Kind.TIME, ranks_in_time(table, names), train, test):
            later.update(names)
    return later | {column.name for column in table.columns if later and column.is_date}


def _is_serial(problem: Problem, name: Hashable) -> bool:
    """Whether a numeric column is a row counter on the training rows."""
    values = problem.table.cells(name, problem.splitting.rows)
    is_number = problem.table.column(name).read_as == "number"
    return is_number and not np.isnan(values).any() and numbers_the_rows(values)


def _independent_rows(problem: Problem, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return a shuffled sample of the rows, with at most one of each group."""
    if problem.groups.codes is not None:
        rows = problem.groups.leaders(rng.permutation(rows))
    return rng.choice(rows, min(len(rows), MOST_ROWS), replace=False)


def _as_numbers(one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Encode half of each side's categories by how much more frequent they are in `other`.

    The frequencies come from the remaining halves, so rare and unseen levels favour neither side.
    """
    levels, codes = np.unique(np.concatenate([one, other]), return_inverse=True)
    one, other = np.split(codes, [len(one)])
    shares = [np.bincount(c[::2], minlength=len(levels)) / len(c[::2]) for c in (one, other)]
    excess = shares[1] - shares[0]
    return excess[one[1::2]], excess[other[1::2]]


def _distance(one: np.ndarray, other: np.ndarray) -> float:
    """Return the two-sample Kolmogorov-Smirnov distance."""
    one, other = np.sort(one), np.sort(other)
    values = np.concatenate([one, other])
    shares = [np.searchsorted(side, values, "right") / len(side) for side in (one, other)]
    return float(abs(shares[0] - shares[1]).max())
