"""The model as a curve over its one column."""

import numpy as np

from bvwidget.charts.axes import linear
from bvwidget.charts.panels.fit.common import Answer, answers, column, keys, on_top, target_axis
from bvwidget.charts.plot import Axis, Layer, Line, Plot
from bvwidget.charts.scatter import Shown, jitter
from bvwidget.charts.theme import GREY, class_colours
from bvwidget.charts.wording import response_label
from bvwidget.core.model.decision import Threshold

POINTS = 200


def curve(shown: Shown) -> Plot:
    (values, x), y = column(shown, 0), target_axis(shown.view)
    grid = np.linspace(x.low, x.high, POINTS)
    found = list(answers(shown, grid[:, None]))
    lines = {answer.name: _line(answer, grid, 0, y) for answer in found}
    layers = on_top(lines, shown.layers(values, shown.predicted.y, (x, y)), found[-1])
    return Plot("Fitted model", x, y, layers, shown.legend(), remarks=keys(found))


def probabilities(shown: Shown) -> Plot:
    problem, (values, x) = shown.view.problem, column(shown, 0)
    y = linear(response_label(shown.view), -0.08, 1.08, grid=True, steps=6)
    grid = np.linspace(x.low, x.high, POINTS)
    found, codes = list(answers(shown, grid[:, None])), np.arange(len(problem.target.classes))
    heights = (shown.predicted.y + 0.5) / len(codes)
    if problem.positive is not None:
        codes, heights = codes[[problem.positive]], shown.predicted.y == problem.positive
    layers: dict[str, Layer] = {}
    for answer in found:
        for code, colour in zip(codes.tolist(), class_colours(codes), strict=True):
            own = colour if len(codes) > 1 and answer is found[-1] else answer.colour
            layers[f"{answer.name} {code}"] = _line(answer, grid, code, y, own)
    if isinstance(decision := shown.view.candidate.decision, Threshold):
        layers["threshold"] = Line([x.low, x.high], [decision.threshold] * 2, GREY, width=1.5)
    points = shown.layers(values, heights + 0.04 * jitter(shown), (x, y), by_class=True)
    layers = on_top(layers, points, found[-1])
    return Plot("Fitted model", x, y, layers, shown.legend(by_class=True), remarks=keys(found))


def _line(answer: Answer, grid: np.ndarray, output: int, y: Axis, colour: str = "") -> Line:
    reach = 10 * (y.high - y.low)  # far enough outside to be cut off at the true slope
    heights = np.clip(answer.response[..., output], y.low - reach, y.high + reach)
    apart = np.column_stack([heights, np.full(len(heights), np.nan)]).ravel()
    across = np.tile(np.r_[grid, grid[0]], len(heights))
    return Line(across, apart, colour or answer.colour, answer.dash, answer.width, answer.opacity)
