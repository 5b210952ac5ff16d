"""The columns to predict from, as one matrix of float64."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bvwidget.core.words import listing, plain, unknown

Features = tuple[Hashable, ...]


@dataclass(frozen=True)
class Column:
    name: Hashable
    label: str
    #: Why it is not used unless asked for.
    left_out: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    values: np.ndarray
    columns: tuple[Column, ...]
    notes: tuple[str, ...]
    #: A few thousand rows from outside the test set, spread evenly.
    sample: np.ndarray

    @cached_property
    def positions(self) -> dict[Hashable, int]:
        return {column.name: i for i, column in enumerate(self.columns)}

    @cached_property
    def features(self) -> Features:
        """The columns that are used by default."""
        return tuple(column.name for column in self.columns if not column.left_out)

    def column(self, name: Hashable) -> Column:
        return self.columns[self.positions[name]]

    def numbers(self, features: Features) -> list[Column]:
        """The numeric columns among these."""
        return [self.column(name) for name in features]

    def select(self, features: Iterable[Any] | None) -> Features:
        """Check a choice of columns, and put it in the table's order."""
        if features is None or features is self.features:
            return self.features
        names = [features] if isinstance(features, str) or not np.iterable(features) else features
        chosen = set()
        for name in map(plain, names):
            if not isinstance(name, Hashable) or name not in self.positions:
                raise unknown("column in features:", name, self.positions)
            chosen.add(name)
        if not chosen:
            raise ValueError("features is empty. Keep at least one column.")
        return tuple(name for name in self.positions if name in chosen)


def read_table(frame: pd.DataFrame, rows: np.ndarray) -> Table:
    """Convert every column, and judge each by `rows`: those outside the test set."""
    try:
        values = np.array(frame.to_numpy(dtype=float, na_value=np.nan), order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"X must hold numbers only: {error}.") from None
    if not np.isfinite(values).all():
        names = frame.columns[~np.isfinite(values).all(axis=0)]
        raise ValueError(f"X has gaps or infinite values in {listing(names)}. Fill them in.")
    constant = np.ptp(values[rows], axis=0) == 0
    columns = tuple(
        Column(name, name if isinstance(name, str) else f"x{name}", "constant" if flat else "")
        for name, flat in zip(frame.columns.tolist(), constant, strict=True)
    )
    if constant.all():
        raise ValueError("Every column of X is constant. Add a column that varies.")
    left_out = [column.name for column in columns if column.left_out]
    notes = (f"Left out as constant: {listing(left_out)}.",) if left_out else ()
    return Table(frame, values, columns, notes, rows[:: 1 + len(rows) // 4_000])
