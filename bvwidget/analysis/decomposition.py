"""Squared error as bias² plus variance, from refits on resampled rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bvwidget.analysis.irreducible import asymptotic_error
from bvwidget.analysis.paired import mean_errors
from bvwidget.analysis.predictions import covering
from bvwidget.analysis.resampling import bayes_error, fresh, resamples
from bvwidget.core.data.dataset import Truth
from bvwidget.core.evaluation.engine import Setting
from bvwidget.core.metrics import BRIER, MSE, Metric
from bvwidget.core.prediction import join
from bvwidget.core.splitting.splits import Split
from bvwidget.core.splitting.subsets import Plan
from bvwidget.core.study import Study

MOST_SPLITS = 5
#: A variance under this share of the training error is smaller than the noise of its bounds.
SLIGHT = 0.05
#: Refits in all, for quick models on small data and for the rest.
MANY_REFITS, FEW_REFITS = 50, 10
#: Where the truth is known: the rows that fits are scored on, and the training rows to spend.
SCORED_ROWS, FRESH_ROWS, FRESH_REFITS = 300, 20_000, (20, 400)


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


def decompose(study: Study, settings: Sequence[Setting]) -> list[Decomposition]:
    """For settings that share their rows and features. One that fails to fit gives NaN."""
    if study.truth is None:
        return _resampled(study, settings)
    keys = [("parts", setting.key, setting.rows, unit(study)) for setting in settings]
    found = {key: study.engine.results.get(key) for key in keys}
    missing = {key: setting for key, setting in zip(keys, settings, strict=True) if not found[key]}
    if missing:
        for key, parts in zip(
            missing, _exact(study, study.truth, list(missing.values())), strict=True
        ):
            found[key] = study.engine.results.put(key, parts)
    return [found[key] for key in keys]


def _exact(study: Study, truth: Truth, settings: list[Setting]) -> list[Decomposition]:
    """By definition, over many fresh training sets."""
    rows, (fewest, most) = settings[0].rows, FRESH_REFITS
    refits = (
        int(np.clip(FRESH_ROWS // rows, fewest, most))
        if study.solver(settings[0]).is_quick(rows)
        else fewest
    )
    engine, splits = fresh(study, truth, rows, refits, SCORED_ROWS)
    mean, found = truth.mean(engine.family.table.values[:SCORED_ROWS]), []
    for fits in engine.validation_predictions(splits, settings):
        good = [fit for fit in fits if fit is not None]
        bias2 = variance = np.nan
        if len(good) > 1:
            responses = join(good, axis=0).response
            variance = _squared(study, responses.var(axis=0, ddof=1))
            # The mean of finitely many fits keeps a share of their variance. Where that share
            # could explain the whole distance, no bias has been shown.
            distance, kept = (
                _squared(study, (responses.mean(axis=0) - mean) ** 2),
                variance / len(good),
            )
            bias2 = distance - kept if distance > 4 * kept else 0.0
        found.append(Decomposition(bias2, variance, bayes_error(study, truth, unit(study))))
    return found


def _resampled(study: Study, settings: Sequence[Setting]) -> list[Decomposition]:
    total, variance = _refitted(study, settings)
    train, validation = mean_errors(study, list(settings), unit(study))
    found = []
    for i, setting in enumerate(settings):
        # Wild refits make total − variance a difference of huge numbers. But bias² + noise lies
        # between the training error and, near enough, the error with endless rows.
        least, most = 0, validation[i] if variance[i] > SLIGHT * train[i] else np.inf
        if variance[i] > train[i]:
            least = train[i]
            if study.family.is_parametric:
                most = min(
                    most, asymptotic_error(study, setting, unit(study), train[i], validation[i])
                )
        bias2 = np.minimum(np.clip(total[i] - variance[i], least, max(most, train[i])), total[i])
        found.append(Decomposition(float(bias2), float(total[i] - bias2), None))
    return found


def _refitted(study: Study, settings: Sequence[Setting]) -> tuple[np.ndarray, np.ndarray]:
    """By setting: the validation error of refits on resampled rows, and their variance."""
    every, rows = covering(study.plan(settings[0]).splits), settings[0].rows
    splits, cheap = every[:MOST_SPLITS], study.solver(settings[0]).is_quick(rows) and rows <= 2_000
    each = -(-(MANY_REFITS if cheap else FEW_REFITS) // len(splits))
    drawn = [new for split in splits for new in resamples(study, split, each)]
    scored = [
        Split(split.train, new.validation, ("scored", split.key))
        for split, new in zip(splits, drawn[::each], strict=True)
    ]
    parts = np.full((len(settings), len(splits), 2), np.nan)
    for i, fits in enumerate(study.engine.validation_predictions(drawn, settings)):
        for j, split in enumerate(scored):
            good = [fit for fit in fits[j * each : (j + 1) * each] if fit is not None]
            if len(good) > 1:
                prediction = join(good, axis=0)
                parts[i, j] = (
                    unit(study).error(study.target.values[split.validation], prediction).mean(),
                    _squared(study, prediction.response.var(axis=0, ddof=1)),
                )
    total, variance = parts.mean(axis=1).T
    if sum(len(split.validation) for split in scored) < sum(len(s.validation) for s in every):
        # These rows may be harder or easier than the rest. The model itself tells by how much.
        plan = Plan(tuple(scored), ("scored", rows), single=False)
        here = study.engine.scores(plan, settings, unit(study)).errors[1].mean(axis=1)
        overall = mean_errors(study, list(settings), unit(study))[1]
        total = np.maximum(total + overall - here, variance)
    return total, variance


def _squared(study: Study, squares: np.ndarray) -> float:
    """Squared distances by row and output, as an error in the unit of the decomposition."""
    # For two classes, the Brier score counts only one of the two probabilities.
    outputs = 2 if len(study.target.classes) == 2 else 1
    return float(unit(study).finish(squares.sum(axis=1).mean() / outputs))
