"""The confusion matrix of the validation rows, and each class's scores."""

import numpy as np
import pandas as pd

from bvwidget.analysis.predictions import of_all_splits, out_of_fold
from bvwidget.core.errors import InputError
from bvwidget.core.metrics.metric import class_scores, confusion_counts
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem


def counts(problem: Problem, candidate: Candidate) -> np.ndarray:
    """Return the confusion matrix summed over the splits, indexed by true and predicted class."""
    if not problem.target.has_classes:
        raise InputError(
            "A confusion matrix needs classes, but the task is regression. "
            "If the target holds classes, use task='classification'."
        )
    predicted, classes = of_all_splits(problem, candidate), len(problem.target.classes)
    return confusion_counts(predicted.y, predicted.prediction.values, classes)[0]


def confusion(problem: Problem, candidate: Candidate) -> pd.DataFrame:
    classes, order = problem.target.classes, problem.target.order
    return pd.DataFrame(
        counts(problem, candidate),
        index=pd.Index(classes, name="true"),
        columns=pd.Index(classes, name="predicted"),
    ).iloc[order, order]


def by_class(problem: Problem, candidate: Candidate) -> pd.DataFrame:
    """Return each class's validation rows, precision, recall and F1; NaN where undefined."""
    matrix = counts(problem, candidate)
    index = pd.Index(problem.target.classes, name="class")
    rows = problem.target.counts(out_of_fold(problem, candidate).rows)
    table = pd.DataFrame({"rows": rows, **class_scores(matrix)}, index=index)
    return table.iloc[problem.target.order]
