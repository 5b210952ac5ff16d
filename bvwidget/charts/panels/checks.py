"""The line above the charts: what was done so as not to be fooled, and the questions left."""

from functools import partial
from typing import Any

from bvwidget.analysis.checks import Check, checks, dominant_rows, features_otherwise, findings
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
    if finding.kind is Kind.LEAK:
        features = Update({"features": features_otherwise(view.problem, view.candidate, finding)})
        careful = Button(f"Leave out {name}", features)
        trusted = Update({"trusted": (*options.trusted, *finding.columns)})
        naive = Button(f"Use {name}", features if finding.acted else trusted)
    else:
        ours = {} if scheme_of(options.cv).is_ours else {"cv": None}
        ours |= {} if options.test is not None else {"test_rows": None}
        if finding.kind is Kind.TIME:
            settings: dict[str, Any] = {"time": finding.columns, "groups": None, **ours}
            careful = Button("Forward in time", Update(settings), RESEALS)
            naive = Button("Shuffle", Update({"time": None}), RESEALS if finding.acted else "")
        else:
            is_copies = finding.kind is Kind.COPIES
            settings = {"groups": "auto" if is_copies else finding.columns[0], "time": None, **ours}
            label = "Keep copies together" if is_copies else f"New {name}"
            careful = Button(label, Update(settings), RESEALS)
            label = "Shuffle" if is_copies or finding.acted else f"Known {name}"
            naive = Button(label, Update({"groups": None}), RESEALS if finding.acted else "")
    return [naive] if finding.acted else [naive, careful] if finding.is_doubt else [careful]
