"""Filling gaps and one-hot encoding, as learned from some rows.

The pipeline does this with SimpleImputer and OneHotEncoder. A learning curve needs it for each of
its subsets, where those would take longer than the fits, so this gives the same numbers directly.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bvwidget.core import limits
from bvwidget.core.data.column import Column
from bvwidget.core.data.roles import MOST_CATEGORIES

#: Besides its categories, a column has room for "missing" and for "all the rare ones".
SPARE = 2


def most_encoded(categories: Sequence[Column], rows: int) -> int:
    """The most one-hot columns that each may have. It is one number, as in OneHotEncoder."""
    usual = MOST_CATEGORIES + SPARE
    many = [column for column in categories if column.distinct >= usual]
    if not many:
        return usual
    room = min(limits.MANY_CATEGORIES, limits.MANY_CATEGORY_CELLS // rows)
    wanted = min(max(column.learnable for column in many), room) + SPARE
    sizes = np.array([column.distinct for column in many])
    fitting = (most for most in range(wanted, usual, -1) if sizes.clip(max=most).sum() <= room)
    return next(fitting, usual)


@dataclass(frozen=True)
class Encoding:
    """Rows have their numeric columns first, then the codes of their categories."""

    #: For each numeric column: what a gap becomes.
    fill: np.ndarray
    #: For each code of each other column in turn: the column that gets its 1, or −1 for none.
    slots: np.ndarray
    #: Where each column's codes begin in `slots`.
    starts: np.ndarray
    width: int

    @classmethod
    def of(cls, fill: np.ndarray, counts: Sequence[np.ndarray], most: float) -> "Encoding":
        """From the rows that each code has. Past `most`, the rarest share one last column."""
        slots, width = [np.empty(0, dtype=int)], len(fill)
        for rows in counts:
            own = np.flatnonzero(rows)
            merges = len(own) >= most
            if merges:
                own = np.sort(own[np.argsort(rows[own], kind="stable")[1 - int(most) :]])
            slots.append(np.full(len(rows), width + len(own) if merges else -1))
            slots[-1][own] = width + np.arange(len(own))
            width += len(own) + merges
        return cls(fill, np.concatenate(slots), np.cumsum([*map(len, slots)])[:-1], width)

    def places(self, X: np.ndarray) -> np.ndarray:
        """The column that gets each category's 1, or −1."""
        return self.slots[X[:, len(self.fill) :].astype(np.intp) + self.starts]

    def filled(self, X: np.ndarray) -> np.ndarray:
        """The numeric columns."""
        numbers = X[:, : len(self.fill)]
        return np.where(np.isnan(numbers), self.fill, numbers)

    def __call__(self, X: np.ndarray) -> np.ndarray:
        numbers, rows = len(self.fill), np.arange(len(X))[:, None]
        cells = np.zeros(len(X) * self.width + 1)  # the last takes the 1s that have no column
        slots = self.places(X)
        cells[np.where(slots < 0, -1, slots + self.width * rows)] = 1
        encoded = cells[:-1].reshape(len(X), self.width)
        encoded[:, :numbers] = self.filled(X)
        return encoded


def median(values: np.ndarray) -> float:
    """Of those that are known, or 0 if none is."""
    ordered = np.sort(values)
    known = int(np.searchsorted(ordered, np.nan))
    return float(ordered[(known - 1) // 2] + ordered[known // 2]) / 2 if known else 0.0
