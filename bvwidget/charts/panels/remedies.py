"""Every remedy, as it was measured."""

import numpy as np

from bvwidget.analysis.remedies import remedies
from bvwidget.charts.advice import UNDO, apply, change_text, gain_text
from bvwidget.charts.panel import Panel
from bvwidget.charts.sheet import Sheet
from bvwidget.charts.view import View


def panels(view: View) -> list[Panel]:
    return [Panel("remedies", _sheet, "Advice", spoils=True, is_advice=True)]


def _sheet(view: View) -> Sheet:
    found = remedies(view.problem, view.candidate)
    rows = [
        (
            remedy.remedy,
            change_text(view, remedy),
            gain_text(remedy.gain)
            + (
                f" ± {remedy.gain_se:.0%}"
                if remedy.gain > -9 and np.isfinite(remedy.gain_se)
                else ""
            ),
            remedy.outcome,
        )
        for remedy in found
    ]
    return Sheet(
        "Remedies, each tried on the same splits",
        columns=("remedy", "change", "error", "outcome"),
        rows=rows,
        row_buttons=[apply(remedy) if remedy.params else None for remedy in found],
        buttons=[UNDO] if view.undo else [],
    )
