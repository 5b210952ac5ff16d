"""One column of the table: how it is parsed, and a summary of its values."""

from collections.abc import Hashable
from dataclasses import dataclass, field, fields
from enum import StrEnum

import numpy as np

from bvwidget.core.data.cells import Reading

TYPES = "number", "category", "text", "date", "ignore"


class LeftOut(StrEnum):
    """Why a column is not used unless asked for. Settings files hold the members' names."""

    EMPTY = "empty"
    CONSTANT = "constant"
    COUNTER = "row counters or ID numbers"
    IDS = "IDs or names (few of their values repeat)"
    MIXED = "numbers in mixed or unclear units (convert those to one unit)"
    DECLARED = "ignored, as you asked"
    TARGET = "the target itself"
    GROUPS = "the groups that the rows are split by"
    LEAK = "the target in another form"
    AMBIGUOUS_DATES = "dates whose day and month could be either way round (use pandas.to_datetime)"


#: Columns left out for these reasons are withheld even from a user's own pipeline.
WITHHELD = LeftOut.COUNTER, LeftOut.TARGET, LeftOut.GROUPS, LeftOut.LEAK, LeftOut.DECLARED


@dataclass(frozen=True)
class Field:
    """A column's entry in the schema."""

    name: Hashable
    reading: Reading
    #: Whether its levels are free text, to be read word by word.
    is_text: bool = False
    #: Whether its levels are whole numbers that only name things, as zip codes do.
    is_code: bool = False
    #: Whether the user gave its type.
    is_declared: bool = False
    #: Values such as −999 that mean "missing".
    sentinels: tuple[float, ...] = ()
    left_out: LeftOut | None = None

    @property
    def label(self) -> str:
        return f"x{self.name}" if isinstance(self.name, int) else str(self.name)

    @property
    def is_number(self) -> bool:
        """Whether it is read as numbers. Dates are, as days since 1970."""
        return not self.reading.how.endswith("category")

    @property
    def is_date(self) -> bool:
        return self.reading.how.startswith("date")

    @property
    def read_as(self) -> str:
        """The type that a model would receive it as, even if it is left out."""
        if self.is_number:
            return "date" if self.is_date else "number"
        return "text" if self.is_text else "category"

    @property
    def type(self) -> str:
        """One of TYPES. A group column is not "ignore", as other splits would use it."""
        return self.read_as if self.left_out in (None, LeftOut.GROUPS) else "ignore"

    @property
    def reason(self) -> str:
        """Why it has that type."""
        if self.left_out or self.is_declared:
            return str(self.left_out or "as you asked")
        if self.is_code:
            return "codes: equal values have like targets, and near values do not"
        if self.read_as == "number":
            return "numbers" if self.reading.how.startswith("number") else "text that holds numbers"
        reasons = {"date": "dates", "text": "several words in each cell"}
        return reasons.get(self.read_as, "labels that repeat")


@dataclass(frozen=True)
class Column(Field):
    """A field, with statistics from the rows outside the test set."""

    #: For categories and text: the text of each code, sorted, and whether it occurs.
    levels: np.ndarray | None = None
    occurs: np.ndarray = field(default_factory=lambda: np.empty(0, dtype=bool))
    #: For categories and text: each code as the user first wrote it.
    spellings: np.ndarray | None = None
    has_missing: bool = False
    #: Whether some cells that are written differently have one code.
    has_merged: bool = False

    @property
    def distinct(self) -> int:
        return int(self.occurs.sum())

    def as_field(self) -> Field:
        return Field(*(getattr(self, each.name) for each in _FIELDS))


_FIELDS = fields(Field)
