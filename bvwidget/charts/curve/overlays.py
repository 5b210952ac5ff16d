"""What is drawn behind a curve: the pinned one, and the forecast."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bvwidget.charts.error_scale import ErrorScale
from bvwidget.charts.plot import Band, Layer, Line
from bvwidget.charts.theme import GHOST, VALIDATION
from bvwidget.charts.transitions import changed
from bvwidget.charts.view import View


@dataclass(frozen=True)
class ForecastLine:
    """The forecast that continues a learning curve from its last point."""

    places: np.ndarray
    error: np.ndarray
    low: np.ndarray
    high: np.ndarray
    #: One for each point after the first.
    tips: Sequence[str]

    def layers(self, scale: ErrorScale) -> dict[str, Layer]:
        low, error, high = scale.place(np.array([self.low, self.error, self.high]))
        return {
            "range": Band(self.places, low, high, VALIDATION, 0.12),
            "forecast": Line(self.places, error, VALIDATION, "dashed", 2),
        }


NO_FORECAST = ForecastLine(np.empty(0), np.empty(0), np.empty(0), np.empty(0), ())


@dataclass(frozen=True)
class PinnedCurve:
    """The pinned train and validation errors."""

    places: np.ndarray
    errors: np.ndarray

    def layers(self, scale: ErrorScale) -> dict[str, Layer]:
        train, validation = scale.place(self.errors).T
        return {
            "pinned train": Line(self.places, train, GHOST, "dashed"),
            "pinned validation": Line(self.places, validation, GHOST, width=3.5),
        }


def pinned_view(view: View) -> View | None:
    """Return the pinned view in the present metric, or None if its model cannot give that."""
    pinned, metric = view.pinned, view.evaluator.metric
    if pinned is None or pinned.problem.metric == view.problem.metric:
        return pinned
    if not pinned.problem.scoring.suits(view.problem.metric, pinned.candidate.family):
        return None
    return changed(pinned, {"metric": metric, "positive": view.evaluator.options.positive})
