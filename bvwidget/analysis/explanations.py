"""A verdict in plain words, with the numbers that the charts show."""

from dataclasses import dataclass
from enum import Enum, auto
from math import isnan

from bvwidget.analysis.trials import Remedy
from bvwidget.core.formatting import number
from bvwidget.core.metrics.metric import Metric

MEANING = {
    "bias": "The model underfits: it is too simple, or too strongly penalised, for the pattern.",
    "variance": "The model overfits: it learns the noise of its own training rows.",
    "both": "It underfits and overfits at once: it has the wrong shape, and follows the noise.",
    "good": "Little more can be had from these columns, though one that you lack might help.",
    "unsure": "The measured remedies are the better guide here.",
}
SHORT_NAMES = {"half_mse": "cost J", "mse": "MSE", "rmse": "RMSE", "mae": "MAE"}


class Cause(Enum):
    """Of bias that does not lie in the model's shape."""

    NO_SIGNAL = auto()
    THRESHOLD = auto()
    #: It has found the signal, yet hardly ever names a rare class.
    RARE_CLASS = auto()


@dataclass(frozen=True)
class Verdict:
    name: str
    cause: Cause | None = None
    #: Why it is "unsure".
    doubt: str = ""


@dataclass(frozen=True)
class Facts:
    """Errors are in the metric on screen."""

    verdict: Verdict
    metric: Metric
    train: float
    validation: float
    constant: float
    #: A change that lowers the validation error, and to what.
    remedy: Remedy | None
    reached: float
    goal: float | None
    floor: float
    #: Whether any model beats the constant prediction.
    has_signal: bool
    #: Whether the validation rows come later in time than the training rows.
    in_time: bool


def summary(facts: Facts) -> str:
    t, v, verdict = number(facts.train), number(facts.validation), facts.verdict
    unit, constant = f"({_metric_name(facts)})", number(facts.constant)
    both = f"Train {t} and validation {v} {unit}"
    if verdict.cause is Cause.NO_SIGNAL:
        return _no_signal(facts)
    if verdict.cause is Cause.THRESHOLD:
        return f"{both} are high because of the threshold: {_reach(facts)}."
    if verdict.cause is Cause.RARE_CLASS:
        return f"{both} are no better, or hardly, than the constant's {constant}."
    if verdict.name == "unsure":
        return f"Train {t}, validation {v} {unit}: {verdict.doubt}."
    if verdict.name == "good":
        subject = f"Validation {v} ({_metric_name(facts)}; train {t})"
        if not facts.remedy:
            return f"{subject} is as low as anything that was tried."
        if facts.validation > 1.3 * facts.reached >= 0:
            return f"{subject} is small beside the constant's {constant}."
        return f"{subject} is near the best that was tried: {_reach(facts)}."
    lowest = facts.goal if _cites_goal(facts) else facts.reached if facts.remedy else None
    gap, high = facts.validation > 1.2 * facts.train, lowest is not None and facts.train > lowest
    if verdict.name == "variance" and gap:
        return f"Validation {v} is far above train {t} {unit}; {_reach(facts)}."
    if verdict.name == "bias" and high:
        return f"{both} are both high: {_reach(facts)}."
    if verdict.name == "both" and gap and high:
        return f"Train {t} {unit} is high, and validation {v} is far above it; {_reach(facts)}."
    return f"Train is {t} and validation {v} {unit}, while {_reach(facts)}."


def explanation(facts: Facts) -> str:
    first, verdict = summary(facts), facts.verdict
    if verdict.cause is Cause.NO_SIGNAL:
        return f"{first} Train is {number(facts.train)} and validation {number(facts.validation)}."
    if verdict.cause is Cause.THRESHOLD:
        return f"{first} The model ranks the rows well, but names one of the classes too seldom."
    if verdict.cause is Cause.RARE_CLASS:
        return (
            f"{first} The model can rank the rows, but hardly ever names a rare class. Lower the "
            "threshold, judge it by roc_auc, or find stronger features."
        )
    constant = f"The constant prediction gets {number(facts.constant)}."
    more = [MEANING[verdict.name]]
    if not isnan(facts.constant):
        more.append(constant if facts.has_signal else _no_signal(facts))
    if facts.in_time and verdict.name in ("variance", "both"):
        more.append("The validation rows come later, so the gap may also be drift over time.")
    if facts.remedy and facts.remedy.change not in first:
        more.append(f"Of what was tried, {facts.remedy.change} gets {number(facts.reached)}.")
    if facts.goal is not None and min(facts.floor, facts.validation) > facts.goal:
        more.append("No model of these columns reached your target, so it may take new features.")
    return " ".join([first, *more])


def _metric_name(facts: Facts) -> str:
    return SHORT_NAMES.get(facts.metric.name, facts.metric.label)


def _cites_goal(facts: Facts) -> bool:
    lowest = facts.reached if facts.remedy else facts.validation
    return facts.goal is not None and facts.goal < lowest and not facts.verdict.cause


def _reach(facts: Facts) -> str:
    if facts.goal is not None and _cites_goal(facts):
        return f"your target is {number(facts.goal)}"
    if not facts.remedy:
        return "nothing that was tried does better"
    remedy, params = facts.remedy, facts.remedy.params or {}
    name = remedy.change
    if remedy.result and "model" in params:  # its settings stand beside Apply
        name = remedy.result.family.label + (" on all rows" if "rows" in params else "")
    return f"{name} gets {number(facts.reached)}"


def _no_signal(facts: Facts) -> str:
    constant = f"{number(facts.constant)} ({_metric_name(facts)})"
    return f"No model beats the constant prediction, {constant}: new features are needed."
