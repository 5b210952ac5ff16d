"""What 0.1.0 inferred from a table, so that its settings files reopen as they were saved."""

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from bvwidget.core.data.cells import Cells, Reading
from bvwidget.core.data.cleaning import read_column, reader
from bvwidget.core.data.column import Column
from bvwidget.core.data.dates import one_format
from bvwidget.core.data.readers import UNIT
from bvwidget.core.data.reading import choose_reading
from bvwidget.core.data.roles import LEAKS
from bvwidget.core.data.table import Features, read_table
from bvwidget.core.data.target import totals
from bvwidget.core.data.task import CLASSIFICATION, REGRESSION, are_few_values
from bvwidget.core.problem import Problem


def task_in_version_1(y: pd.Series) -> str:
    """The task that 0.1.0 inferred for this target."""
    if y.dtype == "category" or infer_dtype(y, skipna=True) == "boolean":
        return CLASSIFICATION
    how = choose_reading(y, _rule_in_version_1).how
    if how.endswith("category") or how.startswith("date"):
        return CLASSIFICATION
    numbers = read_column(y, how)
    rows = np.flatnonzero(~np.isnan(numbers))
    rows = np.setdiff1d(rows, totals(y, numbers, rows))
    return CLASSIFICATION if are_few_values(numbers[rows]) else REGRESSION


def features_in_version_1(problem: Problem, features: Features, is_raw: bool = False) -> Features:
    """The columns that 0.1.0 used by default, from today's.

    `is_raw` is for a model that prepares its own columns, and so is spared the leaks only.
    """

    def is_out(column: Column) -> bool:
        return column.left_out in LEAKS if is_raw else column.left_out is not None

    table, used = problem.table, set(features)
    old = read_table(table.given, problem.target, problem.unsealed, _rule_in_version_1)
    return tuple(
        then.name
        for then, now in zip(old.columns, table.columns, strict=True)
        if (then.name in used if is_out(then) == is_out(now) else is_out(now))
    )


def _rule_in_version_1(cells: Cells) -> Reading | None:
    units = cells.text.str.extract(rf"\d\s*({UNIT})$")[0]
    if not cells.are_few and units.nunique() == 1 and units.notna().mean() > 0.5:
        how = "number and unit"
    else:
        how = min(
            "text number", "decimal comma", key=lambda h: np.isnan(reader(h)(cells.text)).sum()
        )
    if found := cells.accept(how):
        return found
    if cells.mostly_match(r"\d{4}[-/]\d\d?([-/]\d\d?([T ].*)?)?$"):
        return cells.accept("date ISO8601")
    found = one_format(cells)
    return None if found is None or "%Z" in found.how else found
