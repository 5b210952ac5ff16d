"""The knob values with the lowest validation error."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bvwidget.analysis.curves import Curve, complete_errors, mean_and_se, sweep
from bvwidget.core.errors import InputError
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.knob import Knob
from bvwidget.core.problem import Problem

PASSES = 3
#: A rise of this share of the error may be a ripple on a plateau, and ends no climb.
FLAT = 0.005


def best(problem: Problem, start: Candidate) -> Candidate:
    """Search the whole grid where that is quick, else climb one knob at a time from `start`."""
    knobs = list(start.knobs.values())
    if problem.is_quick(start):
        return _best_over(problem, start, knobs)
    for _ in range(PASSES):
        before = start
        for knob in knobs:
            is_whole = knob.is_nested or not knob.flexibility or len(knobs) == 1
            start = _best_over(problem, start, [knob]) if is_whole else _climb(problem, start, knob)
        if start == before:
            break
    return start


def lowest(curve: Curve, knobs: Sequence[Knob]) -> int | None:
    """The point of a sweep with the lowest validation error; of equals, the least flexible."""
    # A point that failed on some splits was scored on the others alone, perhaps the easy ones.
    failed = np.array([status.is_failed for status in curve.statuses])
    errors = curve.validation if failed.all() else np.where(failed, np.nan, curve.validation)
    if np.isnan(errors).all() or curve.is_pending:
        return None
    tied = np.flatnonzero(errors <= np.nanmin(errors) + 1e-12 * abs(np.nanmin(errors)))
    places = np.unravel_index(tied, [len(knob.values) for knob in knobs])
    order = [place * (knob.flexibility or 1) for place, knob in zip(places, knobs, strict=True)]
    return int(tied[np.lexsort(order[::-1])[0]])


def _climb(problem: Problem, start: Candidate, knob: Knob) -> Candidate:
    """Along a knob from where it stands, in each direction until the error rises."""
    knob = knob.including(start.params[knob.name])
    low = high = knob.position(start.params[knob.name])

    def error(place: int) -> float:
        (point,) = start.vary([knob.name], [(knob.values[place],)])
        errors = complete_errors(problem, [point], problem.metric)[1, 0]
        return float(np.nan_to_num(mean_and_se(errors, 0)[0], nan=np.inf))

    def goes_on(place: int, step: int) -> bool:
        if not 0 <= place + step < len(knob.values):
            return False
        now = error(place)
        return error(place + step) <= now + FLAT * abs(now)

    while goes_on(low, -1):
        low -= 1
    while goes_on(high, +1):
        high += 1
    return _best_over(problem, start, [replace(knob, values=knob.values[low : high + 1])])


def _best_over(problem: Problem, start: Candidate, knobs: Sequence[Knob]) -> Candidate:
    curve = sweep(problem, start, {knob.name: knob.values for knob in knobs})
    point = lowest(curve, knobs)
    if point is None:
        raise InputError(
            f"{problem.metric.label} is undefined at every setting. Choose another metric."
        )
    return start.vary(curve.names, [curve.points[point]])[0]
