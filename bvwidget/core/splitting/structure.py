"""Row codes that identify groups, duplicates or positions in time."""

import calendar
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from bvwidget.core.data.finding import Finding, Kind
from bvwidget.core.data.table import Table
from bvwidget.core.errors import InputError, unknown

_MONTHS = {name.lower(): i for i, name in enumerate(calendar.month_abbr) if name}
#: 9999-12-31, where dates are held as whole numbers.
NEVER = 99_991_231


def codes_of(finding: Finding, table: Table) -> np.ndarray:
    if finding.kind is Kind.TIME:
        return ranks_in_time(table, finding.columns)
    if finding.kind is Kind.COPIES:
        return pd.factorize(row_hashes(table, finding.columns))[0]
    return group_codes(table.cells(finding.columns[0]))


def count_exposed(kind: Kind, codes: np.ndarray, train: np.ndarray, held: np.ndarray) -> int:
    """How many held-out rows share a code with a training row or, in time, come before one."""
    if not len(held) or not len(train):
        return 0
    if kind is Kind.TIME:
        return int(np.count_nonzero(codes[held] < codes[train].max()))
    return int(np.isin(codes[held], codes[train], kind="table").sum())


def group_codes(values: np.ndarray) -> np.ndarray:
    """Return a group code for each row. Each row with a missing value is a group of its own."""
    codes, missing = pd.factorize(values, use_na_sentinel=False)[0], np.isnan(values)
    return np.where(missing, codes.max() + np.cumsum(missing), codes)


def row_hashes(table: Table, names: Sequence[Hashable]) -> np.ndarray:
    """Return a hash of each row in these columns: the sum of its cells' hashes."""
    hashes = np.zeros(len(table.values), np.uint64)
    for name in names:
        holder = table.holder(name)
        i = holder.positions[name]
        values = np.fmin(holder.values[:, i], np.inf) + 0.0  # one NaN, and one zero
        place = np.uint64(i if holder is table else i + len(table.columns))
        hashes += pd.util.hash_array(pd.util.hash_array(values) + place)
    return hashes


def ranks_in_time(table: Table, names: Sequence[Hashable]) -> np.ndarray:
    """Return each row's rank in time, from 1. A missing time is 0, and is only trained on."""
    ranks, dated = np.zeros(len(table.values), dtype=np.intp), None
    for name in names:
        if not isinstance(name, Hashable) or name not in table.holder(name).positions:
            raise unknown("time column", name, table.positions)
        if (times := as_times(table, name)) is None:
            raise InputError(
                f"time={name!r} has no sure order: it must hold dates that can be read one way "
                "only, or numbers. Convert it with pandas.to_datetime."
            )
        dated = ~np.isnan(times) if dated is None else dated
        codes = pd.factorize(times, sort=True)[0] + 1
        ranks[dated] = 1 + pd.factorize((ranks * (codes.max() + 1) + codes)[dated], sort=True)[0]
    return ranks


def as_times(table: Table, name: Hashable) -> np.ndarray | None:
    """Return a column as numbers in time order, NaN where missing; None if it has no order."""
    table = table.holder(name)
    column, values = table.column(name), table.values[:, table.positions[name]]
    if column.levels is None:
        return None if column.reading.ambiguous else np.where(values == NEVER, np.nan, values)
    cells = table.frame[name]
    if cells.dtype.kind in "iuf":  # numbers keep their order, though a model gets them as codes
        return cells.to_numpy(dtype=float, na_value=np.nan)
    if getattr(cells.dtype, "ordered", False):
        return cells.cat.codes.where(cells.notna()).to_numpy(dtype=float)
    known = column.levels != "(missing)"
    places, found = np.full(len(known), np.nan), _order_of_labels(column.levels[known])
    if found is None:
        return None
    places[known] = found
    return places[values.astype(np.intp)]


def _order_of_labels(labels: np.ndarray) -> np.ndarray | None:
    """Return month numbers for month names, ranks for labels such as 2021-Q3, or else None."""
    if all(label[:3].lower() in _MONTHS and label.isalpha() for label in labels):
        return np.array([_MONTHS[label[:3].lower()] for label in labels])
    if all(label[:4].isdigit() and len(label) == len(labels[0]) for label in labels):
        return np.arange(len(labels))
    return None
