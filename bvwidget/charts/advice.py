"""Verdicts and remedies as words and buttons."""

import numpy as np

from bvwidget.analysis.trials import Remedy
from bvwidget.charts.actions import Apply, Undo
from bvwidget.charts.sheet import Button
from bvwidget.charts.view import View
from bvwidget.core.formatting import number


def undo(view: View) -> list[Button]:
    """Return the Undo button in a list, which is empty if there is nothing to undo."""
    tip = "Take back the last remedy, model or step chosen, or the last point edited."
    return [] if view.undoable is None else [Button("Undo", Undo(), tip)]


def apply(remedy: Remedy) -> Button:
    assert remedy.params is not None
    return Button("Apply", Apply(remedy.params), remedy.remedy)


def gain_text(gain: float, se: float = np.nan) -> str:
    """Return a gain as the change in error, such as "−26% ± 4%"."""
    if np.isnan(gain):
        return ""
    if gain < -9:
        return f"× {number(1 - gain, 2)}" if np.isfinite(gain) else "no longer 0"
    percent = min(round(100 * gain), 99 if gain < 1 else 100)
    change = f"−{percent}%" if percent > 0 else f"+{-percent}%" if percent else "0%"
    return f"{change} ± {se:.0%}" if np.isfinite(se) else change
