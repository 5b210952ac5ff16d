"""Columns that each flag one class of the target, as one-hot encoding makes them."""

from collections.abc import Hashable

import numpy as np

from bvwidget.core.data.counters import words_of
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.splitting.splits import thinned

GLANCED_ROWS = 100


def find_dummies(table: Table, target: Target, rows: np.ndarray, used: list[int]) -> list[Hashable]:
    """All the flags if they tell every class, else those that are named after theirs.

    A lone flag may be a real trait, as feathers are of birds.
    """
    y = target.values[rows]
    classes = np.count_nonzero(np.bincount(y))
    if classes < 3:  # a flag of one of two classes is simply their labels renamed
        return []
    head = np.sort(table.values[thinned(rows, GLANCED_ROWS)[:, None], used], axis=0)
    flags = {}
    for i in np.array(used)[(np.diff(head, axis=0) > 0).sum(axis=0) <= 1].tolist():
        if (code := _flagged_class(table.values[rows, i], y)) is not None:
            flags[table.columns[i].name] = code
    if len(set(flags.values())) >= classes - 1:
        return list(flags)
    return [
        name
        for name, code in flags.items()
        if any(
            f" {words_of(w)} " in f" {words_of(name)} " for w in (target.classes[code], target.name)
        )
    ]


def _flagged_class(x: np.ndarray, y: np.ndarray) -> int | None:
    low, high = x == x.min(), x == x.max()
    for side in (high, low) if (low ^ high).all() else ():
        if np.array_equal(side, y == (code := y[side.argmax()])):
            return int(code)
    return None
