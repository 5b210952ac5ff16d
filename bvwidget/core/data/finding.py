"""Something in a table that would make an error too good to be true, or otherwise mislead."""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    LEAK = "leak"
    COPIES = "copies"
    GROUPS = "groups"
    TIME = "time"
    SHIFT = "shift"


@dataclass(frozen=True)
class Finding:
    kind: Kind
    columns: tuple[Hashable, ...]
    #: Whether only one reading is likely. If not, the user is asked.
    is_clear: bool
    acted: bool = False
    #: Whether the user has answered, so that no doubt stands.
    is_settled: bool = False
    #: If it is about the test set alone: how many test rows the other rows give away.
    test_rows: int = 0
    #: How many training rows were left out for that.
    removed_rows: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", Kind(self.kind))  # a file holds it as text

    @property
    def is_about_test_set(self) -> bool:
        """Whether it leaves the validation error alone, and so has no other reading."""
        return bool(self.test_rows) or self.kind is Kind.SHIFT

    @property
    def is_doubt(self) -> bool:
        return not (self.acted or self.is_settled)
