"""The model's predictions against the truth, for any number of columns."""

import numpy as np

from bvwidget.analysis.resampling import many_fits
from bvwidget.charts.axes import linear, upright
from bvwidget.charts.panels.fit.common import MANY, target_axis
from bvwidget.charts.plot import Axis, Key, Layer, Line, Plot, Points
from bvwidget.charts.scatter import Shown, jitter
from bvwidget.charts.theme import GREY, INK, SPRAY
from bvwidget.charts.wording import response_label
from bvwidget.core.model.prediction import Prediction
from bvwidget.core.splitting.splits import thinned

SPRAYED_ROWS = 40
TITLES = {
    "probability": "Class probabilities",
    "score": "Class scores",
    "prediction": "Predicted classes",
}


def against_actual(shown: Shown) -> Plot:
    x, y = target_axis(shown.view, "actual "), target_axis(shown.view, "predicted ")
    layers: dict[str, Layer] = {"perfect": Line([x.low, x.high], [x.low, x.high], GREY, width=1.5)}
    if _is_sprayed(shown):
        some, fits = _refits(shown)
        layers |= _spray(shown.predicted.y[some], fits.values, x, y)
    else:
        layers |= shown.layers(shown.predicted.y, shown.predicted.values, (x, y))
    return Plot("Predicted against actual", x, y, layers, _legend(shown))


def probabilities(shown: Shown) -> Plot:
    view, predicted = shown.view, shown.predicted
    target, positive = view.problem.target, view.problem.positive
    names = [str(target.classes[code]) for code in target.order]
    about = predicted.y if positive is None else np.full(len(predicted.y), positive)
    label = response_label(view) + (" of the true class" if positive is None else "")
    x, y = linear(label, -0.04, 1.04, steps=6), upright("true class", names[::-1])
    heights = len(names) - 1 - np.argsort(target.order)[predicted.y] + 0.33 * jitter(shown)
    layers: dict[str, Layer] = {}
    if positive is not None and view.candidate.family.has_scores:
        layers["threshold"] = Line([view.candidate.threshold] * 2, [y.low, y.high], GREY, width=1.5)
    if _is_sprayed(shown):
        some, fits = _refits(shown)
        layers |= _spray(fits.shares[:, np.arange(len(some)), about[some]], heights[some], x, y)
    else:
        layers |= shown.layers(
            predicted.prediction.shares[0, np.arange(len(about)), about], heights, (x, y)
        )
    return Plot(TITLES[view.candidate.family.response_name], x, y, layers, _legend(shown))


def _is_sprayed(shown: Shown) -> bool:
    return shown.view.many_fits and shown.trained < len(shown.predicted.y)


def _refits(shown: Shown) -> tuple[np.ndarray, Prediction]:
    """Some of the shown validation rows, and what many fits predict for them."""
    some = thinned(np.arange(shown.trained, len(shown.predicted.y)), SPRAYED_ROWS)
    return some, many_fits(
        shown.view.problem, shown.view.candidate, shown.predicted.rows[some], MANY
    )


def _spray(across: np.ndarray, up: np.ndarray, x: Axis, y: Axis) -> dict[str, Layer]:
    across, up = np.broadcast_arrays(across, up)
    every = across.clip(x.low, x.high).ravel(), up.clip(y.low, y.high).ravel()
    means = across.mean(axis=0).clip(x.low, x.high), up.mean(axis=0).clip(y.low, y.high)
    return {
        "fits": Points(*every, SPRAY, size=5, opacity=0.55),
        "mean": Points(*means, INK, size=6),
    }


def _legend(shown: Shown) -> list[Key]:
    if not _is_sprayed(shown):
        return shown.legend()
    return [Key("●", f"{MANY} fits, on validation rows", SPRAY), Key("●", "mean", INK)]
