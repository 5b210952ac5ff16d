"""The line above the charts: what was done so as not to be fooled, and the questions left."""

from functools import partial
from typing import Any

from bvwidget.analysis.checks import (
    Check,
    checks,
    dominant_rows,
    features_otherwise,
    findings,
    is_incidental,
)
from bvwidget.charts.actions import Update
from bvwidget.charts.axes import shorten
from bvwidget.charts.panel import CHECKS, Panel
from bvwidget.charts.sheet import Button, Sheet
from bvwidget.charts.view import View
from bvwidget.core.checks.finding import Finding, Kind
from bvwidget.core.splitting.schemes import scheme_of

RESEALS = "This seals other test rows."


def panels(view: View) -> list[Panel]:
    if view.dataset is not None:
        return []
    return [Panel("checks", _sheet, CHECKS, is_advice=True, draft=partial(_sheet, measured=False))]


def _sheet(view: View, measured: bool = True) -> Sheet:
    problem, candidate = view.problem, view.candidate
    if measured and not view.guess:
        found, rows = checks(problem, candidate), dominant_rows(problem, candidate)
    else:
        found, rows = list(map(Check, findings(problem, candidate))), ""
    line = " ".join([*(check.message for check in found), rows]).strip()
    if not line:
        return Sheet()
    asks = any(check.finding.is_doubt for check in found)
    badge = ("Which is meant?", "question") if asks else None
    buttons = [button for check in found for button in _buttons(view, check.finding)]
    return Sheet(lines=[line], buttons=buttons, badge=badge)


def _buttons(view: View, finding: Finding) -> list[Button]:
    name, options = shorten(str(finding.columns[0]), 16), view.evaluator.options
    if finding.test_rows or is_incidental(view.problem, finding):
        return []
    if finding.kind is Kind.LEAK:
        others = features_otherwise(view.problem, view.candidate, finding)
        careful = Button(f"Leave out {name}", Update({"features": others}))
        trusted = Update({"trusted": (*options.trusted, *finding.columns)})
        naive = Button(f"Use {name}", Update({"features": others}) if finding.acted else trusted)
        if not others:
            return [naive] if finding.is_doubt else []
    else:
        ours: dict[str, Any] = {} if scheme_of(options.cv).is_ours else {"cv": None}
        if finding.acted:
            return [Button("Shuffle", Update(_undoing(view, finding) | ours), RESEALS)]
        ours |= {} if options.test is not None else {"test_rows": None}
        if finding.kind is Kind.TIME:
            settings: dict[str, Any] = {"time": finding.columns, "groups": None, **ours}
            careful = Button("Forward in time", Update(settings), RESEALS)
            naive = Button("Shuffle", Update({"time": None}))
        else:
            is_copies = finding.kind is Kind.COPIES
            settings = {"groups": "auto" if is_copies else finding.columns[0], "time": None, **ours}
            label = "Keep copies together" if is_copies else f"New {name}"
            careful = Button(label, Update(settings), RESEALS)
            naive = Button("Shuffle" if is_copies else f"Known {name}", Update({"groups": None}))
    return [naive] if finding.acted else [naive, careful] if finding.is_doubt else [careful]


def _undoing(view: View, finding: Finding) -> dict[str, Any]:
    """The options that shuffle the rows. A question of the other kind stays open, if it can."""
    problem, is_time = view.problem, finding.kind is Kind.TIME
    has_copies = any(f.kind is Kind.COPIES for f in problem.structure)
    undone: dict[str, Any] = {"time": None} if is_time or problem.splitting.in_time else {}
    if not is_time or has_copies or problem.groups.codes is not None:
        undone["groups"] = None
    return undone
