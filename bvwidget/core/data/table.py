"""The columns to predict from, as one matrix of float64 with categories as codes."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bvwidget.core.data import sentinels
from bvwidget.core.data.cells import Reading
from bvwidget.core.data.cleaning import distinct_cells, extended, reader
from bvwidget.core.data.column import Column, LeftOut
from bvwidget.core.data.readers import read_code
from bvwidget.core.data.reading import Rule, choose_reading, read_strictly, spellings, unless_codes
from bvwidget.core.data.roles import judged
from bvwidget.core.data.target import Target
from bvwidget.core.data.validation import Given
from bvwidget.core.errors import InputError, unknown
from bvwidget.core.formatting import plain
from bvwidget.core.splitting.splits import thinned

Features = tuple[Hashable, ...]
#: Columns as they were read, by name.
Known = dict[Hashable, tuple[Column, np.ndarray]]
#: Beyond this, they are not worth their memory.
MOST_KEPT_ROWS = 100_000


@dataclass(frozen=True, eq=False)
class Table:
    given: Given
    values: np.ndarray
    columns: tuple[Column, ...]
    #: Whether each column has a gap in any row, even a test row.
    gaps: np.ndarray
    #: A few thousand rows from outside the test set, spread evenly.
    sample: np.ndarray
    #: The levels of the index, read as columns are.
    index: "Table | None" = None

    @property
    def frame(self) -> pd.DataFrame:
        return self.given.frame

    @cached_property
    def positions(self) -> dict[Hashable, int]:
        return {column.name: i for i, column in enumerate(self.columns)}

    def column(self, name: Hashable) -> Column:
        return self.columns[self.positions[name]]

    def holder(self, name: Hashable) -> "Table":
        """This table, or its index if the name is of a level."""
        return self.index if self.index is not None and name in self.index.positions else self

    def with_index(self) -> "Table":
        """With the levels of the index as further columns, which are left out."""
        if (index := self.index) is None:
            return self
        kept = LeftOut.EMPTY, LeftOut.CONSTANT
        levels = (
            c if c.left_out in kept else replace(c, left_out=LeftOut.INDEX) for c in index.columns
        )
        frame = pd.concat([self.frame.reset_index(drop=True), index.frame], axis=1)
        return Table(
            replace(self.given, frame=frame, levels=None),
            np.hstack([self.values, index.values]),
            (*self.columns, *levels),
            np.r_[self.gaps, index.gaps],
            self.sample,
        )

    def numbers(self, features: Features) -> list[Column]:
        """The numeric columns among these."""
        return [column for column in map(self.column, features) if column.is_number]

    def leaving_out(self, names: Collection[Hashable], reason: LeftOut) -> "Table":
        """With these columns, and no others, left out for a reason."""
        if not names and all(column.left_out is not reason for column in self.columns):
            return self
        columns = (
            replace(c, left_out=c.would_be_left_out) if c.left_out is reason else c
            for c in self.columns
        )
        return replace(
            self,
            columns=tuple(
                replace(c, left_out=reason, would_be_left_out=c.left_out) if c.name in names else c
                for c in columns
            ),
        )

    def name(self, given: Any, what: str) -> Hashable:
        """Check the name of a column. `what` is what an error calls it."""
        if not isinstance(name := plain(given), Hashable) or name not in self.positions:
            raise unknown(what, name, self.positions)
        return name

    def select(self, features: Iterable[Any]) -> Features:
        """Check a choice of columns, and put it in the table's order."""
        names = [features] if isinstance(features, str) or not np.iterable(features) else features
        chosen = {self.name(name, "column in features:") for name in names}
        if not chosen:
            raise InputError("features is empty. Keep at least one column.")
        return tuple(name for name in self.positions if name in chosen)


def read_table(
    given: Given,
    target: Target,
    rows: np.ndarray,
    rule: Rule = unless_codes,
    known: Known | None = None,
) -> Table:
    """Convert every column, and judge each by `rows` alone: those outside the test set.

    `known` keeps what has been read, for when the same table is judged by other rows.
    """
    frame = given.frame
    names = frame.columns.tolist()
    numeric = np.array([isinstance(t, np.dtype) and t.kind in "iuf" for t in frame.dtypes])
    columns = [Column(name, Reading("number")) for name in names]
    ours = isinstance(given.X, np.ndarray)  # a snapshot already
    if numeric.all():
        values = np.array(frame.to_numpy(), dtype=float, order="C", copy=None if ours else True)
    else:
        values = np.empty(frame.shape)
        values[:, numeric] = frame.loc[:, numeric].to_numpy(dtype=float)
        for i in np.flatnonzero(~numeric).tolist():
            columns[i], values[:, i] = _read_once(names[i], frame.iloc[:, i], rows, rule, known)
    is_shared = numeric.all() and ours
    for i, found in _sentinels(columns, values, rows).items():
        values, is_shared = values.copy() if is_shared else values, False
        reading = replace(columns[i].reading, how=extended(columns[i].reading.how, "gaps", found))
        columns[i] = replace(columns[i], reading=reading, sentinels=tuple(found))
        values[np.isin(values[:, i], found), i] = np.nan
    gaps = _gaps(values, target.rows, names)
    for i in np.flatnonzero(gaps).tolist():
        seen = values[rows, i][~np.isnan(values[rows, i])]
        if 0 < len(seen) < 0.99 * len(rows) and not np.ptp(seen):  # a flag: 1 or nothing
            values, is_shared = values.copy() if is_shared else values, False
            columns[i], values[:, i] = _read(
                names[i], frame.iloc[:, i], rows, Reading("numbered category")
            )
            gaps[i] = False
    columns = judged(columns, values, given, target, rows)
    index = None
    if (levels := given.levels) is not None:
        levels = levels.replace([np.inf, -np.inf], np.nan)
        index = read_table(Given(levels, levels, given.y.rename(None)), target, rows, rule, known)
    return Table(given, values, tuple(columns), gaps, thinned(rows, 4_000), index)


def _read_once(
    name: Hashable, cells: pd.Series, rows: np.ndarray, rule: Rule, known: Known | None
) -> tuple[Column, np.ndarray]:
    """A reading that leaves no doubt holds whichever rows are sealed."""
    if known is not None and name in known:
        return known[name]
    reading = choose_reading(cells.iloc[rows], rule)
    column, values = _read(name, cells, rows, reading)
    is_sure = not (reading.odd or reading.ambiguous or reading.is_mixed)
    is_sure = is_sure and np.isnan(values).sum() == cells.isna().sum() * column.is_number
    if known is not None and is_sure and len(cells) <= MOST_KEPT_ROWS:
        known[name] = column, values
    return column, values


def _sentinels(
    columns: list[Column], values: np.ndarray, rows: np.ndarray
) -> dict[int, list[float]]:
    """By position, for the columns that have any."""
    found = {}
    for i, is_suspect in enumerate(sentinels.suspects(values, rows).tolist()):
        if columns[i].is_date:
            found[i] = sentinels.among_dates(values[rows, i])
        elif is_suspect and columns[i].is_number:
            found[i] = sentinels.among_numbers(values[rows, i])
    return {i: values for i, values in found.items() if values}


def _read(
    name: Hashable, cells: pd.Series, rows: np.ndarray, reading: Reading
) -> tuple[Column, np.ndarray]:
    if getattr(cells.dtype, "kind", "") == "c":
        raise InputError(f"Column {name!r} holds complex numbers. Split it into real columns.")
    if reading.how.endswith("category"):
        codes, distinct = distinct_cells(cells)
        read = reader(reading.how)(distinct)
        levels, first, order = np.unique(read, return_index=True, return_inverse=True)
        written = np.where(levels == "(missing)", "missing", read_code(distinct.iloc[first]))
        seen = distinct.iloc[np.unique(codes[rows])[:1_000]]
        if not reading.remark and spellings(seen, reading.how):
            remark = "Spellings that differ only in case or spaces are one value in {}."
            reading = replace(reading, remark=remark)
        return Column(name, reading, levels, spellings=written), order[codes]
    how, values = read_strictly(cells, reading)
    return Column(name, replace(reading, how=how)), values


def _gaps(values: np.ndarray, rows: np.ndarray, names: list[Hashable]) -> np.ndarray:
    with np.errstate(all="ignore"):
        suspects = np.flatnonzero(~np.isfinite(np.ones(len(values)) @ values))
    gaps = np.zeros(len(names), dtype=bool)
    for i in suspects.tolist():
        column = values[rows, i]
        if np.isinf(column).any():
            raise InputError(
                f"Column {names[i]!r} is infinite in row {rows[np.isinf(column).argmax()]}. "
                "Replace such values with NaN, and they are filled in like any gap."
            )
        gaps[i] = np.isnan(column).any()
    return gaps
