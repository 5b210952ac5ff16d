"""What each picker offers. What the explorer opened with can always be chosen again."""

from collections.abc import Hashable
from typing import Any

import numpy as np
from sklearn.model_selection import TimeSeriesSplit

from bvwidget.charts.view import View
from bvwidget.core.data.finding import Kind
from bvwidget.core.data.task import TASKS
from bvwidget.core.problem import Problem
from bvwidget.core.splitting.cv import HOLDOUT, share_name
from bvwidget.core.splitting.schemes import scheme_of
from bvwidget.core.splitting.splits import Folds
from bvwidget.datasets import names as dataset_names
from bvwidget.families import FAMILIES
from bvwidget.ui.controls.bindings import Choices

FEWEST_GROUPS, MOST_OFFERED = 5, 6


def models(first: View, view: View) -> tuple[Choices, str]:
    usual = {"max_rows": first.evaluator.options.max_rows}  # "Use all rows" is for one model
    choices: dict[str, Any] = {f.label: {"model": name, **usual} for name, f in FAMILIES.items()}
    if own := view.own:
        choices[own.label] = {"model": own.model, "knobs": own.knobs, **usual}
    for known in first, view:
        options = known.evaluator.options
        choices[known.candidate.family.label] = {
            "model": options.model,
            "knobs": options.knobs,
            **usual,
        }
    return choices, view.candidate.family.label


def tasks(first: View, view: View) -> tuple[Choices, str]:
    return {task: {"task": task} for task in TASKS}, view.evaluator.task


def metrics(first: View, view: View) -> tuple[Choices, str]:
    scoring, family = view.problem.scoring, view.candidate.family
    offered = scoring.offered_for(family)
    choices: dict[str, Any] = {metric.label: {"metric": name} for name, metric in offered.items()}
    for known in first, view:
        metric = known.problem.metric
        is_other = metric.label not in {ours.label for ours in offered.values()}
        if (
            is_other
            and known.evaluator.task == view.evaluator.task
            and scoring.suits(metric, family)
        ):
            choices[metric.label] = {"metric": known.evaluator.metric}
    return choices, view.problem.metric.label


def splits(first: View, view: View) -> tuple[Choices, str]:
    problem, options = view.problem, view.evaluator.options
    n_test, rows = len(problem.test_rows), len(problem.target.rows)
    now = problem.splitting_of(view.candidate)
    by = "" if problem.groups.codes is None else f" by {problem.groups.name}"
    ways: dict[str, Any] = {f"{cv}{by}": cv for cv in (Folds(5, 3), Folds(5), Folds(10))}
    shares = HOLDOUT, 0.3 * (1 - n_test / rows)
    ways |= {share_name(share, n_test, rows) + by: share for share in shares}
    if now.in_time:  # the others train on the future
        clock = now.description.partition(" in ")[2]
        is_ours, clock = scheme_of(options.cv).is_ours, clock and f" in {clock}"
        ways = {f"TimeSeriesSplit, {n} splits{clock}": TimeSeriesSplit(n) for n in (3, 5, 10)}
        ways = {f"{n} splits forward{clock}": Folds(n) for n in (2, 4, 10)} if is_ours else ways
    choices: dict[str, Any] = {label: {"cv": cv} for label, cv in ways.items()}
    ours = {"cv": options.cv if scheme_of(options.cv).is_ours else None}
    ours |= {} if options.test_rows is None else {"test_rows": None}
    if by or now.in_time:
        choices["shuffled rows"] = {**ours, "groups": None, "time": None}
    groups, times = _ways_to_split(problem)
    for name in groups:
        if str(name) != problem.groups.name:
            choices[f"by {name}"] = {**ours, "groups": name, "time": None}
    for names in times:
        if not now.description.endswith(f" in {names[0]}"):
            choices[f"forward in {names[0]}"] = {**ours, "groups": None, "time": names}
    for known in first, view:
        label = known.problem.splitting_of(known.candidate).description
        own = known.evaluator.options
        if own.cv is not None or label not in choices:
            others = "groups", "time", "test_rows"
            differing = [n for n in others if getattr(own, n) is not getattr(options, n)]
            choices[label] = {name: getattr(own, name) for name in ("cv", *differing)}
    return choices, now.description


def _ways_to_split(problem: Problem) -> tuple[list[Hashable], list[tuple[Hashable, ...]]]:
    """Return the columns to offer as groups, and those to offer as the time order."""
    columns, most = problem.table.with_levels, len(problem.target.rows) / 2
    groups = [f.columns[0] for f in problem.structure if f.kind is Kind.GROUPS]
    groups += [c.name for c in columns if FEWEST_GROUPS <= c.distinct <= most and not c.is_text]
    times = [f.columns for f in problem.structure if f.kind is Kind.TIME]
    times += [*filter(None, [problem.schema.clock])]
    times += [(column.name,) for column in columns if column.type == "date"]
    by_first = {names[0]: names for names in reversed(times)}
    return list(dict.fromkeys(groups))[:MOST_OFFERED], list(by_first.values())[-MOST_OFFERED:]


def positives(first: View, view: View) -> tuple[Choices, str]:
    classes = view.problem.target.classes
    seen = [classes[code] for code in np.flatnonzero(view.problem.scoring.priors)]
    assert view.problem.positive is not None
    return {str(label): {"positive": label} for label in seen}, str(classes[view.problem.positive])


def datasets(first: View, view: View) -> tuple[Choices, str]:
    choices = {name.replace("_", " "): {"dataset": name} for name in dataset_names()}
    return choices, (view.dataset.name if view.dataset else "wave").replace("_", " ")


def tools(first: View, view: View) -> tuple[Choices, str]:
    target, pens = view.problem.target, {"add points": None}
    if target.has_classes:
        pens = {f"add “{label}”": label for label in target.classes}
    elif len(view.candidate.features) == 2:
        low, high = np.quantile(target.values[view.problem.table.sample], [0.05, 0.95]).tolist()
        pens = {"add low values": low, "add high values": high}
    choices: dict[str, Any] = {
        "edit points…": {"tool": "", "pen": None},
        "drag points": {"tool": "drag", "pen": None},
    }
    choices |= {label: {"tool": "add", "pen": pen} for label, pen in pens.items()}
    choices["remove points"] = {"tool": "remove", "pen": None}
    same_tool = [label for label, choice in choices.items() if choice["tool"] == view.tool]
    if not target.has_classes and len(same_tool) == 2:
        return choices, same_tool[view.pen > (low + high) / 2]
    return choices, next((n for n in same_tool if choices[n]["pen"] == view.pen), same_tool[0])


def columns(first: View, view: View) -> tuple[Choices, str]:
    """Offer the columns that the prediction can be drawn against."""
    labels: dict[Hashable, str] = {None: "most important"}
    choices: dict[str, Any] = {labels[None]: {"column": None}}
    for name in *view.candidate.setup.columns, view.column:
        if name not in labels:
            labels[name] = view.problem.table.column(name).label
            while labels[name] in choices:  # 0 and "x0" are written alike
                labels[name] += " "
            choices[labels[name]] = {"column": name}
    return choices, labels[view.column]


def cells(first: View, view: View) -> tuple[Choices, str]:
    """Offer the cells of the confusion matrix, so that they can be chosen by keyboard."""
    classes = view.problem.target.classes
    pairs = set(np.ndindex(len(classes), len(classes)) if len(classes) <= 12 else ()) | {view.cell}
    names = {cell: f"“{classes[cell[0]]}” as “{classes[cell[1]]}”" for cell in pairs if cell}
    choices: Choices = {
        "all": {"cell": None},
        **{names[cell]: {"cell": cell} for cell in sorted(names)},
    }
    return choices, names[view.cell] if view.cell else "all"
