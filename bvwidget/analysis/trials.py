"""Changes to a model, each one measured: of its knobs, threshold, target, columns or family."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bvwidget.analysis.changes import change_text, params_between
from bvwidget.analysis.curves import complete_errors, mean_and_se, mean_errors
from bvwidget.analysis.paired import Outcome, paired_comparison
from bvwidget.analysis.search.race import is_cheap
from bvwidget.analysis.search.results import best_of_family, finalists, skips_curves
from bvwidget.analysis.search.threshold import other_thresholds
from bvwidget.core.errors import InputError
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.knob import Knob, is_number
from bvwidget.core.problem import Problem, memoized
from bvwidget.params import can_use_calendar, change, log_transform

#: A nearer or simpler change is offered if it takes this share of the best one's gain.
MOST_OF_THE_GAIN = 0.8
#: And a knob's step leaves at most this much more error than its best value does.
NEAR_BEST = 0.05


@dataclass(frozen=True)
class Remedy:
    remedy: str
    params: dict[str, Any] | None
    #: The share of the validation error that it removes.
    gain: float
    gain_se: float
    outcome: Outcome
    #: The change as text or, if it is untested, the reason.
    change: str
    #: The candidate that the params give.
    result: Candidate | None = None
    #: +1 if it makes the model fit more closely, −1 if less, else 0.
    flexibility: int = 0

    @classmethod
    def untested(cls, remedy: str, why: str) -> Remedy:
        return cls(remedy, None, np.nan, np.nan, Outcome.UNTESTED, why)

    @property
    def is_advised(self) -> bool:
        return self.outcome.is_advised


def tried(
    problem: Problem, candidate: Candidate, name: str, changes: dict[str, Any], flexibility: int = 0
) -> Remedy:
    try:
        result = change(problem, candidate, changes)
    except InputError as error:  # it is past a limit
        return Remedy.untested(name, str(error))
    found = paired_comparison(problem, candidate, result)
    return Remedy(name, changes, *found, change_text(candidate, result), result, flexibility)


def simplest(problem: Problem, remedies: Sequence[Remedy]) -> Remedy:
    """Return the first remedy that is about as good as the best. Give them simplest first."""
    best = max(remedies, key=lambda remedy: np.nan_to_num(remedy.gain, nan=-np.inf))
    for remedy in remedies[: remedies.index(best)]:
        near = remedy.gain >= MOST_OF_THE_GAIN * best.gain and remedy.is_advised >= best.is_advised
        if not (near and remedy.result and best.result):
            continue
        if not paired_comparison(problem, remedy.result, best.result).outcome.is_advised:
            return remedy
    return best


@memoized()
def trials(problem: Problem, candidate: Candidate) -> list[Remedy]:
    """Return the remedies that the diagnosis cites, single changes first, without slow curves."""
    single = threshold_remedy(problem, candidate)
    if not skips_curves(problem, candidate):
        single = [*calendar_remedy(problem, candidate), *single, *knob_remedies(problem, candidate)]
        single += log_remedy(problem, candidate)
    return [*by_gain(single), *searched_remedies(problem, candidate)]


def by_gain(remedies: Iterable[Remedy]) -> list[Remedy]:
    return sorted(remedies, key=lambda remedy: -np.nan_to_num(remedy.gain))


def recipes_to_beat(problem: Problem, candidate: Candidate) -> list[Candidate]:
    """Return the search's finalists and, if `skips_curves`, the candidate's own family tuned."""
    found = list(finalists(problem, candidate))
    if skips_curves(problem, candidate):
        with suppress(InputError):  # it fails at every setting
            found.append(
                best_of_family(problem, change(problem, candidate, {"rows": None}), is_asked=False)
            )
    return list(dict.fromkeys(found))


@memoized()
def searched_remedies(problem: Problem, candidate: Candidate) -> list[Remedy]:
    """Return remedies from the search: the same family tuned, then the best other family.

    The first is left out if it is a one-knob change that `knob_remedies` already covers.
    """
    own, others = [], []
    for recipe in recipes_to_beat(problem, candidate):
        remedy = recipe_remedy(problem, candidate, recipe)
        if recipe.family is not candidate.family:
            others.append(remedy)
        elif len(remedy.params or ()) > is_cheap(problem, candidate):
            own.append(remedy)
    return [*own, simplest(problem, others)] if others else own


def recipe_remedy(problem: Problem, candidate: Candidate, recipe: Candidate) -> Remedy:
    changes = params_between(candidate, recipe)
    if recipe.family is not candidate.family:
        return tried(problem, candidate, "another model", changes)
    if candidate.asked_threshold is not None:
        changes.pop("threshold", None)  # the user set it for this model
    return tried(problem, candidate, "tuned settings", changes)


@memoized()
def knob_remedies(problem: Problem, candidate: Candidate) -> list[Remedy]:
    """Return a remedy for each knob and direction.

    It takes the best value or, towards more flexibility, the nearest that is almost as good.
    """
    found, now = [], mean_errors(problem, [candidate], problem.metric)[1, 0]
    for knob in candidate.knobs.values():
        curve = complete_errors(problem, candidate.along(knob), problem.metric)[1]
        for name, values, flexibility in directions(knob, candidate.params[knob.name]):
            if not values:
                continue
            errors = mean_and_se(curve[[knob.position(value) for value in values]], 0)[0]
            errors = np.nan_to_num(errors, nan=np.inf)
            chosen, best = 0, errors.min()
            if best < now:
                looser = flexibility is not None and flexibility >= 0
                slack = min((1 - MOST_OF_THE_GAIN) * (now - best), NEAR_BEST * abs(best))
                chosen = int((errors <= best + (slack if looser else 0)).argmax())
            changes = {knob.name: values[chosen]}
            found.append(tried(problem, candidate, name, changes, flexibility or 0))
    return found


def threshold_remedy(problem: Problem, candidate: Candidate) -> list[Remedy]:
    found = [
        tried(problem, candidate, "another threshold", {"threshold": threshold})
        for threshold in other_thresholds(problem, candidate)
    ]
    # Among so many, one wins on most splits by luck.
    lucky = Outcome.PROBABLY
    return [replace(r, outcome=Outcome.NOT_SHOWN) if r.outcome is lucky else r for r in found]


def log_remedy(problem: Problem, candidate: Candidate) -> list[Remedy]:
    if candidate.setup.transform:
        return [tried(problem, candidate, "the plain target", {"transform": None})]
    if (transform := log_transform(problem)) is None:
        return []
    return [tried(problem, candidate, "a log target", {"transform": transform})]


def calendar_remedy(problem: Problem, candidate: Candidate) -> list[Remedy]:
    if candidate.setup.calendar or not can_use_calendar(problem, candidate):
        return []
    return [tried(problem, candidate, "calendar features", {"calendar": True}, +1)]


def directions(knob: Knob, value: Any) -> list[tuple[str, list[Any], int | None]]:
    """Return (name, values nearest first, flexibility) for each way to move a knob from `value`.

    The flexibility is None if the values have no order.
    """
    knob = knob.including(value)
    here = knob.position(value)
    if not (knob.is_ordered(value) and any(map(is_number, knob.values))):
        return [(f"another {knob.label}", [*knob.values[:here], *knob.values[here + 1 :]], None)]
    lower, higher = knob.moves or (f"lower {knob.label}", f"higher {knob.label}")
    above = [other for other in knob.values[here + 1 :] if knob.is_ordered(other)]
    return [
        (lower, list(knob.values[:here][::-1]), -knob.flexibility),
        (higher, above, knob.flexibility),
    ]
