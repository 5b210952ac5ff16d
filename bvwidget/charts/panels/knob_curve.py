"""Error against one knob, for each knob."""

from functools import partial

import numpy as np

from bvwidget.analysis.best import lowest
from bvwidget.analysis.curves import sweep
from bvwidget.charts.axes import knob_axis
from bvwidget.charts.curve.overlays import Ghost, pinned_view
from bvwidget.charts.curve.plot import error_plot
from bvwidget.charts.panel import Panel
from bvwidget.charts.plot import Plot
from bvwidget.charts.view import View
from bvwidget.core.knob import Knob


def panels(view: View) -> list[Panel]:
    return [Panel(name, partial(plot, name), "Curves", fills_in=True) for name in view.study.knobs]


def plot(name: str, view: View) -> Plot:
    knob = view.knob(name)
    curve = sweep(view.study, view.setting, {name: knob.values})
    places = np.arange(len(knob.values))
    x = knob_axis(knob, room=3 / max(3, len(view.study.knobs) + 1))
    title = f"Error against {knob.label}"
    return error_plot(
        view, title, curve, x, places, lowest(curve, [knob]), places.tolist(), _ghost(view, knob)
    )


def _ghost(view: View, knob: Knob) -> Ghost | None:
    """The pinned curve of this knob or, for another model, its errors as level lines."""
    pinned = pinned_view(view)
    if pinned is None:
        return None
    if pinned.study.family.label == view.study.family.label and knob.name in pinned.study.knobs:
        curve = sweep(pinned.study, pinned.setting, {knob.name: knob.values})
        return Ghost(np.arange(len(knob.values)), curve.numbers[:, :2])
    errors = sweep(pinned.study, pinned.setting, {}).numbers[[0, 0], :2]
    return Ghost(np.array([-0.5, len(knob.values) - 0.5]), errors)
