"""What is taken to be true of a table. Everything after its inference only follows it."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from bvwidget.core.data.column import Field
from bvwidget.core.data.finding import Finding
from bvwidget.core.data.target import TargetField


@dataclass(frozen=True, eq=False)
class Schema:
    """A part that is None, and a column without a field, are still to be inferred."""

    target: TargetField | None = None
    #: By name, for the columns and the levels of the index.
    fields: Mapping[Hashable, Field] = field(default_factory=dict)
    #: The columns by which a splitter that goes forward orders the rows; none for their positions.
    clock: tuple[Hashable, ...] | None = None
    #: Groups, time order and copies among the rows.
    structure: tuple[Finding, ...] | None = None
    leaks: tuple[Finding, ...] | None = None
    #: Copies of training rows among the test rows that the user chose.
    test_copies: tuple[Finding, ...] | None = None
    #: Whether "Site 1" and "site 1" are one group, where the user names the groups.
    merges_group_spellings: bool = True
    #: What a user who saved it with an earlier release should know.
    notes: tuple[str, ...] = ()
