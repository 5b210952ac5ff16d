"""Filling and marking gaps, and encoding categories and text, as learned from some rows.

The pipeline does this with SimpleImputer and OneHotEncoder. A learning curve needs it for each of
its subsets, where those would take longer than the fits, so this gives the same numbers directly.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

type Order = Literal["C", "F"]


@dataclass(frozen=True)
class Encoding:
    """From numbers, codes to one-hot encode and codes to score, in that order, to the model's
    input: the numbers, the marks of their gaps, the one-hot columns and the scores."""

    #: For each numeric column: what a gap becomes.
    fill: np.ndarray
    #: The numeric columns whose gaps are marked in a 0/1 column.
    marked: np.ndarray
    #: For each code of each one-hot column in turn: the column that gets its 1, or −1 for none.
    slots: np.ndarray
    #: Where each column's codes begin in `slots`.
    starts: np.ndarray
    #: For each scored column: the scores of each code.
    scores: Sequence[np.ndarray]
    width: int
    #: Whether a category stays one column, of its place among those that occur, or −1.
    is_ordinal: bool = False

    @classmethod
    def of(
        cls,
        fill: np.ndarray,
        has_missing: Sequence[bool],
        occurring: Sequence[np.ndarray],
        scores: Sequence[np.ndarray] = (),
        is_ordinal: bool = False,
    ) -> Encoding:
        """`occurring` is nonzero, for each one-hot column, at the codes that the rows hold."""
        marked = np.flatnonzero(has_missing)
        slots, width = [np.empty(0, dtype=int)], len(fill) + len(marked)
        for occurs in occurring:
            own = np.flatnonzero(occurs)
            slots.append(np.full(len(occurs), -1))
            slots[-1][own] = np.arange(len(own)) + (0 if is_ordinal else width)
            width += 1 if is_ordinal else len(own)
        starts = np.cumsum([*map(len, slots)])[:-1]
        width += sum(by_code.shape[1] for by_code in scores)
        return cls(fill, marked, np.concatenate(slots), starts, scores, width, is_ordinal)

    def __call__(
        self, X: np.ndarray, scores: Sequence[np.ndarray] | None = None, order: Order = "C"
    ) -> np.ndarray:
        """Encode rows. `scores` are those of each scored column, if not those of its codes."""
        numbers, one_hot, rows = len(self.fill), len(self.starts), len(X)
        codes = X[:, numbers:].T.astype(np.intp, order="C")
        cells = np.zeros(rows * self.width + 1)  # the last takes the 1s that have no column
        encoded = cells[:-1].reshape(rows, self.width, order=order)
        slots = self.slots.take(codes[:one_hot] + self.starts[:, None])
        if self.is_ordinal:
            encoded[:, numbers + len(self.marked) :][:, :one_hot] = slots.T
        else:
            down, across = (self.width, 1) if order == "C" else (1, rows)
            cells[np.where(slots < 0, -1, across * slots + down * np.arange(rows))] = 1
        encoded[:, :numbers] = X[:, :numbers]
        if (is_missing := np.isnan(X[:, :numbers])).any():
            np.copyto(encoded[:, :numbers], self.fill, where=is_missing)
            encoded[:, numbers : numbers + len(self.marked)] = is_missing[:, self.marked]
        if scores is None:
            scores = [by_code.take(codes[i], 0) for i, by_code in enumerate(self.scores, one_hot)]
        start = self.width - sum(own.shape[1] for own in scores)
        for own in scores:
            encoded[:, start : start + own.shape[1]] = own
            start += own.shape[1]
        return encoded


def median(values: np.ndarray) -> float:
    """Of those that are known, or 0 if none is."""
    ordered = np.sort(values)
    known = int(np.searchsorted(ordered, np.nan))
    return float(ordered[(known - 1) // 2] + ordered[known // 2]) / 2 if known else 0.0
