"""The validation rows, worst first."""

import numpy as np
import pandas as pd

from bvwidget.analysis.confusion import decided
from bvwidget.analysis.predictions import Predicted, out_of_fold
from bvwidget.core.evaluation.engine import Setting
from bvwidget.core.study import Study

ADDED = "actual", "predicted", "error"


def row_errors(predicted: Predicted) -> np.ndarray:
    """The size of each residual or, for classes, the probability not given to the true one."""
    if predicted.prediction.probabilities is None:
        return np.abs(predicted.values - predicted.y)
    return 1 - predicted.prediction.shares[0, np.arange(len(predicted.y)), predicted.y]


def worst_first(
    study: Study, setting: Setting, threshold: float = 0.5, cell: tuple[int, int] | None = None
) -> Predicted:
    """All the validation rows, or those of one (true, predicted) cell of the confusion matrix."""
    predicted = out_of_fold(study, setting)
    errors = row_errors(predicted)
    if study.target.has_classes:
        chosen = decided(study, predicted, threshold)
        errors = errors + (chosen != predicted.y)
        if cell is not None:
            inside = (predicted.y == cell[0]) & (chosen == cell[1])
            predicted, errors = predicted[inside], errors[inside]
    return predicted[np.argsort(-errors, kind="stable")]


def as_table(study: Study, predicted: Predicted, threshold: float = 0.5) -> pd.DataFrame:
    """The user's own rows, then ADDED; a name that is taken gets a trailing underscore."""
    given, labels = study.table.given, study.target.labels
    table = given.frame.iloc[predicted.rows].copy()
    if given.y.name in list(getattr(given.X, "columns", ())) and given.y.name not in table:
        table[given.y.name] = given.y.iloc[predicted.rows].to_numpy()
    actual, guess = predicted.y, predicted.values
    if labels is not None:
        actual, guess = labels[actual], labels[decided(study, predicted, threshold)]
    for name, values in zip(ADDED, (actual, guess, row_errors(predicted)), strict=True):
        while name in table:
            name += "_"
        table[name] = values
    return table
