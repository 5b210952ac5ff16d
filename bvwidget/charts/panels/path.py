"""The steps that Improve took."""

from bvwidget.analysis.improvement import OPTIMISM
from bvwidget.charts.actions import Revisit
from bvwidget.charts.advice import undo
from bvwidget.charts.panel import PATH, Panel
from bvwidget.charts.sheet import Button, Sheet
from bvwidget.charts.view import View
from bvwidget.core.formatting import number


def panels(view: View) -> list[Panel]:
    return [Panel("path", sheet, PATH, spoils=True)] if view.path or view.improving else []


def sheet(view: View) -> Sheet:
    steps = [step for _, step in view.path]
    rows = [
        (s.remedy, s.change, number(s.error), s.diagnosis.name if s.diagnosis else "")
        for s in steps
    ]
    buttons = [
        None if step.candidate == view.candidate else Button("Show", Revisit(i), step.change)
        for i, step in enumerate(steps)
    ]
    if view.improving:
        line = "Racing the models, and trying the remedies…"
    else:
        line = OPTIMISM if len(steps) > 1 else "No remedy was found that helps."
    return Sheet(
        "The path of Improve" + (", stopped early" if view.is_cut_short else ""),
        [line] if view.improving or len(steps) > 1 or not view.is_cut_short else [],
        ("remedy", "change", view.problem.metric.label, "diagnosis"),
        rows,
        buttons,
        undo(view),
    )
