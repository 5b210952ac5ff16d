"""Detecting integer columns that are categories, such as zip codes."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from bvwidget.core.data.cells import Reading
from bvwidget.core.data.column import Field
from bvwidget.core.data.finding import Finding, Kind
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.schema.levels import columns_that, signals_of, skill
from bvwidget.core.splitting.splits import sampled
from bvwidget.core.splitting.structure import codes_of

#: A column of codes has at least ROWS_PER_CODE rows per value, and predicts the target with a
#: correlation of at least USEFUL and SURE standard errors.
ROWS_PER_CODE, USEFUL, SURE = 3, 0.2, 4.0
MOST_ROWS = 20_000


def find_codes(
    table: Table,
    target: Target,
    rows: np.ndarray,
    structure: tuple[Finding, ...],
    names: set[Hashable],
) -> list[Field]:
    """Return categorical fields for the named integer columns that predict better as categories."""
    grouped = {f.columns[0] for f in structure if f.kind is Kind.GROUPS}
    timed = {name for f in structure if f.kind is Kind.TIME for name in f.columns}
    plain = {n for n in names if table.column(n).reading.how == "number"} - timed
    repeating = columns_that(
        lambda x: len(pd.unique(x)) * ROWS_PER_CODE <= len(x), table, target.rows
    )
    codes, tried = plain & grouped, (plain & repeating) - grouped
    if tried:
        rows = sampled(rows, MOST_ROWS)
        # Rows that give each other away would make any number that they share look like a code.
        units = codes_of(structure[0], table)[rows] if structure else np.arange(len(rows))
        if structure and structure[0].kind is Kind.TIME:
            units = 5 * units // (units.max() + 1)
        signals = signals_of(table, target, rows)
        codes |= {name for name in tried if _is_code(table.cells(name, rows), signals, units)}
    return [Field(name, Reading("numbered category"), is_code=True) for name in codes]


def _is_code(values: np.ndarray, signals: np.ndarray, units: np.ndarray) -> bool:
    """Whether whole numbers validate better as categories, beside the other columns."""
    found = skill(values, signals, units)
    is_useful = found.is_predictive(USEFUL, SURE)
    return bool(is_useful[len(is_useful) // 2 :].any() and not found.is_smooth[is_useful].any())
