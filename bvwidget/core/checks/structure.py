"""Whether rows depend on one another: as copies, within subjects, or along time."""

from collections.abc import Callable

import numpy as np

from bvwidget.core.checks import copies, subjects, time_order
from bvwidget.core.checks.finding import Finding, Kind
from bvwidget.core.checks.subjects import Evidence
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.splitting.splits import without

FEWEST_ROWS = 12


def find_structure(
    table: Table, target: Target, sealed_by: Callable[[Finding | None], np.ndarray]
) -> tuple[Finding, ...]:
    """Suspects come from X alone, and are judged by rows that none of them would seal."""
    rows, columns = target.rows, table.columns
    repeating = copies.repeating_columns(table, rows)
    groupings = subjects.groupings(table, rows)
    if repeating and not all(g.is_named for g in groupings):  # among copies, any column repeats
        distinct = np.sort(
            np.unique(copies.row_codes(table, repeating)[rows], return_index=True)[1]
        )
        still = {g.position for g in subjects.groupings(table, rows[distinct])}
        groupings = [g for g in groupings if g.is_named or g.position in still]
    clocks = [c for c in time_order.clocks(table, rows) if c.times >= time_order.FEWEST_TIMES][:1]
    copied = [Finding(Kind.COPIES, repeating, True)] if repeating else []
    grouped = [Finding(Kind.GROUPS, (columns[g.position].name,), True) for g in groupings]
    timed = [Finding(Kind.TIME, tuple(columns[i].name for i in c.positions), True) for c in clocks]
    if not (suspects := [*copied, *grouped, *timed]):
        return ()
    rows = without(rows, np.concatenate([sealed_by(each) for each in (None, *suspects)]))
    if len(rows) < FEWEST_ROWS:
        return ()

    found = []
    alike = (i for i, g in enumerate(groupings) if subjects.are_alike(g, table, target, rows))
    first = next(alike, None)
    evidence = None if first is None else groupings[first].evidence
    in_time = bool(clocks) and time_order.are_alike(clocks[0], table, target, rows)
    # Shops or countries followed over many dates are most likely meant to be forecast.
    by_group = evidence is Evidence.SUBJECT or (evidence is Evidence.CODED and not in_time)
    if first is not None:
        found.append(Finding(Kind.GROUPS, grouped[first].columns, by_group))
    if in_time:
        used = [column for column in columns if not column.left_out]
        is_lone_number = len(used) == 1 and not used[0].is_date and used[0].name in timed[0].columns
        found.append(Finding(Kind.TIME, timed[0].columns, not (by_group or is_lone_number)))
    if not any(f.is_clear for f in found) and copied:
        found += copied if copies.are_copies(table, repeating, target, rows) else []
    return tuple(found)
