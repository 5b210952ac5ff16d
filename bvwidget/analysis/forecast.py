"""The validation error to expect from more rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bvwidget.analysis.curves import mean_errors, sweep
from bvwidget.analysis.parts import floor, parts
from bvwidget.analysis.predictions import covering
from bvwidget.core.evaluation.engine import KEPT_CELLS
from bvwidget.core.metrics.metric import Metric
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem, memoized
from bvwidget.params import change

#: Half the width of an 80% range, in standard deviations.
Z80 = 1.28
#: The variance of a non-parametric model usually falls as rows to the power of minus this.
USUAL_RATE = 0.5
#: The multiples of the rows that the learning curve forecasts.
FACTORS = 2, 4
#: The floor is estimated on the present rows. A non-parametric model may reach this share of it.
BELOW_FLOOR = 0.8
#: The exponent on the ratio of mean validation to training residuals; 1 is exact if linear.
TYPICAL_POWER = 1.3


@dataclass(frozen=True)
class Forecast:
    """What `Evaluator.forecast` returns.

    Attributes
    ----------
    error : float
        The validation error to expect.
    low : float
        The lower end of its 80% range.
    high : float
        The upper end.
    gain : float
        The share of today's error that would go.
    """

    error: float
    low: float
    high: float
    gain: float


@memoized()
def forecast(problem: Problem, candidate: Candidate, factor: float) -> Forecast:
    """Return the validation error to expect with `factor` times the rows.

    More rows shrink the variance, and also dilute a fixed penalty. The second effect is measured,
    by weakening the penalty on the rows at hand. That can add variance which the new rows would
    make up for, so the penalty is weakened only as far as it lowers the forecast.
    """
    usual = 1, *FACTORS
    diluted = {each: _diluted(problem, candidate, each) for each in (*usual, factor)}
    if factor in usual:  # they share a kernel or a search for neighbours
        problem.score(list(diluted.values()))
    settings = [later for each, later in diluted.items() if each <= factor]
    share = trained_share(problem, candidate) / factor
    _, now, _, se = sweep(problem, candidate, {}).numbers[0]
    found = [
        _extrapolated(problem, candidate, later, share, now, se)
        for later in dict.fromkeys([candidate] * (share <= 1) + settings)
    ]
    return min(found, key=lambda one: np.nan_to_num(one.error, nan=np.inf))


class _Errors(NamedTuple):
    train: float
    validation: float
    #: With endless rows.
    end: float
    #: The log of the factor by which a few wild splits raise the validation error.
    wildness: float


@memoized()
def _errors(problem: Problem, candidate: Candidate, later: Candidate) -> _Errors | None:
    """Return the errors of `later`, which every factor shares; None if it has no positive one."""
    train, validation = sweep(problem, later, {}).numbers[0, :2]
    if not validation > 0:
        return None
    least = floor(problem, candidate).error
    least *= 1 if problem.is_parametric(candidate) else BELOW_FLOOR
    if mismatch := parts(problem, candidate).mismatch:  # more of the same rows leave it as it is
        validation += mismatch - parts(problem, later).mismatch
    like = validation - mismatch
    end = max(asymptotic_error(problem, later, problem.metric, train, like), least) + mismatch
    end = min(end, validation)
    by_split = problem.score([later]).errors[1, 0]
    wildness = np.log(max(1, validation / max(np.nanmedian(by_split), end, 1e-300)))
    return _Errors(train, validation, end, wildness)


def _extrapolated(
    problem: Problem, candidate: Candidate, later: Candidate, share: float, now: float, se: float
) -> Forecast:
    """Return the error of `later` once its training rows are only this share of all.

    `now` and `se` are the candidate's validation error and its standard error.
    """
    errors = _errors(problem, candidate, later) if now > 0 else None
    if errors is None:
        return Forecast(float(now), float(now), float(now), float(0 * now))
    train, validation, end, wildness = errors
    if problem.splitting.in_time:  # the gap may be drift, so only what was seen to fall will fall
        variance = (validation - end) * share ** _seen_rate(problem, candidate, now, end)
    elif problem.is_parametric(candidate):  # variance falls as 1/rows, and wild fits far faster
        usual = min(validation - end, max(end - train, 0))
        variance = usual * share + (validation - end - usual) * share**2
    else:
        rate = USUAL_RATE / 4 + 0.75 * _seen_rate(problem, candidate, now, end)
        variance = (validation - end) * share**rate
    error = end + variance

    unsure = (1 - end / validation) ** 2
    spread = np.linalg.norm(
        [min(np.nan_to_num(se / now), 0.6), 0.6 * unsure, unsure * wildness, 0.04]
    )
    low, high = error * np.exp(Z80 * min(float(spread), 5) * np.array([-1, 1]))
    worst = 1 if problem.metric.is_rate else np.inf
    error, low, high = (float(min(value, worst)) for value in (error, low, high))
    return Forecast(error, low, high, float(1 - error / now))


def _diluted(problem: Problem, candidate: Candidate, factor: float) -> Candidate:
    """Return the candidate with its penalty weakened as `factor` times the rows would weaken it."""
    share, params = trained_share(problem, candidate) / factor, candidate.params
    diluted = {name: knob.diluted(params[name], share) for name, knob in candidate.knobs.items()}
    return change(problem, candidate, diluted)


def asymptotic_error(
    problem: Problem, candidate: Candidate, metric: Metric, train: float, validation: float
) -> float:
    """Return the model's error with endless rows, at the same penalty per row.

    Unlike `parts.limit`, it uses the residuals as well as the two errors.
    """
    is_loss = not metric.is_rate and (metric.row_loss is not None or metric.is_quadratic)
    found = float(np.sqrt(train * validation)) if is_loss else (train + validation) / 2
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


def _seen_rate(problem: Problem, candidate: Candidate, now: float, end: float) -> float:
    """Return r such that the error above `end` fell as rows^−r over the last doubling of rows.

    It can be 0: one nearest neighbour is just as noisy on any number of rows.
    """
    # The learning curve has its points ready.
    sizes = np.array([size for size in candidate.space.rows.values if size < candidate.rows] or [1])
    fewer = int(sizes[np.abs(np.log(2 * sizes / candidate.rows)).argmin()])
    before = mean_errors(problem, [change(problem, candidate, {"rows": fewer})], problem.metric)[
        1, 0
    ]
    if not (before > end and now > end and fewer < candidate.rows):
        return 0.0
    return float(
        np.clip(np.log((before - end) / (now - end)) / np.log(candidate.rows / fewer), 0, 1)
    )


def trained_share(problem: Problem, candidate: Candidate) -> float:
    """Return the share of the non-test rows that a split trains on; 1 if `rows` is set lower."""
    if not candidate.has_all_rows:
        return 1.0
    trained = np.mean([len(split.train) for split in problem.splitting_of(candidate).splits])
    return min(1.0, float(trained) / len(problem.splitting.rows))
