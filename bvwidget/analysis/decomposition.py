"""Squared error as bias² plus variance, from refits on resampled rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bvwidget.analysis.floor import limit
from bvwidget.analysis.predictions import covering
from bvwidget.analysis.trials import mean_errors
from bvwidget.core.engine import Setting
from bvwidget.core.metrics import BRIER, MSE, Metric
from bvwidget.core.prediction import Prediction, join
from bvwidget.core.splits import Split
from bvwidget.core.study import Study

MOST_SPLITS, MOST_SCORED = 5, 2_000
#: Refits in all, for quick models on small data and for the rest.
MANY_REFITS, FEW_REFITS = 50, 10


@dataclass(frozen=True)
class Decomposition:
    """Parts of the squared error, or for classes of the Brier score.

    With data alone, noise cannot be told from bias²: `noise` is then None, and `bias2` holds both.
    """

    bias2: float
    variance: float
    noise: float | None

    @property
    def total(self) -> float:
        return self.bias2 + self.variance + (self.noise or 0)


def unit(study: Study) -> Metric:
    """The metric that the parts add up to."""
    if study.target.has_classes:
        return BRIER
    return study.metric if study.metric.name == "half_mse" else MSE


def resamples(study: Study, setting: Setting, split: Split, count: int) -> list[Split]:
    """The split with its training rows drawn with replacement, class by class."""
    rng = np.random.default_rng([study.family.seed, int(split.validation[0]), setting.rows])
    train, y = split.train, study.target.values[split.train]
    strata = [train[y == code] for code in np.unique(y)] if study.target.has_classes else [train]
    scored = split.validation[:: 1 + len(split.validation) // MOST_SCORED]
    return [
        Split(
            np.concatenate([rng.choice(rows, len(rows)) for rows in strata]),
            scored,
            ("resample", split.key, i),
        )
        for i in range(count)
    ]


def decompose(study: Study, settings: Sequence[Setting]) -> list[Decomposition]:
    """For settings that share their rows and features. One that fails to fit gives NaN."""
    splits = covering(study.plan(settings[0]).splits)[:MOST_SPLITS]
    rows = settings[0].rows
    refits = (
        MANY_REFITS if study.solver(settings[0]).is_quick(rows) and rows <= 2_000 else FEW_REFITS
    )
    each = -(-refits // len(splits))
    drawn = [new for split in splits for new in resamples(study, settings[0], split, each)]
    parts = np.full((len(settings), len(splits), 2), np.nan)
    for i, fits in enumerate(study.engine.validation_predictions(drawn, settings)):
        for j in range(len(splits)):
            good = [fit for fit in fits[j * each : (j + 1) * each] if fit is not None]
            if len(good) > 1:
                y = study.target.values[drawn[j * each].validation]
                prediction = join(good, axis=0)
                parts[i, j] = unit(study).error(y, prediction).mean(), spread(study, prediction)
    total, variance = parts.mean(axis=1).T
    train, validation = mean_errors(study, list(settings), unit(study))
    found = []
    for i, setting in enumerate(settings):
        # Wild refits make total − variance a difference of huge numbers. But bias² + noise lies
        # between the training error and, near enough, the error with endless rows.
        most = validation[i]
        if study.family.is_parametric and variance[i] > train[i]:
            most = min(most, limit(study, setting, unit(study), train[i], validation[i]))
        bias2 = float(
            np.minimum(np.clip(total[i] - variance[i], train[i], max(most, train[i])), total[i])
        )
        found.append(Decomposition(bias2, float(total[i] - bias2), None))
    return found


def spread(study: Study, prediction: Prediction) -> float:
    """The variance between models, averaged over rows, in the unit of the decomposition."""
    variance = prediction.response.var(axis=0, ddof=1).sum(axis=1).mean()
    # For two classes, the Brier score counts only one of the two probabilities.
    return float(unit(study).finish(variance / (2 if len(study.target.classes) == 2 else 1)))
