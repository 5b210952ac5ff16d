"""The one place where anything is guessed about a table."""

from dataclasses import replace

import numpy as np

from bvwidget.core.data.column import LeftOut
from bvwidget.core.data.finding import Finding, Kind
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import ranking_of, read_target, require_variety
from bvwidget.core.data.validation import Given
from bvwidget.core.errors import unknown
from bvwidget.core.options import Options, is_auto
from bvwidget.core.problem import Problem
from bvwidget.core.schema import counters
from bvwidget.core.schema.clocks import Clock, clocks
from bvwidget.core.schema.codes import find_codes
from bvwidget.core.schema.columns import read_columns
from bvwidget.core.schema.copies import find_test_copies
from bvwidget.core.schema.leaks import find_leaks
from bvwidget.core.schema.levels import columns_that
from bvwidget.core.schema.schema import Schema
from bvwidget.core.schema.structure import Suspects, find_structure
from bvwidget.core.schema.target import infer_target
from bvwidget.core.splitting import editing
from bvwidget.core.splitting.groups import Groups
from bvwidget.core.splitting.partition import Partition
from bvwidget.core.splitting.splits import without
from bvwidget.core.splitting.structure import ranks_in_time

#: With fewer rows than this, leaks, groups, time order and codes are not looked for.
FEWEST_ROWS = 12


def infer_schema(
    given: Given,
    options: Options,
    task: str | None,
    hint: str | None,
    known: Schema,
    before: Problem | None = None,
) -> tuple[Schema, Table, Partition]:
    """Infer the parts that `known` lacks. Return the schema, the table and the partition.

    `hint` is the task that the metric is made for, and `before` a problem of the same data.
    """
    y = given.y
    given = given.grouped(None if is_auto(options.groups) else options.groups)
    given = editing.edited(given, options.edits)
    given = given if options.test is None else given.joined(options.test)
    field = known.target or infer_target(y, task, hint)
    if known.target is None and options.test is not None:  # its cells may be written otherwise
        both = infer_target(given.y, field.task, None)
        field = replace(field, reading=both.reading, sentinels=both.sentinels)
    if before is not None and field.task != before.target.task:
        kept = {name: each for name, each in known.fields.items() if not each.is_code}
        known = replace(known, fields=kept, leaks=None)
    groups = Groups.of(given.groups, known.merges_group_spellings)
    partition = Partition.of(options, read_target(given.y, field, ranking_of(y)), groups, len(y))
    target = partition.target
    rows = without(target.rows, partition.test_set() if before is None else before.test_rows)
    require_variety(target, rows)
    table = _read(given, options, known, rows, before).seen_on(rows, target.rows)

    if given.dataset is not None:
        known = replace(known, clock=(), structure=(), leaks=(), test_copies=())
    is_open = None in (known.clock, known.structure, known.leaks)
    # Rows without a target count too: a panel is still whole where some outcomes are unknown.
    found = clocks(table, np.arange(len(table.values))) if is_open else []
    if known.clock is None:
        known = replace(known, clock=next((c.names for c in found if c.is_dated), ()))
    partition = partition.in_time(table, known.clock or ())
    ignored = [name for name, kind in (options.types or {}).items() if kind == "ignore"]
    table = table.leaving_out(ignored, LeftOut.DECLARED)
    has_new = any(name not in known.fields for name in table.positions)
    if given.dataset is None and (is_open or has_new or known.test_copies is None):
        known, table = _judged(known, table, partition, rows, found)
    fields = {column.name: column.as_field() for column in table.with_levels}
    return replace(known, target=field, fields=fields), table, partition


def _read(
    given: Given, options: Options, known: Schema, rows: np.ndarray, before: Problem | None
) -> Table:
    """Return the parsed table, with each column's type inferred from its own cells alone."""
    types, frame, name = options.types or {}, given.frame, given.y.name
    for column in types.keys() - set(frame):
        raise unknown("column in types:", column, frame.columns.tolist())
    if before is not None and before.table.frame is frame and set(frame) <= set(known.fields):
        return replace(before.table, given=given).with_fields(known.fields[n] for n in frame)
    table = read_columns(given, known.fields, types, rows)
    if (cells := given.levels) is not None:
        cells = cells.replace([np.inf, -np.inf], np.nan)
        index = read_columns(Given(cells, cells, given.y), known.fields, {}, rows)
        table = replace(table, index=index)
    if name in table.positions and frame[name].iloc[rows].equals(given.y.iloc[rows]):
        table = table.leaving_out([name], LeftOut.TARGET)
    others = [c for c in table.columns if c.left_out is not LeftOut.TARGET]
    if not known.fields and {c.left_out for c in others} == {LeftOut.COUNTER}:
        return table.with_fields([replace(others[-1].as_field(), left_out=None)])  # x = 1, 2, 3, …
    return table


def _judged(
    known: Schema, table: Table, partition: Partition, rows: np.ndarray, found: list[Clock]
) -> tuple[Schema, Table]:
    """Infer the parts that need the target: leaks, groups, time order, duplicates and codes."""
    target, structure, leaks = partition.target, known.structure, known.leaks
    new = {n for n in table.features if n not in known.fields and not table.column(n).is_declared}
    serials = columns_that(counters.numbers_the_rows, table, target.rows)
    compared = tuple(name for name in table.features if name not in serials)
    # An ignored column still says which rows belong together.
    ignored = [column.name for column in table.columns if column.left_out is LeftOut.DECLARED]
    whole = table.leaving_out(ignored, None)
    suspects = Suspects.of(whole, target.rows, compared, found) if structure is None else None
    rows = _never_in_test_set(
        rows, suspects.as_findings() if suspects else list(structure or ()), table, partition
    )
    if len(rows) < FEWEST_ROWS:
        suspects, leaks, new = None, leaks or (), set()
    if new and len(table.features) > 1 and counters.is_sorted_by(target, rows):
        serials |= columns_that(counters.counts_in_batches, table, target.rows)
        table = table.leaving_out(serials & new, LeftOut.COUNTER)
    if leaks is None:
        times = [1.0 * ranks_in_time(table, clock.names) for clock in found[:2] if clock.is_dated]
        leaks = find_leaks(table, target, rows, times)
    # A leak would explain all that rows share.
    sound = table.leaving_out({n for f in leaks if f.is_clear for n in f.columns}, LeftOut.LEAK)
    structure = find_structure(suspects, sound, target, rows) if suspects else structure or ()
    # Subjects and times predict well by their nature, and have a finding of their own.
    spared = {name for f in structure if f.kind is not Kind.COPIES for name in f.columns}
    leaks = tuple(leak for leak in leaks if leak.is_clear or not spared & set(leak.columns))
    if known.test_copies is None:
        test = rows[:0] if partition.test_rows is None else partition.test_set()
        has_copies = any(finding.kind is Kind.COPIES for finding in structure)
        known = replace(
            known, test_copies=find_test_copies(table, compared, target, test, has_copies)
        )
    table = table.with_fields(find_codes(sound, target, rows, structure, new))
    return replace(known, structure=structure, leaks=leaks), table


def _never_in_test_set(
    rows: np.ndarray, findings: list[Finding], table: Table, partition: Partition
) -> np.ndarray:
    """Return the rows that stay outside the test set whichever findings are followed."""
    followed = [finding for finding in findings if partition.follows(finding, table)]
    ways = [[], *([finding] for finding in followed)]
    if len(grouped := [f for f in followed if f.kind is not Kind.TIME]) > 1:
        ways.append(grouped)
    return without(rows, np.concatenate([partition.test_set(each, table) for each in ways]))
