"""Every model, tuned on a budget, on the same splits."""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bvwidget.analysis.changes import whole_params
from bvwidget.analysis.curves import sweep
from bvwidget.analysis.paired import paired_comparison
from bvwidget.analysis.search.results import best_of_family
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.progress import checkpoint
from bvwidget.core.evaluation.status import UNDEFINED
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.family import Family
from bvwidget.core.problem import Problem, memoized, recalled
from bvwidget.families import FAMILIES, task_of
from bvwidget.params import change, columns_for_others, portable, start

COLUMNS = ["train", "validation", "validation_se", "gain", "gain_se", "seconds"]


@dataclass(frozen=True)
class Entry:
    candidate: Candidate
    train: float = np.nan
    validation: float = np.nan
    validation_se: float = np.nan
    #: The share of the base candidate's error that it removes, on their common validation rows.
    gain: float = np.nan
    gain_se: float = np.nan
    seconds: float = np.nan
    #: The message, if it could not be scored.
    failure: str = ""


def entrants(
    problem: Problem, base: Candidate, models: Any = None, own: Family | None = None
) -> list[Candidate]:
    """Return a starting candidate for each model, with the columns and rows of `base`.

    By default the models are the built-in families that suit the problem, and the user's `own`.
    """
    if models is None:
        found = [] if base.family.is_ours else [base]
        if own is not None and not own.is_ours and not found:
            with suppress(InputError):  # the task or the metric has changed
                task_of(own, problem.target.task)
                space = problem.space(own)
                found.append(start(problem, space, portable(base, space) | {"transform": None}))
        for name in FAMILIES:
            with suppress(InputError):  # it does not suit the metric or the table
                found.append(_entrant(problem, base, name))
        return found
    if isinstance(models, str) or hasattr(models, "fit"):
        models = [models]
    if not isinstance(models, Iterable) or isinstance(models, dict) or not (models := list(models)):
        raise InputError(
            f"models must be a list of families' names or estimators; got {models!r:.80}."
        )
    return [_entrant(problem, base, model) for model in models]


def compare(
    problem: Problem, base: Candidate, firsts: list[Candidate], fit: bool = True
) -> list[Entry | None]:
    """Tune and score each candidate. With `fit=False`, return cached entries, or else None."""
    if not fit:
        return [recalled(_entry, problem, base, first) for first in firsts]
    found = {}
    for first in sorted(firsts, key=lambda first: first.family.is_slow):
        found[first] = _entry(problem, base, first)
        checkpoint(len(found) / len(firsts))
    return [found[first] for first in firsts]


def best_first(entries: Iterable[Entry | None]) -> list[Entry]:
    def order(entry: Entry) -> list[float]:
        return np.nan_to_num([-entry.gain, entry.validation], nan=np.inf, posinf=np.inf).tolist()

    return sorted(filter(None, entries), key=order)


def as_table(base: Candidate, entries: list[Entry]) -> pd.DataFrame:
    table = pd.DataFrame([[getattr(e, name) for name in COLUMNS] for e in entries], columns=COLUMNS)
    families = [entry.candidate.family for entry in entries]
    table.insert(0, "model", [f.model if f.is_ours else f.label for f in families])
    table.insert(1, "params", [whole_params(base, entry.candidate) for entry in entries])
    table.attrs["marks"] = {i: entry.failure for i, entry in enumerate(entries) if entry.failure}
    return table


def _entrant(problem: Problem, base: Candidate, model: Any) -> Candidate:
    if model is None:
        raise InputError("models holds None. Give families' names, or estimators.")
    features = {"features": columns_for_others(problem, base)} if isinstance(model, str) else {}
    return change(problem, base, {"model": model, "transform": None, **features})


@memoized()
def _tuning(problem: Problem, first: Candidate) -> tuple[Candidate, float]:
    began = time.perf_counter()
    return best_of_family(problem, first, is_asked=True), time.perf_counter() - began


@memoized()
def _entry(problem: Problem, base: Candidate, first: Candidate) -> Entry:
    try:
        candidate, seconds = _tuning(problem, first)
        curve = sweep(problem, candidate, {})
    except InputError as error:
        return Entry(first, failure=str(error))
    gain, gain_se, _ = paired_comparison(problem, base, candidate)
    if np.isnan(gain) and curve.statuses[0] is UNDEFINED:  # its mean is not comparable with others'
        return Entry(candidate, seconds=seconds, failure="The metric is undefined on some splits.")
    train, validation, _, se = curve.numbers[0].tolist()
    return Entry(candidate, train, validation, se, gain, gain_se, seconds)
