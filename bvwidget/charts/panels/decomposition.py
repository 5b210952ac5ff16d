"""Bias² and variance, stacked against the knob that was moved last."""

import numpy as np

from bvwidget.analysis.decomposition import decompose, unit
from bvwidget.charts.axes import knob_axis
from bvwidget.charts.error_scale import error_scale
from bvwidget.charts.panel import Panel
from bvwidget.charts.plot import Band, Cells, Key, Layer, Line, Plot, Points
from bvwidget.charts.theme import GREY, INK, TRAIN, VALIDATION
from bvwidget.charts.view import View
from bvwidget.core.formatting import number, show

TITLE = "Bias² and variance"


def panels(view: View) -> list[Panel]:
    return [Panel("decomposition", plot, "Bias and variance", spoils=True, title=TITLE)]


def plot(view: View) -> Plot:
    knob = view.knob(view.focus)
    if knob.name == "rows":
        found = [
            decompose(view.problem, [candidate])[0] for candidate in view.candidate.along(knob)
        ]
    else:
        found = decompose(view.problem, view.candidate.along(knob))
    parts = {"bias² + noise": ([part.bias2 for part in found], TRAIN)}
    if found[0].noise is not None:
        parts = {"noise": ([found[0].noise] * len(found), GREY), "bias²": parts["bias² + noise"]}
    parts["variance"] = [part.variance for part in found], VALIDATION
    tops = np.cumsum([values for values, _ in parts.values()], axis=0)
    scale = error_scale(_label(view), tops[-2], tops[-1], also=[0], may_log=False)
    known, places = np.isfinite(tops[-1]), np.arange(len(found))
    edges = scale.place(np.vstack([np.zeros(len(found)), tops]))
    now = knob.position(view.params[knob.name])
    layers: dict[str, Layer] = {
        name: Band(places[known], edges[i, known], edges[i + 1, known], colour, 0.55)
        for i, (name, (_, colour)) in enumerate(parts.items())
    }
    over = scale.off_scale(tops[-1])
    layers["total"] = Line(places, edges[-1], INK, width=2)
    layers["now"] = Line([now, now], [scale.axis.low, scale.axis.high], GREY, width=1.5)
    layers["off scale"] = Points(places[over], edges[-1, over], VALIDATION, "triangle-up", 7)
    tips = [
        "\n".join(
            [
                f"{knob.label} = {show(value)}",
                *(f"{n} {number(v[i])}" for n, (v, _) in parts.items()),
            ]
        )
        for i, value in enumerate(knob.values)
    ]
    return Plot(
        TITLE,
        knob_axis(knob, room=1.5),
        scale.axis,
        layers,
        [
            Key("■", f"{name} {number(values[now])}", colour)
            for name, (values, colour) in parts.items()
        ],
        Cells(1, tips, [{knob.name: value} for value in knob.values]),
        [Key("▲", "off scale", VALIDATION)] if over.any() else [],
    )


def _label(view: View) -> str:
    """Return the name of what the parts add up to. Only probabilities have a Brier score."""
    family = view.candidate.family
    if view.problem.target.has_classes and not family.has_probabilities:
        return f"squared error of {family.response_name}s"
    return unit(view.problem).label
