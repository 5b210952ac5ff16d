"""Telling row counters and ID numbers from measurements that happen to be whole."""

import numpy as np

from bvwidget.core.data.target import Target

#: Whole numbers in this range are taken for years, and those above it for serial numbers.
FIRST_YEAR, LAST_YEAR = 1_000, 2_200
#: Distinct values are taken for IDs if measurements would be expected to tie this many times.
TIES = 7
#: The least share of an ID column's values that are distinct.
DISTINCT = 0.98
#: A counter that restarts more often than this, such as a visit number, is a feature.
FEWEST_IN_BATCH = 25


def numbers_the_rows(values: np.ndarray) -> bool:
    """Whether these are distinct whole numbers that are dense, or close together and in order."""
    count, low, high = len(values), values.min(), values.max()
    if count < 8 or low < 0 or (low >= FIRST_YEAR and high <= LAST_YEAR):
        return False
    if high - low + 1 < DISTINCT * count or (values % 1).any():
        return False
    distinct, steps, gap = len(np.unique(values)), np.diff(values), (high - low + 1) / count
    if (
        distinct < DISTINCT * count or np.gcd.reduce(steps.astype(np.int64)) > 1
    ):  # 0, 5, 10: a design
        return False
    in_order = (steps >= 0).all() or (steps <= 0).all()
    return bool(gap <= 1.35 or (distinct == count >= 2 * gap * TIES) or (in_order and gap <= 25))


def counts_in_batches(values: np.ndarray) -> bool:
    """Whether these count the rows one by one, and start again after each long run."""
    return bool(values.min() <= 1 and np.mean(np.diff(values) == 1) > 1 - 1 / FEWEST_IN_BATCH)


def is_counter(values: np.ndarray) -> bool:
    """Whether the values count from about 1, or are dense serial numbers, and so are no amounts."""
    low, gap = values.min(), (np.ptp(values) + 1) / len(values)
    return bool(low <= 1 + 4 * gap or (low > LAST_YEAR and gap < 2))


def is_sorted_by(target: Target, rows: np.ndarray) -> bool:
    """Whether these rows, in this order, are roughly sorted by the target."""
    steps = np.diff(target.values[rows])
    if target.has_classes:
        by_chance = 1 - ((target.counts(rows) / len(rows)) ** 2).sum()
        return bool((steps != 0).mean() < by_chance / 3)
    return bool(max((steps >= 0).mean(), (steps <= 0).mean()) > 0.9)
