"""Following the remedies until none helps."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from bvwidget.analysis.baselines import is_exact
from bvwidget.analysis.changes import model_text, whole_params
from bvwidget.analysis.curves import sweep
from bvwidget.analysis.diagnosis import Diagnosis, diagnose
from bvwidget.analysis.paired import LEAST_GAIN, paired_comparison
from bvwidget.analysis.remedies import promising_remedies
from bvwidget.analysis.trials import Remedy
from bvwidget.core.metrics.metric import BRIER
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem

MOST_STEPS = 12
OPTIMISM = "A validation error chosen from many is optimistic. The test set gives a fair one."


@dataclass(frozen=True)
class Step:
    remedy: str
    change: str
    candidate: Candidate
    error: float
    diagnosis: Diagnosis


@dataclass(frozen=True, eq=False)
class Improvement:
    #: Of the model that the advice leads to.
    params: dict[str, Any]
    #: The start and then each `remedy`: its `change`, and the `params`, validation `error` and
    #: `verdict` after it.
    steps: pd.DataFrame

    def __repr__(self) -> str:
        return f"{self.steps.drop(columns='params')}\n{OPTIMISM}\nparams: {self.params}"


def improve(problem: Problem, start: Candidate) -> Improvement:
    path = [first_step(problem, start)]
    while step := next_step(problem, path):
        path.append(step)
    rows = [
        (s.remedy, s.change, whole_params(start, s.candidate), s.error, s.diagnosis.verdict)
        for s in path
    ]
    steps = pd.DataFrame(rows, columns=["remedy", "change", "params", "error", "verdict"])
    return Improvement(whole_params(start, path[-1].candidate), steps)


def first_step(problem: Problem, start: Candidate) -> Step:
    return _step(problem, "start", model_text(start), start)


def next_step(problem: Problem, path: list[Step] | tuple[Step, ...]) -> Step | None:
    """The top remedy or, where none is advised, one that is likely to help."""
    if len(path) > MOST_STEPS or is_exact(problem, path[-1].candidate):
        return None
    seen = {(step.candidate.fit_key, step.candidate.decision, step.candidate.rows) for step in path}
    for remedy in promising_remedies(problem, path[-1].candidate):
        result = remedy.result
        if result is None or (result.fit_key, result.decision, result.rows) in seen:
            continue
        if remedy.is_advised or _is_likely(problem, path[-1].candidate, remedy):
            return _step(problem, remedy.remedy, remedy.change, result)
    return None


def _is_likely(problem: Problem, candidate: Candidate, remedy: Remedy) -> bool:
    """Whether it gains a standard error; or gains, and plainly sharpens the probabilities."""
    assert remedy.params and remedy.result
    # Columns and thresholds are the best of so many that they have to be advised.
    if not remedy.gain > LEAST_GAIN or remedy.params.keys() & {"features", "threshold"}:
        return False
    if remedy.gain > remedy.gain_se:
        return True
    counts = problem.target.has_classes and problem.metric.decides
    return (
        counts
        and candidate.family.has_probabilities
        and paired_comparison(problem, candidate, remedy.result, metric=BRIER).outcome.is_advised
    )


def _step(problem: Problem, remedy: str, change: str, candidate: Candidate) -> Step:
    error = float(sweep(problem, candidate, {}).validation[0])
    return Step(remedy, change, candidate, error, diagnose(problem, candidate))
