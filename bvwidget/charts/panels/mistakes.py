"""The worst validation rows, or those of one cell of the confusion matrix."""

from typing import Any

import numpy as np
import pandas as pd

from bvwidget.analysis import confusion
from bvwidget.analysis.mistakes import ADDED, as_table, worst_first
from bvwidget.charts.axes import shorten
from bvwidget.charts.panel import Panel
from bvwidget.charts.sheet import Sheet
from bvwidget.charts.view import View
from bvwidget.core.formatting import as_given, count, number

MOST_ROWS, MOST_COLUMNS = 100, 30
TITLE = "Worst validation rows"


def panels(view: View) -> list[Panel]:
    controls = ("cell",) if view.problem.target.has_classes else ()
    return [Panel("mistakes", _sheet, "Errors", spoils=True, controls=controls, title=TITLE)]


def _sheet(view: View) -> Sheet:
    problem = view.problem
    found = worst_first(problem, view.candidate, view.cell)
    table = as_table(problem, found[:MOST_ROWS])
    own = table.shape[1] - len(ADDED)
    table = table.iloc[
        :, np.r_[own : table.shape[1], : min(problem.table.frame.shape[1], MOST_COLUMNS)]
    ]
    family = view.candidate.family
    is_ranked = family.has_scores or not problem.target.has_classes
    title = TITLE if is_ranked else "Validation rows, mistakes first"
    if view.cell is not None:
        true, predicted = (problem.target.classes[code] for code in view.cell)
        title = f"{count(len(found.rows), 'row')} of “{true}” predicted as “{predicted}”"
        if (times := confusion.counts(problem, view.candidate)[view.cell]) > len(found.rows):
            title += f", {times:,} times in all"
    if len(found.rows) > MOST_ROWS:
        title += f" (the first {MOST_ROWS})"
    columns = [str(table.index.name or "row"), *map(str, table.columns)]
    if problem.target.has_classes and not family.has_probabilities:
        columns[len(ADDED)] = "1 − score" if family.has_scores else "wrong"
    # The prediction and its error are ours to round, and so is generated data.
    ours = range(len(columns)) if view.dataset and view.dataset.truth else (2, 3)
    rows = [
        [_cell(value, i in ours) for i, value in enumerate(row)]
        for row in zip(table.index, *(column.array for _, column in table.items()), strict=True)
    ]
    return Sheet(title, columns=columns, rows=rows)


def _cell(value: Any, is_ours: bool) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if not isinstance(value, float | np.floating):
        return shorten(str(value), 200)
    return number(float(value), 4) if is_ours else as_given(value)
