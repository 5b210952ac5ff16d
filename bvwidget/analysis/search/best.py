"""The knob values with the lowest validation error."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from bvwidget.analysis.curves import Curve, sweep
from bvwidget.analysis.search.race import survivors
from bvwidget.analysis.search.recipes import in_batches
from bvwidget.analysis.search.results import best_of_family, skips_curves
from bvwidget.analysis.search.rounds import rounds
from bvwidget.core.errors import InputError
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.knob import Knob
from bvwidget.core.problem import Problem

PASSES = 3


def best(problem: Problem, start: Candidate) -> Candidate:
    """Return the best knob values: by grid search if that is quick, else one knob at a time."""
    knobs = list(start.knobs.values())
    if problem.is_quick(start) or len(knobs) == 1:
        return _best_over(problem, start, knobs)
    if skips_curves(problem, start):
        with suppress(InputError):
            tuned = best_of_family(problem, start, is_asked=True).params
            values = tuple(tuned[knob.name] for knob in knobs)
            if all(value in knob.values for knob, value in zip(knobs, values, strict=True)):
                start = start.vary(list(start.knobs), [values])[0]
    for _ in range(PASSES):
        before = start
        for knob in knobs:
            start = _best_over(problem, start, [_narrowed(problem, start, knob)])
        if start == before:
            break
    return start


def lowest(curve: Curve, knobs: Sequence[Knob]) -> int | None:
    """Return the index of the lowest validation error, or None. Ties go to the least flexible."""
    # A point that failed on some splits was scored on the others alone, perhaps the easy ones.
    failed = np.array([status.is_failed for status in curve.statuses])
    errors = curve.validation if failed.all() else np.where(failed, np.nan, curve.validation)
    if np.isnan(errors).all() or curve.is_pending:
        return None
    tied = np.flatnonzero(errors <= np.nanmin(errors) + 1e-12 * abs(np.nanmin(errors)))
    places = np.unravel_index(tied, [len(knob.values) for knob in knobs])
    order = [place * (knob.flexibility or 1) for place, knob in zip(places, knobs, strict=True)]
    return int(tied[np.lexsort(order[::-1])[0]])


def _narrowed(problem: Problem, start: Candidate, knob: Knob) -> Knob:
    """Return the knob with only its present value and those that survive a race."""
    batches = in_batches(problem, start.along(knob))
    left = survivors(problem, batches, len(rounds(problem))) if len(batches) > 1 else ()
    values = [setting.params[knob.name] for entrant in left for setting in entrant.batch]
    return knob.over([start.params[knob.name], *(values or knob.values)])


def _best_over(problem: Problem, start: Candidate, knobs: Sequence[Knob]) -> Candidate:
    curve = sweep(problem, start, {knob.name: knob.values for knob in knobs})
    point = lowest(curve, knobs)
    if point is None:
        raise InputError(
            f"{problem.metric.label} is undefined at every setting. Choose another metric."
        )
    return start.vary(curve.names, [curve.points[point]])[0]
