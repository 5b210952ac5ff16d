"""Rows that are copies of one another, as opposed to rows that are alike by chance."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from scipy.stats import binom

from bvwidget.core.data.finding import Finding, Kind
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.splitting.splits import thinned, without
from bvwidget.core.splitting.structure import row_hashes

#: Duplicates are ignored if they are fewer than SHARE of the rows, or than FEWEST.
SHARE, FEWEST = 0.04, 5
#: Copies differ in their targets at most this share as often as any two rows do.
DIFFERING = 0.15
#: Repeats are duplicates if chance explains at most BY_CHANCE of them. A column whose values tie in
#: under 1 of FINE pairs counts less towards that chance.
BY_CHANCE, FINE = 0.3, 30
IGNORED_COLUMNS = 4


def repeats_often(table: Table, names: Sequence[Hashable], rows: np.ndarray) -> bool:
    """Whether enough rows repeat in all these columns to matter. No target is read."""
    if not names:
        return False
    used, needed = [table.positions[name] for name in names], max(FEWEST, SHARE * len(rows))
    head = np.sort(table.values[thinned(rows, 100)[:, None], used], axis=0)
    values = np.sort(table.values[rows, used[(np.diff(head, axis=0) > 0).sum(axis=0).argmax()]])
    if len(rows) - np.count_nonzero(values[1:] > values[:-1]) < needed:
        return False  # the finest column alone tells them apart
    return _repeats(row_hashes(table, names)[rows]) >= needed


def copies_of(
    originals: np.ndarray, rows: np.ndarray, table: Table, names: Sequence[Hashable], target: Target
) -> np.ndarray:
    """Return those of `rows` that equal one of the `originals`, in these columns and the target."""
    hashes = pd.Series(row_hashes(table, names) + pd.util.hash_array(target.values))
    return rows[hashes.iloc[rows].isin(hashes.iloc[originals]).to_numpy()]


def find_test_copies(
    table: Table,
    names: tuple[Hashable, ...],
    target: Target,
    test: np.ndarray,
    repeats_are_copies: bool,
) -> tuple[Finding, ...]:
    """Return a finding if more test rows duplicate other rows than chance explains."""
    rows = without(target.rows, test)
    if len(names) < 2 or not len(test):
        return ()
    hashes = pd.Series(row_hashes(table, names))
    shared = int(hashes.iloc[test].isin(hashes.iloc[rows]).sum())
    chance = (hashes.iloc[rows].duplicated(keep=False).sum() + 0.05) / (len(rows) + 0.05)
    is_luck = binom.sf(shared - 1, len(test), chance) > 1e-3 or shared < 1.25 * chance * len(test)
    if not shared or (is_luck and not repeats_are_copies):
        return ()
    # The same points, measured anew, are no copies.
    differing = 1 - len(copies_of(rows, test, table, names, target)) / shared
    is_copied = differing <= max(DIFFERING, chance * len(test) / shared)
    return (Finding(Kind.COPIES, names, True),) if is_copied else ()


def are_copies(table: Table, names: Sequence[Hashable], target: Target, rows: np.ndarray) -> bool:
    """Whether repeated rows are duplicates, not chance ties. Only these rows' targets are read."""
    hashes, y = row_hashes(table, names), target.values[rows]
    repeats = _repeats(hashes[rows])
    differing = repeats - _repeats(hashes[rows] + pd.util.hash_array(y))
    if repeats < 2 or differing > DIFFERING * (1 - _chance_of_a_tie(y)) * repeats:
        return False
    sizes = pd.Series(hashes[rows]).value_counts().to_numpy()
    if np.median(np.repeat(sizes, sizes - 1)) > max(20, len(rows) / 50):  # a few common rows
        return False
    if _chance_of_a_tie(y) < 0.05:  # the target itself shows it
        return True
    rng, hashes = np.random.default_rng(0), hashes[target.rows]
    repeats, shuffled, ties = _repeats(hashes), np.zeros_like(hashes), {}
    for name in names:
        column = row_hashes(table, [name])[target.rows]
        shuffled += rng.permutation(column)
        ties[name] = _chance_of_a_tie(column[:5_000])
    # By chance, rows that differ in just one column are about as common as equal ones, unless
    # that column is so fine that it seldom ties.
    near = max(
        (_repeats(hashes - row_hashes(table, [name])[target.rows]) - repeats)
        * min(1, FINE * ties[name])
        for name in sorted(names, key=ties.__getitem__)[:IGNORED_COLUMNS]
    )
    return max(_repeats(shuffled), near) <= BY_CHANCE * repeats


def _chance_of_a_tie(values: np.ndarray) -> float:
    return float((pd.Series(values).value_counts(normalize=True) ** 2).sum())


def _repeats(hashes: np.ndarray) -> int:
    return len(hashes) - len(pd.unique(hashes))
