"""The fitted model over its rows: a curve, decision regions, or its predictions."""

import numpy as np
from contourpy import contour_generator

from bvwidget.core.prediction import Prediction
from bvwidget.ui.axes import around, linear, shorten, upright
from bvwidget.ui.panel import MODEL, Panel
from bvwidget.ui.plot import Axis, Layer, Line, Plot, Raster
from bvwidget.ui.scatter import Shown, known_values, shown_rows
from bvwidget.ui.theme import GREY, INK, class_colours, rgb
from bvwidget.ui.view import View

CURVE_POINTS, GRID_SIDE = 240, 80


def panels(view: View) -> list[Panel]:
    return [Panel("fit", plot, MODEL)]


def plot(view: View) -> Plot:
    shown, inputs = shown_rows(view), view.study.solver(view.setting).inputs
    columns = len(inputs.features) if inputs.continuous else 0
    if not view.study.target.has_classes:
        return _curve(shown) if columns == 1 else _predicted_against_actual(shown)
    return {1: _probability_curves, 2: _regions}.get(columns, _probabilities)(shown)


def _column(shown: Shown, i: int) -> tuple[np.ndarray, Axis]:
    """The values of the shown rows in one of the features, and its axis."""
    table, name = shown.view.study.table, shown.view.setting.features[i]
    values = table.values[:, table.positions[name]]
    label = shorten(table.column(name).label, 28)
    label += " (days since 1970)" if table.column(name).is_date else ""
    axis = around(label, known_values(shown.view, values))
    found = values[shown.predicted.rows]
    return np.nan_to_num(found, nan=np.median(known_values(shown.view, values))), axis


def _predict(shown: Shown, points: np.ndarray) -> Prediction:
    return shown.view.study.engine.predict_at([shown.split], shown.view.setting, points)


def _target_axis(view: View, prefix: str = "") -> Axis:
    target = view.study.target
    values = known_values(view, target.values)
    return around(prefix + shorten(target.name, 18), values, grid=True, margin=0.15)


def _curve(shown: Shown) -> Plot:
    (values, x), y = _column(shown, 0), _target_axis(shown.view)
    grid = np.linspace(x.low, x.high, CURVE_POINTS)
    reach = 10 * (y.high - y.low)  # far enough outside to be cut off at the true slope
    fitted = np.clip(_predict(shown, grid[:, None]).values[0], y.low - reach, y.high + reach)
    layers = {"model": Line(grid, fitted, INK), **shown.layers(values, shown.predicted.y, (x, y))}
    return Plot("Fitted model", x, y, layers, shown.legend())


def _predicted_against_actual(shown: Shown) -> Plot:
    x, y = _target_axis(shown.view, "actual "), _target_axis(shown.view, "predicted ")
    layers = {
        "perfect": Line([x.low, x.high], [x.low, x.high], GREY, width=1.5),
        **shown.layers(shown.predicted.y, shown.predicted.values, (x, y)),
    }
    return Plot("Predicted against actual", x, y, layers, shown.legend())


def _jitter(shown: Shown) -> np.ndarray:
    """An offset from −1 to 1 that stays with its row."""
    return 2 * (shown.predicted.rows * 0.6180339887 % 1) - 1


def _probability_word(view: View) -> str:
    return "probability" if view.study.family.has_probabilities else "score"


def _probability_curves(shown: Shown) -> Plot:
    study, (values, x) = shown.view.study, _column(shown, 0)
    grid = np.linspace(x.low, x.high, CURVE_POINTS)
    shares = _predict(shown, grid[:, None]).shares[0]
    codes, label = np.arange(shares.shape[1]), _probability_word(shown.view)
    heights = (shown.predicted.y + 0.5) / len(codes)
    if study.positive is not None:
        codes, heights = codes[[study.positive]], shown.predicted.y == study.positive
        label += f" of {shorten(str(study.target.classes[study.positive]), 12)}"
    y = linear(label, -0.08, 1.08, grid=True, steps=6)
    layers: dict[str, Layer] = {
        f"class {code}": Line(grid, shares[:, code], colour)
        for code, colour in zip(codes, class_colours(codes), strict=True)
    }
    layers |= shown.layers(values, heights + 0.04 * _jitter(shown), (x, y), by_class=True)
    return Plot("Fitted model", x, y, layers, shown.legend(by_class=True))


def _regions(shown: Shown) -> Plot:
    (across, x), (up, y) = _column(shown, 0), _column(shown, 1)
    centres = (np.arange(GRID_SIDE) + 0.5) / GRID_SIDE
    grid = np.meshgrid(x.low + centres * (x.high - x.low), y.high - centres * (y.high - y.low))
    shares = _predict(shown, np.stack(grid, axis=2).reshape(-1, 2)).shares[0]
    shares = shares.reshape(GRID_SIDE, GRID_SIDE, -1)
    if shown.view.study.positive is not None:  # the boundary is where the threshold is met
        shares = shares - (2 * shown.view.threshold - 1) * np.eye(2)[shown.view.study.positive]
    ranked = np.sort(shares, axis=2)
    lead = ranked[..., -1] - ranked[..., -2]
    palette = np.array([rgb(colour) for colour in class_colours(np.arange(shares.shape[2]))])
    pixels = np.dstack([palette[shares.argmax(axis=2)], 15 + 55 * lead.clip(0, 1)]).astype(np.uint8)
    boundary = _boundary(grid, shares.argmax(axis=2), lead)
    layers = {
        "regions": Raster(pixels, smooth=True),
        "boundary": Line(boundary[:, 0], boundary[:, 1], INK, width=2),
        **shown.layers(across, up, (x, y), by_class=True),
    }
    return Plot("Decision regions", x, y, layers, shown.legend(by_class=True))


def _boundary(grid: tuple[np.ndarray, ...], winner: np.ndarray, lead: np.ndarray) -> np.ndarray:
    """The outline of each class's region but the first, which the others enclose."""
    pieces = [np.empty((0, 2))]
    for code in np.unique(winner)[1:]:
        height = np.where(winner == code, lead + 1e-9, -lead - 1e-9)
        for piece in contour_generator(grid[0], grid[1], height).lines(0):
            pieces += [np.asarray(piece), np.array([[grid[0][0, 0], np.nan]])]
    return np.concatenate(pieces)


def _probabilities(shown: Shown) -> Plot:
    study, predicted = shown.view.study, shown.predicted
    names, shares = [str(label) for label in study.target.classes], predicted.prediction.shares[0]
    if study.positive is None:
        given, about = shares[np.arange(len(shares)), predicted.y], "the true class"
    else:
        given, about = shares[:, study.positive], f"“{shorten(names[study.positive], 18)}”"
    x = linear(f"{_probability_word(shown.view)} of {about}", -0.04, 1.04, steps=6)
    y = upright("true class", names[::-1])
    heights = len(names) - 1 - predicted.y + 0.33 * _jitter(shown)
    layers = {
        "threshold": Line([shown.view.threshold] * 2, [y.low, y.high], GREY, width=1.5),
        **shown.layers(given, heights, (x, y)),
    }
    return Plot("Class probabilities", x, y, layers, shown.legend())
