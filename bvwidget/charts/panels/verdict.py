"""The verdict in one line, the top remedy beside it, and the reasons in full."""

from bvwidget.analysis.diagnosis import diagnose
from bvwidget.analysis.remedies import remedies
from bvwidget.charts.advice import UNDO, apply, change_text, gain_text
from bvwidget.charts.panel import VERDICT, Panel
from bvwidget.charts.sheet import Sheet
from bvwidget.charts.view import View

NAMES = {
    "bias": "High bias",
    "variance": "High variance",
    "both": "High bias and variance",
    "good": "Good fit",
    "unsure": "Unsure",
}


def panels(view: View) -> list[Panel]:
    return [
        Panel("verdict", _line, VERDICT, spoils=True, is_advice=True),
        Panel("remedy", _top_remedy, VERDICT, spoils=True, cover="", is_advice=True),
        Panel(
            "diagnosis", _reasons, "Advice", spoils=True, is_advice=True, controls=("target_error",)
        ),
    ]


def _line(view: View) -> Sheet:
    found = diagnose(view.problem, view.candidate)
    badge = NAMES[found.verdict], found.verdict
    return Sheet(lines=[found.summary], badge=badge, tip=found.explanation)


def _reasons(view: View) -> Sheet:
    found = diagnose(view.problem, view.candidate)
    return Sheet("Why", [found.explanation], badge=(NAMES[found.verdict], found.verdict))


def _top_remedy(view: View) -> Sheet:
    undo = [UNDO] if view.undo else []
    advised = [remedy for remedy in remedies(view.problem, view.candidate) if remedy.is_advised]
    if diagnose(view.problem, view.candidate).verdict == "bias":
        # More rows then help by weakening a penalty, which its own knob does for nothing.
        advised.sort(key=lambda remedy: not remedy.params)
    if not advised:
        return Sheet(lines=["no remedy shown to help"], buttons=undo)
    top = advised[0]
    if not top.params:
        return Sheet(lines=[f"twice the rows: error {gain_text(top.gain)}"], buttons=undo)
    text = f"{change_text(view, top)}: error {gain_text(top.gain)}"
    return Sheet(lines=[text], buttons=[apply(top), *undo], tip=top.remedy)
