"""What 0.1.0 inferred from a table, so that its settings files reopen as they were saved."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from bvwidget.charts.transitions import changed
from bvwidget.charts.view import View
from bvwidget.core.data.cleaning import read_column
from bvwidget.core.data.column import WITHHELD, Column
from bvwidget.core.data.reading import choose_reading
from bvwidget.core.data.table import Features, read_table
from bvwidget.core.data.target import totals
from bvwidget.core.data.task import CLASSIFICATION, REGRESSION, are_few_values
from bvwidget.core.data.version_1 import rule_in_version_1
from bvwidget.core.decision import OWN
from bvwidget.core.problem import Problem
from bvwidget.core.splitting.schemes import REPEATED
from bvwidget.families import task_of


def options_in_version_1(view: View) -> dict[str, Any]:
    """What 0.1.0 chose unasked, where that is chosen otherwise today."""
    evaluator = view.evaluator
    if task_of(view.candidate.family, evaluator.options.task) is not None:
        return {}
    task = task_in_version_1(evaluator.given.y)
    return {} if task == evaluator.task else {"task": task}


def from_version_1(view: View, saved: dict[str, Any]) -> tuple[View, dict[str, Any]]:
    """There a family's sample was drawn before splitting, every family repeated its folds, and 0.5
    was the default threshold."""
    if view.problem.families_sample and view.sample:
        view = changed(view, {"max_rows": view.sample})
    if view.candidate.family.is_slow and view.problem.splitting.folds:
        view = changed(view, {"cv": REPEATED})
    if saved["features"] is None:
        problem, candidate = view.problem, view.candidate
        is_raw = problem.solver(candidate).inputs.is_raw
        used = features_in_version_1(problem, candidate.features, is_raw)
        saved = saved | {"features": [problem.table.positions[name] for name in used]}
    threshold = saved["shown"]["threshold"]
    is_usual = threshold == OWN and view.candidate.decision is None
    if view.candidate.setup.is_balanced:
        view = changed(view, {"class_weight": None})
    return view, saved | {
        "threshold": None if is_usual else threshold,
        "transform": None,
        "resealed": False,
    }


def task_in_version_1(y: pd.Series) -> str:
    """The task that 0.1.0 inferred for this target."""
    if y.dtype == "category" or infer_dtype(y, skipna=True) == "boolean":
        return CLASSIFICATION
    how = choose_reading(y, rule_in_version_1).how
    if how.endswith("category") or how.startswith("date"):
        return CLASSIFICATION
    numbers = read_column(y, how)
    rows = np.flatnonzero(~np.isnan(numbers))
    rows = np.setdiff1d(rows, totals(y, numbers, rows))
    return CLASSIFICATION if are_few_values(numbers[rows]) else REGRESSION


def features_in_version_1(problem: Problem, features: Features, is_raw: bool = False) -> Features:
    """The columns that 0.1.0 used by default, from today's.

    `is_raw` is for a model that prepares its own columns, and so is spared the leaks only.
    """

    def is_out(column: Column) -> bool:
        return column.left_out in WITHHELD if is_raw else column.left_out is not None

    table, used = problem.table, set(features)
    old = read_table(table.given, problem.target, problem.unsealed, rule_in_version_1)
    return tuple(
        then.name
        for then, now in zip(old.columns, table.columns, strict=True)
        if (then.name in used if is_out(then) == is_out(now) else is_out(now))
    )
