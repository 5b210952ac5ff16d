"""The panels. A new one is a file here with a `panels` function, and a line in MODULES."""

from bvwidget.ui.panel import Panel
from bvwidget.ui.panels import confusion, fit, knob_curve, learning, residuals
from bvwidget.ui.view import View

#: In the order that they are computed and shown.
MODULES = (
    fit,
    residuals,
    confusion,
    knob_curve,
    learning,
)


def panels_for(view: View) -> list[Panel]:
    return [panel for module in MODULES for panel in module.panels(view)]
