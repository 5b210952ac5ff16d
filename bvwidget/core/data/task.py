"""Whether a target of numbers is classes or amounts, where the user has not said."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import get_scorer, get_scorer_names, mean_squared_error

REGRESSION, CLASSIFICATION = TASKS = "regression", "classification"
MOST_WHOLE_CLASSES = 20
ROWS_PER_CLASS = 5
#: Our metrics whose names are not also scoring names of scikit-learn.
_OUR_METRICS = {
    **dict.fromkeys(["half_mse", "mse", "rmse", "mae"], REGRESSION),
    **dict.fromkeys(["error", "log_loss", "brier"], CLASSIFICATION),
}


def task_of_metric(metric: Any) -> str | None:
    """Return the task of one of our metrics or scikit-learn's, and None for the user's own."""
    if isinstance(metric, str):
        if metric not in get_scorer_names():
            return _OUR_METRICS.get(metric)
        metric = get_scorer(metric)
    function = getattr(metric, "_score_func", metric)  # a scorer has no public way to give it
    while isinstance(function, partial):
        function = function.func
    # scikit-learn defines its regression metrics in one module. Its others compare labels.
    module = str(getattr(function, "__module__", ""))
    if module == mean_squared_error.__module__:
        return REGRESSION
    return CLASSIFICATION if module.startswith("sklearn.metrics.") else None


def infer_task(numbers: np.ndarray, is_categorical: bool, hint: str | None = None) -> str:
    """Return the task for a numeric target. For a few whole numbers, the metric's `hint` wins."""
    if not (is_categorical or are_few_values(numbers)):
        return REGRESSION
    values, counts = np.unique(numbers, return_counts=True)
    if len(values) <= 2:
        return CLASSIFICATION
    are_counts = not is_categorical and _are_counts(values, counts)
    return hint or (REGRESSION if are_counts else CLASSIFICATION)


def are_few_values(numbers: np.ndarray) -> bool:
    if len(set(numbers[:100].tolist())) > MOST_WHOLE_CLASSES:
        return False
    distinct = pd.unique(numbers)
    few = len(distinct) <= min(MOST_WHOLE_CLASSES, len(numbers) / ROWS_PER_CLASS)
    return len(distinct) == 2 or (few and len(distinct) > 1 and not (distinct % 1).any())


def _are_counts(values: np.ndarray, rows: np.ndarray) -> bool:
    """Whether the values look like counts, not class codes: one peak and a thinning tail."""
    # Short scales are ratings or grades, unless they start at 0 and all but die out.
    shortest = 8 if values[0] else 5 if rows[-1] <= rows.max() / 50 else 6
    if values[0] < 0 or len(values) < shortest or np.median(np.diff(values)) > 1:
        return False
    rows = rows[values > 0]  # zeros often have a peak of their own
    steps, peak = np.diff(rows), rows.argmax()
    wrong_way = np.r_[-steps[:peak], steps[peak:]]
    by_chance = 3 * np.sqrt(rows[1:] + rows[:-1]) + rows.max() / 20
    thins_out = rows[-1] <= min(rows.max() / 3, max(np.median(rows) / 2.5, 3))
    return bool(thins_out and (wrong_way <= by_chance).all())
