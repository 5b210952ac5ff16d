"""Inferring each column's reader and type from its own cells. No target is read."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from bvwidget.core.data import sentinels
from bvwidget.core.data.cells import Reading
from bvwidget.core.data.cleaning import distinct_cells, extended
from bvwidget.core.data.column import Column, Field, LeftOut
from bvwidget.core.data.reading import choose_reading, read_strictly, spellings
from bvwidget.core.data.table import Table, is_numeric, read_table
from bvwidget.core.data.validation import Given
from bvwidget.core.errors import InputError
from bvwidget.core.schema.counters import is_counter, numbers_the_rows
from bvwidget.core.schema.declared import declared_reading
from bvwidget.core.splitting.splits import thinned

#: Labels are IDs if they are at least so many, and this share of them are distinct.
FEWEST_IDS, ID_SHARE = 8, 0.9
#: Free text has over MOST_LABELS distinct cells, averaging FEWEST_WORDS words if they seldom
#: repeat, and else LONG_WORDS.
MOST_LABELS, FEWEST_WORDS, LONG_WORDS = 50, 2.5, 8
#: A word, or a character of a script that puts no spaces between its words.
_WORD = r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]{1,2}|(?<!\S)\S*?[^\W\d_]\S*"


def read_columns(
    given: Given, known: Mapping[Hashable, Field], types: Mapping[Hashable, str], rows: np.ndarray
) -> Table:
    """Parse the table, with the `known` fields and the others inferred from these rows."""
    fields, ready = [], {}
    for i, (name, dtype) in enumerate(given.frame.dtypes.items()):
        if name in known or (is_numeric(dtype) and name not in types):
            fields.append(known.get(name) or Field(name, Reading("number")))
            continue
        cells = given.frame.iloc[:, i]
        field = _with_reading(name, cells.iloc[rows], types.get(name))
        if types.get(name) == "ignore" and is_numeric(dtype) and np.isinf(cells).any():
            field = Field(name, Reading("category"))
        if field.is_number:
            how, ready[i] = read_strictly(cells, field.reading)
            field = replace(field, reading=replace(field.reading, how=how))
        fields.append(field)
    table = read_table(given, fields, ready)
    new = [i for i, field in enumerate(fields) if field.name not in known]
    table = table.with_fields(_with_sentinels(table, new, rows))
    labelled = (table.columns[i] for i in new if not fields[i].is_number)
    table = table.with_fields(_with_spellings_noted(c, given.frame[c.name]) for c in labelled)
    # Most columns are cleared by screening their first rows, with no pass of their own.
    head = table.values[rows[:50]]
    with np.errstate(all="ignore"):
        cleared = (head % 1 > 0).any(axis=0) & (np.ptp(head, axis=0) > 1e-9 * abs(head[0]))
    return table.with_fields(
        _typed(table.columns[i], table.values[rows, i])
        for i in new
        if not cleared[i] or fields[i].reading.ambiguous
    )


def _with_reading(name: Hashable, cells: pd.Series, declared: str | None) -> Field:
    if getattr(cells.dtype, "kind", "") == "c":
        raise InputError(f"Column {name!r} holds complex numbers. Split it into real columns.")
    if declared in (None, "ignore"):
        return Field(name, choose_reading(cells))
    reading = declared_reading(cells, declared)
    return Field(name, reading, is_text=declared == "text", is_declared=True)


def _with_spellings_noted(column: Column, cells: pd.Series) -> Field:
    field = column.as_field()
    if field.reading.remark or not column.has_merged:
        return field
    if not spellings(distinct_cells(cells)[1][:-1][:1_000], field.reading.how):
        return field
    remark = "Spellings that differ only in case or spaces are one value in {}."
    return replace(field, reading=replace(field.reading, remark=remark))


def _with_sentinels(table: Table, positions: list[int], rows: np.ndarray) -> list[Field]:
    """Return new fields for those of these columns that have sentinels such as −999."""
    fields, suspects = [], sentinels.suspects(table.values, rows)
    for i in positions:
        column = table.columns[i]
        if column.is_date or (column.is_number and suspects[i]):
            find = sentinels.among_dates if column.is_date else sentinels.among_numbers
            if found := find(table.values[rows, i]):
                reading = replace(column.reading, how=extended(column.reading.how, "gaps", found))
                fields.append(replace(column.as_field(), reading=reading, sentinels=tuple(found)))
    return fields


def _typed(column: Column, values: np.ndarray) -> Field:
    field = column.as_field()
    if field.is_declared:
        return field
    if field.reading.ambiguous:
        return replace(field, left_out=LeftOut.AMBIGUOUS_DATES)
    if column.levels is not None:
        counts = np.bincount(values.astype(np.intp), minlength=len(column.levels))
        return _typed_labels(field, counts[counts > 0], column.levels[counts > 0])
    known = values[~np.isnan(values)]
    if not len(known):
        return replace(field, left_out=LeftOut.EMPTY)
    if np.ptp(known) <= 1e-14 * abs(known[0]):
        if len(known) < 0.99 * len(values):  # a flag: 1 or nothing
            return Field(field.name, Reading("numbered category"))
        return replace(field, left_out=LeftOut.CONSTANT)
    counts_rows = not field.is_date and is_counter(known) and numbers_the_rows(known)
    return replace(field, left_out=LeftOut.COUNTER) if counts_rows else field


def _typed_labels(field: Field, counts: np.ndarray, levels: np.ndarray) -> Field:
    """Classify labels as constant, categories, text or IDs. `counts` are each level's rows."""
    filled = levels != "(missing)"
    if len(levels) < 2:
        return replace(field, left_out=LeftOut.CONSTANT if filled.any() else LeftOut.EMPTY)
    rows, distinct = counts[filled].sum(), int(filled.sum())
    are_ids = distinct >= FEWEST_IDS and distinct > ID_SHARE * rows
    if distinct <= MOST_LABELS and not are_ids:
        return field
    if field.reading.is_mixed:
        return replace(field, left_out=LeftOut.MIXED) if distinct > rows / 2 else field
    words = pd.Series(thinned(levels[filled], 200), dtype=object).str.count(_WORD).mean()
    if words >= (FEWEST_WORDS if distinct > rows / 2 else LONG_WORDS):
        return replace(field, is_text=True, reading=Reading("category"))
    return replace(field, left_out=LeftOut.IDS) if are_ids else field
