"""What the ROC and precision–recall curves share: each point on them is a threshold."""

from collections.abc import Sequence

import numpy as np

from bvwidget.analysis.ranking import Tradeoff
from bvwidget.charts.axes import linear
from bvwidget.charts.plot import Axis, Cells, Layer, Line, Points
from bvwidget.charts.theme import GREY, INK, VALIDATION
from bvwidget.charts.view import View
from bvwidget.charts.wording import threshold_label
from bvwidget.core.formatting import exact
from bvwidget.core.model.decision import OWN

MOST_POINTS = 400


def has_curve(view: View, name: str) -> bool:
    """Whether to show this panel. One that `panels=` names shows without scores, to say why."""
    is_named = name in (view.panels or ())
    return view.problem.positive is not None and (view.candidate.family.has_scores or is_named)


def rate_axis(label: str, top: float = 1, grid: bool = False) -> Axis:
    """Return an axis from 0 to `top`, with room for a point at either end."""
    return linear(label, -0.03 * top, 1.03 * top, grid, steps=6)


def spaced(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the indices of points evenly spaced along a curve, so that no steep part is lost."""
    along = np.r_[0, np.cumsum(np.hypot(np.diff(x), np.diff(y)))]
    return np.unique(np.searchsorted(along, np.linspace(0, along[-1], MOST_POINTS)))


def curve_layers(
    x: np.ndarray, y: np.ndarray, guessing: tuple[float, float], now: tuple[float, float]
) -> dict[str, Layer]:
    """Return the layers: the chance line (`guessing`, at x = 0 and 1), the curve and `now`."""
    kept, here = spaced(x, y), np.array([now] if np.isfinite(now).all() else np.empty((0, 2)))
    return {
        "guessing": Line([0, 1], guessing, GREY, "dotted", 1.5),
        "curve": Line(x[kept], y[kept], VALIDATION),
        "now": Points(here[:, 0], here[:, 1], INK, size=10),
    }


def threshold_cells(
    view: View, curve: Tradeoff, x: Axis, y: Axis, nearest: Sequence[int], rows: int = 1
) -> Cells:
    """Return cells that each describe one point of the curve, and set its threshold on a click."""
    scores, label = curve.thresholds, threshold_label(view.candidate.family)
    chosen = {i: _plainest(scores[i - 1] if i else 0, scores[i]) for i in set(nearest)}
    tips = {
        i: f"{label} {exact(threshold)}\n{y.label} {curve.y[i]:.3f}\n{x.label} {curve.x[i]:.3f}"
        for i, threshold in chosen.items()
    }
    return Cells(rows, [tips[i] for i in nearest], [{"threshold": chosen[i]} for i in nearest])


def _plainest(below: float, score: float) -> float:
    """Return a threshold with few digits, well between two scores.

    Rounding then cannot move a row across it. It is never 0.5, which means the model's own
    `predict`.
    """
    middle, room = (below + score) / 2, (score - below) / 4
    rounded = (round(float(middle), digits) for digits in range(1, 18))
    return next((t for t in rounded if abs(t - middle) <= room and t != OWN), float(score))
