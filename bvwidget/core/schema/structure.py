"""Whether rows depend on one another: as copies, within subjects, or along time."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bvwidget.core.data.column import LeftOut
from bvwidget.core.data.finding import Finding, Kind
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.schema import copies, subjects
from bvwidget.core.schema.clocks import FEWEST_TIMES, Clock
from bvwidget.core.schema.time_order import find_time_order
from bvwidget.core.splitting.structure import row_hashes

#: How many of the most likely time orders are tested.
MOST_CLOCKS = 2


@dataclass(frozen=True)
class Suspects:
    """Possible duplicates, groups and time orders, from X alone, the most likely first."""

    #: The columns in which many rows repeat, if they do.
    repeating: tuple[Hashable, ...]
    groupings: list[subjects.Grouping]
    clocks: list[Clock]

    @classmethod
    def of(
        cls, table: Table, rows: np.ndarray, compared: tuple[Hashable, ...], clocks: list[Clock]
    ) -> Suspects:
        """Find the suspects. `compared` are the columns in which duplicates would be equal."""
        repeating = compared if copies.repeats_often(table, compared, rows) else ()
        if repeating:  # among copies, any column would seem to form groups
            ignored = [g.name for g in subjects.groupings(table, rows) if g.name not in compared]
            hashes = row_hashes(table, [*repeating, *ignored])
            rows = rows[~pd.Series(hashes[rows]).duplicated().to_numpy()]
        clocks = [clock for clock in clocks if clock.times >= FEWEST_TIMES]
        return cls(repeating, subjects.groupings(table, rows), clocks)

    def as_findings(self) -> list[Finding]:
        """Return the suspects that would be acted on automatically if the target confirmed them."""
        named = [Finding(Kind.GROUPS, (g.name,), True) for g in self.groupings[:1] if g.is_named]
        dated = [Finding(Kind.TIME, c.names, True) for c in self.clocks[:MOST_CLOCKS] if c.is_dated]
        return [
            *named,
            *dated,
            *([Finding(Kind.COPIES, self.repeating, True)] * bool(self.repeating)),
        ]


def find_structure(
    suspects: Suspects, table: Table, target: Target, rows: np.ndarray
) -> tuple[Finding, ...]:
    """Return findings for the suspects that these rows' targets confirm. Some may be unclear."""
    leaks = {column.name for column in table.columns if column.left_out is LeftOut.LEAK}
    clocks = [clock for clock in suspects.clocks if not leaks & set(clock.names)]
    excluded = leaks | {name for clock in clocks if clock.is_dated for name in clock.names}
    groupings = [grouping for grouping in suspects.groupings if grouping.name not in excluded]
    found, repeating = [], suspects.repeating
    if grouping := subjects.find_subjects(groupings, table, target, rows):
        is_clear = grouping.is_named and subjects.can_split(grouping, table, target, rows)
        found.append(Finding(Kind.GROUPS, (grouping.name,), is_clear))
        clocks = [clock for clock in clocks if clock.is_dated]  # subjects in runs seem a series
    orders = (find_time_order(clock, table, target, rows) for clock in clocks[:MOST_CLOCKS])
    if order := next(filter(None, orders), None):
        by_subject = any(finding.is_clear for finding in found)
        found.append(replace(order, is_clear=order.is_clear and not by_subject))
        # Equal readings at different times are no copies.
        repeating = repeating and tuple(dict.fromkeys(repeating + order.columns))
    if repeating and copies.are_copies(table, repeating, target, rows):
        found.append(Finding(Kind.COPIES, repeating, True))
    return tuple(found)
