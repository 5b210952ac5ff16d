"""The errors that any model should beat: the best constant's, and in time the last value's."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from bvwidget.analysis.best_constant import best_constants, repeated
from bvwidget.analysis.curves import mean_and_se, mean_errors
from bvwidget.analysis.last_value import as_prediction, has_last_value, last_values
from bvwidget.core.metrics.metric import BRIER, MSE, Metric
from bvwidget.core.model.candidate import Candidate, SearchSpace
from bvwidget.core.model.prediction import Prediction
from bvwidget.core.problem import Problem, memoized
from bvwidget.core.splitting.splits import Split

#: A fit is exact up to this share of the target's variance: an RMSE of 0.1% of its spread.
SLIGHT = 1e-6
#: An error below this share of the constant prediction's is floating-point noise.
ROUNDING = 1e-12


def squared(problem: Problem) -> Metric:
    """Return the squared-error metric of the task: the Brier score for classes, else MSE."""
    return BRIER if problem.target.has_classes else MSE


def is_exact(problem: Problem, candidate: Candidate) -> bool:
    """Whether a regression's validation error is negligible, and the user set no target error."""
    if problem.target.has_classes or problem.scoring.target_error is not None:
        return False
    error = mean_errors(problem, [candidate], MSE)[1, 0]
    return bool(error <= SLIGHT * constant_error(problem, candidate.space, MSE))


def without_rounding(problem: Problem, space: SearchSpace, errors: ArrayLike) -> np.ndarray:
    """Return the errors, with 0 for those that are only floating-point noise."""
    least = ROUNDING * abs(constant_error(problem, space, problem.metric))
    return np.where(np.abs(np.asarray(errors)) < np.nan_to_num(least, posinf=0), 0.0, errors)


@memoized()
def baselines(problem: Problem, space: SearchSpace) -> dict[str, float]:
    """Return the validation errors of predictions that need no model, in the problem's metric.

    "constant" is always there. "last value" is there if the splits go forward in time and the
    metric needs no probabilities. It predicts one step ahead, from the targets of earlier
    validation rows too: that is what a model with a lag column knows, and more than one without
    knows. Rows that share a time never predict each other.
    """
    errors = {"constant": constant_error(problem, space, problem.metric)}
    if has_last_value(problem):
        splits = problem.splitting_for(space).splits
        values = last_values(problem, problem.non_test_rows)
        sides = _as_scored(problem, splits, problem.metric)
        predictions = (as_prediction(problem, values[side.validation]) for side in sides)
        errors["last value"] = _mean_error(problem, problem.metric, sides, predictions)
    return errors


@memoized()
def constant_error(problem: Problem, space: SearchSpace, metric: Metric) -> float:
    """Return the validation error of the constant that is best for each split's training rows.

    It can be 0: always naming the positive class has perfect recall.
    """
    splits = _as_scored(problem, problem.splitting_for(space).splits, metric)
    constants = best_constants(problem.target, [split.train for split in splits], metric)
    predictions = map(repeated, constants, (len(s.validation) for s in splits), strict=True)
    return _mean_error(problem, metric, splits, predictions)


def _as_scored(problem: Problem, splits: Sequence[Split], metric: Metric) -> Sequence[Split]:
    """Return the splits or, if the metric pools them, one split of all their validation rows."""
    if not problem.engine.pools(splits, metric):
        return splits
    # One constant for all: each split's own would anticorrelate with its validation targets.
    rows = np.concatenate([split.validation for split in splits])
    return [Split(rows, rows, None)]


def _mean_error(
    problem: Problem, metric: Metric, splits: Sequence[Split], predictions: Iterable[Prediction]
) -> float:
    errors = [
        metric.error(problem.target.values[split.validation], prediction)[0]
        for split, prediction in zip(splits, predictions, strict=True)
    ]
    return float(mean_and_se(np.array(errors), 0)[0])
