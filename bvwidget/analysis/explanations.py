"""A verdict in plain words, with the numbers that the charts show."""

from enum import Enum
from math import isnan

from bvwidget.analysis.baselines import baselines, without_rounding
from bvwidget.analysis.changes import model_text
from bvwidget.analysis.curves import mean_errors
from bvwidget.analysis.mismatch import unlike_columns
from bvwidget.analysis.paired import LEAST_GAIN
from bvwidget.analysis.parts import Parts, as_shown, floor, highest_good_error, parts, searched
from bvwidget.analysis.search.recipes import eligible
from bvwidget.analysis.trials import simplest, trials
from bvwidget.core.formatting import listing, number
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem

SHORT_NAMES = {"half_mse": "cost J", "mse": "MSE", "rmse": "RMSE", "mae": "MAE"}


class Reason(Enum):
    """A verdict, its name on screen, and what it means."""

    GOOD = "good", "Good fit", "Its error is near the floor, so little of it is avoidable."
    BIAS = "bias", "High bias", "The model underfits: it is too simple, or too strongly penalised."
    THRESHOLD = (
        "bias",
        "Wrong threshold",
        "Another threshold would remove much of it.",
    )
    MISCALIBRATED = (
        "bias",
        "Miscalibrated",
        "The probabilities are miscalibrated. Drop any class weights, or wrap the model in "
        "CalibratedClassifierCV.",
    )
    VARIANCE = (
        "variance",
        "High variance",
        "The model overfits: it learns its training rows' noise.",
    )
    BOTH = "both", "High bias and variance", "It has the wrong shape, and follows the noise too."
    MISMATCH = (
        "mismatch",
        "Data mismatch",
        "The model does well on new rows like those that it was trained on, but the validation "
        "rows are unlike them. More of the same will not help: train on rows like the ones that "
        "matter.",
    )
    DRIFT = (
        "mismatch",
        "Drift",
        "The model does well on new rows of its own period, but later rows drift away. More old "
        "rows will not help: train on recent ones, or predict the change from the last value.",
    )
    NO_SIGNAL = (
        "unsure",
        "No signal",
        "No model beats the constant by more than luck: find new features.",
    )
    FEW_ROWS = "unsure", "Too few rows", "For so many columns, there are too few rows to tell."
    AS_CONSTANT = "unsure", "Unsure", "This is no better than the constant prediction."
    QUESTION = "unsure", "Unsure", "It is a good fit only if the rows and columns are as they seem."
    LEAK = "unsure", "Unsure", "A column in use gives the target away, so this proves nothing."
    ONE_SIDED = "unsure", "Unsure", "Always naming one class is perfect by this metric. Try F1."
    RARE_CLASS = "unsure", "Unsure", "The rarer class has too few rows to tell."
    NOT_POSITIVE = (
        "unsure",
        "Unsure",
        "The model predicts 0 or less, where the metric is undefined.",
    )
    UNDEFINED = "unsure", "Unsure", "The metric is undefined on these rows."

    def __init__(self, verdict: str, label: str, meaning: str) -> None:
        self.verdict, self.label, self.meaning = verdict, label, meaning


def summary(problem: Problem, candidate: Candidate, reason: Reason) -> str:
    """Return one line: the error as a sum of its parts, or the reason for an "unsure" verdict."""
    found = as_shown(problem, candidate, parts(problem, candidate))
    unit = SHORT_NAMES.get(problem.metric.name, problem.metric.label)
    total = f"Validation {number(found.validation)} ({unit})"
    if reason.verdict == "unsure":
        return f"{total}. {reason.meaning}"
    cause = f" {reason.meaning}" * (reason is Reason.THRESHOLD)
    return f"{total} = {_terms(found)}.{cause}"


def explanation(problem: Problem, candidate: Candidate, reason: Reason) -> str:
    """Return the summary, what it means, and where each of its numbers comes from."""
    found = as_shown(problem, candidate, parts(problem, candidate))
    first = summary(problem, candidate, reason)
    sentences = [first, reason.meaning * (reason.meaning not in first)]
    if isnan(found.validation):
        return " ".join(filter(None, sentences))
    if found.mismatch and (columns := unlike_columns(problem)):
        sentences.append(f"The validation rows differ most in {listing(columns, 3)}.")
    good = float(without_rounding(problem, candidate.space, highest_good_error(problem, candidate)))
    sentences.append(
        f"Train is {number(found.train)}. With endless rows the error would end at floor + bias, "
        f"{number(found.floor + found.bias)}. "
        f"A good fit has a validation error of up to {number(good)}."
    )
    sentences += [_about_floor(problem, candidate), _best_remedy(problem, candidate)]
    for name, level in baselines(problem, candidate.space).items():
        beats = ", which beats this model" * (level < found.validation)
        sentences.append("" if isnan(level) else f"The {name} gets {number(level)}{beats}.")
    return " ".join(filter(None, sentences))


def _terms(found: Parts) -> str:
    terms = (f"{name} {part}" for name, part in found.as_written().items())
    return " + ".join(terms).removesuffix(" + mismatch 0")


def _about_floor(problem: Problem, candidate: Candidate) -> str:
    least, target = floor(problem, candidate), problem.scoring.target_error
    firsts = (
        first for each in searched(problem, candidate) for first in eligible(problem, each, False)
    )
    tried = ", ".join(dict.fromkeys(one.family.label for one in (candidate, *firsts)))
    if target is not None and target < least.error:
        return f"The floor is your target. None of {tried} reaches it, so it may take new features."
    if least.model is None:
        return f"No model beats the constant by more than luck would. Tried: {tried}."
    wider = " with every column" * (len(least.model.features) > len(candidate.features))
    best = model_text(least.model) + wider
    return f"The floor is where {best} would end with endless rows. Tried: {tried}."


def _best_remedy(problem: Problem, candidate: Candidate) -> str:
    advised = [r for r in trials(problem, candidate) if r.is_advised and r.gain > LEAST_GAIN]
    remedy = simplest(problem, advised) if advised else None
    if remedy is None or remedy.result is None:
        return ""
    reached = mean_errors(problem, [remedy.result], problem.metric)[1, 0]
    return f"On the same splits, {remedy.change} gets {number(reached)}."
