"""Errors to compare a curve with, drawn as level lines."""

from contextlib import suppress

import numpy as np

from bvwidget.analysis.baselines import baselines
from bvwidget.analysis.parts import floor, is_floor_ready
from bvwidget.analysis.resampling import bayes_error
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
    """Unless `with_floor`, the floor is left out until the search has found it."""
    view = view.final or view
    problem = view.problem
    levels = dict(baselines(problem, view.candidate.space))
    if not view.guess and (with_floor or is_floor_ready(problem, view.candidate)):
        with suppress(InputError):  # the verdict says why, and the curve is whole without it
            if (least := floor(problem, view.candidate)).model:
                levels["floor"] = least.error
    if problem.truth is not None:
        levels["noise"] = bayes_error(problem, problem.metric)
    if problem.scoring.target_error is not None:
        levels["target"] = problem.scoring.target_error
    return {name: level for name, level in levels.items() if np.isfinite(level)}


def level_layers(
    levels: dict[str, float], x: Axis, scale: ErrorScale, at_left: bool
) -> dict[str, Layer]:
    layers: dict[str, Layer] = {}
    pair = [name for name in ("floor", "noise") if name in levels]
    lower = min(pair, key=levels.__getitem__) if len(pair) == 2 else None  # they lie close
    for name, level in levels.items():
        colour, height = COLOURS[name], float(scale.place(np.array(level)))
        above = bool(scale.off_scale(np.array(level)))
        layers[name] = Line(
            [x.low, x.high], [np.nan if above else height] * 2, colour, "dotted", 1.5
        )
        on_left = at_left == (name not in ("noise", "last value"))
        near_top = height > scale.top - 0.08 * (scale.top - scale.axis.low)
        layers[f"{name} label"] = Text(
            [x.low + (0.02 if on_left else 0.98) * (x.high - x.low)],
            [height],
            [f"{name} {number(level)} ↑" if above else name],
            colour,
            "start" if on_left else "end",
            size=11,
            lift=-11 if near_top or name == lower else 7,
        )
    return layers
