"""The one place where anything is guessed about a table."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from bvwidget.core.data.cells import Reading
from bvwidget.core.data.column import Field, LeftOut
from bvwidget.core.data.finding import Finding, Kind
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target, ranking_of, read_target, require_variety
from bvwidget.core.data.validation import Given
from bvwidget.core.errors import unknown
from bvwidget.core.options import Options, is_auto
from bvwidget.core.schema import copies, counters, levels, subjects, time_order
from bvwidget.core.schema.clocks import FEWEST_TIMES, Clock, clocks
from bvwidget.core.schema.columns import read_columns
from bvwidget.core.schema.leaks import find_leaks
from bvwidget.core.schema.schema import Schema
from bvwidget.core.schema.target import infer_target
from bvwidget.core.splitting import editing
from bvwidget.core.splitting.groups import Groups
from bvwidget.core.splitting.partition import Partition
from bvwidget.core.splitting.splits import sampled, without
from bvwidget.core.splitting.structure import codes_of, ranks_in_time

if TYPE_CHECKING:
    from bvwidget.core.problem import Problem

FEWEST_ROWS, CODE_ROWS = 12, 20_000


def infer_schema(
    given: Given,
    options: Options,
    task: str | None,
    hint: str | None,
    known: Schema,
    before: "Problem | None" = None,
) -> tuple[Schema, Table, Partition]:
    """Fill in what `known` leaves open. The table and the rows to split come with it.

    `hint` is the task that the metric is made for, and `before` a problem of the same data.
    """
    size, own_y = len(given.y), given.y
    given = editing.edited(
        given.grouped(None if is_auto(options.groups) else options.groups), options.edits
    )
    given = given if options.test is None else given.joined(options.test)
    if (field := known.target) is None:
        field = infer_target(own_y, task, hint)
        if options.test is not None:  # its cells may be written otherwise
            both = infer_target(given.y, field.task, None)
            field = replace(field, reading=both.reading, sentinels=both.sentinels)
        if before is not None and field.task != before.target.task:
            kept = {name: f for name, f in known.fields.items() if not f.is_code}
            known = replace(known, fields=kept, leaks=None)
    target = read_target(given.y, field, ranking_of(own_y))
    partition = Partition.of(
        options, target, Groups.of(given.groups, known.merges_group_spellings), size
    )
    target = partition.target
    rows = without(target.rows, partition.seal() if before is None else before.test_rows)
    require_variety(target, rows)
    table = _read(given, options, known, rows, before).seen_on(rows, target.rows)

    is_open = None in (known.clock, known.structure, known.leaks) and given.dataset is None
    ways = clocks(table, target.rows) if is_open else []
    dated = [clock.names for clock in ways if clock.is_dated]
    known = known if known.clock is not None else replace(known, clock=dated[0] if dated else ())
    partition = partition.in_time(table, known.clock or ())
    if given.dataset is not None:
        known = replace(known, structure=(), leaks=(), test_copies=())
    else:
        known, table = _with_findings(known, table, partition, rows, ways)
    ignored = [name for name, kind in (options.types or {}).items() if kind == "ignore"]
    table = table.leaving_out(ignored, LeftOut.DECLARED)
    fields = {column.name: column.as_field() for column in table.with_levels}
    return replace(known, target=field, fields=fields), table, partition


def _read(
    given: Given, options: Options, known: Schema, rows: np.ndarray, before: "Problem | None"
) -> Table:
    """The table by its cells alone."""
    types, frame = options.types or {}, given.frame
    for name in types:
        if name not in frame.columns:
            raise unknown("column in types:", name, frame.columns.tolist())
    if before is not None and before.table.frame is frame and all(n in known.fields for n in frame):
        return replace(before.table, given=given).with_fields(known.fields[n] for n in frame)
    table = read_columns(given, known.fields, types, rows)
    if (cells := given.levels) is not None:
        cells = cells.replace([np.inf, -np.inf], np.nan)
        index = read_columns(Given(cells, cells, given.y), known.fields, {}, rows)
        table = replace(table, index=index)
    if given.y.name in table.positions and frame[given.y.name].iloc[rows].equals(
        given.y.iloc[rows]
    ):
        table = table.leaving_out([given.y.name], LeftOut.TARGET)
    others = [c for c in table.columns if c.left_out is not LeftOut.TARGET]
    if not known.fields and {c.left_out for c in others} == {LeftOut.COUNTER}:
        return table.with_fields([replace(others[-1].as_field(), left_out=None)])  # x = 1, 2, 3, …
    return table


def _with_findings(
    known: Schema, table: Table, partition: Partition, rows: np.ndarray, ways: list[Clock]
) -> tuple[Schema, Table]:
    """Suspects come from X alone, and are judged by the targets of rows that none would seal."""
    target = partition.target
    new = [c.name for c in table.columns if c.name not in known.fields and not c.is_declared]
    if not new and None not in (known.structure, known.leaks, known.test_copies):
        return known, table
    serials = _columns_that(counters.numbers_the_rows, table, target.rows)
    compared = tuple(name for name in table.features if name not in serials)
    groupings, ways = [], [clock for clock in ways if clock.times >= FEWEST_TIMES]
    suspects = list(known.structure or ())
    if known.structure is None:
        if copies.repeats_often(table, compared, target.rows):
            suspects.append(Finding(Kind.COPIES, compared, True))
        groupings = subjects.groupings(table, _without_copies(table, suspects, target.rows))
        suspects += [Finding(Kind.GROUPS, (g.name,), g.is_named) for g in groupings[:1]]
        suspects += [Finding(Kind.TIME, clock.names, clock.is_dated) for clock in ways[:2]]
    sealing = [[f] for f in suspects if partition.follows(f, table)]
    if [f.kind for (f,) in sealing[:2]] == [Kind.COPIES, Kind.GROUPS]:
        sealing.append(sealing[1] + sealing[0])
    rows = without(rows, np.concatenate([partition.seal(each, table) for each in ([], *sealing)]))
    if len(rows) < FEWEST_ROWS:
        known = replace(known, structure=known.structure or (), leaks=known.leaks or ())
    elif len(table.features) > 1 and counters.is_sorted_by(target, rows):
        serials |= _columns_that(counters.counts_in_batches, table, target.rows)
        table = table.leaving_out(serials & set(new), LeftOut.COUNTER)

    if known.leaks is None:
        times = [1.0 * ranks_in_time(table, clock.names) for clock in ways if clock.is_dated]
        known = replace(known, leaks=find_leaks(table, target, rows, times[:2]))
    leaks = {name for leak in known.leaks or () if leak.is_clear for name in leak.columns}
    sound = table.leaving_out(leaks, LeftOut.LEAK)  # a leak would explain all that rows share
    if known.structure is None:
        groupings = [g for g in groupings if g.name not in leaks]
        ways = [clock for clock in ways if not leaks & set(clock.names)]
        copied = next((f.columns for f in suspects if f.kind is Kind.COPIES), ())
        known = replace(known, structure=_structure(sound, target, rows, groupings, ways, copied))
        timed = [f.columns for f in known.structure or () if f.kind is Kind.TIME and f.is_clear]
        known = replace(known, clock=timed[0] if timed else known.clock)
    structure = known.structure or ()
    # Subjects and times predict well by their nature, and have a question of their own.
    spared = {name for f in structure if f.kind is not Kind.COPIES for name in f.columns}
    leaks_left = (f for f in known.leaks or () if f.is_clear or not spared & set(f.columns))
    known = replace(known, leaks=tuple(leaks_left))
    if known.test_copies is None:
        has_copies = any(finding.kind is Kind.COPIES for finding in structure)
        test = rows[:0] if partition.test_rows is None else partition.seal()
        found = copies.find_test_copies(table, compared, target, test, has_copies)
        known = replace(known, test_copies=found)
    return known, table.with_fields(_codes(sound, target, rows, structure, new))


def _columns_that(
    test: Callable[[np.ndarray], bool], table: Table, rows: np.ndarray
) -> set[Hashable]:
    """The columns of many whole numbers whose known values pass a test."""
    names = (column.name for column in levels.with_many_levels(table, rows) if column.is_number)
    return {name for name in names if test((x := table.cells(name, rows))[~np.isnan(x)])}


def _without_copies(table: Table, suspects: list[Finding], rows: np.ndarray) -> np.ndarray:
    """Among copies, any column would seem to form groups."""
    if not suspects:
        return rows
    return rows[~pd.Series(codes_of(suspects[0], table)[rows]).duplicated().to_numpy()]


def _structure(
    table: Table,
    target: Target,
    rows: np.ndarray,
    groupings: list[subjects.Grouping],
    ways: list[Clock],
    copied: tuple[Hashable, ...],
) -> tuple[Finding, ...]:
    """Subjects, time order and copies. What could be meant either way is not clear."""
    found = []
    dated = {name for clock in ways if clock.is_dated for name in clock.names}
    groupings = [grouping for grouping in groupings if grouping.name not in dated]
    if grouping := subjects.find_subjects(groupings, table, target, rows):
        is_clear = grouping.is_named and subjects.can_split(grouping, table, target, rows)
        found.append(Finding(Kind.GROUPS, (grouping.name,), is_clear))
        ways = [clock for clock in ways if clock.is_dated]  # subjects in runs look like a series
    if clock := next((c for c in ways[:2] if time_order.are_alike(c, table, target, rows)), None):
        by_subject = any(finding.is_clear for finding in found)
        is_clear = not by_subject and time_order.can_split(clock, table, target, rows)
        found.append(Finding(Kind.TIME, clock.names, is_clear))
        # Equal readings at different times are no copies.
        copied = copied and tuple(dict.fromkeys(copied + clock.names))
    if copied and copies.are_copies(table, copied, target, rows):
        found.append(Finding(Kind.COPIES, copied, True))
    return tuple(found)


def _codes(
    table: Table,
    target: Target,
    rows: np.ndarray,
    structure: tuple[Finding, ...],
    names: list[Hashable],
) -> list[Field]:
    """As categories: those of the named columns of whole numbers that validate better so."""
    grouped = {f.columns[0] for f in structure if f.kind is Kind.GROUPS}
    timed = {name for f in structure if f.kind is Kind.TIME for name in f.columns}
    plain = {n for n in names if table.column(n).reading.how == "number"} - timed
    repeating = _columns_that(
        lambda x: len(pd.unique(x)) * levels.ROWS_PER_CODE <= len(x), table, target.rows
    )
    codes, tried = plain & grouped, (plain & repeating) - grouped
    if tried and len(rows) >= FEWEST_ROWS:
        rows = sampled(rows, CODE_ROWS)
        # Rows that give each other away would make any number that they share look like a code.
        units = codes_of(structure[0], table)[rows] if structure else np.arange(len(rows))
        if structure and structure[0].kind is Kind.TIME:
            units = 5 * units // (units.max() + 1)
        signals = levels.signals_of(table, target, rows)
        codes |= {name for name in tried if levels.is_code(table.cells(name, rows), signals, units)}
    return [Field(name, Reading("numbered category"), is_code=True) for name in codes]
