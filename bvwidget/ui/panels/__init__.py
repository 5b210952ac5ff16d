"""The panels. A new one is a file here with a `panels` function, and a line in MODULES."""

from bvwidget.ui.panel import MODEL, VERDICT, Panel
from bvwidget.ui.panels import (
    code,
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
    code,
)


def panels_for(view: View) -> list[Panel]:
    return [panel for module in MODULES for panel in module.panels(view)]


def tabs_of(panels: list[Panel]) -> list[str]:
    return [
        place for place in dict.fromkeys(p.place for p in panels) if place not in (VERDICT, MODEL)
    ]
