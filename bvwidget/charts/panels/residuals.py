"""Residuals against predictions, for regression."""

import numpy as np

from bvwidget.charts.axes import around, linear, round_step, shorten
from bvwidget.charts.panel import MODEL, Panel
from bvwidget.charts.plot import Layer, Line, Plot
from bvwidget.charts.scatter import known_values, shown_rows
from bvwidget.charts.theme import GREY
from bvwidget.charts.view import View


def panels(view: View) -> list[Panel]:
    return [] if view.problem.target.has_classes else [Panel("residuals", plot, MODEL)]


def plot(view: View) -> Plot:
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
    return Plot("Residuals", x, y, layers, shown.legend())
