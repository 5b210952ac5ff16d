"""Keeping each group of rows on one side of a split."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bvwidget.core.data.cleaning import reader
from bvwidget.core.data.readers import read_text
from bvwidget.core.data.reading import category_reading
from bvwidget.core.errors import InputError
from bvwidget.core.formatting import plain


@dataclass(frozen=True, eq=False)
class Groups:
    """The group of each row. Splitters assign leaders, one row per group, and members follow.

    Without `codes`, every row is a group of its own.
    """

    codes: np.ndarray | None = None
    name: str = ""
    labels: pd.Index | None = None

    @classmethod
    def of(cls, column: pd.Series | None, merges_spellings: bool = True) -> Groups:
        if column is None:
            return cls()
        # Rows whose group is unknown stay together: any two of them might belong to the same one.
        codes, labels = pd.factorize(column, use_na_sentinel=False)
        if merges_spellings and labels.dtype.kind not in "biufmM":  # as a category's are
            cells = pd.Series(labels, dtype=object)
            merged = pd.factorize(reader(category_reading(read_text(cells)).how)(cells))[0]
            codes, labels = merged[codes], labels[np.unique(merged, return_index=True)[1]]
        return cls(codes, "group" if column.name is None else str(column.name), labels)

    def ranks(self) -> np.ndarray | None:
        """Return codes in sorted label order, by which scikit-learn's splitters break ties."""
        if self.codes is None or self.labels is None:
            return self.codes
        return pd.factorize(np.asarray(self.labels), sort=True, use_na_sentinel=False)[0][
            self.codes
        ]

    def leaders(self, rows: np.ndarray) -> np.ndarray:
        if self.codes is None:
            return rows
        return np.sort(rows[np.unique(self.codes[rows], return_index=True)[1]])

    def members(self, leaders: np.ndarray, rows: np.ndarray) -> np.ndarray:
        if self.codes is None:
            return leaders
        return rows[np.isin(self.codes[rows], self.codes[leaders])]

    def last(self, leaders: np.ndarray, rows: np.ndarray, size: int) -> int:
        """Return how many of the last leaders' groups together come closest to `size` rows."""
        if self.codes is None:
            return size
        brought = np.cumsum(np.bincount(self.codes[rows])[self.codes[leaders[::-1]]])
        return 1 + int(np.abs(brought[:-1] - size).argmin()) if len(leaders) > 1 else 1

    def tail(self, leaders: np.ndarray, rows: np.ndarray, size: int) -> np.ndarray:
        """Return the rows of the last leaders' groups, as close to `size` rows as possible."""
        return np.sort(self.members(leaders[-self.last(leaders, rows, size) :], rows))

    def require_apart(self, one: np.ndarray, other: np.ndarray, cause: str, way_out: str) -> None:
        if self.codes is not None:
            shared = np.intersect1d(self.codes[one], self.codes[other])
            if len(shared):
                label = plain(shared[0] if self.labels is None else self.labels[shared[0]])
                raise InputError(f"{cause} puts group {label!r} on two sides. {way_out}")
