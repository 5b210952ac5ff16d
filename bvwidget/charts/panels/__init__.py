"""The panels. A new one is a file here with a `panels` function, and a line in MODULES."""

from importlib import import_module

from bvwidget.charts.panel import MODEL, VERDICT, Panel
from bvwidget.charts.view import View

#: In the order that they are computed and shown.
MODULES = (
    "fit",
    "residuals",
    "confusion",
    "knob_curve",
    "learning",
    "verdict",
    "remedies",
    "decomposition",
    "error_map",
    "mistakes",
    "slices",
    "scores",
    "precision_recall",
    "test_set",
    "code",
)
_MAKERS = [import_module(f"{__name__}.{name}").panels for name in MODULES]


def panels_for(view: View) -> list[Panel]:
    return [panel for make in _MAKERS for panel in make(view)]


def tabs_of(panels: list[Panel]) -> list[str]:
    return [
        place for place in dict.fromkeys(p.place for p in panels) if place not in (VERDICT, MODEL)
    ]
