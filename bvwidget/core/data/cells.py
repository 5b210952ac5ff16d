"""The distinct cells of a text column, and the choice of how to parse them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bvwidget.core.data.cleaning import reader

#: Text is parsed as numbers or dates if all of it parses, or if MOSTLY of the rows and more than
#: FEW_VALUES distinct cells do.
MOSTLY, FEW_VALUES = 0.8, 12


@dataclass(frozen=True)
class Reading:
    #: The name of the reader, as `cleaning.read_column` takes it.
    how: str
    #: Cells that the reader cannot parse, and that become missing values.
    odd: tuple[str, ...] = ()
    #: Whether the day and the month could be either way round.
    ambiguous: bool = False
    #: Whether these categories look like numbers, but in more than one unit.
    is_mixed: bool = False
    #: A note for the user, with {} for the columns' names; empty if there is none.
    remark: str = ""


#: Numbers that cannot be put on one scale without a guess.
MIXED = Reading(
    "category",
    is_mixed=True,
    remark="Numbers in mixed or unclear units are read as categories: {}.",
)


@dataclass(frozen=True, eq=False)
class Cells:
    """A column's distinct, trimmed, non-missing cells, and the number of rows of each."""

    text: pd.Series
    counts: np.ndarray
    #: The column's words for a missing value, as they are written.
    missing_words: tuple[str, ...] = ()

    @property
    def are_few(self) -> bool:
        return len(self.text) <= FEW_VALUES

    def share(self, chosen: np.ndarray | pd.Series) -> float:
        """Return the share of the rows that the chosen cells account for."""
        return float(self.counts[np.asarray(chosen)].sum() / self.counts.sum())

    def mostly_match(self, pattern: str) -> bool:
        return bool(self.text.str.match(pattern).mean() > 0.5)

    def are_enough(self, read: np.ndarray) -> bool:
        return bool(read.all() or (read.sum() > FEW_VALUES and self.share(read) >= MOSTLY))

    def accept(self, how: str, remark: str = "", excused: str = "") -> Reading | None:
        """Return the reading if `how` parses enough cells. Those matching `excused` may fail."""
        read = ~np.isnan(reader(how)(self.text))
        passed = read | self.text.str.contains(excused).to_numpy() if excused else read
        if read.any() and self.are_enough(passed):
            return Reading(how, tuple(self.text[~read]), remark=remark)
        return None
