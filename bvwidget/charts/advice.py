"""Remedies as words and buttons."""

import numpy as np

from bvwidget.analysis.paired import Remedy
from bvwidget.charts.actions import Apply, Undo
from bvwidget.charts.sheet import Button
from bvwidget.charts.view import View
from bvwidget.core.formatting import count, listing, number, show

UNDO = Button("Undo", Undo(), "Go back to before the last remedy.")


def apply(remedy: Remedy) -> Button:
    assert remedy.params is not None
    return Button("Apply", Apply(remedy.params), remedy.remedy)


def change_text(view: View, remedy: Remedy) -> str:
    if not remedy.params:
        return remedy.note
    ((name, value),) = remedy.params.items()
    if name != "features":
        knob = view.candidate.space.find(name)
        return f"{knob.label if knob else name} → {show(value)}"
    added = [column for column in value if column not in view.candidate.features]
    if added:
        return f"add {listing(added, 2)}"
    return f"keep {listing(value) if len(value) < 3 else count(len(value), 'column')}"


def gain_text(gain: float) -> str:
    """A gain as the change that it makes to the error."""
    if np.isnan(gain):
        return ""
    if gain < -9:
        return f"× {number(1 - gain, 2)}" if np.isfinite(gain) else "no longer 0"
    percent = min(round(100 * gain), 99 if gain < 1 else 100)
    return f"−{percent}%" if percent > 0 else f"+{-percent}%" if percent else "0%"
