"""Residuals against predictions, for regression."""

from functools import partial

import numpy as np

from bvwidget.analysis.plain_units import rmse_and_r2
from bvwidget.charts.axes import around, linear, round_step, shorten
from bvwidget.charts.panel import MODEL, Panel
from bvwidget.charts.plot import Key, Layer, Line, Plot
from bvwidget.charts.scatter import known_values, shown_rows
from bvwidget.charts.theme import GREY, VALIDATION
from bvwidget.charts.view import View
from bvwidget.core.evaluation.status import Fitting
from bvwidget.core.formatting import number, rounded

TITLE = "Residuals"


def panels(view: View) -> list[Panel]:
    if view.problem.target.has_classes:
        return []
    return [
        Panel(
            "residuals", plot, MODEL, partial(plot, fit=Fitting.NONE), has_rough=True, title=TITLE
        )
    ]


def plot(view: View, fit: Fitting = Fitting.ALL) -> Plot:
    shown, target = shown_rows(view), view.problem.target
    residuals = shown.predicted.y - shown.predicted.values
    actual = known_values(view, target.values)
    x = around(f"predicted {shorten(target.name, 28)}", actual, margin=0.12)
    reach = np.clip(1.05 * np.abs(residuals).max(), 1e-9 * np.ptp(actual), np.ptp(actual)) or 1
    step = round_step(reach, 3)
    reach = step * np.ceil(reach / step)
    y = linear("actual − predicted", -reach, reach, grid=True, steps=7)
    layers: dict[str, Layer] = {
        "zero": Line([x.low, x.high], [0, 0], GREY, width=1.5),
        **shown.layers(shown.predicted.values, residuals, (x, y)),
    }
    return Plot(TITLE, x, y, layers, shown.legend(), remarks=_in_plain_units(view, fit))


def _in_plain_units(view: View, fit: Fitting) -> list[Key]:
    if view.guess:
        return []
    rmse, r2 = rmse_and_r2(view.problem, view.candidate, fit)
    if not np.isfinite(rmse):
        return []
    words = f"typical miss {number(rounded(rmse))}"
    if np.isfinite(r2):
        words += f" · R² {r2:z.2f}" if r2 > -10 else " · R² below −10"
    return [Key("◆", words.replace(" -", " −"), VALIDATION)]
