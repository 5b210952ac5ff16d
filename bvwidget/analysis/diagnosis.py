"""The verdict. docs/advice.md gives the method, and how often it is right."""

from dataclasses import dataclass

import numpy as np

from bvwidget.analysis.baselines import constant_error, squared
from bvwidget.analysis.curves import sweep
from bvwidget.analysis.explanations import Facts, explanation, summary
from bvwidget.analysis.forecast import trained_share
from bvwidget.analysis.irreducible import asymptotic_error, between, irreducible_error
from bvwidget.analysis.paired import Remedy, knob_remedies, mean_errors, split_errors
from bvwidget.core.evaluation.engine import Setting
from bvwidget.core.formatting import count
from bvwidget.core.metrics import ERROR, FROM_COUNTS, convert
from bvwidget.core.study import Study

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


def has_signal(study: Study, setting: Setting) -> bool:
    """Whether any model that was tried beats the constant prediction by more than luck would."""
    metric = squared(study)
    needed = 1 - min(LUCKY_ROWS / len(study.splitting.rows), 0.2) - 0.002
    return irreducible_error(study, setting, metric).best < needed * constant_error(study, metric)


def diagnose(study: Study, setting: Setting) -> Diagnosis:
    key = "diagnosis", setting.key, setting.rows, study.metric, study.scoring.target_error
    return study.engine.results.remember(key, lambda: _diagnose(study, setting), 2_000)


def _diagnose(study: Study, setting: Setting) -> Diagnosis:
    train, validation = sweep(study, setting, {}).numbers[0, :2].tolist()
    parts, signal = _parts(study, setting, train, validation), has_signal(study, setting)
    tried = knob_remedies(study, setting)
    advised = [remedy for remedy in tried if remedy.is_advised]
    if scarce := _scarce_class(study):
        verdict, doubt = "unsure", scarce
    else:
        verdict, doubt = _verdict(study, setting, parts, signal)
        if signal:
            verdict, doubt = _checked(study, setting, verdict, doubt, tried)
    if signal or verdict == "variance":
        verdict, doubt = _reconciled(verdict, doubt, advised)

    known, goal = irreducible_error(study, setting, study.metric), study.scoring.target_error
    constant = constant_error(study, study.metric)
    blind = (
        signal
        and verdict == "good"
        and study.metric.name in FROM_COUNTS
        and validation > 0.9 * constant
    )
    verdict = "bias" if blind else verdict
    in_time = study.splitting.in_time
    facts = Facts(
        verdict, doubt, train, validation, constant, known, goal, signal, blind, advised, in_time
    )
    return Diagnosis(verdict, summary(facts), explanation(facts))


def _parts(study: Study, setting: Setting, shown_train: float, shown_validation: float) -> Parts:
    metric, goal = squared(study), study.scoring.target_error
    train, validation = mean_errors(study, [setting], metric)[:, 0].tolist()
    least = irreducible_error(study, setting, metric).error
    missed = 0.0
    if goal is not None and shown_validation > 0:
        missed = max(1 - goal / shown_validation, 0)
        converted = convert(goal, study.metric, metric)
        if converted is None:  # assume that squared error could fall by the same share
            own, base = (
                between(study.metric, shown_train, shown_validation),
                between(metric, train, validation),
            )
            own, base = (own, base) if own > 0 else (shown_validation, validation)
            converted = base * (goal / own) ** (2 if study.metric.name == "mae" else 1)
        least = min(least, converted)
    end = min(max(asymptotic_error(study, setting, metric, train, validation), least), validation)
    bias, variance = max(end - least, 0), trained_share(study, setting) * (validation - end)
    if not end + variance > 1e-12 * constant_error(study, metric):
        return Parts(0, 0, 0)
    bias, variance = bias / (end + variance), variance / (end + variance)
    avoidable = bias + variance
    if study.target.has_classes:  # blunt probabilities do no harm where the classes are right
        shown = ERROR if np.isnan(shown_validation) else study.metric
        wrong = mean_errors(study, [setting], shown)[1, 0]
        excess = (
            1 - irreducible_error(study, setting, shown).error / wrong
            if wrong > SOLVED * constant_error(study, shown)
            else 0
        )
        avoidable = min(avoidable, max(excess, missed) + 0.04)
    return Parts(bias, variance, avoidable)


def _scarce_class(study: Study) -> str:
    """The reason for doubt, if no two classes have enough rows."""
    if not study.target.has_classes:
        return ""
    second = int(np.sort(study.target.counts(study.splitting.rows))[-2])
    return f"{count(second, 'row')} of the rarer class cannot tell" * (second < FEWEST_OF_A_CLASS)


def _verdict(study: Study, setting: Setting, parts: Parts, signal: bool) -> tuple[str, str]:
    """The verdict and, if it is "unsure", the reason."""
    rows, classes = study.splitting.rows, study.target.has_classes
    if not signal and parts.avoidable < 0.3:
        return "bias", ""
    doubt, good = 10 / np.sqrt(len(rows)), GOOD[classes]
    if parts.avoidable < good - DOUBT_GOOD * doubt:
        if (
            irreducible_error(study, setting, squared(study)).is_probed
            or study.scoring.target_error is not None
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
    study: Study, setting: Setting, verdict: str, doubt: str, tried: list[Remedy]
) -> tuple[str, str]:
    """Patterns in which the parts alone were often wrong, or needlessly unsure."""
    metric = squared(study)
    train, validation = split_errors(study, [setting], metric)[:, 0]
    trained, typical = np.nanmean(train), np.nanmedian(validation)
    if verdict == "both" and typical < WILD * np.nanmean(validation):
        return "unsure", "wild fits on a few splits hide how much of the error is bias"
    if verdict == "bias" and typical > WIDE_GAP * trained and study.family.is_parametric:
        return "unsure", "there seems to be bias, but the gap between them is wide too"
    measured = len(study.splitting.rows) >= PRECISE_ROWS and study.scoring.target_error is None
    if measured and irreducible_error(study, setting, metric).best > NO_BETTER * np.nanmean(
        validation
    ):
        # The floor then rests on a learner's training error alone.
        if verdict in ("bias", "both"):
            return "unsure", "there may be bias, but nothing that was tried does much better"
        return verdict, doubt
    stiffer_helps = any(remedy.flexibility < 0 and remedy.gain > 0.03 for remedy in tried)
    high = trained > HIGH_TRAIN * irreducible_error(study, setting, metric).error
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
