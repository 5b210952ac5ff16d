"""The panels. A new one is a file here with a `panels` function, and a line in MODULES."""

from bvwidget.ui.panel import Panel
from bvwidget.ui.panels import (
    confusion,
    decomposition,
    error_map,
    fit,
    knob_curve,
    learning,
    mistakes,
    precision_recall,
    remedies,
    residuals,
    scores,
    sealed,
    slices,
    verdict,
)
from bvwidget.ui.view import View

#: In the order that they are computed and shown.
MODULES = (
    fit,
    residuals,
    confusion,
    knob_curve,
    learning,
    verdict,
    remedies,
    decomposition,
    error_map,
    mistakes,
    slices,
    scores,
    precision_recall,
    sealed,
)


def panels_for(view: View) -> list[Panel]:
    return [panel for module in MODULES for panel in module.panels(view)]
