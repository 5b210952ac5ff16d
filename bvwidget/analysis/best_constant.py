"""The constant prediction with the lowest error under any metric, found by search."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from math import ceil

import numpy as np

from bvwidget.core.data.target import Target
from bvwidget.core.errors import InputError
from bvwidget.core.metrics.metric import Metric
from bvwidget.core.model.prediction import Prediction
from bvwidget.core.quiet import quietly
from bvwidget.core.splitting.splits import sampled

#: The rows that one search samples, and the most splits that get a search of their own.
MOST_ROWS, MOST_SEARCHES = 20_000, 20
#: The points of the search's grid, and how many times it is refined around the best one.
POINTS, ROUNDS = 9, 5


def best_constants(
    target: Target, sides: Sequence[np.ndarray], metric: Metric
) -> Iterator[Prediction]:
    """Yield, for each set of training rows, the constant with the least error on them.

    Each is a prediction of one row; see `repeated`. For classes, the probabilities are the
    classes' shares. Among very many sets, as in leave-one-out, neighbours share one search.
    """
    if target.has_classes:
        best_class = cache(lambda counts: _best_class(np.array(counts), metric))
        yield from (best_class(tuple(target.counts(rows))) for rows in sides)
        return
    for j, rows in enumerate(sides):
        if j % ceil(len(sides) / MOST_SEARCHES) == 0:
            statistic = _best_statistic(target.values[rows], metric)
        yield _constant(statistic(target.values[rows]))


def repeated(constant: Prediction, rows: int) -> Prediction:
    """Return a one-row prediction repeated `rows` times."""
    shares = constant.probabilities
    shares = None if shares is None else np.broadcast_to(shares, (1, rows, shares.shape[2]))
    return Prediction(np.repeat(constant.values, rows, axis=1), shares)


def _constant(value: float, shares: np.ndarray | None = None) -> Prediction:
    return Prediction(np.full((1, 1), value), None if shares is None else shares[None, None])


def _best_class(counts: np.ndarray, metric: Metric) -> Prediction:
    """Return the constant class with the least error on these counts. Ties go to the commonest."""
    shares, codes = counts / counts.sum(), np.argsort(-counts, kind="stable")
    tried = [_constant(code, shares) for code in codes if counts[code]]
    if not metric.decides:
        return tried[0]
    kept = np.ceil(counts * min(1, MOST_ROWS / counts.sum())).astype(int)
    return tried[_least(np.repeat(np.arange(len(counts)), kept), tried, metric)]


def _best_statistic(y: np.ndarray, metric: Metric) -> Callable[[np.ndarray], float]:
    """Return the mean or the median, unless a search finds a better number."""
    if metric.is_quadratic:  # nothing beats the mean
        return np.mean
    found = _search(sampled(y, MOST_ROWS), metric)
    statistics: list[Callable] = [np.mean, np.median, lambda _: found]
    return statistics[_least(y, [_constant(statistic(y)) for statistic in statistics], metric)]


def _search(y: np.ndarray, metric: Metric) -> float:
    """Return the number within the range of `y` that has about the least error."""
    grid = np.unique(np.quantile(y, np.linspace(0, 1, POINTS)))
    for _ in range(ROUNDS):
        best = _least(y, [_constant(value) for value in grid], metric)
        low, found, high = grid[np.clip([best - 1, best, best + 1], 0, len(grid) - 1)]
        grid = np.unique(np.linspace([low, found], [found, high], POINTS // 2 + 1))
    return float(found)


def _least(y: np.ndarray, constants: Sequence[Prediction], metric: Metric) -> int:
    """Return the index of the constant with the least error on `y`. Ties go to the first."""

    def error(constant: Prediction) -> float:
        try:
            return metric.error(y, repeated(constant, len(y)))[0]
        except InputError:  # a user's function may refuse some, as a deviance refuses 0
            return np.nan

    with quietly():
        errors = np.array([error(constant) for constant in constants])
    errors[np.isnan(errors)] = np.inf
    return int(np.isclose(errors, errors.min(), rtol=1e-12, atol=0).argmax())
