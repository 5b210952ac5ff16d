"""The weekday, month and hour of a date column, as further columns of categories."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from bvwidget.core.data.cells import Reading
from bvwidget.core.data.cleaning import (
    add_calendar,
    calendar_codes,
    calendar_levels,
    read_column,
    reader,
)
from bvwidget.core.data.column import Column
from bvwidget.core.data.readers import Reader
from bvwidget.core.data.table import Table

UNITS = "weekday", "month", "hour"
#: A part is left out if one of its values holds more than this share of the dates.
MOST_ALIKE = 0.95
#: A part is left out if its values have fewer rows than this, on average.
ROWS_PER_CATEGORY = 4
#: Dates at least this many days apart stand for months or years, so only their month is used.
MONTHLY = 28


@dataclass(frozen=True)
class Part:
    """A column derived from a date, with all that a worker process needs to rebuild it."""

    source: Hashable
    unit: str
    name: str
    #: The codes that occur outside the test set.
    occurring: tuple[int, ...]

    def column(self) -> Column:
        levels = calendar_levels()
        occurs = np.isin(np.arange(len(levels)), self.occurring)
        return Column(
            self.name,
            Reading("category"),
            levels=levels,
            occurs=occurs,
            spellings=levels,
            has_missing=bool(occurs[0]),
        )


Calendar = tuple[Part, ...]
#: Cached extended tables, so that the solvers of different feature sets share one copy.
_extended: WeakKeyDictionary[Table, dict[Calendar, Table]] = WeakKeyDictionary()


def parts_of(table: Table, source: Hashable, rows: np.ndarray) -> Calendar:
    """The parts of a date column that vary enough on these rows."""
    days, found = table.values[rows, table.positions[source]], []
    steps = np.diff(np.unique(days[~np.isnan(days)]))
    for unit in UNITS if len(steps) else ():
        counts = np.bincount(calendar_codes(days, unit))
        known = counts[1:][counts[1:] > 0]
        varies = known.max() <= MOST_ALIKE * known.sum() and known.mean() >= ROWS_PER_CATEGORY
        if varies and (unit == "month" or steps.min() < MONTHLY):
            name = f"{source} ({unit})"
            while name in table.positions:
                name += "_"
            found.append(Part(source, unit, name, tuple(np.flatnonzero(counts).tolist())))
    return tuple(found)


def by_source(calendar: Calendar) -> dict[Hashable, dict[str, str]]:
    """Return {date column: {part name: unit}}."""
    sources = dict.fromkeys(part.source for part in calendar)
    return {s: {part.name: part.unit for part in calendar if part.source == s} for s in sources}


def step_arguments(
    table: Table, calendar: Calendar, reader_of: Callable[[str], Reader] = reader
) -> dict[str, Any]:
    """Return the keyword arguments with which `add_calendar` makes these parts from the raw X."""
    parts = by_source(calendar).items()
    return {"dates": {s: (reader_of(table.column(s).reading.how), units) for s, units in parts}}


def _distinct_reader(how: str) -> Reader:
    """Return the reader named `how`, wrapped to parse each distinct cell only once."""
    return partial(read_column, how=how)


def with_calendar(table: Table, calendar: Calendar) -> Table:
    """Return the table with these parts appended, to both its matrix and its raw X."""
    known = _extended.setdefault(table, {})
    if calendar not in known:
        X, values = table.given.X, table.values
        codes = [calendar_codes(values[:, table.positions[p.source]], p.unit) for p in calendar]
        if X is not None:
            X = add_calendar(X, **step_arguments(table, calendar, _distinct_reader))
        known[calendar] = replace(
            table,
            given=replace(table.given, X=X),
            values=np.column_stack([values, *codes]),
            columns=(*table.columns, *(part.column() for part in calendar)),
            any_missing=np.append(table.any_missing, [False] * len(calendar)),
        )
    return known[calendar]
