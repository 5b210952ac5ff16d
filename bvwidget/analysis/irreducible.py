"""How far a model's error could fall: with endless rows, and with any model of these columns.

A fit is about as optimistic on its training rows as it is pessimistic on new ones, so the error
with endless rows lies between the two: at √(train · validation), or for rates at their mean.
"""

from dataclasses import dataclass

import numpy as np

from bvwidget.analysis.baselines import constant_error
from bvwidget.analysis.curves import complete_errors, mean_and_se, mean_errors
from bvwidget.analysis.paired import plan_on, shared_splitting
from bvwidget.analysis.predictions import covering
from bvwidget.analysis.search.results import stands_for_curves
from bvwidget.analysis.trials import recipes_to_beat
from bvwidget.core.data.column import LeftOut
from bvwidget.core.evaluation.engine import KEPT_CELLS
from bvwidget.core.metrics.metric import Metric
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem, memoized

#: A model that reproduces its training rows does not prove a floor under this share of its error;
#: by whether it is parametric.
LOWEST_SHARE = {True: 0.3, False: 0.85}
#: Tames the ratio of typical validation to training residuals; 1 is exact for a linear model.
TYPICAL_POWER = 1.3


@dataclass(frozen=True)
class IrreducibleError:
    #: The estimated least error of any model of these columns.
    error: float
    #: The lowest validation error of anything that was tried.
    best: float
    #: Whether other families could be tried on all of its columns.
    is_probed: bool


def between(metric: Metric, train: float, validation: float) -> float:
    if metric.is_rate or (metric.row_loss is None and not metric.is_quadratic):
        return (train + validation) / 2
    return float(np.sqrt(train * validation))


@memoized()
def irreducible_error(problem: Problem, candidate: Candidate, metric: Metric) -> IrreducibleError:
    """From the best of the search's results and of the curves through the candidate."""
    own = [[candidate]]
    if not stands_for_curves(problem, candidate):
        own += [candidate.along(knob) for knob in candidate.knobs.values()]
    tried = [setting for settings in own for setting in settings]
    errors = np.hstack([mean_and_se(complete_errors(problem, s, metric), 0)[0] for s in own])
    steadiest = tried[np.nan_to_num(errors[1], nan=np.inf).argmin()]
    others = recipes_to_beat(problem, candidate)
    for recipe in others:
        harder = _hardness(problem, steadiest, recipe, metric)
        errors = np.hstack([errors, mean_errors(problem, [recipe], metric) * harder])
    best = np.nan_to_num(errors[1], nan=np.inf).argmin()
    train, validation = errors[:, best].tolist()
    lowest = LOWEST_SHARE[[*tried, *others][best].family.is_parametric] * validation
    least = min(max(between(metric, train, validation), lowest), validation)
    if not validation <= (constant := constant_error(problem, candidate.space, metric)):
        least = validation = constant
    unread = any(problem.table.column(n).left_out is LeftOut.IDS for n in candidate.features)
    return IrreducibleError(least, validation, bool(others) and not unread)


def _hardness(problem: Problem, setting: Candidate, recipe: Candidate, metric: Metric) -> float:
    """How many times harder a setting's validation rows are than a recipe's.

    Where one of them has only a sample, a few outliers can rule the other's mean error.
    """
    if problem.splitting_of(setting).sample == problem.splitting_of(recipe).sample:
        return 1.0
    shared = shared_splitting(problem, (setting, recipe))

    def against_shared(one: Candidate) -> float:
        errors = problem.engine.score(plan_on(problem, one, shared), [one], metric).errors[1, 0]
        return mean_errors(problem, [one], metric)[1, 0] / mean_and_se(errors, 0)[0]

    with np.errstate(all="ignore"):
        ratio = against_shared(setting) / against_shared(recipe)
    return float(ratio) if 0 < ratio < np.inf else 1.0


def asymptotic_error(
    problem: Problem, candidate: Candidate, metric: Metric, train: float, validation: float
) -> float:
    """The error that this model would have with endless rows, at the same penalty per row."""
    found = between(metric, train, validation)
    if not metric.is_quadratic or candidate.rows > KEPT_CELLS or not train > 0:
        return found
    # A few wild predictions inflate the validation error, but not the typical residual.
    splits, y, sizes = covering(problem.plan(candidate).splits), problem.target.values, np.zeros(2)
    for split, fit in zip(splits, problem.engine.fits(splits, [candidate])[0], strict=True):
        if fit.train is not None and fit.validation is not None:
            sides = (fit.train, split.train), (fit.validation, split.validation)
            sizes += [np.abs(side.values - y[rows]).mean() for side, rows in sides]
    power = TYPICAL_POWER / (2 if metric.name == "rmse" else 1)
    return min(found, train * max(1, sizes[1] / max(sizes[0], 1e-100)) ** power)
