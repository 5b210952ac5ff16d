"""The same model on other training rows: fresh ones where the truth is known, else resampled."""

import numpy as np

from bvwidget.core.data.dataset import Truth
from bvwidget.core.evaluation.engine import Engine, Setting
from bvwidget.core.metrics import Metric
from bvwidget.core.prediction import Prediction
from bvwidget.core.splitting.splits import Split, thinned
from bvwidget.core.study import Study

FLOOR_ROWS, MOST_SCORED = 20_000, 2_000


def resamples(study: Study, split: Split, count: int) -> list[Split]:
    """The split with its training rows drawn with replacement, class by class."""
    rng = np.random.default_rng([study.family.seed, int(split.validation[0]), len(split.train)])
    train, y = split.train, study.target.values[split.train]
    strata = (
        [train[y == code] for code in dict.fromkeys(y.tolist())]
        if study.target.has_classes
        else [train]
    )
    scored = thinned(split.validation, MOST_SCORED)
    draws = (np.concatenate([rng.choice(rows, len(rows)) for rows in strata]) for _ in range(count))
    return [Split(rows, scored, ("resample", split.key, i)) for i, rows in enumerate(draws)]


def fresh(
    study: Study, truth: Truth, rows: int, count: int, scored: int
) -> tuple[Engine, list[Split]]:
    """An engine of new rows, with `count` training sets and one set to score them all on."""
    rng = np.random.default_rng([study.family.seed, 1, rows])
    drawn = [truth.draw(size, rng) for size in (scored, *[rows] * count)]
    X, y = (np.concatenate(part) for part in zip(*drawn, strict=True))
    trains = scored + np.arange(count * rows).reshape(count, rows)
    splits = [Split(train, np.arange(scored), i) for i, train in enumerate(trains)]
    return study.engine.on(X, y), splits


def many_fits(study: Study, setting: Setting, points: np.ndarray, count: int) -> Prediction:
    """What many refits say about row positions or made-up rows."""
    split = study.plan(setting).splits[0]
    if study.truth is None:
        return study.engine.predict_at(resamples(study, split, count), setting, points)

    def compute() -> Prediction:
        assert study.truth is not None
        engine, splits = fresh(study, study.truth, len(split.train), count, 1)
        return engine.predict_at(splits, setting, study.solver(setting).inputs.rows_or(points))

    key = "many", setting.key, setting.rows, count, hash(points.tobytes())
    return study.engine.arrays.remember(key, compute)


def as_prediction(mean: np.ndarray) -> Prediction:
    """From one column of numbers, or a column of probabilities for each class."""
    if mean.shape[1] == 1:
        return Prediction(mean.T)
    return Prediction(mean.argmax(axis=1)[None], mean[None])


def bayes_error(study: Study, truth: Truth, metric: Metric) -> float:
    """The error of predicting the truth itself."""
    if metric.is_squared:
        return float(metric.finish(np.array(truth.noise**2)))

    def compute() -> float:
        X, y = truth.draw(FLOOR_ROWS, np.random.default_rng(0))
        return float(metric.error(y, as_prediction(truth.mean(X)))[0])

    return study.engine.results.remember(("noise", metric), compute)
