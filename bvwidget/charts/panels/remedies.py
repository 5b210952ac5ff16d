"""Every remedy, as it was measured."""

from bvwidget.analysis.paired import Outcome
from bvwidget.analysis.remedies import remedies
from bvwidget.charts.advice import apply, gain_text, undo
from bvwidget.charts.panel import Panel
from bvwidget.charts.sheet import Sheet
from bvwidget.charts.view import View

TITLE = "Remedies, each tried on the same splits"
WORDS = {Outcome.NOT_SHOWN: "no clear effect"}


def panels(view: View) -> list[Panel]:
    return [Panel("remedies", _sheet, "Advice", spoils=True, is_advice=True, title=TITLE)]


def _sheet(view: View) -> Sheet:
    found = remedies(view.problem, view.candidate)
    rows = [
        (r.remedy, r.change, gain_text(r.gain, r.gain_se), WORDS.get(r.outcome, r.outcome.value))
        for r in found
    ]
    return Sheet(
        TITLE,
        columns=("remedy", "change", "error", "outcome"),
        rows=rows,
        row_buttons=[apply(remedy) if remedy.params else None for remedy in found],
        buttons=undo(view),
    )
