"""The worst validation rows, or those of one cell of the confusion matrix."""

from typing import Any

import numpy as np
import pandas as pd

from bvwidget.analysis.mistakes import ADDED, as_table, worst_first
from bvwidget.charts.axes import shorten
from bvwidget.charts.panel import Panel
from bvwidget.charts.sheet import Sheet
from bvwidget.charts.view import View
from bvwidget.core.formatting import count, number
from bvwidget.ui.controls import choices
from bvwidget.ui.controls.bindings import Control, Picker
from bvwidget.ui.state import State

MOST_ROWS, MOST_COLUMNS = 100, 30


def panels(view: View) -> list[Panel]:
    return [
        Panel(
            "mistakes",
            _sheet,
            "Errors",
            spoils=True,
            controls=_cell_picker,
            needs_controls=lambda v: v.study.target.has_classes,
        )
    ]


def _cell_picker(state: State) -> list[Control]:
    return [Picker(state, "cell", "predictions", choices.cells)]


def _sheet(view: View) -> Sheet:
    study = view.study
    found = worst_first(study, view.setting, view.threshold, view.cell)
    table = as_table(study, found[:MOST_ROWS], view.threshold)
    own = table.shape[1] - len(ADDED)
    table = table.iloc[
        :, np.r_[own : table.shape[1], : min(study.table.frame.shape[1], MOST_COLUMNS)]
    ]
    title = "Worst validation rows"
    if view.cell is not None:
        true, predicted = (study.target.classes[code] for code in view.cell)
        title = f"{count(len(found.rows), 'row')} of “{true}” predicted as “{predicted}”"
    if len(found.rows) > MOST_ROWS:
        title += f" (the first {MOST_ROWS})"
    columns = [str(table.index.name or "row"), *map(str, table.columns)]
    rows = [[_cell(value) for value in row] for row in table.itertuples(name=None)]
    return Sheet(title, columns=columns, rows=rows)


def _cell(value: Any) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    return number(value, 4) if isinstance(value, float) else shorten(str(value), 200)
