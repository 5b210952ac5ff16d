"""Columns that could order the rows in time. No target is read."""

import calendar
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bvwidget.core.data.column import Column, LeftOut
from bvwidget.core.data.counters import words_of
from bvwidget.core.data.table import Table
from bvwidget.core.errors import InputError, unknown

#: The parts of a date, coarsest first; and for each, the highest values that end a cycle of it.
_PARTS = {
    "quarter|qtr|q": (4,),
    "month|mon|mo": (11, 12),
    "week|wk": (51, 52, 53),
    "day": (5, 6, 7, 28, 29, 30, 31, 365, 366),
    "hour|hr": tuple(range(25)),
}
_YEAR = re.compile(r"((fiscal|calendar|survey) )?(year|yr)")
_TIME = re.compile(
    rf"({_YEAR.pattern}|{'|'.join([*_PARTS][1:])}|quarter|date|datetime|time|timestamp|time stamp|"
    r"period|t|trend|yearmon|year ?month|yyyymm(dd)?)( (index|id|no|num|number|step))?|.* date"
)
#: A date that describes a row, and does not say when it was observed.
_ATTRIBUTE = re.compile(r"birth|born|dob|built|founded|expir|due")
_MONTHS = {name.lower(): i for i, name in enumerate(calendar.month_abbr) if name}

#: A clock may lack this share of its times, and is taken before others if it lacks only that.
MOST_GAPS, FEW_GAPS = 0.5, 0.05
#: 9999-12-31, where dates are held as whole numbers.
NEVER = 99_991_231
#: In a series, the commonest step between times, or the commonest number of rows at one, has
#: this share; or sorted times have no more rows than this.
REGULAR, FEW_ROWS = 0.7, 2


@dataclass(frozen=True, order=True)
class Clock:
    is_complete: bool
    #: Whether the rows are readings of one or more series, rather than events that have a date.
    is_series: bool
    times: int
    positions: tuple[int, ...]


def is_named_as_time(name: Hashable) -> bool:
    return isinstance(name, str) and bool(_TIME.fullmatch(words_of(name)))


def is_named_as_year(name: Hashable) -> bool:
    return bool(_YEAR.fullmatch(words_of(name)))


def ranks_in_time(table: Table, names: Sequence[Hashable]) -> np.ndarray:
    """For each row, from 1. A row without a time has 0, and so is only ever trained on."""
    ranks, dated = np.zeros(len(table.values), dtype=np.intp), None
    for name in names:
        if not isinstance(name, Hashable) or name not in (holder := table.holder(name)).positions:
            raise unknown("time column", name, table.positions)
        if (times := _as_times(holder, holder.column(name))) is None:
            raise InputError(
                f"time={name!r} has no sure order: it must hold dates that can be read one way "
                "only, or numbers. Convert it with pandas.to_datetime."
            )
        dated = ~np.isnan(times) if dated is None else dated
        codes = pd.factorize(times, sort=True)[0] + 1
        ranks[dated] = 1 + pd.factorize((ranks * (codes.max() + 1) + codes)[dated], sort=True)[0]
    return ranks


def clocks(table: Table, rows: np.ndarray) -> list[Clock]:
    """The likeliest first."""
    found, parts = [], _parts(table)
    for i, column in enumerate(table.columns):
        if not (column.is_date or is_named_as_time(column.name)) or not _is_usable(column):
            continue
        times = _as_times(table, column)
        if times is None or _ATTRIBUTE.search(words_of(column.name)):
            continue
        known = rows[~np.isnan(times[rows])]
        if len(known) < (1 - MOST_GAPS) * len(rows):
            continue
        is_year, own = is_named_as_year(column.name), times[known]
        positions = (i, *(parts if is_year else _finer(table, i, parts)))
        if len(positions) > 1:
            times = 1.0 * ranks_in_time(table, [table.columns[j].name for j in positions])
        times = times[known]
        levels, sizes = np.unique(times, return_counts=True)
        if len(levels) < 3:
            continue
        is_equal = np.bincount(sizes).max() >= REGULAR * len(sizes)
        in_order = is_sorted(times)
        is_series = (is_equal and is_regular(levels)) or (
            in_order and (is_equal or sizes.mean() <= FEW_ROWS)
        )
        is_dated = column.is_date or not column.is_number or (is_year and len(positions) > 1)
        if i in parts or column.reading.how == "time":
            # A part says when only within one turn of its cycle, which no coarser part may change.
            is_dated = len(positions) > 1 and _is_one_year(table)
            if i in parts[1:] and own.max() <= max(_ends(column)):
                continue
            if not is_dated and _comes_round(column, own, len(positions) > 1, sizes):
                continue
        if is_dated or (is_series and (in_order or is_year or sizes.max() == 1)):
            is_complete = len(known) >= (1 - FEW_GAPS) * len(rows)
            found.append(Clock(is_complete, bool(is_series), len(levels), positions))
    return sorted(found, reverse=True)


def is_regular(levels: np.ndarray) -> bool:
    steps = np.diff(levels)
    return bool(np.mean(abs(steps / np.median(steps) - 1) < 0.15) >= REGULAR)


def is_sorted(times: np.ndarray) -> bool:
    moves = np.diff(times)
    return bool(max(np.mean(moves >= 0), np.mean(moves <= 0)) >= 0.9)


def _is_usable(column: Column) -> bool:
    return column.left_out not in (LeftOut.EMPTY, LeftOut.CONSTANT, LeftOut.TARGET)


def _is_one_year(table: Table) -> bool:
    years = {column.left_out for column in table.columns if is_named_as_year(column.name)}
    return years == {LeftOut.CONSTANT}


def _parts(table: Table) -> list[int]:
    """Coarsest first."""
    words = [words_of(column.name) for column in table.columns]
    return [
        i
        for part in _PARTS
        for i, column in enumerate(table.columns)
        if re.fullmatch(part, words[i]) and _is_usable(column) and not column.is_date
        if _as_times(table, column) is not None
    ]


def _finer(table: Table, i: int, parts: list[int]) -> list[int]:
    """The parts that follow this one. An hour without its day, or a weekday, orders nothing."""
    chain = parts[parts.index(i) :] if i in parts else [i]
    named = {words_of(table.columns[j].name): j for j in chain}
    day, has_weeks = named.get("day"), "week" in named or "wk" in named
    if day is not None and (day == i or has_weeks or np.nanmax(table.values[:, day]) > 7):
        return chain[1:]
    return [j for j in chain[1:] if j not in (day, named.get("hour"), named.get("hr"))]


def _ends(column: Column) -> tuple[int, ...]:
    words = words_of(column.name)
    return next((e for part, e in _PARTS.items() if re.fullmatch(part, words)), _PARTS["hour|hr"])


def _comes_round(column: Column, values: np.ndarray, has_finer: bool, sizes: np.ndarray) -> bool:
    """Whether a part runs through its cycle more than once. `sizes` are the rows of each time."""
    if int(values.max()) not in _ends(column):
        return False
    if not has_finer:
        return bool(sizes.max() > 1)
    restarts = (values[:-1] == values.max()) & (values[1:] == values.min())
    return bool(restarts.any() and is_sorted(values))


def _as_times(table: Table, column: Column) -> np.ndarray | None:
    values, cells = table.values[:, table.positions[column.name]], table.frame[column.name]
    if column.levels is None:
        return None if column.reading.ambiguous else np.where(values == NEVER, np.nan, values)
    if getattr(cells.dtype, "ordered", False):
        return cells.cat.codes.where(cells.notna()).to_numpy(dtype=float)
    known = column.levels != "(missing)"
    labels, places = column.levels[known], np.full(len(known), np.nan)
    if all(label[:3].lower() in _MONTHS and label.isalpha() for label in labels):
        places[known] = [_MONTHS[label[:3].lower()] for label in labels]
    elif len(set(map(len, labels))) == 1 and all(label[:4].isdigit() for label in labels):
        places[known] = np.arange(len(labels))  # such as 2021-Q3
    else:
        return None
    return places[values.astype(np.intp)]
