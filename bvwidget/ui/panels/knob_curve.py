"""Error against one knob, for each knob."""

from functools import partial

import numpy as np

from bvwidget.analysis.best import lowest
from bvwidget.analysis.curves import sweep
from bvwidget.ui.axes import knob_axis
from bvwidget.ui.errors import error_plot
from bvwidget.ui.panel import Panel
from bvwidget.ui.plot import Plot
from bvwidget.ui.view import View


def panels(view: View) -> list[Panel]:
    return [Panel(name, partial(plot, name), "Curves", fills_in=True) for name in view.study.knobs]


def plot(name: str, view: View) -> Plot:
    knob = view.knob(name)
    curve = sweep(view.study, view.setting, {name: knob.values})
    places = np.arange(len(knob.values))
    x = knob_axis(knob, room=3 / max(3, len(view.study.knobs) + 1))
    title = f"Error against {knob.label}"
    return error_plot(view, title, curve, x, places, lowest(curve, [knob]), places.tolist())
