"""Calibration: whether what a model calls 80% likely happens 80% of the time."""

import math
from dataclasses import dataclass

import numpy as np
from sklearn.calibration import calibration_curve

from bvwidget.analysis.predictions import out_of_fold
from bvwidget.core.errors import InputError
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem

MOST_BINS = 10


@dataclass(frozen=True)
class Reliability:
    """The mean predicted probability and observed frequency of each bin, and the total rows."""

    predicted: np.ndarray
    observed: np.ndarray
    rows: int


def reliability(problem: Problem, candidate: Candidate) -> Reliability:
    """Return out-of-fold probabilities in bins of equal counts, as far as ties allow.

    They are of the positive class or, for more than two classes, of each row's predicted class.
    """
    if not candidate.family.has_probabilities:
        raise InputError(
            f"Calibration needs probabilities, and {candidate.family.label} has no predict_proba."
        )
    predicted = out_of_fold(problem, candidate)
    rows = len(predicted.y)
    about = predicted.values if problem.positive is None else problem.positive
    # A sum of votes can round to just over 1, which scikit-learn refuses.
    probabilities = predicted.prediction.shares[0, np.arange(rows), about].clip(0, 1)
    bins = min(MOST_BINS, math.ceil(math.cbrt(rows)))
    observed, mean = calibration_curve(
        predicted.y == about, probabilities, pos_label=True, n_bins=bins, strategy="quantile"
    )
    return Reliability(mean, observed, rows)
