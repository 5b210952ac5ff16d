"""What each picker offers. What the explorer opened with can always be chosen again."""

from typing import Any

from sklearn.model_selection import TimeSeriesSplit

from bvwidget.core.splits import Folds
from bvwidget.core.splitting import HOLDOUT, share_name
from bvwidget.core.target import TASKS
from bvwidget.families import FAMILIES
from bvwidget.ui.inputs import Choices
from bvwidget.ui.view import View


def models(first: View, view: View) -> tuple[Choices, str]:
    choices: dict[str, Any] = {family.label: {"model": name} for name, family in FAMILIES.items()}
    for known in first, view:
        options = known.evaluator.options
        choices[known.study.family.label] = {"model": options.model, "knobs": options.knobs}
    return choices, view.study.family.label


def tasks(first: View, view: View) -> tuple[Choices, str]:
    return {task: {"task": task} for task in TASKS}, view.evaluator.task


def metrics(first: View, view: View) -> tuple[Choices, str]:
    offered = view.study.scoring.offered
    choices: dict[str, Any] = {metric.label: {"metric": name} for name, metric in offered.items()}
    for known in first, view:
        if callable(known.evaluator.metric) and known.evaluator.task == view.evaluator.task:
            choices[known.study.metric.label] = {"metric": known.evaluator.metric}
    return choices, view.study.metric.label


def splits(first: View, view: View) -> tuple[Choices, str]:
    sealed, rows = len(view.study.test_rows), len(view.study.target.rows)
    ways: dict[str, Any] = {str(cv): cv for cv in (Folds(5, 3), Folds(5), Folds(10))}
    ways |= {
        share_name(share, sealed, rows): share for share in (HOLDOUT, 0.3 * (1 - sealed / rows))
    }
    if isinstance(view.evaluator.options.cv, TimeSeriesSplit):  # the others train on the future
        ways = {f"TimeSeriesSplit, {count} splits": TimeSeriesSplit(count) for count in (3, 5, 10)}
    for known in first, view:
        if known.evaluator.options.cv is not None or known.study.splitting.description not in ways:
            ways[known.study.splitting.description] = known.evaluator.options.cv
    return {label: {"cv": cv} for label, cv in ways.items()}, view.study.splitting.description


def positives(first: View, view: View) -> tuple[Choices, str]:
    classes = view.study.target.classes
    if view.study.positive is None:
        return {"none": {}}, "none"
    return {str(label): {"positive": label} for label in classes}, str(classes[view.study.positive])
