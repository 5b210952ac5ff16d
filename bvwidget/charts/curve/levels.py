"""Errors to compare a curve with, drawn as level lines."""

from contextlib import suppress

import numpy as np

from bvwidget.analysis.baselines import baselines
from bvwidget.analysis.parts import floor, is_floor_ready
from bvwidget.analysis.resampling import bayes_error
from bvwidget.charts.curve.labels import level_label
from bvwidget.charts.error_scale import ErrorScale
from bvwidget.charts.plot import Axis, Layer, Line, Text
from bvwidget.charts.theme import GREY, INK, TRUTH
from bvwidget.charts.view import View
from bvwidget.core.errors import InputError
from bvwidget.core.formatting import number

COLOURS = {
    "constant": GREY,
    "target": "#AA4499",
    "noise": TRUTH,
    "floor": INK,
    "last value": "#999933",
}


def levels_of(view: View, with_floor: bool) -> dict[str, float]:
    """Return the errors to draw as levels. Only `with_floor` waits for the floor's search."""
    view = view.final or view
    problem = view.problem
    levels = dict(baselines(problem, view.candidate.space))
    if view.known_floor is not None:
        levels["floor"] = view.known_floor
    elif not view.guess and (with_floor or is_floor_ready(problem, view.candidate)):
        with suppress(InputError):  # the verdict says why, and the curve is whole without it
            if (least := floor(problem, view.candidate)).model:
                levels["floor"] = least.error
    if problem.truth is not None:
        levels["noise"] = bayes_error(problem, problem.metric)
    if problem.scoring.target_error is not None:
        levels["target"] = problem.scoring.target_error
    return {name: level for name, level in levels.items() if np.isfinite(level)}


def level_layers(
    levels: dict[str, float], x: Axis, scale: ErrorScale, at_left: bool, avoid: Text
) -> dict[str, Layer]:
    """Return a line and a label for each level. No label covers another, or `avoid`."""
    layers: dict[str, Layer] = {}
    labels = [avoid]
    for name, level in sorted(levels.items(), key=lambda item: -item[1]):  # the higher goes above
        colour, height = COLOURS[name], float(scale.place(np.array(level)))
        above = bool(scale.off_scale(np.array(level)))
        layers[name] = Line(
            [x.low, x.high], [np.nan if above else height] * 2, colour, "dotted", 1.5
        )
        text = f"{name} {number(level)} ↑" if above else name
        on_left = at_left == (name not in ("noise", "last value"))
        labels.append(level_label(text, height, colour, on_left, x, scale.axis, labels))
        layers[f"{name} label"] = labels[-1]
    return layers
