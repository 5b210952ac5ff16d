"""Whether rows depend on one another: as copies, within subjects, or along time."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from bvwidget.core.checks import copies, subjects, time_order
from bvwidget.core.checks.clocks import Clock, clocks
from bvwidget.core.checks.finding import Finding, Kind
from bvwidget.core.checks.leaks import find_leaks, is_leaking_clock
from bvwidget.core.checks.subjects import Evidence, Grouping
from bvwidget.core.data.column import LeftOut
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.splitting.splits import without

FEWEST_ROWS = 12


def find_structure(
    table: Table, target: Target, sealed_by: Callable[[Sequence[Finding]], np.ndarray]
) -> tuple[Finding, ...]:
    """Suspects come from X alone, and are judged by rows that none of them would seal."""
    table = table.with_index()
    rows, columns = target.rows, table.columns
    repeating = copies.repeating_columns(table, rows)
    copied = [Finding(Kind.COPIES, repeating, True)] if repeating else []
    grouped = {
        g: Finding(Kind.GROUPS, (columns[g.position].name,), True)
        for g in _groupings(table, rows, copied)
    }
    timed = {
        c: Finding(Kind.TIME, tuple(columns[i].name for i in c.positions), True)
        for c in _clocks(table, rows)
    }
    suspects = [[each] for each in (*copied, *grouped.values(), *timed.values())]
    suspects += [[group, each] for group in grouped.values() for each in copied]
    if not suspects:
        return ()
    rows = without(rows, np.concatenate([sealed_by(each) for each in ([], *suspects)]))
    if len(rows) < FEWEST_ROWS:
        return ()

    real = (g for g in grouped if not subjects.is_the_target(g, table, target, rows))
    grouping = next((g for g in real if subjects.are_alike(g, table, target, rows)), None)
    clock = next((c for c in timed if not is_leaking_clock(c, table, target, rows)), None)
    if clock:  # a leak would explain all that neighbours share
        leaks = find_leaks(table, target, rows, timed[clock].columns)
        names = [name for leak in leaks if leak.is_clear for name in leak.columns]
        sound = table.leaving_out(names, LeftOut.LEAK)
        clock = clock if time_order.are_alike(clock, sound, target, rows) else None
    evidence = grouping and grouping.evidence
    # Shops or countries followed over many dates are most likely meant to be forecast.
    by_group = evidence is Evidence.SUBJECT or (evidence is Evidence.CODED and not clock)
    found = [replace(grouped[grouping], is_clear=by_group)] if grouping else []
    if clock:
        used = [i for i, column in enumerate(columns) if not column.left_out]
        is_lone_number = (
            len(used) == 1 and used[0] in clock.positions and not columns[used[0]].is_date
        )
        found.append(replace(timed[clock], is_clear=not (by_group or is_lone_number)))
        # Equal readings at different times are no copies.
        repeating = repeating and tuple(dict.fromkeys(repeating + timed[clock].columns))
    if repeating and copies.are_copies(table, repeating, target, rows):
        found.append(Finding(Kind.COPIES, repeating, True))
    return tuple(found)


def _groupings(table: Table, rows: np.ndarray, copied: list[Finding]) -> list[Grouping]:
    found = subjects.groupings(table, rows)
    if not copied or all(g.is_named for g in found):
        return found
    # Among copies, any column repeats.
    distinct = np.unique(copies.row_codes(table, copied[0].columns)[rows], return_index=True)[1]
    still = {g.position for g in subjects.groupings(table, rows[np.sort(distinct)])}
    return [g for g in found if g.is_named or g.position in still]


def _clocks(table: Table, rows: np.ndarray) -> list[Clock]:
    """The likeliest and, if that is a plain number that may turn out to be a leak, the next."""
    found = [c for c in clocks(table, rows) if c.times >= time_order.FEWEST_TIMES]
    is_sure = found and (
        len(found[0].positions) > 1 or table.columns[found[0].positions[0]].is_date
    )
    return found[: 1 if is_sure else 2]
