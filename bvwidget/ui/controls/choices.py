"""What each picker offers. What the explorer opened with can always be chosen again."""

from typing import Any

import numpy as np
from sklearn.model_selection import TimeSeriesSplit

from bvwidget.charts.view import View
from bvwidget.core.data.target import TASKS
from bvwidget.core.splitting.cv import HOLDOUT, share_name
from bvwidget.core.splitting.splits import Folds
from bvwidget.datasets import names as dataset_names
from bvwidget.families import FAMILIES
from bvwidget.ui.controls.bindings import Choices


def models(first: View, view: View) -> tuple[Choices, str]:
    usual = {"max_rows": first.evaluator.options.max_rows}  # "Use all rows" is for one model
    choices: dict[str, Any] = {f.label: {"model": name, **usual} for name, f in FAMILIES.items()}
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
    sealed, rows = len(view.problem.test_rows), len(view.problem.target.rows)
    ways: dict[str, Any] = {str(cv): cv for cv in (Folds(5, 3), Folds(5), Folds(10))}
    ways |= {
        share_name(share, sealed, rows): share for share in (HOLDOUT, 0.3 * (1 - sealed / rows))
    }
    if view.problem.splitting.in_time:  # the others train on the future
        ways = {f"TimeSeriesSplit, {count} splits": TimeSeriesSplit(count) for count in (3, 5, 10)}
    for known in first, view:
        if (
            known.evaluator.options.cv is not None
            or known.problem.splitting.description not in ways
        ):
            ways[known.problem.splitting.description] = known.evaluator.options.cv
    return {label: {"cv": cv} for label, cv in ways.items()}, view.problem.splitting.description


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


def cells(first: View, view: View) -> tuple[Choices, str]:
    """The cells of the confusion matrix, for those who use no pointer."""
    classes = view.problem.target.classes
    pairs = set(np.ndindex(len(classes), len(classes)) if len(classes) <= 12 else ()) | {view.cell}
    names = {cell: f"“{classes[cell[0]]}” as “{classes[cell[1]]}”" for cell in pairs if cell}
    choices: Choices = {
        "all": {"cell": None},
        **{names[cell]: {"cell": cell} for cell in sorted(names)},
    }
    return choices, names[view.cell] if view.cell else "all"
