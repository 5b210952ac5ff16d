"""The validation error as a sum: floor + bias + variance + mismatch. See docs/advice.md."""

import math
from contextlib import suppress
from dataclasses import dataclass, fields, replace

import numpy as np

from bvwidget.analysis.baselines import constant_error, squared, without_rounding
from bvwidget.analysis.curves import complete_errors, mean_and_se, mean_errors, sweep
from bvwidget.analysis.mismatch import error_on_like_rows
from bvwidget.analysis.paired import plan_on, shared_splitting
from bvwidget.analysis.search.results import best_of_family, finalists_on
from bvwidget.core.data.table import Features
from bvwidget.core.errors import InputError
from bvwidget.core.formatting import number
from bvwidget.core.metrics.metric import Metric
from bvwidget.core.model.candidate import Candidate, SearchSpace
from bvwidget.core.problem import Problem, memoized, recalled
from bvwidget.params import columns_for_others, start, with_all_columns

#: A fit is good if no more than this share of its error is avoidable, give or take so many of the
#: floor's standard errors.
GOOD, STANDARD_ERRORS = 0.15, 2 / 3
#: Or if, for classes, no more than this share of the constant prediction's error is.
SOLVED = 0.02
#: At most this share of the best model's error is taken to go with endless rows.
MOST_VARIANCE = 0.5
#: A model's limit is at most so many times its training error.
MOST_OPTIMISM = 2
#: By luck, the best of many models can beat the constant prediction by this many rows' error.
LUCKY_ROWS = 9


@dataclass(frozen=True)
class Parts:
    """Errors in the metric on screen. The last four add up to `validation`."""

    train: float
    validation: float
    #: The least error that anything tried would have with endless rows, or a lower target.
    floor: float
    #: What this model would keep above the floor with endless rows.
    bias: float
    #: What more rows of the same kind would remove.
    variance: float
    #: What comes from validation rows that are unlike the training rows.
    mismatch: float

    @property
    def avoidable(self) -> dict[str, float]:
        return {"bias": self.bias, "variance": self.variance, "mismatch": self.mismatch}

    def as_written(self) -> dict[str, str]:
        """Return the four parts as text, rounded so that they add up as they are written."""
        digits = max(2 - math.floor(math.log10(abs(self.validation) or 1)), 0)
        exact = {"floor": self.floor, **self.avoidable}
        rounded = {name: round(part, digits) for name, part in exact.items()}
        largest = max(exact, key=exact.__getitem__)
        rounded[largest] += round(self.validation, digits) - sum(rounded.values())
        rounded["floor"] = rounded["floor"] or self.floor  # it is a line on the curves too
        return {name: number(part) for name, part in rounded.items()}


def as_shown[P: Parts](problem: Problem, candidate: Candidate, found: P) -> P:
    """Return the parts with 0 for each that only rounding keeps from it."""
    names = [field.name for field in fields(Parts)]
    errors = without_rounding(problem, candidate.space, [getattr(found, name) for name in names])
    return replace(found, **dict(zip(names, errors.tolist(), strict=True)))


@dataclass(frozen=True)
class Floor:
    error: float
    #: The model whose limit it is; None if that is the constant prediction.
    model: Candidate | None
    #: Whether any model beats the constant prediction by more than luck would.
    has_signal: bool
    #: Its standard error across the splits, as a share of it.
    spread: float = 0


@memoized()
def parts(problem: Problem, candidate: Candidate, known_floor: float | None = None) -> Parts:
    """Return the candidate's validation error, split at its limit and at the floor.

    The floor is searched for, unless it is known.
    """
    train, validation = sweep(problem, candidate, {}).numbers[0, :2].tolist()
    if not np.isfinite(validation):
        return Parts(train, *[np.nan] * 5)
    least = min(floor_line(problem, candidate) if known_floor is None else known_floor, validation)
    like = max(error_on_like_rows(problem, candidate), least)
    own = float(np.clip(limit(train, like), least, like))
    return Parts(train, validation, least, own - least, like - own, validation - like)


def limit(train: float, validation: float) -> float:
    """Return a model's error with endless rows.

    A fit is about as optimistic on its training rows as it is pessimistic on new ones, so that
    lies between the two: at √(train · validation), or at their mean if one is negative. A few
    wild predictions can swell the validation error at will, so it stays near the training error.
    """
    if np.isnan(train):
        return validation
    if min(train, validation) < 0:
        return (train + validation) / 2
    return min(math.sqrt(train * validation), MOST_OPTIMISM * train)


def floor_line(problem: Problem, candidate: Candidate) -> float:
    """Return the floor, or the user's target if that is lower."""
    target = problem.scoring.target_error
    return float(np.fmin(floor(problem, candidate).error, np.inf if target is None else target))


def floor(problem: Problem, candidate: Candidate) -> Floor:
    """Return the limit of the best thing tried. It does not depend on the candidate's knobs."""
    return _floor(problem, candidate.space, candidate.features)


def is_floor_ready(problem: Problem, candidate: Candidate) -> bool:
    return recalled(_floor, problem, candidate.space, candidate.features) is not None


@memoized()
def _floor(problem: Problem, space: SearchSpace, features: Features) -> Floor:
    first, metric = start(problem, space, {"features": features}), problem.metric
    own = _own_settings(problem, first)
    others = dict.fromkeys(finalists_on(problem, columns) for columns in searched(problem, first))
    tried = [*own, *(recipe for recipes in others for recipe in recipes)]
    errors = _comparable_errors(problem, tried, metric)
    best, constant = int(errors[1].argmin()), constant_error(problem, space, metric)
    needed = 1 - min(LUCKY_ROWS / len(problem.splitting_for(space).rows), 0.2) - 0.002
    lowest = _comparable_errors(problem, tried, squared(problem))[1].min()
    has_signal = bool(lowest < needed * constant_error(problem, space, squared(problem)))
    model, (train, validation) = tried[best], errors[:, best].tolist()
    unlike = mean_errors(problem, [model], metric)[1, 0] - error_on_like_rows(problem, model)
    like = validation - float(np.nan_to_num(unlike))
    has_signal |= bool(unlike > 0 and like < needed * constant)  # the validation rows hide it
    if not has_signal or like == np.inf or like > constant:
        return Floor(float(np.fmin(constant, like)), None, has_signal)
    # Trees and kernels can reproduce any training rows, which proves no floor far below them.
    proved = like - abs(like) * (
        MOST_VARIANCE if model.family.is_parametric else _good_share(metric)
    )
    _, mean, _, se = sweep(problem, model, {}).numbers[0].tolist()
    spread = min(abs(se / mean), 1) if mean and se > 0 else 0
    return Floor(min(max(limit(train, like), proved), like), model, has_signal, spread)


def highest_good_error(problem: Problem, candidate: Candidate) -> float:
    """Return the validation error up to which a fit is good."""
    least, metric = parts(problem, candidate).floor, problem.metric
    room = 1 / (1 - _good_share(metric)) - 1 + STANDARD_ERRORS * floor(problem, candidate).spread
    constant = constant_error(problem, candidate.space, metric)
    size = least if least >= 0 else constant - least  # a share of a negative error means nothing
    slight = SOLVED * problem.target.has_classes * abs(constant)
    return float(least + np.fmax(room * size, slight) + 1e-12 * abs(least))


def _good_share(metric: Metric) -> float:
    # A share of an error in the target's own unit is half of that share of its square.
    return GOOD / 2 if metric.name in ("rmse", "mae") else GOOD


def searched(problem: Problem, candidate: Candidate) -> list[Features | None]:
    """Return the sets of columns that the floor is searched on: the candidate's, and all."""
    widest = with_all_columns(problem, candidate)
    return list(dict.fromkeys(columns_for_others(problem, one) for one in (candidate, widest)))


def _own_settings(problem: Problem, first: Candidate) -> list[Candidate]:
    """Return the family as tuned or, for a user's estimator, the best point on its curves."""
    if first.family.is_ours:
        with suppress(InputError):  # it fails at every setting
            return [best_of_family(problem, first, is_asked=False)]
    points = [first, *(point for knob in first.knobs.values() for point in first.along(knob))]
    errors = mean_and_se(complete_errors(problem, points, problem.metric)[1], 0)[0]
    return [points[np.nan_to_num(errors, nan=np.inf).argmin()]]


def _comparable_errors(problem: Problem, models: list[Candidate], metric: Metric) -> np.ndarray:
    """Return errors by side and model, as they would be on the first model's validation rows.

    Where a model has only a sample of the rows, a few outliers can rule another's mean error.
    """

    def against_shared(one: Candidate, pair: tuple[Candidate, Candidate]) -> float:
        plan = plan_on(problem, one, shared_splitting(problem, pair))
        errors = problem.engine.score(plan, [one], metric).errors[1, 0]
        return mean_errors(problem, [one], metric)[1, 0] / mean_and_se(errors, 0)[0]

    found = np.hstack([mean_errors(problem, [model], metric) for model in models])
    for i, model in enumerate(models):
        if problem.splitting_of(model).sample != problem.splitting_of(models[0]).sample:
            pair = models[0], model
            with np.errstate(all="ignore"):
                ratio = against_shared(models[0], pair) / against_shared(model, pair)
            found[:, i] *= ratio if 0 < ratio < np.inf else 1
    found[1] = np.nan_to_num(found[1], nan=np.inf, posinf=np.inf)
    return found
