"""Columns that order the rows in time, and whether neighbours in time give one another away."""

import calendar
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from bvwidget.core.checks.linear import residuals_of, terms_of
from bvwidget.core.data.column import Column, LeftOut
from bvwidget.core.data.counters import words_of
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.errors import InputError, unknown

_PARTS = "quarter|qtr|q", "month|mon|mo", "week|wk", "day", "hour|hr"
_YEAR = re.compile(r"((fiscal|calendar|survey) )?(year|yr)")
_TIME = re.compile(
    rf"({_YEAR.pattern}|{'|'.join(_PARTS[1:])}|quarter|date|datetime|time|timestamp|time stamp|"
    r"period|t|trend|yearmon|year ?month|yyyymm(dd)?)( (index|id|no|num|number|step))?|.* date"
)
#: A date that describes a row, and does not say when it was observed.
_ATTRIBUTE = re.compile(r"birth|born|dob|built|founded|expir|due")
_MONTHS = {name.lower(): i for i, name in enumerate(calendar.month_abbr) if name}

FEWEST_TIMES, MOST_GAPS = 15, 0.05
#: In a series, the commonest step between times, or the commonest number of rows at one, has
#: this share; or times have no more rows than this.
REGULAR, FEW_ROWS = 0.7, 2
#: Neighbours in time are alike from this correlation, if it is so many standard errors: in a
#: series, among other dated rows, and for one of many slopes.
ALIKE, SURE = 0.1, (2.2, 2.8, 3.8)
MOST_ROWS = 5_000


@dataclass(frozen=True, order=True)
class Clock:
    #: Whether the rows are readings of one or more series, rather than events that have a date.
    is_series: bool
    times: int
    positions: tuple[int, ...]


def is_named_as_time(name: Hashable) -> bool:
    return isinstance(name, str) and bool(_TIME.fullmatch(words_of(name)))


def ranks_in_time(table: Table, names: Sequence[Hashable]) -> np.ndarray:
    """For each row, from 0. A row without a time comes first, and so is only ever trained on."""
    ranks = np.zeros(len(table.values), dtype=np.intp)
    for name in names:
        if not isinstance(name, Hashable) or name not in table.positions:
            raise unknown("time column", name, table.positions)
        if (times := _as_times(table, table.column(name))) is None:
            raise InputError(
                f"time={name!r} has no sure order: it must hold dates that can be read one way "
                "only, or numbers. Convert it with pandas.to_datetime."
            )
        codes = pd.factorize(times, sort=True)[0] + 1
        ranks = pd.factorize(ranks * (codes.max() + 1) + codes, sort=True)[0]
    return ranks


def clocks(table: Table, rows: np.ndarray) -> list[Clock]:
    """The likeliest first. No target is read."""
    found, unusable = [], (LeftOut.EMPTY, LeftOut.CONSTANT, LeftOut.TARGET)
    for i, column in enumerate(table.columns):
        if not (column.is_date or is_named_as_time(column.name)) or column.left_out in unusable:
            continue
        times, words = _as_times(table, column), words_of(column.name)
        if times is None or _ATTRIBUTE.search(words) or np.isnan(times[rows]).mean() > MOST_GAPS:
            continue
        positions: tuple[int, ...] = (i,)
        is_year = bool(_YEAR.fullmatch(words))
        if is_year and (parts := _parts_of_a_year(table)):
            positions = (i, *parts)
            times = 1.0 * ranks_in_time(table, [table.columns[j].name for j in positions])
        times = times[rows]
        levels, sizes = np.unique(times[~np.isnan(times)], return_counts=True)
        if len(levels) < 3:
            continue
        steps, moves = np.diff(levels), np.diff(times)
        is_regular = np.mean(abs(steps / np.median(steps) - 1) < 0.15) >= REGULAR
        is_sorted = max(np.mean(moves >= 0), np.mean(moves <= 0)) >= 0.9
        is_even = np.bincount(sizes).max() >= REGULAR * len(sizes) or sizes.mean() <= FEW_ROWS
        is_series = bool(is_even and (is_regular or is_sorted))
        is_dated = column.is_date or not column.is_number or len(positions) > 1
        if is_dated or (is_series and (is_sorted or is_year or sizes.max() == 1)):
            found.append(Clock(is_series, len(levels), positions))
    return sorted(found, reverse=True)


def are_alike(clock: Clock, table: Table, target: Target, rows: np.ndarray) -> bool:
    """Whether rows that are near in time share what their columns do not explain.

    In a series, a mere trend counts too, as most models cannot carry it on. Judged by these rows.
    """
    times = ranks_in_time(table, [table.columns[i].name for i in clock.positions])[rows]
    if len(rows) > MOST_ROWS:
        some = np.sort(np.random.default_rng(0).choice(len(rows), MOST_ROWS, replace=False))
        rows, times = rows[some], times[some]
    times, y = pd.factorize(times, sort=True)[0], target.values[rows]
    if times.max() + 1 < FEWEST_TIMES * 0.6:  # the test sets have taken some
        return False
    times = _series_by_series(table, rows, times)
    numbers, kinds = terms_of(table, rows)
    commonest = (
        np.argsort(-np.bincount(y))[: min(3, len(target.classes) - 1)] if target.has_classes else ()
    )
    for output in [1.0 * (y == code) for code in commonest] or [y]:
        residuals = residuals_of(output, np.hstack([numbers, kinds]))
        signals = [(residuals, SURE[not clock.is_series])]
        signals += [(residuals * column, SURE[2]) for column in numbers.T[:10]]  # a slope drifts
        if clock.is_series:
            signals.append((residuals_of(rankdata(output), kinds[:, :1]), SURE[0]))
            signals.append((residuals_of(rankdata(output), kinds), SURE[0]))
        if any(_is_serial(signal, times, sure) for signal, sure in signals):
            return True
    return False


def _series_by_series(table: Table, rows: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Where a column tells apart the rows of one time, neighbours are those of one series."""
    for i in range(min(len(table.columns), 20) if times.max() + 1 < len(rows) else 0):
        series, names = pd.factorize(table.values[rows, i], use_na_sentinel=False)
        places, distinct = pd.factorize(series * (times.max() + 1) + times, sort=True)
        if len(distinct) == len(rows) >= 5 * len(names):
            return places
    return times


def _as_times(table: Table, column: Column) -> np.ndarray | None:
    values, cells = table.values[:, table.positions[column.name]], table.frame[column.name]
    if column.levels is None:
        return None if column.reading.ambiguous else values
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


def _parts_of_a_year(table: Table) -> list[int]:
    return [
        i
        for part in _PARTS
        for i, column in enumerate(table.columns)
        if re.fullmatch(part, words_of(column.name)) and _as_times(table, column) is not None
    ]


def _is_serial(signal: np.ndarray, times: np.ndarray, sure: float) -> bool:
    signal = np.clip(signal, *np.quantile(signal, [0.02, 0.98]))
    signal = signal - signal.mean()
    if not np.ptp(signal):
        return False
    means = np.bincount(times, signal) / np.bincount(times)
    shared = means[1:] @ means[:-1] / (len(means) - 1)
    is_sure = shared > min(sure / np.sqrt(len(means)), 0.7) * np.mean(means**2)
    return bool(is_sure and shared >= ALIKE * signal.var())
