"""A verdict in plain words, with the numbers that the charts show."""

from dataclasses import dataclass

from bvwidget.analysis.irreducible import IrreducibleError
from bvwidget.analysis.paired import Remedy
from bvwidget.core.formatting import exact, number

MEANING = {
    "bias": "The model underfits: it is too simple, or too strongly penalised, for the pattern.",
    "variance": "The model overfits: it learns the noise of its own training rows.",
    "both": "It underfits and overfits at once: it has the wrong shape, and follows the noise.",
    "good": "Little more can be had from these columns, though one that you lack might help.",
    "unsure": "The measured remedies are the better guide here.",
}


@dataclass(frozen=True)
class Facts:
    """Errors are in the metric on screen."""

    verdict: str
    doubt: str
    train: float
    validation: float
    constant: float
    floor: IrreducibleError
    goal: float | None
    #: Whether any model beats the constant prediction.
    has_signal: bool
    #: Whether the model has found the signal, yet hardly ever names a rare class.
    is_blind: bool
    advised: list[Remedy]
    #: Whether the validation rows come later in time than the training rows.
    in_time: bool
    #: Another threshold, if that is what the model lacks.
    threshold: Remedy | None

    @property
    def reachable(self) -> float:
        return self.floor.best if self.goal is None else min(self.goal, self.floor.best)


def _no_signal(facts: Facts) -> str:
    constant = number(facts.constant)
    return f"No model beats the constant prediction, {constant}: new features are needed."


def summary(facts: Facts) -> str:
    t, v, verdict = number(facts.train), number(facts.validation), facts.verdict
    constant, best = number(facts.constant), number(facts.floor.best)
    source = "the best setting tried gets" if facts.floor.is_own else "a flexible learner gets"
    beside = (
        f"{'your target is' if facts.reachable == facts.goal else source} {number(facts.reachable)}"
    )
    if facts.threshold and facts.threshold.params:
        better = number(facts.validation * (1 - facts.threshold.gain))
        return (
            f"Train {t} and validation {v} are high because of the threshold: "
            f"{exact(facts.threshold.params['threshold'])} gets {better}."
        )
    if facts.is_blind:
        return f"Train {t} and validation {v} are hardly below the constant's {constant}."
    if verdict == "bias" and not facts.has_signal:
        return _no_signal(facts)
    if verdict == "unsure":
        return f"Train {t}, validation {v}: {facts.doubt}."
    if verdict == "good" and facts.validation > 1.3 * facts.floor.best >= 0:
        return f"Validation {v} (train {t}) is tiny beside the constant's {constant}."
    if verdict == "good":
        return f"Validation {v} (train {t}) is near the best for these columns, {best}."
    gap, high = facts.validation > 1.2 * facts.train, facts.train > facts.reachable
    if verdict == "variance" and gap:
        return f"Validation {v} is far above train {t}; {beside}."
    if verdict == "bias" and high:
        return f"Train {t} and validation {v} are both high: {beside}."
    if verdict == "both" and gap and high:
        return f"Train {t} is high, and validation {v} is far above it; {beside}."
    return f"Train is {t} and validation {v}, while {beside}."


def explanation(facts: Facts) -> str:
    first, verdict = summary(facts), facts.verdict
    if facts.threshold:
        return f"{first} The model ranks the rows well, but names one of the classes too seldom."
    if facts.is_blind:
        return (
            f"{first} The model can rank the rows, but hardly ever names a rare class. Lower the "
            "threshold, judge it by roc_auc, or find stronger features."
        )
    if first == _no_signal(facts):
        return f"{first} Train is {number(facts.train)} and validation {number(facts.validation)}."
    constant = f"The constant prediction gets {number(facts.constant)}."
    more = [MEANING[verdict], constant if facts.has_signal else _no_signal(facts)]
    if facts.in_time and verdict in ("variance", "both"):
        more.append("The validation rows come later, so the gap may also be drift over time.")
    top = max(facts.advised, key=lambda remedy: remedy.gain, default=None)
    if verdict == "good" and top:
        more.append(f"A small gain is left: {top.remedy} lowers the error by {top.gain:.0%}.")
    after = facts.validation * (1 - top.gain if top else 1)
    if verdict != "good" and not facts.floor.is_own and facts.floor.best < 0.8 * after:
        more.append(
            "No single knob of this model closes the gap to the flexible learners (kernels and "
            "trees), so try Best, or another model."
        )
    if facts.goal is not None and min(facts.floor.error, facts.validation) > facts.goal:
        more.append("No model of these columns reached your target, so it may take new features.")
    return " ".join([first, *more])
