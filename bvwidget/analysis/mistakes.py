"""The validation rows, worst first."""

import numpy as np
import pandas as pd

from bvwidget.analysis.predictions import Predicted, of_all_splits, out_of_fold
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem

ADDED = "actual", "predicted", "error"


def row_errors(predicted: Predicted) -> np.ndarray:
    """Return each row's absolute residual or, for classes, 1 − the true class's probability.

    Without probabilities it is 1 − its score, and for bare predictions 1 if wrong and 0 if right.
    """
    if predicted.prediction.probabilities is None:
        return np.abs(predicted.values - predicted.y)
    return 1 - predicted.prediction.shares[0, np.arange(len(predicted.y)), predicted.y]


def row_losses(problem: Problem, predicted: Predicted) -> np.ndarray:
    """Return each row's squared error (absolute under MAE) or, for classes, 1 if it is wrong."""
    if problem.target.has_classes:
        return (predicted.values != predicted.y).astype(float)
    return np.abs(predicted.values - predicted.y) ** (1 if problem.metric.name == "mae" else 2)


def worst_first(
    problem: Problem,
    candidate: Candidate,
    cell: tuple[int, int] | None = None,
) -> Predicted:
    """Return the validation rows, largest error first, each once.

    With `cell`, only those that any split puts in that (true, predicted) cell.
    """
    if cell is None:
        predicted = out_of_fold(problem, candidate)
    else:
        predicted = of_all_splits(problem, candidate)
        predicted = predicted[(predicted.y == cell[0]) & (predicted.values == cell[1])]
    errors = row_errors(predicted)
    if problem.target.has_classes:
        errors = errors + (predicted.values != predicted.y)
    order = np.argsort(-errors, kind="stable")
    return predicted[order[~pd.Index(predicted.rows[order]).duplicated()]]


def as_table(problem: Problem, predicted: Predicted) -> pd.DataFrame:
    """Return the user's rows with the ADDED columns. A name that is taken gets a trailing "_"."""
    given, labels = problem.table.given, problem.target.labels
    table = given.frame.iloc[predicted.rows].copy()
    if given.y.name in list(getattr(given.X, "columns", ())) and given.y.name not in table:
        table[given.y.name] = given.y.iloc[predicted.rows].to_numpy()
    actual, estimate = predicted.y, predicted.values
    if labels is not None:
        actual, estimate = labels[actual], labels[estimate]
    for name, values in zip(ADDED, (actual, estimate, row_errors(predicted)), strict=True):
        while name in table:
            name += "_"
        table[name] = values
    return table
