"""The verdict: the largest avoidable part of the error. docs/advice.md gives the method."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import LogisticRegression

from bvwidget.analysis.baselines import constant_error, is_exact
from bvwidget.analysis.checks import findings
from bvwidget.analysis.explanations import Reason, explanation, summary
from bvwidget.analysis.forecast import USUAL_RATE
from bvwidget.analysis.parts import Parts, floor, highest_good_error, parts
from bvwidget.analysis.predictions import out_of_fold
from bvwidget.analysis.search.threshold import is_one_sided
from bvwidget.analysis.trials import threshold_remedy
from bvwidget.core.data.finding import Kind
from bvwidget.core.errors import InputError
from bvwidget.core.metrics.metric import Needs
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.prediction import of_classes
from bvwidget.core.problem import Problem, memoized

#: Bias or variance alone is the verdict if it is more than this many times the other.
DOMINANCE = 1.25
FEWEST_OF_A_CLASS = 5


@dataclass(frozen=True)
class Diagnosis(Parts):
    """What `Evaluator.diagnose` returns. Its errors are in the metric's unit.

    Attributes
    ----------
    verdict : str
        "good", "bias", "variance", "both", "mismatch" or "unsure".
    name : str
        The verdict as the screen names it, by its cause where that is known.
    summary : str
        The sum, in one line.
    explanation : str
        The reasons for the verdict.
    has_signal : bool
        Whether any model that was tried beats the constant prediction.
    train : float
        The training error.
    validation : float
        The validation error. The next four add up to it.
    floor : float
        The least error that anything tried would have with endless rows, or a lower target.
    bias : float
        What this model would keep above the floor with endless rows.
    variance : float
        What more rows of the same kind would remove.
    mismatch : float
        What comes from validation rows that are unlike the training rows.
    """

    verdict: str
    name: str
    summary: str
    explanation: str
    has_signal: bool


@memoized()
def diagnose(problem: Problem, candidate: Candidate) -> Diagnosis:
    found = parts(problem, candidate)
    reason = _reason(problem, candidate, found)
    return Diagnosis(
        **vars(found),
        verdict=reason.verdict,
        name=reason.label,
        summary=summary(problem, candidate, reason),
        explanation=explanation(problem, candidate, reason),
        has_signal=floor(problem, candidate).has_signal,
    )


def likely_reason(problem: Problem, candidate: Candidate, growth: float) -> Reason:
    """Return the verdict to expect with `growth` times the rows, if only the variance falls."""
    found = parts(problem, candidate)
    left = found.variance / growth ** (1 if problem.is_parametric(candidate) else USUAL_RATE)
    ahead = replace(found, variance=left, validation=found.validation - found.variance + left)
    return _reason(problem, candidate, ahead)


def _reason(problem: Problem, candidate: Candidate, found: Parts) -> Reason:
    good = highest_good_error(problem, candidate)
    is_good = found.validation <= good or is_exact(problem, candidate)
    return _doubt(problem, candidate, found, is_good) or (
        Reason.GOOD if is_good else _largest_part(problem, candidate, found)
    )


def _largest_part(problem: Problem, candidate: Candidate, found: Parts) -> Reason:
    if found.mismatch > max(found.bias, found.variance):
        return Reason.DRIFT if problem.splitting.in_time else Reason.MISMATCH
    if found.variance > DOMINANCE * found.bias:
        return Reason.VARIANCE
    if found.bias <= DOMINANCE * found.variance:
        return Reason.BOTH
    moved = threshold_remedy(problem, candidate)
    gains = (remedy.gain * abs(found.validation) for remedy in moved if remedy.is_advised)
    is_set_by_threshold = (
        problem.positive is not None
        and is_one_sided(problem.metric)
        and candidate.family.has_scores
    )
    if is_set_by_threshold or any(gain > found.bias / 2 for gain in gains):
        return Reason.THRESHOLD
    is_miscalibrated = _gain_from_calibration(problem, candidate) > found.bias / 2
    return Reason.MISCALIBRATED if is_miscalibrated else Reason.BIAS


def _gain_from_calibration(problem: Problem, candidate: Candidate) -> float:
    """Return how much Platt scaling lowers the error of a user's estimator; 0 for built-in ones."""
    metric, classes = problem.metric, len(problem.target.classes)
    if Needs.PROBABILITIES not in metric.needs or candidate.family.is_ours:
        return 0
    predicted = out_of_fold(problem, candidate)
    if len(np.unique(predicted.y)) < 2:
        return 0
    logs = np.log(np.clip(predicted.prediction.shares[0], 1e-12, 1))
    model = LogisticRegression().fit(logs, predicted.y)
    scaled = of_classes(
        predicted.values[None], model.predict_proba(logs)[None], model.classes_, classes
    )
    return float(
        (metric.error(predicted.y, predicted.prediction) - metric.error(predicted.y, scaled))[0]
    )


def _doubt(problem: Problem, candidate: Candidate, found: Parts, is_good: bool) -> Reason | None:
    """Return the reason for an "unsure" verdict, or None if the verdict can be trusted."""
    rows = problem.splitting_of(candidate).rows
    if problem.target.has_classes and np.sort(problem.target.counts(rows))[-2] < FEWEST_OF_A_CLASS:
        return Reason.RARE_CLASS
    if np.isnan(found.train + found.validation):
        with suppress(InputError):  # a fit has failed
            if not problem.target.has_classes and out_of_fold(problem, candidate).values.min() <= 0:
                return Reason.NOT_POSITIVE
        return Reason.UNDEFINED
    questions = [finding for finding in findings(problem, candidate) if finding.is_doubt]
    if any(finding.kind is Kind.LEAK and finding.is_clear for finding in questions):
        return Reason.LEAK
    constant = constant_error(problem, candidate.space, problem.metric)
    if problem.target.has_classes and constant == 0:
        return Reason.ONE_SIDED
    if not is_good:
        return None
    if problem.solver(candidate).inputs.width > len(rows) and found.floor > constant / 2:
        return Reason.FEW_ROWS
    if not floor(problem, candidate).has_signal:
        return Reason.NO_SIGNAL
    if found.validation >= constant or np.isclose(found.validation, constant, atol=0):
        return Reason.AS_CONSTANT
    return Reason.QUESTION if questions else None
