"""Validation curves: the error against each knob."""

from functools import partial

import numpy as np

from bvwidget.analysis.curves import sweep
from bvwidget.analysis.parts import is_floor_ready
from bvwidget.analysis.search.best import lowest
from bvwidget.charts.axes import knob_axis
from bvwidget.charts.curve.overlays import PinnedCurve, pinned_view
from bvwidget.charts.curve.plot import error_plot
from bvwidget.charts.panel import Panel
from bvwidget.charts.plot import Plot
from bvwidget.charts.view import View
from bvwidget.core.evaluation.status import Fitting
from bvwidget.core.model.knob import Knob


def panels(view: View) -> list[Panel]:
    return [
        Panel(
            name,
            partial(plot, name, with_floor=True),
            "Curves",
            partial(plot, name, fit=Fitting.NONE),
            has_rough=True,
            is_advice=not is_floor_ready(view.problem, view.candidate),
            draft=partial(plot, name),
            title=_title(knob),
        )
        for name, knob in view.candidate.knobs.items()
    ]


def plot(name: str, view: View, fit: Fitting = Fitting.ALL, with_floor: bool = False) -> Plot:
    knob = view.knob(name)
    curve = sweep(view.problem, view.candidate, {name: knob.values}, fit)
    places = np.arange(len(knob.values))
    # The margins keep their width, so the axis shrinks faster than the panel.
    x = knob_axis(knob, room=(3 / max(3, len(view.candidate.knobs) + 1)) ** 1.5)
    return error_plot(
        view,
        _title(knob),
        curve,
        x,
        places,
        lowest(curve, [knob]),
        places.tolist(),
        _ghost(view, knob, fit),
        with_floor,
    )


def _title(knob: Knob) -> str:
    return f"Error against {knob.label}"


def _ghost(view: View, knob: Knob, fit: Fitting) -> PinnedCurve | None:
    """Return the pinned view's curve for this knob or, for another model, its errors as levels."""
    pinned = pinned_view(view)
    if pinned is None:
        return None
    if (
        pinned.candidate.family.label == view.candidate.family.label
        and knob.name in pinned.candidate.knobs
    ):
        curve = sweep(pinned.problem, pinned.candidate, {knob.name: knob.values}, fit)
        return PinnedCurve(np.arange(len(knob.values)), curve.numbers[:, :2])
    errors = sweep(pinned.problem, pinned.candidate, {}, fit).numbers[[0, 0], :2]
    return PinnedCurve(np.array([-0.5, len(knob.values) - 0.5]), errors)
