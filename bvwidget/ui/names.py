"""Checking the names in `panels=`, `controls=`, `tab=` and `enlarged=`."""

from collections.abc import Container

from bvwidget.charts.panels import panels_for, tabs_of
from bvwidget.charts.view import View
from bvwidget.core.errors import unknown

CONTROLS = (
    *("model", "rows", "metric", "cv", "best", "reshuffle", "reset", "task", "notes"),
    *("dataset", "noise", "dataset_rows", "new_sample"),
    *("points", "many_fits", "play", "pin", "guess"),
)


def check_names(view: View, arguments: Container[str]) -> None:
    """Only the arguments given now: a name from earlier may be that of another model's knob."""
    panels = panels_for(view)
    names = [panel.name for panel in panels]
    # Both are accepted for any task, so that one list serves whatever the data.
    given = {
        "panels": (view.panels or (), [*names, "confusion", "residuals"]),
        "controls": (view.controls or (), [*view.study.knobs, *CONTROLS]),
        "tab": ([view.tab] if view.tab else [], tabs_of(panels)),
        "enlarged": ([view.enlarged] if view.enlarged else [], names),
    }
    for argument, (asked, known) in given.items():
        for name in asked if argument in arguments else ():
            if name not in known:
                raise unknown(f"name in {argument}:", name, dict.fromkeys(known))
