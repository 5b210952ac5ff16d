"""Rows that are copies of one another, as opposed to rows that are alike by chance."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from scipy.stats import binom

from bvwidget.core.checks.finding import Finding, Kind
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.splitting.splits import thinned

#: Fewer copies than this share of the rows, or than this number, flatter too little to matter.
SHARE, FEWEST = 0.04, 5
#: Copies differ in their targets at most this share as often as any two rows do.
DIFFERING = 0.15
#: Chance may explain this share of the repeats. A column is fine if it ties less than 1 in FINE.
BY_CHANCE, FINE = 0.3, 30
IGNORED_COLUMNS = 4


def row_codes(table: Table, names: Sequence[Hashable]) -> np.ndarray:
    """Equal for rows that are equal in these columns."""
    return pd.factorize(_hashes(table, names))[0]


def shared_with_test(table: Table, rows: np.ndarray, test: np.ndarray) -> tuple[Finding, ...]:
    """Test rows that equal one of these, far more often than these do. No target is read."""
    names = tuple(column.name for column in table.columns if not column.left_out)
    if len(names) < 2 or not len(test):
        return ()
    hashes = pd.Series(_hashes(table, names))
    shared = int(hashes.iloc[test].isin(hashes.iloc[rows]).sum())
    chance = (hashes.iloc[rows].duplicated(keep=False).sum() + 0.05) / (len(rows) + 0.05)
    if binom.sf(shared - 1, len(test), chance) > 1e-3 or shared < 1.25 * chance * len(test):
        return ()
    return (Finding(Kind.COPIES, names, True, is_settled=True, test_rows=shared),)


def repeating_columns(table: Table, rows: np.ndarray) -> tuple[Hashable, ...]:
    """The columns in use, if enough rows repeat in all of them. No target is read."""
    used = [i for i, column in enumerate(table.columns) if not column.left_out]
    if not used:
        return ()
    head = np.sort(table.values[thinned(rows, 100)[:, None], used], axis=0)
    finest = used[(np.diff(head, axis=0) > 0).sum(axis=0).argmax()]
    values = np.sort(table.values[rows, finest])
    needed, names = max(FEWEST, SHARE * len(rows)), tuple(table.columns[i].name for i in used)
    if len(rows) - np.count_nonzero(values[1:] > values[:-1]) < needed:
        return ()
    return names if _repeats(_hashes(table, names)[rows]) >= needed else ()


def are_copies(table: Table, names: Sequence[Hashable], target: Target, rows: np.ndarray) -> bool:
    """Judged by the targets of these rows alone."""
    hashes, y = _hashes(table, names), target.values[rows]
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
        column = _hash(table, name)[target.rows]
        shuffled += rng.permutation(column)
        ties[name] = _chance_of_a_tie(column[:5_000])
    # By chance, rows that differ in just one column are about as common as equal ones, unless
    # that column is so fine that it seldom ties.
    near = max(
        (_repeats(hashes - _hash(table, name)[target.rows]) - repeats) * min(1, FINE * ties[name])
        for name in sorted(names, key=ties.__getitem__)[:IGNORED_COLUMNS]
    )
    return max(_repeats(shuffled), near) <= BY_CHANCE * repeats


def _chance_of_a_tie(values: np.ndarray) -> float:
    return float((pd.Series(values).value_counts(normalize=True) ** 2).sum())


def _hash(table: Table, name: Hashable) -> np.ndarray:
    holder = table.holder(name)
    i = holder.positions[name] + (0 if holder is table else len(table.columns))
    column = (
        np.nan_to_num(holder.values[:, holder.positions[name]], nan=np.inf, posinf=np.inf) + 0.0
    )
    return pd.util.hash_array(pd.util.hash_array(column) + np.uint64(i))


def _hashes(table: Table, names: Sequence[Hashable]) -> np.ndarray:
    return sum((_hash(table, name) for name in names), np.zeros(len(table.values), np.uint64))


def _repeats(hashes: np.ndarray) -> int:
    return len(hashes) - len(pd.unique(hashes))
