"""The steps that Improve took, with their errors under the present splits and metric."""

from contextlib import suppress
from functools import partial

from bvwidget.analysis.baselines import without_rounding
from bvwidget.analysis.improvement import OPTIMISM, Step, measured_step
from bvwidget.charts.actions import Apply
from bvwidget.charts.advice import undo
from bvwidget.charts.history import PathStep
from bvwidget.charts.panel import PATH, Panel
from bvwidget.charts.sheet import Button, Sheet
from bvwidget.charts.transitions import changed
from bvwidget.charts.view import View
from bvwidget.core.errors import InputError
from bvwidget.core.formatting import number

TITLE = "The path of Improve"


def panels(view: View) -> list[Panel]:
    needs_fits = not all(step.measured for step in view.path)
    panel = Panel(
        "path",
        sheet,
        PATH,
        partial(sheet, fit=False),
        spoils=True,
        is_advice=needs_fits,
        title=TITLE,
    )
    return [panel] if view.path or view.improving else []


def sheet(view: View, fit: bool = True) -> Sheet:
    rows, buttons = [], []
    for step in view.path:
        found = step.measured or (_measured_again(view, step) if fit else None)
        route = step.route(view)
        verdict = found.diagnosis.name if found and found.diagnosis else ""
        rows.append((step.remedy, step.change, _error(view, found) if found else "–", verdict))
        buttons.append(Button("Show", Apply(route), step.change) if route else None)
    if view.improving:
        line = "Racing the models, and trying the remedies…"
    else:
        line = OPTIMISM if len(rows) > 1 else "No remedy was found that helps."
    return Sheet(
        TITLE + (", stopped early" if view.is_cut_short else ""),
        [line] if view.improving or len(rows) > 1 or not view.is_cut_short else [],
        ("remedy", "change", view.problem.metric.label, "diagnosis"),
        rows,
        buttons,
        undo(view),
    )


def _error(view: View, step: Step) -> str:
    return number(float(without_rounding(view.problem, view.candidate.space, step.error)))


def _measured_again(view: View, step: PathStep) -> Step | None:
    """Return the step scored on the present problem, or None if it cannot be.

    Its model may not support the metric, or may not have been passed with the settings file.
    """
    with suppress(InputError):
        there = changed(view, step.route(view))
        if there.problem.metric == view.problem.metric:
            return measured_step(there.problem, step.remedy, step.change, there.candidate)
    return None
