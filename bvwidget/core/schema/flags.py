"""Detecting columns that leak a class: its dummy, or a value that only that class has."""

from collections.abc import Hashable

import numpy as np

from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.splitting.splits import mixed

SCREENED_ROWS, FEWEST_ROWS = 100, 5
#: A column filled in for only one class is a leak if NEARLY_ALL of that class has it, and a suspect
#: if MOST does.
NEARLY_ALL, MOST = 0.95, 0.5


def find_flags(
    table: Table, target: Target, rows: np.ndarray
) -> tuple[list[Hashable], list[Hashable]]:
    """Return the columns that leak a class, and the suspects to ask the user about.

    One of several classes may have a real trait, as birds have feathers. So flags are leaks only
    where, between them, they tell every class.
    """
    y, leaks, suspects, flags = target.values[rows], list[Hashable](), list[Hashable](), {}
    for i in _screen_columns(table, target, rows):
        column = table.columns[i]
        x = table.cells(column.name, rows)
        if (share := _share_of_one_class(~np.isnan(x), y)) >= MOST:
            (leaks if share >= NEARLY_ALL else suspects).append(column.name)
            continue
        sides = [np.isnan(x), x != 0] if column.is_number else [np.isnan(x)]
        if len(values := np.unique(x)) == 2:
            sides += [x == value for value in values]
        for side in sides:
            if _share_of_one_class(side, y) == 1:
                flags[column.name] = int(y[side.argmax()])
    tell_all = len(set(flags.values())) >= np.count_nonzero(np.bincount(y)) - 1
    return ([*leaks, *flags], suspects) if tell_all else (leaks, [*suspects, *flags])


def _screen_columns(table: Table, target: Target, rows: np.ndarray) -> list[int]:
    """Return the positions of the features that are constant within some class, in a sample."""
    some = mixed(rows, target, np.random.default_rng(0))[:SCREENED_ROWS]
    X, y = np.nan_to_num(table.values[some], nan=np.inf), target.values[some]
    parts = (X[y == code] for code in np.unique(y))
    is_level = np.any([(part == part[0]).all(axis=0) for part in parts], axis=0)
    return [i for i in np.flatnonzero(is_level).tolist() if not table.columns[i].left_out]


def _share_of_one_class(chosen: np.ndarray, y: np.ndarray) -> float:
    """Return the share of their class that the chosen rows make up; 0 if few or of several."""
    classes = y[chosen]
    if min(len(classes), len(y) - len(classes)) < FEWEST_ROWS or np.ptp(classes):
        return 0.0
    return len(classes) / np.count_nonzero(y == classes[0])
