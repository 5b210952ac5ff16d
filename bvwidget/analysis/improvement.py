"""Improve: a path of a few remedies from a candidate to the best model that the search finds."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bvwidget.analysis.baselines import is_exact
from bvwidget.analysis.changes import change_text, model_text, whole_params
from bvwidget.analysis.curves import validation_error
from bvwidget.analysis.diagnosis import Diagnosis, diagnose
from bvwidget.analysis.remedies import MORE_FEATURES, ready_remedies, remedies
from bvwidget.analysis.search.race import TIE
from bvwidget.analysis.search.results import finalists, leaders, skips_curves
from bvwidget.analysis.trials import Remedy, by_gain, recipe_remedy
from bvwidget.core.evaluation.progress import watched
from bvwidget.core.formatting import number
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem

MOST_STEPS = 6
#: A searched model that gains this much is taken, even if the splits are too few to be sure.
WORTH_A_TRY = 0.02
OPTIMISM = "A validation error chosen from many is optimistic. The test set gives a fair one."


@dataclass(frozen=True)
class Step:
    remedy: str
    change: str
    candidate: Candidate
    error: float
    #: None while the search is still under way.
    diagnosis: Diagnosis | None = None


Path = tuple[Step, ...]


@dataclass(frozen=True, eq=False)
class Improvement:
    """What `Evaluator.improve` returns.

    Attributes
    ----------
    params : dict
        The params of the model that the advice leads to.
    steps : DataFrame
        The start and then each `remedy`: its `change`, and the `params`, validation `error` and
        `verdict` after it.
    stopped : bool
        Whether it was interrupted, so that `params` and `steps` are only the best so far.
    """

    params: dict[str, Any]
    steps: pd.DataFrame
    stopped: bool = False

    def __repr__(self) -> str:
        early = "Stopped early. " * self.stopped
        return f"{self.steps.drop(columns='params')}\n{early}{OPTIMISM}\nparams: {self.params}"


def improve(problem: Problem, start: Candidate) -> Improvement:
    """Follow `paths` to the end, or until the user interrupts. A slow search shows its progress."""
    from tqdm.auto import tqdm  # it is slow to import

    path: Path = (Step("start", model_text(start), start, np.nan),)
    stopped = True
    with (
        tqdm(bar_format="Improve [{elapsed}] {desc}", leave=False, delay=2, miniters=0) as bar,
        watched(lambda _: bar.update(0)),
        suppress(KeyboardInterrupt),
    ):
        for path in paths(problem, start):
            bar.set_description_str(f"{number(path[-1].error)}: {path[-1].change}", False)
        stopped = False
    rows = [
        (
            s.remedy,
            s.change,
            whole_params(start, s.candidate),
            s.error,
            s.diagnosis and s.diagnosis.verdict,
        )
        for s in path
    ]
    steps = pd.DataFrame(rows, columns=["remedy", "change", "params", "error", "verdict"])
    return Improvement(whole_params(start, path[-1].candidate), steps, stopped)


def paths(problem: Problem, start: Candidate) -> Iterator[Path]:
    """Yield the best path so far, each time that it changes. The last one is the answer."""
    first = Step("start", model_text(start), start, validation_error(problem, start))
    yield (first,)
    for round, leader in () if is_exact(problem, start) else leaders(problem, start):
        error = float(round.errors(problem, [leader], problem.metric)[0])
        # It may beat the start on few rows, and yet be worse than the start is on all of them.
        if round.growths_left and error < np.nan_to_num(first.error, nan=np.inf):
            name = f"leading on {round.rows:,} rows"
            yield first, Step(name, change_text(start, leader), leader, error)
    path: Path = (measured_step(problem, first.remedy, first.change, start),)
    while len(path) <= MOST_STEPS and (remedy := _next_remedy(problem, path)) and remedy.result:
        path = *path, measured_step(problem, remedy.remedy, remedy.change, remedy.result)
        yield path
    if len(path) == 1:
        yield path


def _next_remedy(problem: Problem, path: Path) -> Remedy | None:
    """Return the next step, or None at the end of the path.

    It is the top advised remedy within the family, else the search's best model, else a slower
    remedy such as fewer features.
    """
    here, seen = path[-1].candidate, {_identity(step.candidate) for step in path}
    if is_exact(problem, here):
        return None

    def is_new(remedy: Remedy) -> bool:
        return remedy.result is not None and _identity(remedy.result) not in seen

    def top(found: list[Remedy]) -> Remedy | None:
        advised = (r for r in found if r.is_advised and r.remedy != MORE_FEATURES)
        return next(filter(is_new, advised), None)

    remedy = top(ready_remedies(problem, here)) if len(path) < MOST_STEPS else None
    if remedy and remedy.result and remedy.result.family is here.family:
        return remedy
    # Go straight to the best family, and not by way of a second best.
    better = _better_recipe(problem, remedy.result if remedy and remedy.result else here)
    if better and is_new(direct := recipe_remedy(problem, here, better)):
        return direct
    return remedy or (None if skips_curves(problem, here) else top(remedies(problem, here)))


def _better_recipe(problem: Problem, candidate: Candidate) -> Candidate | None:
    tried = (recipe_remedy(problem, candidate, one) for one in finalists(problem, candidate, True))
    for best in by_gain(tried)[:1]:
        if best.gain > np.fmax(TIE, np.fmin(best.gain_se, WORTH_A_TRY)):
            return best.result
    return None


def _identity(candidate: Candidate) -> tuple:
    return candidate.fit_key, candidate.decision, candidate.rows


def measured_step(problem: Problem, remedy: str, change: str, candidate: Candidate) -> Step:
    error = validation_error(problem, candidate)
    return Step(remedy, change, candidate, error, diagnose(problem, candidate))
