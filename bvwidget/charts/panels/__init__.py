"""The panels. A new one is a file here with a `panels` function, and a line in MODULES."""

from collections.abc import Container
from dataclasses import replace
from importlib import import_module

from bvwidget.charts.panel import CHECKS, FIXED, MODEL, PATH, VERDICT, Panel
from bvwidget.charts.view import View
from bvwidget.core.errors import unknown

#: In the order that they are computed and shown.
MODULES = (
    "fit",
    "checks",
    "residuals",
    "confusion",
    "knob_curve",
    "learning",
    "verdict",
    "remedies",
    "models",
    "decomposition",
    "error_map",
    "importance",
    "effect",
    "mistakes",
    "slices",
    "scores",
    "precision_recall",
    "roc",
    "calibration",
    "test_set",
    "code",
    "path",
)
CONTROLS = (
    *("model", "rows", "metric", "cv", "best", "improve", "reshuffle", "reset", "task", "notes"),
    *("dataset", "noise", "dataset_rows", "new_sample"),
    *("points", "many_fits", "play", "pin", "guess"),
)
#: Why a control may not apply.
NEEDS = {
    **dict.fromkeys(("noise", "dataset_rows", "new_sample"), "needs generated data"),
    "dataset": "needs a built-in dataset",
    "points": "needs a small table of one or two numeric columns",
    "reshuffle": "needs splits that we shuffle",
}
_MAKERS = [import_module(f"{__name__}.{name}").panels for name in MODULES]


def panels_for(view: View) -> list[Panel]:
    return [panel for make in _MAKERS for panel in make(view)]


def shown_panels(view: View) -> list[Panel]:
    """Return all the panels, or those in `panels=`: two beside the controls, the rest below."""
    if view.panels is None:
        return panels_for(view)
    known = {panel.name: panel for panel in panels_for(view)}
    chosen = [known[name] for name in dict.fromkeys(view.panels) if name in known]
    charts = [panel for panel in chosen if panel.place not in (CHECKS, VERDICT)]
    placed = [replace(panel, place=MODEL if i < 2 else "More") for i, panel in enumerate(charts)]
    return placed + [panel for panel in chosen if panel.place in (CHECKS, VERDICT)]


def applies(control: str, view: View) -> bool:
    """Whether a control has anything to act on."""
    match control:
        case "noise" | "dataset_rows" | "new_sample":
            return view.dataset is not None and view.dataset.truth is not None
        case "dataset":
            return view.dataset is not None
        case "points":
            return view.is_editable
        case "reshuffle":
            return view.problem.splitting.ours
    return True


def tabs_of(panels: list[Panel]) -> list[str]:
    return [place for place in dict.fromkeys(p.place for p in panels) if place not in FIXED]


def check_names(view: View, arguments: Container[str]) -> None:
    """Raise InputError for an unknown name of a panel, control or tab in these `arguments`.

    Earlier arguments are not checked again, since they may name another model's knob.
    """
    panels = panels_for(view)
    names = [panel.name for panel in panels]
    # Both are accepted for any task, so that one list serves whatever the data.
    given = {
        "panels": (view.panels or (), [*names, "confusion", "residuals", "checks", "path"]),
        "controls": (view.controls or (), [*view.candidate.knobs, *CONTROLS]),
        "tab": ([view.tab] if view.tab else [], [*tabs_of(panels), PATH]),
        "enlarged": ([view.enlarged] if view.enlarged else [], names),
    }
    for argument, (asked, known) in given.items():
        for name in asked if argument in arguments else ():
            if name not in known:
                raise unknown(f"name in {argument}:", name, dict.fromkeys(known))
