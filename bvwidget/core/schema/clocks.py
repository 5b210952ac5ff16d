"""Columns that could order the rows in time, by their values alone. No target is read."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bvwidget.core.data.column import Column, LeftOut
from bvwidget.core.data.table import Table
from bvwidget.core.schema.counters import FIRST_YEAR, LAST_YEAR
from bvwidget.core.splitting.splits import sampled
from bvwidget.core.splitting.structure import NEVER, as_times, ranks_in_time

FEWEST_TIMES, SCREENED_ROWS, MOST_COLUMNS = 15, 300, 60
#: A time column may be missing in up to MOST_MISSING of the rows. Those missing in at most
#: FEW_MISSING are preferred.
MOST_MISSING, FEW_MISSING = 0.5, 0.05
#: Rows form a series if REGULAR of the times are evenly spaced and have equally many rows, or if
#: the times are sorted and have equally many rows or at most FEW_ROWS on average.
REGULAR, FEW_ROWS = 0.7, 2
#: The ranges of columns that subdivide a year: month, day and hour; week; or quarter.
_CYCLES = ((1, 12), (1, 31), (0, 23)), ((1, 52),), ((1, 53),), ((1, 4),)
#: A label such as 2021-Q3, in lower case.
_PERIOD = re.compile(r"[12]\d{3}([ -]?[qmwhs]|[-/])\d\d?")
_UNUSABLE = LeftOut.EMPTY, LeftOut.CONSTANT, LeftOut.TARGET, LeftOut.AMBIGUOUS_DATES


@dataclass(frozen=True, order=True)
class Clock:
    """A candidate time order, from one or more columns. The more likely one compares greater."""

    #: Whether it is certainly a time, as dates are, rather than a plain number that may be one.
    is_dated: bool
    is_complete: bool
    #: Whether the rows are readings of one or more series, rather than events that have a date.
    is_series: bool
    times: int
    names: tuple[Hashable, ...] = field(compare=False)


def clocks(table: Table, rows: np.ndarray) -> list[Clock]:
    """Return the candidate time orders, the most likely first: dates, years and regular numbers."""
    some, found = sampled(rows, SCREENED_ROWS), []
    ranges = _ranges_of_whole_numbers(table, some)
    for place, column in enumerate(table.with_levels):
        if column.left_out in _UNUSABLE or column.is_text:
            continue
        if place >= MOST_COLUMNS and not column.is_date and column.name in table.positions:
            continue
        if column.levels is not None and not _PERIOD.fullmatch(column.levels[-1]):
            continue
        holder = table.holder(column.name)
        head = holder.values[some, holder.positions[column.name]]
        if column.levels is not None or column.is_date or _are_yyyymmdd(head):
            found.append(_clock(table, rows, (column.name,), is_dated=True))
        elif np.fmin.reduce(head) >= FIRST_YEAR and np.fmax.reduce(head) <= LAST_YEAR:
            found.append(_of_years(table, rows, column, ranges))
        elif is_sorted(head) or (not np.isnan(head).all() and _is_evenly_spread(head)):
            clock = _clock(table, rows, (column.name,), is_dated=False)
            found.append(clock if clock and clock.is_series else None)
    return sorted((c for c in (*found, _of_one_year(table, rows, ranges)) if c), reverse=True)


def is_sorted(times: np.ndarray) -> bool:
    moves = np.diff(times)
    return bool(max(np.mean(moves >= 0), np.mean(moves <= 0)) >= 0.9)


def _clock(
    table: Table, rows: np.ndarray, names: tuple[Hashable, ...], is_dated: bool
) -> Clock | None:
    if (times := as_times(table, names[0])) is None:
        return None
    known = rows[~np.isnan(times[rows])]
    times = (times if len(names) == 1 else 1.0 * ranks_in_time(table, names))[known]
    levels, sizes = np.unique(times, return_counts=True)
    if len(known) < (1 - MOST_MISSING) * len(rows) or len(levels) < 3:
        return None
    steps = np.diff(levels)
    is_regular = np.mean(abs(steps / np.median(steps) - 1) < 0.15) >= REGULAR
    is_equal = np.bincount(sizes).max() >= REGULAR * len(sizes)
    is_series = (is_equal and is_regular) or (
        is_sorted(times) and (is_equal or sizes.mean() <= FEW_ROWS)
    )
    is_complete = len(known) >= (1 - FEW_MISSING) * len(rows)
    return Clock(is_dated, is_complete, bool(is_series), len(levels), names)


def _is_evenly_spread(values: np.ndarray) -> bool:
    """Whether a sample of values is close to uniform, as those of a counter are."""
    values = np.sort(values[~np.isnan(values)])
    even = np.linspace(values[0], values[-1], len(values))
    return bool(abs(values - even).max() <= 0.1 * (values[-1] - values[0]))


def _are_yyyymmdd(values: np.ndarray) -> bool:
    values = values[~np.isnan(values) & (values != NEVER)]
    if not len(values) or values.min() < 1e4 * FIRST_YEAR or values.max() > 1e4 * LAST_YEAR:
        return False
    text = pd.Series(values.astype(np.int64)).astype(str)
    return bool(pd.to_datetime(text, format="%Y%m%d", errors="coerce").notna().all())


def _of_years(
    table: Table, rows: np.ndarray, column: Column, ranges: dict[Hashable, tuple[int, int]]
) -> Clock | None:
    """Return the time order from a column of years, with its month, week or quarter if any.

    It counts as dated if it forms a series, or if the years are few and have months. Many years
    with uneven numbers of rows, such as years of birth, are a plain number.
    """
    alone = _clock(table, rows, (column.name,), is_dated=True)
    has_few = alone is None or alone.times < FEWEST_TIMES
    for cycle in _CYCLES:
        parts: list[Hashable] = []
        for ends in cycle:
            if (part := next((n for n in ranges if ranges[n] == ends), None)) is None:
                break
            parts.append(part)
        clock = _clock(table, rows, (column.name, *parts), is_dated=True) if parts else None
        if clock and (clock.is_series or (has_few and cycle is _CYCLES[0])):
            return clock
    if alone is None or alone.is_series:
        return alone
    return Clock(False, alone.is_complete, False, alone.times, alone.names)


def _of_one_year(
    table: Table, rows: np.ndarray, ranges: dict[Hashable, tuple[int, int]]
) -> Clock | None:
    """Return the time order from month and day columns with one row per day of a year, or None."""
    months = [name for name, (low, high) in ranges.items() if 1 <= low < high <= 12]
    for day in (name for name, ends in ranges.items() if ends == _CYCLES[0][1]):
        for month in months[:3]:
            clock = _clock(table, rows, (month, day), is_dated=True)
            low, high = ranges[month]
            steps = np.diff(table.cells(month, rows))
            comes_round = np.mean(steps >= 0) > 0.9 and (steps == low - high).any()
            if clock and clock.times == len(rows) > 27 * (high - low) and not comes_round:
                return clock
    return None


def _ranges_of_whole_numbers(table: Table, rows: np.ndarray) -> dict[Hashable, tuple[int, int]]:
    """The least and greatest value of each column of small whole numbers, or of months' names."""
    ranges = {}
    for column in table.columns[:MOST_COLUMNS]:
        if column.levels is not None and len(column.levels) > 13:
            continue
        values = table.values[rows, table.positions[column.name]]
        if column.levels is None and not ((values % 1 == 0) & (values <= 53)).all():
            continue
        times = None if column.left_out else as_times(table, column.name)
        if times is not None and not np.isnan(times).all():
            ranges[column.name] = int(np.fmin.reduce(times)), int(np.fmax.reduce(times))
    return ranges
