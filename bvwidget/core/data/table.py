"""The columns to predict from, as one matrix of float64 with categories as codes."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bvwidget.core.data.cleaning import distinct_cells, read_column, reader
from bvwidget.core.data.column import Column, Field, LeftOut
from bvwidget.core.data.readers import read_code
from bvwidget.core.data.validation import Given
from bvwidget.core.errors import InputError, unknown
from bvwidget.core.formatting import plain
from bvwidget.core.splitting.splits import thinned

Features = tuple[Hashable, ...]
SAMPLE_ROWS = 4_000


@dataclass(frozen=True, eq=False)
class Table:
    given: Given
    values: np.ndarray
    columns: tuple[Column, ...]
    #: For each column: whether any row with a target is NaN, test rows included.
    any_missing: np.ndarray
    #: A few thousand rows from outside the test set, spread evenly.
    sample: np.ndarray
    #: The levels of the DataFrame's index, parsed like columns.
    index: Table | None = None

    @property
    def frame(self) -> pd.DataFrame:
        return self.given.frame

    @cached_property
    def positions(self) -> dict[Hashable, int]:
        return {column.name: i for i, column in enumerate(self.columns)}

    def column(self, name: Hashable) -> Column:
        return self.columns[self.positions[name]]

    def holder(self, name: Hashable) -> Table:
        """Return the table that has this column: `index` for an index level, else this one."""
        return self.index if self.index is not None and name in self.index.positions else self

    def cells(self, name: Hashable, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return the values of a column or index level, with NaN for missing categories too."""
        table = self.holder(name)
        column, values = table.column(name), table.values[rows, table.positions[name]]
        if column.levels is None:
            return values
        return np.where((column.levels == "(missing)")[values.astype(np.intp)], np.nan, values)

    @property
    def with_levels(self) -> tuple[Column, ...]:
        """The columns, and then the levels of the index."""
        return self.columns if self.index is None else self.columns + self.index.columns

    @cached_property
    def features(self) -> Features:
        """The columns that are not left out."""
        return tuple(column.name for column in self.columns if not column.left_out)

    def numbers(self, features: Features) -> list[Column]:
        """Return the numeric columns among these features."""
        return [column for column in map(self.column, features) if column.is_number]

    def leaving_out(self, names: Collection[Hashable], reason: LeftOut | None) -> Table:
        if not names:
            return self
        columns = (replace(c, left_out=reason) if c.name in names else c for c in self.columns)
        return replace(self, columns=tuple(columns))

    def with_fields(self, fields: Iterable[Field]) -> Table:
        """Return the table with these fields replaced, parsing again where the reader changed."""
        columns, values = list(self.columns), self.values
        for field in fields:
            old = columns[i := self.positions[field.name]]
            if old.reading.how == field.reading.how:
                columns[i] = replace(old, **vars(field))
                continue
            values = values.copy(order="K") if values is self.values else values
            columns[i], values[:, i] = _read(field, self.frame.iloc[:, i])
        return replace(self, columns=tuple(columns), values=values)

    def seen_on(self, rows: np.ndarray, known: np.ndarray) -> Table:
        """Return the table with column statistics from `rows`. `known` are all with a target."""
        columns = list(self.columns)
        any_missing = _any_missing(self.values, known, list(self.positions))
        for i, column in enumerate(columns):
            if (levels := column.levels) is not None:
                occurs = (
                    np.bincount(self.values[rows, i].astype(np.intp), minlength=len(levels)) > 0
                )
                has_missing = "(missing)" in levels[occurs]
                columns[i] = replace(column, occurs=occurs, has_missing=has_missing)
            elif any_missing[i] or column.has_missing:
                columns[i] = replace(column, has_missing=bool(np.isnan(self.values[rows, i]).any()))
        sample = thinned(rows, SAMPLE_ROWS)
        return replace(self, columns=tuple(columns), any_missing=any_missing, sample=sample)

    def row_major(self) -> Table:
        """Return the table with each row's values side by side in memory, as fits take them."""
        return replace(self, values=np.ascontiguousarray(self.values))

    def name(self, given: Any, what: str) -> Hashable:
        """Return a valid column name, or raise an error that calls it `what`."""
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


def read_table(given: Given, fields: Sequence[Field], ready: Mapping[int, np.ndarray]) -> Table:
    """Parse each column as its field says. `ready` holds columns already parsed, by position.

    The schema is inferred column by column, so a mixed table is stored that way. Call `seen_on`
    and `row_major` before a model gets it.
    """
    frame, columns = given.frame, [Column(**vars(field)) for field in fields]
    is_plain = np.array([is_numeric(dtype) for dtype in frame.dtypes])
    is_plain &= [field.reading.how == "number" for field in fields]
    if is_plain.all():
        is_snapshot = isinstance(given.X, np.ndarray)
        values = np.array(frame.to_numpy(), float, order="C", copy=None if is_snapshot else True)
    else:
        values = np.empty(frame.shape, order="F")
        values[:, is_plain] = frame.loc[:, is_plain].to_numpy(dtype=float)
    for i in np.flatnonzero(~is_plain).tolist():
        if i in ready:
            values[:, i] = ready[i]
        else:
            columns[i], values[:, i] = _read(fields[i], frame.iloc[:, i])
    return Table(given, values, tuple(columns), np.zeros(len(columns), bool), np.empty(0, np.intp))


def is_numeric(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def _read(field: Field, cells: pd.Series) -> tuple[Column, np.ndarray]:
    if field.is_number:
        return Column(**vars(field)), read_column(cells, field.reading.how)
    codes, distinct = distinct_cells(cells)
    read = reader(field.reading.how)(distinct)
    levels, first, order = np.unique(read, return_index=True, return_inverse=True)
    written = np.where(levels == "(missing)", "missing", read_code(distinct.iloc[first]))
    has_merged = len(levels) < len(distinct)
    column = Column(**vars(field), levels=levels, spellings=written, has_merged=has_merged)
    return column, order[codes]


def _any_missing(values: np.ndarray, rows: np.ndarray, names: list[Hashable]) -> np.ndarray:
    with np.errstate(all="ignore"):
        suspects = np.flatnonzero(~np.isfinite(np.ones(len(values)) @ values))
    any_missing = np.zeros(len(names), dtype=bool)
    for i in suspects.tolist():
        column = values[rows, i]
        if np.isinf(column).any():
            raise InputError(
                f"Column {names[i]!r} is infinite in row {rows[np.isinf(column).argmax()]}. "
                "Replace such values with NaN, and they are filled in like any gap."
            )
        any_missing[i] = np.isnan(column).any()
    return any_missing
