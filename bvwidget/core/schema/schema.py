"""The inferred types and structure of a table. Later code follows it and guesses nothing."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from bvwidget.core.data.column import Field
from bvwidget.core.data.finding import Finding
from bvwidget.core.data.target import TargetField


@dataclass(frozen=True, eq=False)
class Schema:
    """The result of inference. Parts that are None, and columns without a field, are still open."""

    target: TargetField | None = None
    #: By name, for the columns and the levels of the index.
    fields: Mapping[Hashable, Field] = field(default_factory=dict)
    #: The columns that order the rows for a time-series splitter; empty for the table's order.
    clock: tuple[Hashable, ...] | None = None
    #: Groups, time order and copies among the rows.
    structure: tuple[Finding, ...] | None = None
    leaks: tuple[Finding, ...] | None = None
    #: Copies of training rows among the test rows that the user chose.
    test_copies: tuple[Finding, ...] | None = None
    #: Whether "Site 1" and "site 1" are one group, where the user names the groups.
    merges_group_spellings: bool = True
    #: Notes for a user who opens a settings file from an earlier release.
    notes: tuple[str, ...] = ()
