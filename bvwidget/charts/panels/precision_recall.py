"""Precision against recall, as the threshold moves."""

import numpy as np

from bvwidget.analysis import confusion, ranking
from bvwidget.charts.axes import centres
from bvwidget.charts.panel import Panel
from bvwidget.charts.plot import Key, Plot
from bvwidget.charts.theme import GREY, INK
from bvwidget.charts.tradeoff import curve_layers, has_curve, rate_axis, threshold_cells
from bvwidget.charts.view import View
from bvwidget.charts.wording import positive_name
from bvwidget.core.formatting import number
from bvwidget.core.metrics.metric import class_scores

COLUMNS = 40
TITLE = "Precision–recall"


def panels(view: View) -> list[Panel]:
    panel = Panel("precision_recall", plot, "Classes", spoils=True, title=TITLE)
    return [panel] if has_curve(view, panel.name) else []


def plot(view: View) -> Plot:
    problem = view.problem
    curve = ranking.precision_recall(problem, view.candidate)
    counts = confusion.counts(problem, view.candidate)
    now = {name: float(rates[problem.positive]) for name, rates in class_scores(counts).items()}
    common = counts[problem.positive].sum() / counts.sum()
    x, y = rate_axis("recall"), rate_axis("precision", grid=True)
    # Of equal recalls, the last has the best precision.
    last = len(curve.x) - 1
    nearest = [last - int(np.abs(curve.x[::-1] - at).argmin()) for at in centres(x, COLUMNS)]
    return Plot(
        f"{TITLE} of {positive_name(view)}",
        x,
        y,
        curve_layers(curve.x, curve.y, (common, common), (now["recall"], now["precision"])),
        [Key("●", f"F1 {number(now['f1'], 2)}", INK), Key("┈", "guessing", GREY)],
        threshold_cells(view, curve, x, y, nearest),
    )
