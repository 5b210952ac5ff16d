"""Filling and marking gaps, and encoding categories and text, as learned from some rows.

The pipeline does this with SimpleImputer and OneHotEncoder. A learning curve needs it for each of
its subsets, where those would take longer than the fits, so this gives the same numbers directly.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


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
        has_gaps: Sequence[bool],
        occurring: Sequence[np.ndarray],
        scores: Sequence[np.ndarray] = (),
        is_ordinal: bool = False,
    ) -> Encoding:
        """`occurring` is nonzero, for each one-hot column, at the codes that the rows hold."""
        marked = np.flatnonzero(has_gaps)
        slots, width = [np.empty(0, dtype=int)], len(fill) + len(marked)
        for occurs in occurring:
            own = np.flatnonzero(occurs)
            slots.append(np.full(len(occurs), -1))
            slots[-1][own] = np.arange(len(own)) + (0 if is_ordinal else width)
            width += 1 if is_ordinal else len(own)
        starts = np.cumsum([*map(len, slots)])[:-1]
        width += sum(by_code.shape[1] for by_code in scores)
        return cls(fill, marked, np.concatenate(slots), starts, scores, width, is_ordinal)

    def __call__(self, X: np.ndarray, scores: Sequence[np.ndarray] | None = None) -> np.ndarray:
        """Encode rows. `scores` are those of each scored column, if not those of its codes."""
        numbers, one_hot = len(self.fill), len(self.starts)
        codes, is_missing = X[:, numbers:].astype(np.intp), np.isnan(X[:, :numbers])
        cells = np.zeros(len(X) * self.width + 1)  # the last takes the 1s that have no column
        slots = self.slots[codes[:, :one_hot] + self.starts]
        encoded = cells[:-1].reshape(len(X), self.width)
        if self.is_ordinal:
            encoded[:, numbers + len(self.marked) :][:, :one_hot] = slots
        else:
            cells[np.where(slots < 0, -1, slots + self.width * np.arange(len(X))[:, None])] = 1
        encoded[:, :numbers] = np.where(is_missing, self.fill, X[:, :numbers])
        encoded[:, numbers : numbers + len(self.marked)] = is_missing[:, self.marked]
        if scores is None:
            scores = [by_code[codes[:, i]] for i, by_code in enumerate(self.scores, one_hot)]
        if scores:
            learned = np.hstack(scores)
            encoded[:, -learned.shape[1] :] = learned
        return encoded


def median(values: np.ndarray) -> float:
    """Of those that are known, or 0 if none is."""
    ordered = np.sort(values)
    known = int(np.searchsorted(ordered, np.nan))
    return float(ordered[(known - 1) // 2] + ordered[known // 2]) / 2 if known else 0.0
