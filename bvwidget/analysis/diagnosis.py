"""The verdict. docs/advice.md gives the method, and how often it is right."""

from dataclasses import dataclass

import numpy as np

from bvwidget.analysis.baselines import constant_error, squared
from bvwidget.analysis.checks import findings
from bvwidget.analysis.curves import sweep
from bvwidget.analysis.explanations import Facts, explanation, summary
from bvwidget.analysis.forecast import trained_share
from bvwidget.analysis.irreducible import asymptotic_error, between, irreducible_error
from bvwidget.analysis.paired import (
    Remedy,
    knob_remedies,
    mean_errors,
    split_errors,
    threshold_remedy,
)
from bvwidget.core.candidate import Candidate
from bvwidget.core.formatting import count, number
from bvwidget.core.metrics import ERROR, FROM_COUNTS, convert
from bvwidget.core.problem import Problem, memoized

#: A model is good if no more than this share of its error could be avoided; by has_classes.
GOOD = {False: 0.19, True: 0.225}
#: One part is "the" problem from this many times the other.
VARIANCE_RULES, BIAS_RULES = 2.1, 2.7
#: Widths of the doubtful zones around those three thresholds, at 100 rows. They shrink as 1/√rows.
DOUBT_GOOD, DOUBT_VARIANCE, DOUBT_BIAS = 0.04, 0.1, 0.3
#: At 100 rows, "both" needs this much more avoidable error than "good" allows.
DOUBT_BOTH = 0.55
#: By luck, the best of many models can beat the constant prediction by this many rows' error.
LUCKY_ROWS = 9
FEWEST_OF_A_CLASS = 5
#: Classes with under this share of the constant prediction's error are as good as solved.
SOLVED = 0.04
#: A measured gain of this size overrules a verdict that it contradicts.
DECISIVE_GAIN = 0.2
#: Ratios of the median split's validation error to the mean's, and to the training error; and of
#: the training error to the floor.
WILD, WIDE_GAP, HIGH_TRAIN = 0.69, 1.75, 1.16
#: From this many rows, bias needs something to get under this share of the validation error.
PRECISE_ROWS, NO_BETTER = 2_000, 0.95


@dataclass(frozen=True)
class Diagnosis:
    #: "bias", "variance", "both", "good" or "unsure".
    verdict: str
    #: The numbers behind it, in one line.
    summary: str
    explanation: str


@dataclass(frozen=True)
class Parts:
    """Shares of the final model's squared error."""

    bias: float
    variance: float
    #: Their sum, or less where little could be gained in the share misclassified.
    avoidable: float


def has_signal(problem: Problem, candidate: Candidate) -> bool:
    """Whether any model that was tried beats the constant prediction by more than luck would."""
    metric = squared(problem)
    needed = 1 - min(LUCKY_ROWS / len(problem.splitting_of(candidate).rows), 0.2) - 0.002
    return irreducible_error(problem, candidate, metric).best < needed * constant_error(
        problem, candidate.space, metric
    )


@memoized()
def diagnose(problem: Problem, candidate: Candidate) -> Diagnosis:
    train, validation = sweep(problem, candidate, {}).numbers[0, :2].tolist()
    parts, signal = _parts(problem, candidate, train, validation), has_signal(problem, candidate)
    tried = knob_remedies(problem, candidate)
    advised = [remedy for remedy in tried if remedy.is_advised]
    if scarce := _scarce_class(problem, candidate):
        verdict, doubt = "unsure", scarce
    else:
        verdict, doubt = _verdict(problem, candidate, parts, signal)
        if signal:
            verdict, doubt = _checked(problem, candidate, verdict, doubt, tried)
    if signal or verdict == "variance":
        verdict, doubt = _reconciled(verdict, doubt, advised)

    known, goal = (
        irreducible_error(problem, candidate, problem.metric),
        problem.scoring.target_error,
    )
    constant = constant_error(problem, candidate.space, problem.metric)
    blind = (
        signal
        and verdict == "good"
        and problem.metric.name in FROM_COUNTS
        and validation > 0.9 * constant
    )
    may_be_threshold = verdict in ("good", "unsure") and not scarce
    threshold = threshold_remedy(problem, candidate) if may_be_threshold else None
    if threshold and not (signal and threshold.is_advised and threshold.gain >= DECISIVE_GAIN / 2):
        threshold = None
    verdict = "bias" if blind or threshold else verdict
    if verdict == "good" and any(finding.is_doubt for finding in findings(problem, candidate)):
        verdict, doubt = "unsure", "a good fit, but only if the rows and columns are as they seem"
    if np.isnan(validation):
        verdict, doubt = "unsure", scarce or "the metric is undefined on these validation rows"
        threshold = None
    elif verdict == "good" and (validation >= constant or np.isclose(validation, constant, atol=0)):
        verdict, doubt = "unsure", f"no better than the constant prediction's {number(constant)}"
    in_time = problem.splitting.in_time
    facts = Facts(
        verdict,
        doubt,
        train,
        validation,
        constant,
        known,
        goal,
        signal,
        blind,
        advised,
        in_time,
        threshold,
    )
    return Diagnosis(verdict, summary(facts), explanation(facts))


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
            own, base = (
                between(problem.metric, shown_train, shown_validation),
                between(metric, train, validation),
            )
            own, base = (own, base) if own > 0 else (shown_validation, validation)
            converted = base * (goal / own) ** (2 if problem.metric.name == "mae" else 1)
        least = min(least, converted)
    end = min(
        max(asymptotic_error(problem, candidate, metric, train, validation), least), validation
    )
    bias, variance = max(end - least, 0), trained_share(problem, candidate) * (validation - end)
    if not end + variance > 1e-12 * constant_error(problem, candidate.space, metric):
        return Parts(0, 0, 0)
    bias, variance = bias / (end + variance), variance / (end + variance)
    avoidable = bias + variance
    if problem.target.has_classes:  # blunt probabilities do no harm where the classes are right
        # Shares of an error mean nothing where it is undefined or, as 1 − a profit is, negative.
        shown = problem.metric if shown_validation >= 0 else ERROR
        wrong = mean_errors(problem, [candidate], shown)[1, 0]
        excess = (
            1 - irreducible_error(problem, candidate, shown).error / wrong
            if wrong > SOLVED * constant_error(problem, candidate.space, shown)
            else 0
        )
        avoidable = min(avoidable, max(excess, missed) + 0.04)
    return Parts(bias, variance, avoidable)


def _scarce_class(problem: Problem, candidate: Candidate) -> str:
    """The reason for doubt, if no two classes have enough rows."""
    if not problem.target.has_classes:
        return ""
    second = int(np.sort(problem.target.counts(problem.splitting_of(candidate).rows))[-2])
    if second >= FEWEST_OF_A_CLASS:
        return ""
    return f"{count(second, 'row')} of the rarer class cannot tell"


def _verdict(problem: Problem, candidate: Candidate, parts: Parts, signal: bool) -> tuple[str, str]:
    """The verdict and, if it is "unsure", the reason."""
    rows, classes = problem.splitting_of(candidate).rows, problem.target.has_classes
    if not signal and parts.avoidable < 0.3:
        return "bias", ""
    doubt, good = 10 / np.sqrt(len(rows)), GOOD[classes]
    if parts.avoidable < good - DOUBT_GOOD * doubt:
        if (
            irreducible_error(problem, candidate, squared(problem)).is_probed
            or problem.scoring.target_error is not None
        ):
            return "good", ""
        return "unsure", "little variance, but bias needs a target error to be judged by"
    if parts.avoidable < good + DOUBT_GOOD * doubt:
        return "unsure", "a little could be gained, too little to be sure of"
    balance = np.log((parts.variance + 1e-12) / (parts.bias + 1e-12))
    if balance > np.log(VARIANCE_RULES) + DOUBT_VARIANCE * doubt:
        return "variance", ""
    if balance < -np.log(BIAS_RULES) - DOUBT_BIAS * doubt:
        return "bias", ""
    if balance > np.log(VARIANCE_RULES):
        return "unsure", "there is variance, and perhaps bias too"
    if balance < -np.log(BIAS_RULES):
        return "unsure", "there is bias, and perhaps variance too"
    if parts.avoidable < good + DOUBT_BOTH * min(doubt, 1):
        return "unsure", "some bias and some variance, and neither is clear"
    return "both", ""


def _checked(
    problem: Problem, candidate: Candidate, verdict: str, doubt: str, tried: list[Remedy]
) -> tuple[str, str]:
    """Patterns in which the parts alone were often wrong, or needlessly unsure."""
    metric = squared(problem)
    train, validation = split_errors(problem, [candidate], metric)[:, 0]
    trained, typical = np.nanmean(train), np.nanmedian(validation)
    if verdict == "both" and typical < WILD * np.nanmean(validation):
        return "unsure", "wild fits on a few splits hide how much of the error is bias"
    if verdict == "bias" and typical > WIDE_GAP * trained and candidate.family.is_parametric:
        return "unsure", "there seems to be bias, but the gap between them is wide too"
    measured = (
        len(problem.splitting_of(candidate).rows) >= PRECISE_ROWS
        and problem.scoring.target_error is None
    )
    if measured and irreducible_error(problem, candidate, metric).best > NO_BETTER * np.nanmean(
        validation
    ):
        # The floor then rests on a learner's training error alone.
        if verdict in ("bias", "both"):
            return "unsure", "there may be bias, but nothing that was tried does much better"
        return verdict, doubt
    stiffer_helps = any(remedy.flexibility < 0 and remedy.gain > 0.03 for remedy in tried)
    high = trained > HIGH_TRAIN * irreducible_error(problem, candidate, metric).error
    if verdict == "unsure" and high and not stiffer_helps:
        return "bias", ""
    return verdict, doubt


def _reconciled(verdict: str, doubt: str, advised: list[Remedy]) -> tuple[str, str]:
    """What was measured outranks what was estimated."""
    gains = {
        name: max((remedy.gain for remedy in advised if remedy.flexibility == direction), default=0)
        for name, direction in (("bias", +1), ("variance", -1))
    }
    top = max(gains, key=gains.__getitem__)
    if verdict == "good" and max((remedy.gain for remedy in advised), default=0) >= DECISIVE_GAIN:
        return (
            (top, "") if gains[top] >= DECISIVE_GAIN else ("unsure", "a remedy helps a good deal")
        )
    if verdict in gains and not gains[verdict] and gains[top] >= 1.5 * DECISIVE_GAIN:
        return "unsure", f"these point to {verdict}, but what helps is a cure for {top}"
    return verdict, doubt
