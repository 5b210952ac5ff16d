"""The knob values with the lowest validation error."""

from collections.abc import Sequence

import numpy as np

from bvwidget.analysis.curves import Curve, sweep
from bvwidget.core.candidate import Candidate
from bvwidget.core.errors import InputError
from bvwidget.core.knob import Knob
from bvwidget.core.problem import Problem

PASSES = 3


def best(problem: Problem, start: Candidate) -> Candidate:
    """Search the whole grid where that is quick, else one knob at a time from `start`."""
    knobs = list(start.knobs.values())
    if problem.is_quick(start):
        return _best_over(problem, start, knobs)
    for _ in range(PASSES):
        before = start
        for knob in knobs:
            start = _best_over(problem, start, [knob])
        if start == before:
            break
    return start


def lowest(curve: Curve, knobs: Sequence[Knob]) -> int | None:
    """The point of a sweep with the lowest validation error; of equals, the least flexible."""
    # A point that failed on some splits was scored on the others alone, perhaps the easy ones.
    failed = np.array([status.is_failed for status in curve.statuses])
    errors = curve.validation if failed.all() else np.where(failed, np.nan, curve.validation)
    if np.isnan(errors).all():
        return None
    tied = np.flatnonzero(errors <= np.nanmin(errors) + 1e-12 * abs(np.nanmin(errors)))
    places = np.unravel_index(tied, [len(knob.values) for knob in knobs])
    order = [place * (knob.flexibility or 1) for place, knob in zip(places, knobs, strict=True)]
    return int(tied[np.lexsort(order[::-1])[0]])


def _best_over(problem: Problem, start: Candidate, knobs: Sequence[Knob]) -> Candidate:
    curve = sweep(problem, start, {knob.name: knob.values for knob in knobs})
    point = lowest(curve, knobs)
    if point is None:
        raise InputError(
            f"{problem.metric.label} is undefined at every setting. Choose another metric."
        )
    return start.vary(curve.names, [curve.points[point]])[0]
