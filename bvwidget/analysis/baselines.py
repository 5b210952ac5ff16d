"""The constant prediction, which any model should beat."""

import numpy as np

from bvwidget.analysis.curves import mean_and_se, mean_errors
from bvwidget.core.metrics.metric import BRIER, MSE, Metric
from bvwidget.core.model.candidate import Candidate, SearchSpace
from bvwidget.core.model.prediction import Prediction
from bvwidget.core.problem import Problem, memoized
from bvwidget.core.splitting.splits import Split

#: Of the target's variance: a typical miss of a thousandth of its spread.
SLIGHT = 1e-6


def squared(problem: Problem) -> Metric:
    """The metric in which error splits into bias and variance."""
    return BRIER if problem.target.has_classes else MSE


def is_exact(problem: Problem, candidate: Candidate) -> bool:
    """Whether what is left of a numeric target is too slight for any share of it to matter."""
    if problem.target.has_classes or problem.scoring.target_error is not None:
        return False
    error = mean_errors(problem, [candidate], MSE)[1, 0]
    return bool(error <= SLIGHT * constant_error(problem, candidate.space, MSE))


@memoized()
def constant_error(problem: Problem, space: SearchSpace, metric: Metric) -> float:
    """The validation error of always giving the best single answer for the training rows."""

    def error(split: Split) -> float:
        target, y = problem.target, problem.target.values[split.train]
        shape = 1, len(split.validation)
        if target.has_classes:
            shares = target.counts(split.train) / len(y)
            every = np.broadcast_to(shares, (*shape, len(shares)))
            prediction = Prediction(np.full(shape, shares.argmax()), every)
        else:
            prediction = Prediction(
                np.full(shape, np.median(y) if metric.name == "mae" else y.mean())
            )
        return metric.error(target.values[split.validation], prediction)[0]

    splits = problem.splitting_for(space).splits
    if problem.engine.pools(splits, metric):
        # One answer for all: a split's own leans away from its validation rows, and so ranks them.
        rows = np.concatenate([split.validation for split in splits])
        return float(error(Split(rows, rows, None)))
    return float(mean_and_se(np.array([error(split) for split in splits]), 0)[0])
