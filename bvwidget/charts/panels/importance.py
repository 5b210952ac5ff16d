"""Permutation importance, as a bar for each of the top columns."""

import numpy as np

from bvwidget.analysis.importance import importance
from bvwidget.charts.axes import around, shorten_apart
from bvwidget.charts.panel import Panel
from bvwidget.charts.plot import Axis, Band, Cells, Key, Layer, Line, Plot
from bvwidget.charts.theme import GREY, INK, VALIDATION
from bvwidget.charts.view import View
from bvwidget.core.formatting import listing, number

MOST_BARS = 10
TITLE = "What the model uses"


def panels(view: View) -> list[Panel]:
    return [Panel("importance", plot, "Columns", spoils=True, title=TITLE)]


def plot(view: View) -> Plot | str:
    found, metric = importance(view.problem, view.candidate), view.problem.metric
    bars = min(MOST_BARS, int(np.isfinite(found.rise).sum()))
    if not bars:
        return f"{metric.label} is undefined on these validation rows. Choose another metric."
    names, rise, se = found.columns[:bars], found.rise[:bars], found.se[:bars]
    labels = [view.problem.table.column(name).label for name in names]
    heights, reach, chosen = np.arange(bars)[::-1], np.nan_to_num(se), view.chosen_column
    x = around(f"rise in {metric.label}", np.r_[0, rise - reach, rise + reach], grid=True)
    partners = [
        [other for group in found.together if name in group for other in group if other != name]
        for name in names
    ]
    ticks = tuple(
        f"{label} *" if others else label
        for label, others in zip(
            shorten_apart(labels, 16 if any(partners) else 18), partners, strict=True
        )
    )[::-1]
    y = Axis("", -0.5, bars - 0.5, tuple(range(bars)), ticks)
    layers: dict[str, Layer] = {"zero": Line([0, 0], [y.low, y.high], GREY, width=1.5)}
    half = min(0.36, 0.08 * bars)  # a lone bar would fill the chart
    for i, height in enumerate(heights.tolist()):
        edges = [height - half] * 2, [height + half] * 2
        opacity = 0.95 if names[i] == chosen else 0.4
        layers[f"bar {i}"] = Band([0, rise[i]], *edges, VALIDATION, opacity)
    ends = np.column_stack([rise - reach, rise + reach, rise]).ravel()
    layers["se"] = Line(ends, np.outer(heights, [1, 1, np.nan]).ravel(), INK, width=1.5)
    tips = [
        f"{label}\nrise {number(value)} ± {number(spread, 2)}\n"
        + (f"Shuffled together with {listing(others, 3)}.\n" if others else "")
        + "Click to draw it."
        for label, value, spread, others in zip(labels, rise, se, partners, strict=True)
    ]
    legend = [Key("■", "validation, with the column shuffled", VALIDATION), Key("━", "± SE", INK)]
    cut = [Key("", f"top {bars} of {len(found.columns):,}", INK)]
    cells = Cells(bars, tips, [{"column": name} for name in names])
    remarks = cut if bars < len(found.columns) else []
    if any(partners):
        remarks.append(Key("", "* collinear, so shuffled together", INK))
    return Plot(TITLE, x, y, layers, legend, cells, remarks)
