"""The lines above the charts: findings about leaks, copies, groups and time, with their buttons."""

from functools import partial
from typing import Any

from bvwidget.analysis.checks import Check, checks, dominant_rows, findings, is_incidental
from bvwidget.charts.actions import Update
from bvwidget.charts.axes import shorten
from bvwidget.charts.panel import CHECKS, Panel
from bvwidget.charts.sheet import Button, Sheet
from bvwidget.charts.view import View
from bvwidget.core.data.finding import Finding, Kind
from bvwidget.core.splitting.schemes import scheme_of

NEW_TEST_ROWS = "This seals other test rows."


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
    found.sort(key=lambda check: not check.finding.is_doubt)
    lines = [*(check.message for check in found), *filter(None, [rows])]
    badge = ("Question", "question") if found and found[0].finding.is_doubt else None
    buttons = [_buttons(view, check.finding) for check in found]
    return Sheet(lines=lines, line_buttons=buttons, badge=badge)


def _buttons(view: View, finding: Finding) -> list[Button]:
    """Return both answers to an open question, or else the button that reverses the decision."""
    if finding.is_about_test_set or is_incidental(view.problem, finding):
        return []
    careful, naive = (_of_leak if finding.kind is Kind.LEAK else _of_rows)(view, finding)
    wanted = [naive] if finding.acted else [careful, naive] if finding.is_doubt else [careful]
    return [button for button in wanted if button]


def _of_leak(view: View, finding: Finding) -> tuple[Button | None, Button]:
    """Return the buttons that leave out and use a leak. They set `types`, to hold for any model."""
    names, table = finding.columns, view.problem.table
    it, types = "them" if len(names) > 1 else "it", dict(view.evaluator.options.types or {})
    others = [name for name in view.candidate.features if name not in names]
    left_out = {"types": types | dict.fromkeys(names, "ignore"), "features": others}
    used = {"types": types | {n: table.column(n).read_as for n in names}}
    use = Button(
        f"Use {it} anyway" if finding.acted else f"No, use {it}",
        Update(used | {"features": [*others, *names]}),
    )
    label = f"Yes, leave {it} out" if finding.is_doubt else f"Leave {it} out"
    return Button(label, Update(left_out)) if others else None, use


def _of_rows(view: View, finding: Finding) -> tuple[Button | None, Button]:
    name, options = finding.columns[0], view.evaluator.options
    ours: dict[str, Any] = {} if scheme_of(options.cv).is_ours else {"cv": None}
    if finding.acted:
        return None, Button("Shuffle anyway", Update(_undoing(view, finding) | ours), NEW_TEST_ROWS)
    option = "time" if finding.kind is Kind.TIME else "groups"
    label, value = {
        Kind.TIME: ("go forward in time", finding.columns),
        Kind.COPIES: ("keep copies together", "auto"),
        Kind.GROUPS: (f"split by {shorten(str(name), 16)}", name),
    }[finding.kind]
    settings = {"groups": None, "time": None, option: value, **ours}
    settings |= {} if options.test is not None else {"test_rows": None}
    label = f"Yes, {label}" if finding.is_doubt else label[0].upper() + label[1:]
    return Button(label, Update(settings), NEW_TEST_ROWS), Button(
        "No", Update(_declining(view, finding))
    )


def _declining(view: View, finding: Finding) -> dict[str, Any]:
    """Return the options that answer "No" to splitting by groups or time.

    If there are copies, `groups=None` would separate them too, so the column's type is set instead.
    """
    problem, name = view.problem, finding.columns[0]
    has_copies = any(f.kind is Kind.COPIES for f in problem.structure)
    if finding.kind is Kind.GROUPS and has_copies and name in problem.table.positions:
        types = view.evaluator.options.types or {}
        return {"types": {**types, name: problem.table.column(name).read_as}}
    return {"time" if finding.kind is Kind.TIME else "groups": None}


def _undoing(view: View, finding: Finding) -> dict[str, Any]:
    """Return the options that shuffle the rows, leaving any other question open if possible."""
    problem, is_time = view.problem, finding.kind is Kind.TIME
    has_copies = any(f.kind is Kind.COPIES for f in problem.structure)
    undone: dict[str, Any] = {"time": None} if is_time or problem.splitting.in_time else {}
    if not is_time or has_copies or problem.groups.codes is not None:
        undone["groups"] = None
    return undone
