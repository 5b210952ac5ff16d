"""A leak, duplicates, groups, time order or shift that could make an error misleading."""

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
    #: Whether it is certain enough to act on. If not, the user is asked.
    is_clear: bool
    acted: bool = False
    #: Whether the user's options already answer it.
    is_settled: bool = False
    #: If it is about the test set alone: how many test rows the training rows leak.
    test_rows: int = 0
    #: How many training rows were dropped as duplicates of test rows.
    removed_rows: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "kind", Kind(self.kind))  # a file holds it as text

    @property
    def is_about_test_set(self) -> bool:
        """Whether it affects only the test error, not the validation error."""
        return bool(self.test_rows) or self.kind is Kind.SHIFT

    @property
    def is_doubt(self) -> bool:
        return not (self.acted or self.is_settled)
