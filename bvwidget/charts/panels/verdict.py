"""The verdict in one line, the top remedy beside it, its sum, and the reasons in full."""

from bvwidget.analysis.diagnosis import diagnose, likely_reason
from bvwidget.analysis.parts import is_floor_ready
from bvwidget.analysis.remedies import remedies
from bvwidget.charts import error_sum
from bvwidget.charts.advice import apply, gain_text, undo
from bvwidget.charts.panel import VERDICT, Panel
from bvwidget.charts.sheet import Sheet
from bvwidget.charts.view import View

WHY = "Why"
#: A longer change does not fit in two lines beside the verdict, and is left to the tooltip.
MOST_CHARACTERS = 70


def panels(view: View) -> list[Panel]:
    is_slow = not is_floor_ready(view.problem, view.candidate)
    return [
        Panel("verdict", _line, VERDICT, has_rough=is_slow, spoils=True, is_advice=True),
        Panel("remedy", _top_remedy, VERDICT, spoils=True, cover="", is_advice=True),
        Panel("sum", error_sum.plot, "Advice", spoils=True, is_advice=True, title=error_sum.TITLE),
        Panel(
            "diagnosis",
            _reasons,
            "Advice",
            spoils=True,
            is_advice=True,
            controls=("target_error",),
            title=WHY,
        ),
    ]


def _line(view: View) -> Sheet:
    if view.final:
        return _rough_line(view, view.final.candidate.rows)
    found = diagnose(view.problem, view.candidate)
    badge = found.name, found.verdict
    return Sheet(lines=[found.summary], badge=badge, tip=found.explanation)


def _rough_line(view: View, rows: int) -> Sheet:
    reason = likely_reason(view.problem, view.candidate, rows / view.candidate.rows)
    line = f"◌ A rough guess from {view.candidate.rows:,} rows. The measured verdict follows."
    return Sheet(lines=[line], badge=(f"{reason.label}?", "unsure"))


def _reasons(view: View) -> Sheet:
    found = diagnose(view.problem, view.candidate)
    return Sheet(WHY, [found.explanation], badge=(found.name, found.verdict))


def _top_remedy(view: View) -> Sheet:
    top = remedies(view.problem, view.candidate)[0]
    if not top.is_advised:
        return Sheet(lines=["no remedy clearly helps"], buttons=undo(view))
    if not top.params:
        return Sheet(lines=[f"twice the rows: error {gain_text(top.gain)}"], buttons=undo(view))
    brief = top.change if len(top.change) <= MOST_CHARACTERS else top.remedy
    text = f"{brief}: error {gain_text(top.gain)}"
    return Sheet(lines=[text], buttons=[apply(top), *undo(view)], tip=f"{top.remedy}: {top.change}")
