"""Squared error as bias² plus variance, from refits on resampled rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bvwidget.analysis.curves import mean_errors
from bvwidget.analysis.forecast import asymptotic_error
from bvwidget.analysis.predictions import covering
from bvwidget.analysis.resampling import bayes_error, fresh, resamples
from bvwidget.core.metrics.metric import BRIER, HALF_MSE, MSE, Metric
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.prediction import join
from bvwidget.core.problem import Problem, memoized
from bvwidget.core.splitting.splits import Split
from bvwidget.core.splitting.splitting import Plan

MOST_SPLITS = 5
#: A variance under this share of the training error is smaller than the noise of its bounds.
SLIGHT = 0.05
#: The total number of refits: for quick models on small data, and for all others.
MANY_REFITS, FEW_REFITS = 50, 10
#: For generated data: the rows to score on, the total training rows, and the range of refits.
SCORED_ROWS, FRESH_ROWS, FRESH_REFITS = 300, 20_000, (20, 400)


@dataclass(frozen=True)
class Decomposition:
    """What `Evaluator.decompose` returns: squared error, or for classes the Brier score, in parts.

    Attributes
    ----------
    bias2 : float
        The squared bias. Where `noise` is None, it holds the noise too.
    variance : float
        The spread of the predictions from one training set to another.
    noise : float or None
        None but for generated data: with data alone, noise cannot be told from bias².
    total : float
        Their sum.
    """

    bias2: float
    variance: float
    noise: float | None

    @property
    def total(self) -> float:
        return self.bias2 + self.variance + (self.noise or 0)


def unit(problem: Problem) -> Metric:
    """Return the metric that bias², variance and noise add up to."""
    if problem.target.has_classes:
        return BRIER
    return problem.metric if problem.metric == HALF_MSE else MSE


def decompose(problem: Problem, candidates: Sequence[Candidate]) -> list[Decomposition]:
    """Return a decomposition for each candidate, of NaN if it fails to fit.

    The candidates must share their rows and features.
    """
    if problem.truth is None:
        return _resampled(problem, tuple(candidates))
    return _exact(problem, tuple(candidates))


@memoized()
def _exact(problem: Problem, candidates: tuple[Candidate, ...]) -> list[Decomposition]:
    """Return decompositions against the known truth, from many newly generated training sets."""
    truth = problem.truth
    assert truth is not None
    rows, (fewest, most) = candidates[0].rows, FRESH_REFITS
    refits = (
        int(np.clip(FRESH_ROWS // rows, fewest, most))
        if problem.solver(candidates[0]).is_quick(rows)
        else fewest
    )
    engine, splits = fresh(problem, truth, rows, refits, SCORED_ROWS)
    mean, found = truth.mean(engine.data.table.values[:SCORED_ROWS]), []
    for fits in engine.fits(splits, candidates):
        good = [fit.validation for fit in fits if fit.validation is not None]
        bias2 = variance = np.nan
        if len(good) > 1:
            responses = join(good, axis=0).response
            variance = _squared(problem, responses.var(axis=0, ddof=1))
            # The mean of finitely many fits keeps a share of their variance. Where that share
            # could explain the whole distance, no bias has been shown.
            distance, kept = (
                _squared(problem, (responses.mean(axis=0) - mean) ** 2),
                variance / len(good),
            )
            bias2 = distance - kept if distance > 4 * kept else 0.0
        found.append(Decomposition(bias2, variance, bayes_error(problem, unit(problem))))
    return found


@memoized()
def _resampled(problem: Problem, candidates: tuple[Candidate, ...]) -> list[Decomposition]:
    total, variance = _refitted(problem, candidates)
    train, validation = mean_errors(problem, list(candidates), unit(problem))
    found = []
    for i, candidate in enumerate(candidates):
        # Wild refits make total − variance a difference of huge numbers. But bias² + noise lies
        # between the training error and, near enough, the error with endless rows.
        least, most = 0, validation[i] if variance[i] > SLIGHT * train[i] else np.inf
        if variance[i] > train[i]:
            least = train[i]
            if problem.is_parametric(candidate):
                most = min(
                    most,
                    asymptotic_error(problem, candidate, unit(problem), train[i], validation[i]),
                )
        bias2 = np.minimum(np.clip(total[i] - variance[i], least, max(most, train[i])), total[i])
        found.append(Decomposition(float(bias2), float(total[i] - bias2), None))
    return found


def _refitted(problem: Problem, candidates: Sequence[Candidate]) -> tuple[np.ndarray, np.ndarray]:
    """Return each candidate's validation error and prediction variance over bootstrap refits."""
    every, rows = covering(problem.plan(candidates[0]).splits), candidates[0].rows
    splits, cheap = (
        every[:MOST_SPLITS],
        problem.solver(candidates[0]).is_quick(rows) and rows <= 2_000,
    )
    each = -(-(MANY_REFITS if cheap else FEW_REFITS) // len(splits))
    drawn = [new for split in splits for new in resamples(problem, split, each)]
    scored = [
        Split(split.train, new.validation, ("scored", split.key))
        for split, new in zip(splits, drawn[::each], strict=True)
    ]
    parts = np.full((len(candidates), len(splits), 2), np.nan)
    for i, fits in enumerate(problem.engine.fits(drawn, candidates)):
        for j, split in enumerate(scored):
            some = (fit.validation for fit in fits[j * each : (j + 1) * each])
            good = [prediction for prediction in some if prediction is not None]
            if len(good) > 1:
                prediction = join(good, axis=0)
                parts[i, j] = (
                    unit(problem).error(problem.target.values[split.validation], prediction).mean(),
                    _squared(problem, prediction.response.var(axis=0, ddof=1)),
                )
    total, variance = parts.mean(axis=1).T
    if sum(len(split.validation) for split in scored) < sum(len(s.validation) for s in every):
        # These rows may be harder or easier than the rest. The model itself tells by how much.
        plan = Plan(tuple(scored), single=False)
        here = problem.engine.score(plan, candidates, unit(problem)).errors[1].mean(axis=1)
        overall = mean_errors(problem, list(candidates), unit(problem))[1]
        total = np.maximum(total + overall - here, variance)
    return total, variance


def _squared(problem: Problem, squares: np.ndarray) -> float:
    """Return the mean of squared distances, of shape (rows, outputs), in the metric `unit`."""
    # For two classes, the Brier score counts only one of the two probabilities.
    outputs = 2 if len(problem.target.classes) == 2 else 1
    return float(unit(problem).finish(squares.sum(axis=1).mean() / outputs))
