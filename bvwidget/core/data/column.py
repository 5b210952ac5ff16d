"""One column of the table."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from bvwidget.core.data.cells import Reading


class LeftOut(StrEnum):
    """Why a column is not used unless asked for."""

    EMPTY = "empty"
    CONSTANT = "constant"
    COUNTER = "row counters or ID numbers"
    IDS = "IDs or names (few of their values repeat)"
    MIXED = "numbers in mixed or unclear units (convert those to one unit)"
    DECLARED = "ignored, as you asked"
    TARGET = "the target itself"
    GROUPS = "the groups"
    SUBJECTS = "the names of the subjects"
    INDEX = "in the index"
    LEAK = "the target in another form"
    AMBIGUOUS_DATES = "dates whose day and month could be either way round (use pandas.to_datetime)"


#: Even a user's own pipeline is spared these columns.
WITHHELD = (
    *(LeftOut.COUNTER, LeftOut.TARGET, LeftOut.GROUPS, LeftOut.SUBJECTS, LeftOut.LEAK),
    LeftOut.DECLARED,
)


@dataclass(frozen=True)
class Column:
    """What is known of a column from the rows outside the test set."""

    name: Hashable
    reading: Reading
    #: For categories: the text of each code, sorted, and whether it occurs.
    levels: np.ndarray | None = None
    occurs: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=bool))
    #: For categories: each code as the user first wrote it.
    spellings: np.ndarray | None = None
    has_gaps: bool = False
    #: For categories: how many of them the rows can teach a model about.
    learnable: int = 0
    #: The values that stand for a gap.
    sentinels: tuple[float, ...] = ()
    #: Whether its levels are free text, to be read word by word.
    is_text: bool = False
    is_declared: bool = False
    left_out: LeftOut | None = None
    #: The reason that it had before a check gave it another.
    would_be_left_out: LeftOut | None = None

    @property
    def label(self) -> str:
        return f"x{self.name}" if isinstance(self.name, int) else str(self.name)

    @property
    def distinct(self) -> int:
        return int(self.occurs.sum())

    @property
    def is_number(self) -> bool:
        return self.levels is None

    @property
    def is_date(self) -> bool:
        return self.reading.how.startswith("date")
