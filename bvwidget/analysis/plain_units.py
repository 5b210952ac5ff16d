"""The validation error of a regression, in the target's unit and as R²."""

import numpy as np

from bvwidget.core.evaluation.status import Fitting
from bvwidget.core.metrics.metric import MSE
from bvwidget.core.model.candidate import Candidate, SearchSpace
from bvwidget.core.problem import Problem, memoized


def rmse_and_r2(
    problem: Problem, candidate: Candidate, fit: Fitting = Fitting.ALL
) -> tuple[float, float]:
    """Return the validation RMSE and R².

    Both are NaN if a split has failed or is pending.
    """
    squared = problem.engine.score(problem.plan(candidate), [candidate], MSE, fit).errors[1, 0]
    # Where RMSE is on screen, it is a mean over the splits, and the two must agree.
    rmse = np.sqrt(squared).mean() if problem.metric.name == "rmse" else np.sqrt(squared.mean())
    variance = _variance(problem, candidate.space)
    return float(rmse), float(1 - squared.mean() / variance) if variance else np.nan


@memoized(by_scoring=False)
def _variance(problem: Problem, space: SearchSpace) -> float:
    """Return the target's variance over all validation rows, as one small split's is too noisy."""
    splits = problem.splitting_for(space).splits
    return float(problem.target.values[np.concatenate([s.validation for s in splits])].var())
