"""Imputation, missing-value indicators and category encoding, fitted to some rows.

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
    """A fitted encoder, from cleaned rows to the model's input.

    It takes numeric columns, then codes to one-hot encode, then codes to score. It returns the
    imputed numbers, their missing-value indicators, the one-hot columns and the scores.
    """

    #: For each numeric column: the value to impute.
    fill: np.ndarray
    #: The numeric columns that get a missing-value indicator.
    marked: np.ndarray
    #: For each code of each one-hot column in turn: the column that gets its 1, or −1 for none.
    slots: np.ndarray
    #: Where each column's codes begin in `slots`.
    starts: np.ndarray
    #: For each scored column: the scores of each code.
    scores: Sequence[np.ndarray]
    width: int
    #: Whether categories are ordinal-encoded instead, with −1 for those unseen in training.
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
        """Build it. `occurring` has, for each one-hot column, nonzero entries at the seen codes."""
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
        """Encode rows. `scores` replaces the fitted scores, for example with out-of-fold ones."""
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
    """Return the median of the values that are not NaN, or 0 if there are none."""
    ordered = np.sort(values)
    known = int(np.searchsorted(ordered, np.nan))
    return float(ordered[(known - 1) // 2] + ordered[known // 2]) / 2 if known else 0.0
