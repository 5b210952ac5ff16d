"""Which classes are taken for which."""

import numpy as np
import pandas as pd

from bvwidget.analysis.predictions import out_of_fold
from bvwidget.core.errors import InputError
from bvwidget.core.metrics.metric import class_scores, confusion_counts
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem


def counts(problem: Problem, candidate: Candidate) -> np.ndarray:
    """Validation rows by true class and predicted class."""
    if not problem.target.has_classes:
        raise InputError(
            "A confusion matrix needs classes, but the task is regression. "
            "If the target holds classes, use task='classification'."
        )
    predicted = out_of_fold(problem, candidate)
    return confusion_counts(predicted.y, predicted.prediction.values, len(problem.target.classes))[
        0
    ]


def confusion(problem: Problem, candidate: Candidate) -> pd.DataFrame:
    classes, order = problem.target.classes, problem.target.order
    return pd.DataFrame(
        counts(problem, candidate),
        index=pd.Index(classes, name="true"),
        columns=pd.Index(classes, name="predicted"),
    ).iloc[order, order]


def by_class(problem: Problem, candidate: Candidate) -> pd.DataFrame:
    """Each class's validation rows, precision, recall and F1; NaN where undefined."""
    matrix = counts(problem, candidate)
    index = pd.Index(problem.target.classes, name="class")
    table = pd.DataFrame({"rows": matrix.sum(axis=1), **class_scores(matrix)}, index=index)
    return table.iloc[problem.target.order]
