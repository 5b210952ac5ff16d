"""Refits on other training sets: newly generated if the truth is known, else bootstrapped."""

import numpy as np

from bvwidget.core.data.dataset import Truth
from bvwidget.core.evaluation.engine import Engine
from bvwidget.core.metrics.metric import Metric
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.decision import decide
from bvwidget.core.model.prediction import Prediction
from bvwidget.core.problem import Problem, memoized
from bvwidget.core.splitting.splits import Split, thinned
from bvwidget.params import THRESHOLDS

FLOOR_ROWS, MOST_SCORED = 20_000, 2_000


def resamples(problem: Problem, split: Split, count: int) -> list[Split]:
    """Return `count` bootstrap resamples of the split's training rows, stratified by class."""
    rng = np.random.default_rng([problem.data.seed, int(split.validation[0]), len(split.train)])
    train, y = split.train, problem.target.values[split.train]
    strata = (
        [train[y == code] for code in dict.fromkeys(y.tolist())]
        if problem.target.has_classes
        else [train]
    )
    scored = thinned(split.validation, MOST_SCORED)
    draws = (np.concatenate([rng.choice(rows, len(rows)) for rows in strata]) for _ in range(count))
    return [
        Split(rows, scored, ("resample", split.key, i), is_resample=True)
        for i, rows in enumerate(draws)
    ]


def fresh(
    problem: Problem, truth: Truth, rows: int, count: int, scored: int
) -> tuple[Engine, list[Split]]:
    """Return an engine on newly generated rows, and `count` splits with one validation set."""
    dataset = problem.table.given.dataset
    sample = [dataset.random_state] if dataset and dataset.random_state else []
    rng = np.random.default_rng([problem.data.seed, 1, rows, *sample])
    drawn = [truth.draw(size, rng) for size in (scored, *[rows] * count)]
    X, y = (np.concatenate(part) for part in zip(*drawn, strict=True))
    trains = scored + np.arange(count * rows).reshape(count, rows)
    splits = [Split(train, np.arange(scored), i) for i, train in enumerate(trains)]
    return problem.engine.on(X, y), splits


@memoized(large=True, by_scoring=False)
def many_fits(problem: Problem, candidate: Candidate, points: np.ndarray, count: int) -> Prediction:
    """Return the predictions of `count` refits at `points`: row positions, or new rows."""
    split = problem.plan(candidate).splits[0]
    if problem.truth is None:
        return problem.engine.predict_at(resamples(problem, split, count), candidate, points)
    engine, splits = fresh(problem, problem.truth, len(split.train), count, 1)
    rows = np.asarray(problem.solver(candidate).inputs.rows_or(points))
    return engine.predict_at(splits, candidate, rows)


@memoized(large=True, by_scoring=False)
def true_mean(problem: Problem, points: np.ndarray) -> np.ndarray:
    assert problem.truth is not None
    return problem.truth.mean(points)


def as_prediction(mean: np.ndarray) -> Prediction:
    """Return a Prediction from one column of numbers, or one of probabilities for each class."""
    if mean.shape[1] == 1:
        return Prediction(mean.T)
    return Prediction(mean.argmax(axis=1)[None], mean[None])


@memoized()
def bayes_error(problem: Problem, metric: Metric) -> float:
    """Return the Bayes error: that of the true function, at the best threshold for the metric."""
    truth, scoring = problem.truth, problem.scoring
    assert truth is not None
    if metric.is_squared:
        return float(metric.finish(np.array(truth.noise**2)))
    X, y = truth.draw(FLOOR_ROWS, np.random.default_rng(0))
    prediction, decisions = as_prediction(truth.mean(X)), [scoring.usual_decision()]
    if scoring.positive is not None and metric.decides and metric.row_loss is None:
        decisions += map(scoring.at, THRESHOLDS)
    return float(np.fmin.reduce([metric.error(y, decide(prediction, d))[0] for d in decisions]))
