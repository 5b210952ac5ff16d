"""The columns to predict from, as one matrix of float64 with categories as codes."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bvwidget.core import roles
from bvwidget.core.cleaning import as_text, read_column, read_text
from bvwidget.core.given import Given
from bvwidget.core.reading import Reading, choose_reading, spellings
from bvwidget.core.target import Target
from bvwidget.core.words import listing, plain, unknown

Features = tuple[Hashable, ...]


@dataclass(frozen=True)
class Column:
    """What is known of a column from the rows outside the test set."""

    name: Hashable
    reading: Reading
    #: For categories: the text of each code, sorted, and how many of them occur.
    levels: np.ndarray | None = None
    distinct: int = 0
    #: For categories: each code as the user first wrote it.
    spellings: np.ndarray | None = None
    has_gaps: bool = False
    #: Why it is not used unless asked for: one of the reasons in roles.py.
    left_out: str = ""

    @property
    def label(self) -> str:
        return f"x{self.name}" if isinstance(self.name, int) else str(self.name)

    @property
    def is_number(self) -> bool:
        return self.levels is None

    @property
    def is_date(self) -> bool:
        return self.reading.how.startswith("date")


@dataclass(frozen=True, eq=False)
class Table:
    given: Given
    values: np.ndarray
    columns: tuple[Column, ...]
    #: Whether each column has a gap in any row, even a test row.
    gaps: np.ndarray
    #: A few thousand rows from outside the test set, spread evenly.
    sample: np.ndarray
    #: How the columns were read, in sentences.
    notes: tuple[str, ...]

    @property
    def frame(self) -> pd.DataFrame:
        return self.given.frame

    @cached_property
    def positions(self) -> dict[Hashable, int]:
        return {column.name: i for i, column in enumerate(self.columns)}

    def column(self, name: Hashable) -> Column:
        return self.columns[self.positions[name]]

    def numbers(self, features: Features) -> list[Column]:
        """The numeric columns among these."""
        return [column for column in map(self.column, features) if column.is_number]

    def select(self, features: Iterable[Any]) -> Features:
        """Check a choice of columns, and put it in the table's order."""
        names = [features] if isinstance(features, str) or not np.iterable(features) else features
        chosen = set()
        for name in map(plain, names):
            if not isinstance(name, Hashable) or name not in self.positions:
                raise unknown("column in features:", name, self.positions)
            chosen.add(name)
        if not chosen:
            raise ValueError("features is empty. Keep at least one column.")
        return tuple(name for name in self.positions if name in chosen)


def read_table(given: Given, target: Target, rows: np.ndarray) -> Table:
    """Convert every column, and judge each by `rows` alone: those outside the test set."""
    frame = given.frame
    names = frame.columns.tolist()
    numeric = np.array([isinstance(t, np.dtype) and t.kind in "iuf" for t in frame.dtypes])
    columns = [Column(name, Reading("number")) for name in names]
    remarks: dict[str, list[Any]] = defaultdict(list)
    if numeric.all():
        values = np.array(frame.to_numpy(), dtype=float, order="C")
    else:
        values = np.empty(frame.shape)
        values[:, numeric] = frame.loc[:, numeric].to_numpy(dtype=float)
        for i in np.flatnonzero(~numeric).tolist():
            columns[i], values[:, i] = _read(names[i], frame.iloc[:, i], rows, remarks)
    gaps = _gaps(values, target.rows, names)
    columns = _judged(columns, values, given, target, rows)
    notes = tuple(sentence.format(listing(found, 12)) for sentence, found in remarks.items())
    return Table(given, values, tuple(columns), gaps, rows[:: 1 + len(rows) // 4_000], notes)


def _read(
    name: Hashable, cells: pd.Series, rows: np.ndarray, remarks: dict[str, list[Any]]
) -> tuple[Column, np.ndarray]:
    if getattr(cells.dtype, "kind", "") == "c":
        raise ValueError(f"Column {name!r} holds complex numbers. Split it into real columns.")
    reading = choose_reading(cells.iloc[rows])
    if reading.how.endswith("category"):
        codes, text = as_text(cells)
        read = read_text(text, reading.how)
        levels, first, order = np.unique(read, return_index=True, return_inverse=True)
        written = np.where(levels == "(missing)", "missing", text.to_numpy()[first])
        seen = text.iloc[np.unique(codes[rows])[:1_000]]
        if spellings(seen, reading.how):
            remarks["Spellings that differ only in case or spaces are one value in {}."].append(
                name
            )
        return Column(name, reading, levels, spellings=written), order[codes]
    if reading.how.startswith("date") and not reading.ambiguous:
        remarks["Dates are read as numbers of days: {}."].append(name)
    elif reading.how == "decimal comma":
        remarks["Text is read as numbers with a decimal comma: {}."].append(name)
    elif reading.how == "text number" and any(isinstance(cell, str) for cell in cells.iloc[rows]):
        sentence = "Text is read as numbers, with '?' or 'NA' as gaps and commas as thousands: {}."
        remarks[sentence].append(name)
    if reading.odd:
        escaped = repr(name).replace("{", "{{").replace("}", "}}")
        remarks[f"In {escaped}, these cells cannot be read and count as gaps: {{}}."] += reading.odd
    return Column(name, reading), read_column(cells, reading.how)


def _gaps(values: np.ndarray, rows: np.ndarray, names: list[Hashable]) -> np.ndarray:
    with np.errstate(all="ignore"):
        suspects = np.flatnonzero(~np.isfinite(np.ones(len(values)) @ values))
    gaps = np.zeros(len(names), dtype=bool)
    for i in suspects.tolist():
        column = values[rows, i]
        if np.isinf(column).any():
            raise ValueError(
                f"Column {names[i]!r} is infinite in row {rows[np.isinf(column).argmax()]}. "
                "Replace such values with NaN, and they are filled in like any gap."
            )
        gaps[i] = np.isnan(column).any()
    return gaps


def _judged(
    columns: list[Column], values: np.ndarray, given: Given, target: Target, rows: np.ndarray
) -> list[Column]:
    places = np.searchsorted(target.rows, rows) if len(target.rows) < len(values) else rows
    # Most columns are cleared by a glance at their first rows, with no pass of their own.
    head = values[rows[:50]]
    with np.errstate(all="ignore"):
        cleared = (head % 1 > 0).any(axis=0) & (np.ptp(head, axis=0) > 1e-9 * abs(head[0]))
        cleared &= np.isfinite(np.ones(len(values)) @ values)
    judged = [
        column if cleared[i] else _judge(column, values[rows, i], places)
        for i, column in enumerate(columns)
    ]
    for i, column in enumerate(judged):
        reason = roles.AMBIGUOUS_DATES if column.reading.ambiguous else ""
        if given.groups is not None and column.name == given.groups.name:
            reason = roles.GROUPS
        if column.name == given.y.name and given.frame.iloc[rows, i].equals(given.y.iloc[rows]):
            reason = roles.TARGET
        if reason:
            judged[i] = replace(column, left_out=reason)
    return _keep_lone_number(judged, target, rows)


def _judge(column: Column, values: np.ndarray, places: np.ndarray) -> Column:
    if column.levels is not None:
        counts = np.bincount(values.astype(np.intp), minlength=len(column.levels))
        filled = (counts > 0) & (column.levels != "(missing)")
        distinct = int((counts > 0).sum())
        reason = "" if distinct > 1 else roles.CONSTANT if filled.any() else roles.EMPTY
        if not reason and roles.is_id_or_text(counts[filled], column.levels[filled]):
            reason = roles.TEXT
        return replace(column, distinct=distinct, has_gaps=distinct > filled.sum(), left_out=reason)
    known = ~np.isnan(values)
    has_gaps, values, reason = not known.all(), values[known], ""
    if not len(values):
        reason = roles.EMPTY
    elif np.ptp(values) <= 1e-14 * abs(values[0]):
        reason = roles.CONSTANT
    elif not (column.is_date or (values != np.rint(values)).any()):
        reason = roles.COUNTER if roles.is_counter(column.name, values, places[known]) else ""
    return replace(column, has_gaps=has_gaps, left_out=reason)


def _keep_lone_number(columns: list[Column], target: Target, rows: np.ndarray) -> list[Column]:
    """x = 1, 2, 3, … is a feature if it is the only number, unless it is plainly a leak."""
    counters = [i for i, column in enumerate(columns) if column.left_out == roles.COUNTER]
    used = [column for column in columns if not column.left_out]
    if not counters or any(column.is_number for column in used):
        return columns
    unnamed = [i for i in counters if not roles.is_named_as_id(columns[i].name)]
    if used and (not unnamed or roles.is_sorted(target, rows)):
        return columns
    kept = (unnamed or counters)[-1]
    return [replace(c, left_out="") if i == kept else c for i, c in enumerate(columns)]
