"""The ROC and precision–recall curves of a binary classifier."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from bvwidget.analysis.curves import mean_errors
from bvwidget.analysis.predictions import of_all_splits
from bvwidget.core.errors import InputError
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem


@dataclass(frozen=True)
class Tradeoff:
    """A curve of two rates on the validation rows, with a point for each threshold, ascending."""

    x: np.ndarray
    y: np.ndarray
    thresholds: np.ndarray


def precision_recall(problem: Problem, candidate: Candidate) -> Tradeoff:
    """Return the positive class's recall as `x`, and its precision as `y`."""
    precision, recall, thresholds = precision_recall_curve(*_scored(problem, candidate))
    return Tradeoff(recall[:-1], precision[:-1], thresholds)


def roc(problem: Problem, candidate: Candidate) -> Tradeoff:
    """Return the false positive rate as `x` and the true one as `y`, without the point (0, 0)."""
    positives, scores = _scored(problem, candidate)
    if positives.all():
        raise InputError(
            "Every validation row is of the positive class, so there is no false positive rate."
        )
    false, true, thresholds = roc_curve(positives, scores, drop_intermediate=False)
    return Tradeoff(false[:0:-1], true[:0:-1], thresholds[:0:-1])


def mean_auc(problem: Problem, candidate: Candidate) -> float:
    """Return the ROC AUC averaged over the splits: 1 − the validation error under "roc_auc"."""
    return 1 - float(mean_errors(problem, [candidate], problem.scoring.offered["roc_auc"])[1, 0])


def _scored(problem: Problem, candidate: Candidate) -> tuple[np.ndarray, np.ndarray]:
    """Return, for all splits' validation rows, whether each is positive, and its score."""
    if not candidate.family.has_scores:
        raise InputError(
            f"This curve needs predict_proba or decision_function, and {candidate.family.label} "
            "has neither."
        )
    predicted = of_all_splits(problem, candidate)
    positives = predicted.y == problem.positive
    if not positives.any():
        raise InputError("No validation row is of the positive class, so recall is undefined.")
    return positives, predicted.prediction.shares[0, :, problem.positive]
