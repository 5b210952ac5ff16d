"""Errors to compare a curve with, drawn as level lines."""

import numpy as np

from bvwidget.analysis.baselines import constant_error
from bvwidget.analysis.resampling import bayes_error
from bvwidget.charts.error_scale import ErrorScale
from bvwidget.charts.plot import Axis, Layer, Line, Text
from bvwidget.charts.theme import GREY, TRUTH
from bvwidget.charts.view import View
from bvwidget.core.formatting import number

COLOURS = {"constant": GREY, "target": "#AA4499", "noise": TRUTH}


def levels_of(view: View) -> dict[str, float]:
    problem = view.problem
    levels = {"constant": constant_error(problem, view.candidate.space, problem.metric)}
    if problem.truth is not None:
        levels["noise"] = bayes_error(problem, problem.metric)
    if problem.scoring.target_error is not None:
        levels["target"] = problem.scoring.target_error
    return {name: level for name, level in levels.items() if np.isfinite(level)}


def level_layers(
    levels: dict[str, float], x: Axis, scale: ErrorScale, at_left: bool
) -> dict[str, Layer]:
    layers: dict[str, Layer] = {}
    for name, level in levels.items():
        colour, height = COLOURS[name], float(scale.place(np.array(level)))
        above = bool(scale.off_scale(np.array(level)))
        layers[name] = Line(
            [x.low, x.high], [np.nan if above else height] * 2, colour, "dotted", 1.5
        )
        on_left = at_left == (name != "noise")
        near_top = height > scale.top - 0.08 * (scale.top - scale.axis.low)
        layers[f"{name} label"] = Text(
            [x.low + (0.02 if on_left else 0.98) * (x.high - x.low)],
            [height],
            [f"{name} {number(level)} ↑" if above else name],
            colour,
            "start" if on_left else "end",
            size=11,
            lift=-11 if near_top else 7,
        )
    return layers
