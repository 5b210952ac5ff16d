"""Which columns say nothing about new rows, and are left out unless asked for."""

from dataclasses import replace

import numpy as np

from bvwidget.core.data.column import Column, LeftOut
from bvwidget.core.data.counters import Rows, is_counter, is_named_as_counter
from bvwidget.core.data.target import Target
from bvwidget.core.data.validation import Given

#: Up to this many categories are kept however few their rows; more need this many rows each.
MOST_CATEGORIES, ROWS_PER_CATEGORY = 50, 4


def judged(
    columns: list[Column], values: np.ndarray, given: Given, target: Target, rows: np.ndarray
) -> list[Column]:
    order = Rows(target, given.frame.index, rows)
    # Most columns are cleared by a glance at their first rows, with no pass of their own.
    head = values[rows[:50]]
    with np.errstate(all="ignore"):
        cleared = (head % 1 > 0).any(axis=0) & (np.ptp(head, axis=0) > 1e-9 * abs(head[0]))
        cleared &= np.isfinite(np.ones(len(values)) @ values)
    judged = [
        column if cleared[i] else _judge(column, values[rows, i], order)
        for i, column in enumerate(columns)
    ]
    for i, column in enumerate(judged):
        reason = LeftOut.AMBIGUOUS_DATES if column.reading.ambiguous else None
        if given.groups is not None and column.name == given.groups.name:
            column = replace(column, would_be_left_out=reason or column.left_out)
            reason = LeftOut.GROUPS
        if column.name == given.y.name and given.frame.iloc[rows, i].equals(given.y.iloc[rows]):
            reason = LeftOut.TARGET
        if reason:
            judged[i] = replace(column, left_out=reason)
    return _keep_lone_number(judged, order)


def _judge(column: Column, values: np.ndarray, rows: Rows) -> Column:
    if column.levels is not None:
        counts = np.bincount(values.astype(np.intp), minlength=len(column.levels))
        filled = (counts > 0) & (column.levels != "(missing)")
        distinct = int((counts > 0).sum())
        reason = None if distinct > 1 else LeftOut.CONSTANT if filled.any() else LeftOut.EMPTY
        is_text = False
        if not reason and _is_id_or_text(counts[filled], column.levels[filled]):
            words = np.mean([len(text.split()) for text in column.levels[filled][:200]])
            is_text = bool(words >= 2.5) and not column.reading.is_mixed
            reason = None if is_text else LeftOut.MIXED if column.reading.is_mixed else LeftOut.IDS
        return replace(
            column,
            occurs=counts > 0,
            is_text=is_text,
            learnable=_learnable(counts[filled]),
            has_gaps=distinct > filled.sum(),
            left_out=reason,
        )
    known = ~np.isnan(values)
    has_gaps, values, reason = not known.all(), values[known], None
    if not len(values):
        reason = LeftOut.EMPTY
    elif np.ptp(values) <= 1e-14 * abs(values[0]):
        reason = LeftOut.CONSTANT
    elif not (column.is_date or (values != np.rint(values)).any()):
        reason = LeftOut.COUNTER if is_counter(column.name, values, known, rows) else None
    return replace(column, has_gaps=has_gaps, left_out=reason)


def _learnable(counts: np.ndarray) -> int:
    """All the categories if the typical one has enough rows, else those that have."""
    enough = int((counts >= ROWS_PER_CATEGORY).sum())
    return len(counts) if 2 * enough >= len(counts) else enough


def _is_id_or_text(counts: np.ndarray, levels: np.ndarray) -> bool:
    """Whether hardly any value comes back. `counts` are the rows of each level that occurs."""
    rows, distinct = counts.sum(), len(counts)
    if distinct <= MOST_CATEGORIES:
        return bool(distinct >= 8 and distinct > 0.9 * rows)
    return bool(distinct > rows / 2 or np.mean([len(text.split()) for text in levels[:200]]) > 8)


def _keep_lone_number(columns: list[Column], rows: Rows) -> list[Column]:
    """x = 1, 2, 3, … is a feature if it is the only number, unless it is plainly a leak."""
    counters = [i for i, column in enumerate(columns) if column.left_out == LeftOut.COUNTER]
    used = [column for column in columns if not column.left_out]
    if len(columns) > 1:
        counters = [i for i in counters if not is_named_as_counter(columns[i].name)]
    if not counters or any(column.is_number for column in used) or (used and rows.is_sorted):
        return columns
    return [replace(c, left_out=None) if i == counters[-1] else c for i, c in enumerate(columns)]
