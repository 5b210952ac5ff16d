"""Precision against recall, as the threshold moves."""

import numpy as np

from bvwidget.analysis import confusion
from bvwidget.charts.axes import linear, shorten
from bvwidget.charts.panel import Panel
from bvwidget.charts.plot import Cells, Key, Layer, Line, Plot, Points
from bvwidget.charts.theme import GREY, INK, VALIDATION
from bvwidget.charts.view import View
from bvwidget.core.formatting import exact, number
from bvwidget.core.model.decision import OWN

COLUMNS, MOST_POINTS = 40, 400


def panels(view: View) -> list[Panel]:
    if view.problem.positive is None:
        return []
    return [Panel("precision_recall", plot, "Classes", spoils=True)]


def plot(view: View) -> Plot:
    problem = view.problem
    assert problem.positive is not None
    precision, recall, thresholds = confusion.precision_recall(problem, view.candidate)
    table = confusion.by_class(problem, view.candidate)
    now, common = table.iloc[problem.positive], table.rows.iloc[problem.positive] / table.rows.sum()
    x = linear("recall", -0.03, 1.03, steps=6)
    y = linear("precision", -0.03, 1.03, grid=True, steps=6)
    kept = np.unique(np.linspace(0, len(recall) - 1, MOST_POINTS).astype(int))
    here = np.array(
        [[now.recall, now.precision]] if np.isfinite(now.precision) else np.empty((0, 2))
    )
    layers: dict[str, Layer] = {
        "guessing": Line([x.low, x.high], [common] * 2, GREY, "dotted", 1.5),
        "curve": Line(recall[kept], precision[kept], VALIDATION),
        "now": Points(here[:, 0], here[:, 1], INK, size=10),
    }
    centres = x.low + (np.arange(COLUMNS) + 0.5) / COLUMNS * (x.high - x.low)
    nearest = [len(recall) - 1 - np.abs(recall[::-1] - centre).argmin() for centre in centres]
    chosen = {i: _plainest(thresholds[i - 1] if i else 0, thresholds[i]) for i in nearest}
    tips = [
        f"threshold {exact(chosen[i])}\nprecision {precision[i]:.3f}\nrecall {recall[i]:.3f}"
        for i in nearest
    ]
    names = {"precision": "precision", "recall": "recall", "f1": "F1"}
    scores = ", ".join(f"{label} {number(now[name], 2)}" for name, label in names.items())
    return Plot(
        f"Precision and recall of “{shorten(str(problem.target.classes[problem.positive]), 20)}”",
        x,
        y,
        layers,
        [Key("●", scores, INK), Key("┈", "guessing", GREY)],
        Cells(1, tips, [{"threshold": chosen[i]} for i in nearest]),
    )


def _plainest(below: float, score: float) -> float:
    """A threshold of few digits between two scores, clear of both, so that rounding cannot move
    a row across it. At 0.5 the model would decide for itself."""
    middle, room = (below + score) / 2, (score - below) / 4
    rounded = (round(float(middle), digits) for digits in range(1, 18))
    return next((t for t in rounded if abs(t - middle) <= room and t != OWN), float(score))
