"""The threshold with the lowest validation error."""

from dataclasses import replace

import numpy as np

from bvwidget.analysis.curves import mean_and_se
from bvwidget.analysis.paired import overlap
from bvwidget.core.metrics.metric import Metric
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.decision import Threshold
from bvwidget.core.problem import Problem, memoized
from bvwidget.params import THRESHOLDS


@memoized()
def other_thresholds(problem: Problem, candidate: Candidate) -> list[float]:
    """Return the best threshold other than the present one, in a list; empty if none applies.

    The metric's default threshold is preferred if it is within a standard error of the best.
    """
    metric, usual = problem.metric, problem.scoring.usual_decision()
    if problem.positive is None or not metric.decides or is_one_sided(metric):
        return []
    if candidate.family.response_method is None:
        return []
    ours = [usual.threshold] if isinstance(usual, Threshold) and usual != candidate.decision else []
    others = [replace(candidate, decision=problem.scoring.at(t)) for t in (*ours, *THRESHOLDS)]
    others = [other for other in others if other != candidate]
    errors = problem.score(others).errors[1]
    best = int(np.nan_to_num(errors.mean(axis=1), nan=np.inf).argmin())
    behind, se = mean_and_se(errors[0] - errors[best], overlap(problem.plan(candidate)))
    return [others[0 if ours and behind <= se else best].threshold]


def is_one_sided(metric: Metric) -> bool:
    """Whether the metric is precision or recall, which an extreme threshold makes perfect."""
    return metric.name.removesuffix("_score") in ("precision", "recall")
