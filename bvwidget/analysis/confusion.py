"""Which classes are taken for which."""

import numpy as np
import pandas as pd
from sklearn.metrics import precision_recall_curve

from bvwidget.analysis.predictions import Predicted, out_of_fold
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.engine import Setting
from bvwidget.core.knob import is_number
from bvwidget.core.metrics import class_scores, confusion_counts
from bvwidget.core.study import Study


def check_threshold(study: Study, threshold: float) -> float:
    if not (is_number(threshold) and 0 <= threshold <= 1):
        raise InputError(f"threshold must be a probability from 0 to 1; got {threshold!r}.")
    if threshold != 0.5 and study.positive is None:
        raise InputError(f"threshold={threshold!r} needs exactly two classes. Leave it at 0.5.")
    return float(threshold)


def decided(study: Study, predicted: Predicted, threshold: float) -> np.ndarray:
    """Class codes: positive from the threshold up. At 0.5, the model's own choice."""
    if threshold == 0.5 or study.positive is None:
        return predicted.values
    above = predicted.prediction.shares[0, :, study.positive] >= threshold
    return np.where(above, study.positive, study.scoring.negative or 0)


def counts(study: Study, setting: Setting, threshold: float = 0.5) -> np.ndarray:
    """Validation rows by true class and predicted class."""
    if not study.target.has_classes:
        raise InputError(
            "A confusion matrix needs classes, but the task is regression. "
            "If the target holds classes, use task='classification'."
        )
    threshold = check_threshold(study, threshold)
    predicted = out_of_fold(study, setting)
    chosen = decided(study, predicted, threshold)
    return confusion_counts(predicted.y, chosen[None], len(study.target.classes))[0]


def confusion(study: Study, setting: Setting, threshold: float) -> pd.DataFrame:
    classes = study.target.classes
    return pd.DataFrame(
        counts(study, setting, threshold),
        index=pd.Index(classes, name="true"),
        columns=pd.Index(classes, name="predicted"),
    )


def by_class(study: Study, setting: Setting, threshold: float) -> pd.DataFrame:
    """Each class's validation rows, precision, recall and F1; NaN where undefined."""
    matrix = counts(study, setting, threshold)
    index = pd.Index(study.target.classes, name="class")
    return pd.DataFrame({"rows": matrix.sum(axis=1), **class_scores(matrix)}, index=index)


def precision_recall(study: Study, setting: Setting) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The precision and recall of the positive class at each threshold, the lowest first."""
    predicted = out_of_fold(study, setting)
    positives = predicted.y == study.positive
    if not positives.any():
        raise InputError("No validation row is of the positive class, so recall is undefined.")
    shares = predicted.prediction.shares[0, :, study.positive]
    precision, recall, thresholds = precision_recall_curve(positives, shares)
    return precision[:-1], recall[:-1], thresholds
