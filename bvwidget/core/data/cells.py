"""The distinct cells that a column of text is judged by, and the verdict on them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bvwidget.core.data.cleaning import reader

#: Text is read as numbers or dates if this share of its cells is, and they are not just a few.
MOSTLY, FEW_VALUES = 0.8, 12


@dataclass(frozen=True)
class Reading:
    #: An argument of cleaning.read_column.
    how: str
    #: Cells that are neither gaps nor readable that way, and so become gaps.
    odd: tuple[str, ...] = ()
    #: Whether the day and the month could be either way round.
    ambiguous: bool = False
    #: Whether these categories look like numbers, but in more than one unit.
    is_mixed: bool = False
    #: What is worth a note: a sentence with {} for the columns' names.
    remark: str = ""


#: Numbers that cannot be put on one scale without a guess.
MIXED = Reading(
    "category",
    is_mixed=True,
    remark="Numbers in mixed or unclear units are read as categories: {}.",
)


@dataclass(frozen=True, eq=False)
class Cells:
    """Trimmed text that is no gap, and the rows that each cell has."""

    text: pd.Series
    counts: np.ndarray
    #: The column's words for a gap, as they are written.
    missing_words: tuple[str, ...] = ()

    @property
    def are_few(self) -> bool:
        return len(self.text) <= FEW_VALUES

    def share(self, chosen: np.ndarray | pd.Series) -> float:
        """Of the rows."""
        return float(self.counts[np.asarray(chosen)].sum() / self.counts.sum())

    def mostly_match(self, pattern: str) -> bool:
        return bool(self.text.str.match(pattern).mean() > 0.5)

    def are_enough(self, read: np.ndarray) -> bool:
        return bool(read.all() or (read.sum() > FEW_VALUES and self.share(read) >= MOSTLY))

    def accept(self, how: str, remark: str = "", excused: str = "") -> Reading | None:
        """That reading, if it reads enough. Cells with the pattern `excused` need not be read."""
        read = ~np.isnan(reader(how)(self.text))
        passed = read | self.text.str.contains(excused).to_numpy() if excused else read
        if read.any() and self.are_enough(passed):
            return Reading(how, tuple(self.text[~read]), remark=remark)
        return None
