"""How far a model's error could fall: with endless rows, and with any model of these columns.

A fit is about as optimistic on its training rows as it is pessimistic on new ones, so the error
with endless rows lies between the two: at √(train · validation), or for rates at their mean.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from bvwidget.analysis.baselines import Reference, constant_error, reference
from bvwidget.analysis.curves import mean_and_se
from bvwidget.analysis.paired import curve_errors, mean_errors
from bvwidget.analysis.predictions import at_places, covering
from bvwidget.core.candidate import Candidate
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.engine import KEPT_CELLS
from bvwidget.core.metrics import Metric
from bvwidget.core.problem import Problem, memoized
from bvwidget.core.splitting.splits import evenly

#: A learner that reproduces its training rows does not prove a floor under this share of its error.
LOWEST_SHARE = 0.3
#: Tames the ratio of typical validation to training residuals; 1 is exact for a linear model.
TYPICAL_POWER = 1.3


@dataclass(frozen=True)
class IrreducibleError:
    #: The estimated least error of any model of these columns.
    error: float
    #: The lowest validation error of anything that was tried.
    best: float
    #: Whether flexible learners could be tried, or only the model's own knobs.
    is_probed: bool
    #: Whether the best was a setting of the model itself.
    is_own: bool


def between(metric: Metric, train: float, validation: float) -> float:
    if metric.is_rate or (metric.row_loss is None and not metric.is_quadratic):
        return (train + validation) / 2
    return float(np.sqrt(train * validation))


@memoized()
def irreducible_error(problem: Problem, candidate: Candidate, metric: Metric) -> IrreducibleError:
    """From the best of the flexible learners and of the curves through the candidate."""
    tried = [
        mean_and_se(curve_errors(problem, candidate, knob, metric), 0)[0]
        for knob in candidate.knobs.values()
    ]
    tried += [
        mean_errors(problem, [candidate], metric),
        np.full((2, 1), constant_error(problem, candidate.space, metric)),
    ]
    own, flexible = sum(errors.shape[1] for errors in tried), reference(problem, candidate)
    if flexible.splits:
        harder = 1.0
        if flexible.is_partial:  # asked of the best setting, as a wild fit has outliers of its own
            points = [p for knob in candidate.knobs.values() for p in candidate.along(knob)]
            errors = np.nan_to_num(np.hstack(tried[:-1])[1], nan=np.inf)
            steadiest = [*points, candidate][errors.argmin()]
            harder = _hardness(problem, steadiest, metric, flexible, errors.min())
        tried.append(flexible.errors(problem, metric) * harder)
    train, validation = np.hstack(tried)
    best = np.nan_to_num(validation, nan=np.inf).argmin()
    least = max(between(metric, train[best], validation[best]), LOWEST_SHARE * validation[best])
    return IrreducibleError(
        min(least, validation[best]),
        float(validation[best]),
        bool(flexible.splits),
        bool(best < own),
    )


def _hardness(
    problem: Problem, candidate: Candidate, metric: Metric, flexible: Reference, whole: float
) -> float:
    """How many times harder all the validation rows are than those that the learners met.

    A few outliers can rule a mean error. `whole` is the setting's error on all of them.
    """
    errors = []
    for split, scored in zip(
        covering(problem.plan(candidate).splits), flexible.splits, strict=False
    ):
        places = evenly(len(split.validation), len(scored.validation))
        with suppress(InputError):  # the fit failed on this split
            some = at_places(problem, candidate, split, places[:0], places)
            errors.append(metric.error(some.y, some.prediction)[0])
    part = mean_and_se(np.array(errors), 0)[0]
    return float(whole / part) if 0 < part < whole < np.inf else 1.0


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
