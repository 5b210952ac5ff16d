"""The verdict. docs/advice.md gives the method, and how often it is right.

It is estimated from the parts of the error, then held against what the remedies measured, and
withheld where the numbers cannot carry one.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from bvwidget.analysis.baselines import constant_error, is_exact, squared
from bvwidget.analysis.checks import findings
from bvwidget.analysis.curves import mean_errors, sweep
from bvwidget.analysis.explanations import Cause, Facts, Verdict, explanation, summary
from bvwidget.analysis.forecast import trained_share
from bvwidget.analysis.irreducible import asymptotic_error, between, irreducible_error
from bvwidget.analysis.paired import LEAST_GAIN, Outcome
from bvwidget.analysis.predictions import out_of_fold
from bvwidget.analysis.search.threshold import is_one_sided
from bvwidget.analysis.trials import Remedy, simplest, trials
from bvwidget.core.errors import InputError
from bvwidget.core.formatting import count, number
from bvwidget.core.metrics.metric import ERROR, FROM_COUNTS, convert
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem, memoized

#: A model is good if no more than this share of its error could be avoided; by has_classes.
GOOD = {False: 0.18, True: 0.26}
#: One part is "the" problem from this many times the other.
VARIANCE_RULES, BIAS_RULES = 2.0, 1.8
#: Widths of the doubtful zones around those three thresholds, at 100 rows. They shrink as 1/√rows.
DOUBT_GOOD, DOUBT_VARIANCE, DOUBT_BIAS = 0.04, 0.06, 0.68
#: At 100 rows, "both" needs this much more avoidable error than "good" allows.
DOUBT_BOTH = 0.54
#: Wild fits rule a mean, so the validation error is moved this far towards the median split's.
TOWARDS_MEDIAN = 0.16
#: A training error with this share above the floor shows bias, unless a stiffer setting gains
#: that much of the share.
HIGH_TRAIN, STIFFER_GAIN = 0.08, 0.16
#: For classes, the avoidable share is at most this much above what the metric itself could lose.
UNSEEN_SHARE = 0.06
#: By luck, the best of many models can beat the constant prediction by this many rows' error.
LUCKY_ROWS = 9
FEWEST_OF_A_CLASS = 5
#: Above this, 1 − precision or 1 − recall could be much lower at another threshold.
ONE_SIDED = 0.1
#: Classes with under this share of the constant prediction's error are as good as solved.
SOLVED = 0.04
#: A measured gain of this size overrules a verdict that it contradicts; half will do if it is sure.
DECISIVE_GAIN = 0.2
#: From this many rows, bias needs something to get under this share of the squared error.
PRECISE_ROWS, NO_BETTER = 2_000, 0.92


@dataclass(frozen=True)
class Diagnosis:
    #: "bias", "variance", "both", "good" or "unsure".
    verdict: str
    #: The numbers behind it, in one line.
    summary: str
    explanation: str
    #: Whether any model that was tried beats the constant prediction.
    has_signal: bool


@dataclass(frozen=True)
class Parts:
    """Shares of the final model's squared error."""

    bias: float
    variance: float
    #: Their sum, or less where little could be gained in the share misclassified.
    avoidable: float
    #: The share of the training error that lies above the floor.
    train_excess: float = 0


def has_signal(problem: Problem, candidate: Candidate) -> bool:
    """Whether any model that was tried beats the constant prediction by more than luck would."""
    metric = squared(problem)
    needed = 1 - min(LUCKY_ROWS / len(problem.splitting_of(candidate).rows), 0.2) - 0.002
    constant = constant_error(problem, candidate.space, metric)
    return irreducible_error(problem, candidate, metric).best < needed * constant


@memoized()
def diagnose(problem: Problem, candidate: Candidate) -> Diagnosis:
    train, validation = sweep(problem, candidate, {}).numbers[0, :2].tolist()
    constant = constant_error(problem, candidate.space, problem.metric)
    parts, tried = _parts(problem, candidate, train, validation), trials(problem, candidate)
    signal = has_signal(problem, candidate)
    if is_exact(problem, candidate):
        verdict = Verdict("good")
    elif not signal and parts.avoidable < 0.3:
        verdict = Verdict("bias", Cause.NO_SIGNAL)
    else:
        verdict = _reconciled(
            problem, candidate, _estimated(problem, candidate, parts), parts, tried
        )
    if (
        verdict.name == "good"
        and problem.metric.name in FROM_COUNTS
        and validation > 0.9 * constant
    ):
        verdict = Verdict("bias", Cause.RARE_CLASS)
    if doubt := _obstacle(problem, candidate, verdict, train, validation, constant):
        verdict = Verdict("unsure", doubt=doubt)
    named = _named(problem, verdict, tried)
    reached = sweep(problem, named.result, {}).validation[0] if named and named.result else np.nan
    facts = Facts(
        verdict,
        problem.metric,
        train,
        validation,
        constant,
        named if reached < validation else None,
        float(reached),
        problem.scoring.target_error,
        irreducible_error(problem, candidate, problem.metric).error,
        signal,
        problem.splitting.in_time,
    )
    return Diagnosis(verdict.name, summary(facts), explanation(facts), signal)


def _parts(
    problem: Problem, candidate: Candidate, shown_train: float, shown_validation: float
) -> Parts:
    metric, goal = squared(problem), problem.scoring.target_error
    train, validation = mean_errors(problem, [candidate], metric)[:, 0].tolist()
    least = irreducible_error(problem, candidate, metric).error
    missed = 0.0
    if goal is not None and shown_validation > 0:
        missed = max(1 - goal / shown_validation, 0)
        converted = convert(goal, problem.metric, metric)
        if converted is None:  # assume that squared error could fall by the same share
            own = between(problem.metric, shown_train, shown_validation)
            base = between(metric, train, validation)
            own, base = (own, base) if own > 0 else (shown_validation, validation)
            converted = base * (goal / own) ** (2 if problem.metric.name == "mae" else 1)
        least = min(least, converted)
    limit = asymptotic_error(problem, candidate, metric, train, validation)
    limit = min(max(limit, least), validation)
    median = np.nanmedian(problem.score([candidate], metric).errors[1, 0])
    typical = np.clip(
        validation ** (1 - TOWARDS_MEDIAN) * median**TOWARDS_MEDIAN, limit, validation
    )
    bias, variance = max(limit - least, 0), trained_share(problem, candidate) * (typical - limit)
    if not limit + variance > 1e-12 * constant_error(problem, candidate.space, metric):
        return Parts(0, 0, 0)
    bias, variance = bias / (limit + variance), variance / (limit + variance)
    avoidable = bias + variance
    if problem.target.has_classes:  # blunt probabilities do no harm where the classes are right
        # Shares of an error mean nothing where it is undefined or, as 1 − a profit is, negative.
        shown = problem.metric if shown_validation >= 0 else ERROR
        wrong, excess = mean_errors(problem, [candidate], shown)[1, 0], 0.0
        if wrong > SOLVED * constant_error(problem, candidate.space, shown):
            excess = 1 - irreducible_error(problem, candidate, shown).error / wrong
        avoidable = min(avoidable, max(excess, missed) + UNSEEN_SHARE)
    return Parts(bias, variance, avoidable, 1 - least / train if train > least else 0)


def _estimated(problem: Problem, candidate: Candidate, parts: Parts) -> Verdict:
    doubt = 10 / np.sqrt(len(problem.splitting_of(candidate).rows))
    excess = parts.avoidable - GOOD[problem.target.has_classes]
    balance = np.log((parts.variance + 1e-12) / (parts.bias + 1e-12))
    if excess < -DOUBT_GOOD * doubt:
        return Verdict("good")
    if excess < DOUBT_GOOD * doubt:
        return Verdict("unsure", doubt="a little could be gained, too little to be sure of")
    for name, other, lead, zone in (
        ("variance", "bias", balance - np.log(VARIANCE_RULES), DOUBT_VARIANCE),
        ("bias", "variance", -balance - np.log(BIAS_RULES), DOUBT_BIAS),
    ):
        if lead > zone * doubt:
            return Verdict(name)
        if lead > 0:
            return Verdict("unsure", doubt=f"there is {name}, and perhaps {other} too")
    if excess < DOUBT_BOTH * min(doubt, 1):
        return Verdict("unsure", doubt="some bias and some variance, and neither is clear")
    return Verdict("both")


def _reconciled(
    problem: Problem, candidate: Candidate, verdict: Verdict, parts: Parts, tried: list[Remedy]
) -> Verdict:
    """What was measured outranks what was estimated."""
    cures = {"bias": +1, "variance": -1}
    advised = [remedy for remedy in tried if remedy.is_advised]
    gains = {
        name: max((remedy.gain for remedy in advised if remedy.flexibility == way), default=0)
        for name, way in cures.items()
    }
    cured = max(gains, key=gains.__getitem__)
    decisive = [
        remedy
        for remedy in advised
        if remedy.gain >= DECISIVE_GAIN / (2 if remedy.outcome is Outcome.HELPS else 1)
    ]
    if verdict.name in ("good", "unsure") and any(map(_is_threshold, decisive)):
        return Verdict("bias", Cause.THRESHOLD)
    if verdict.name == "good" and gains[cured] >= DECISIVE_GAIN:
        return Verdict(cured)
    if verdict.name == "good" and decisive:
        return Verdict("unsure", doubt="it seems to fit, yet a remedy helps a good deal")
    if verdict.name in gains and not gains[verdict.name] and gains[cured] >= 1.5 * DECISIVE_GAIN:
        doubt = f"these point to {verdict.name}, but what helps is a cure for {cured}"
        return Verdict("unsure", doubt=doubt)
    if verdict.name in ("bias", "both") and _is_unproved(problem, candidate):
        return Verdict("unsure", doubt="there may be bias, but nothing tried does much better")
    stiffer = max((r.gain for r in tried if r.flexibility < 0 and r.gain > 0), default=0)
    is_high = parts.train_excess > max(HIGH_TRAIN, stiffer / STIFFER_GAIN)
    if verdict.name == "unsure" and is_high and not _is_unproved(problem, candidate):
        return Verdict("bias")
    return verdict


def _is_unproved(problem: Problem, candidate: Candidate) -> bool:
    """Whether, with rows enough to tell, the floor rests on some model's training error alone."""
    metric, rows = squared(problem), len(problem.splitting_of(candidate).rows)
    best = irreducible_error(problem, candidate, metric).best
    unbeaten = best > NO_BETTER * mean_errors(problem, [candidate], metric)[1, 0]
    return rows >= PRECISE_ROWS and problem.scoring.target_error is None and unbeaten


def _obstacle(
    problem: Problem,
    candidate: Candidate,
    verdict: Verdict,
    train: float,
    validation: float,
    constant: float,
) -> str:
    """Why this verdict cannot be given, if so."""
    if problem.target.has_classes:
        second = int(np.sort(problem.target.counts(problem.splitting_of(candidate).rows))[-2])
        if second < FEWEST_OF_A_CLASS:
            return f"{count(second, 'row')} of the rarer class cannot tell"
    if np.isnan(validation):
        return _why_undefined(problem, candidate)
    if verdict.name in ("variance", "both") and validation < train:
        return "it overfits by squared error, but this metric shows no gap"
    if verdict.name != "good":
        return ""
    if is_one_sided(problem.metric) and problem.positive is not None and validation > ONE_SIDED:
        return "the fit is sound, but this metric is set by the threshold"
    is_probed = irreducible_error(problem, candidate, squared(problem)).is_probed
    if not is_probed and problem.scoring.target_error is None:
        return "little variance, but bias needs a target error to be judged by"
    if any(finding.is_doubt for finding in findings(problem, candidate)):
        return "a good fit, but only if the rows and columns are as they seem"
    if validation >= constant or np.isclose(validation, constant, atol=0):
        return f"no better than the constant prediction's {number(constant)}"
    return ""


def _why_undefined(problem: Problem, candidate: Candidate) -> str:
    with suppress(InputError):  # a fit has failed
        if not problem.target.has_classes and out_of_fold(problem, candidate).values.min() <= 0:
            return "the model predicts 0 or less, where this metric is undefined"
    return "the metric is undefined on these validation rows"


def _named(problem: Problem, verdict: Verdict, tried: list[Remedy]) -> Remedy | None:
    """The remedy whose error the sentence gives."""
    if verdict.cause is Cause.THRESHOLD:
        return next(filter(_is_threshold, tried))
    gaining = [remedy for remedy in tried if remedy.gain > LEAST_GAIN]
    gaining = [remedy for remedy in gaining if remedy.is_advised] or gaining
    return simplest(problem, gaining) if gaining else None


def _is_threshold(remedy: Remedy) -> bool:
    return list(remedy.params or ()) == ["threshold"]
