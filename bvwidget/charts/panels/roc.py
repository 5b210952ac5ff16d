"""The true positive rate against the false one, as the threshold moves."""

import numpy as np
from sklearn.metrics import auc

from bvwidget.analysis import confusion, ranking
from bvwidget.charts.axes import centres
from bvwidget.charts.panel import Panel
from bvwidget.charts.plot import Key, Plot
from bvwidget.charts.theme import GREY, VALIDATION
from bvwidget.charts.tradeoff import (
    curve_layers,
    has_curve,
    rate_axis,
    spaced,
    threshold_cells,
)
from bvwidget.charts.view import View

#: Clickable cells per side. Columns alone would not do: a good curve starts almost vertically.
SIDE = 20
TITLE = "ROC curve"


def panels(view: View) -> list[Panel]:
    return (
        [Panel("roc", plot, "Classes", spoils=True, title=TITLE)] if has_curve(view, "roc") else []
    )


def plot(view: View) -> Plot:
    problem, candidate = view.problem, view.candidate
    curve, counts = ranking.roc(problem, candidate), confusion.counts(problem, candidate)
    classes = problem.scoring.negative, problem.positive
    false, true = (float(counts[code, problem.positive] / counts[code].sum()) for code in classes)
    x, y = rate_axis("false positive rate"), rate_axis("true positive rate", grid=True)
    kept = spaced(curve.x, curve.y)
    across, up = np.meshgrid(centres(x, SIDE), centres(y, SIDE)[::-1])
    distances = np.hypot(across.reshape(-1, 1) - curve.x[kept], up.reshape(-1, 1) - curve.y[kept])
    line = np.r_[curve.x, 0], np.r_[curve.y, 0]
    # The curve ranks the rows of different fits together, and the metric each fit's by themselves.
    area, mean = f"{auc(*line):.3f}", f"{ranking.mean_auc(problem, candidate):.3f}"
    by_split = "" if mean in (area, "nan") else f" (split mean {mean})"
    return Plot(
        TITLE,
        x,
        y,
        curve_layers(*line, (0, 1), (false, true)),
        [Key("━", f"area {area}{by_split}", VALIDATION)],
        threshold_cells(view, curve, x, y, kept[distances.argmin(axis=1)].tolist(), SIDE),
        [Key("┈", "guessing", GREY)],
    )
