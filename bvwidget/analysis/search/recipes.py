"""What enters the race: families, their shortlists, the calendar and a log target."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from contextlib import suppress
from itertools import product
from typing import Any

from scipy.stats import skew

from bvwidget.analysis.search.race import Batch, grows, is_cheap, survivors
from bvwidget.analysis.search.rounds import rounds
from bvwidget.core.errors import InputError
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem, memoized
from bvwidget.families import FAMILIES
from bvwidget.params import can_use_calendar, change, log_transform, start

#: A target that is never negative is also tried on a log scale from this skewness.
SKEWED = 0.7
#: Past so many splits, as of LeaveOneOut, only quick families run, and on no more rows than these.
MANY_SPLITS, MANY_SPLITS_ROWS = 25, 2_000_000


@memoized()
def eligible(problem: Problem, features: Any, is_asked: bool) -> tuple[Candidate, ...]:
    """Return each family that is worth racing on these columns, at its start, the simplest first.

    The first screen waits for its advice, so unlikely families wait until they are asked for.
    """
    firsts = []
    for family in FAMILIES.values():
        with suppress(InputError):  # it does not suit the metric, or the table is past its limits
            first = start(problem, problem.space(family), {"features": features})
            inputs, splits = problem.solver(first).inputs, len(problem.splitting_of(first).splits)
            is_quick = problem.is_quick(first) and splits * first.rows <= MANY_SPLITS_ROWS
            is_due = is_asked or family.is_promising(inputs, is_small(problem, first))
            if is_due and family.is_affordable(inputs) and (splits <= MANY_SPLITS or is_quick):
                firsts.append(first)
    return tuple(firsts)


def is_small(problem: Problem, candidate: Candidate) -> bool:
    """Whether rows and columns are so few that smooth models win, in a tenth of the time."""
    columns = len(candidate.features)
    return problem.splitting.most < (40 if columns > 5 else 200 if columns > 2 else 1_500)


@memoized()
def recipes(problem: Problem, first: Candidate, is_asked: bool) -> tuple[Batch, ...]:
    """Return a family's shortlist, plain and in each other form. An estimator stays as given.

    Unasked, a slow family has only its brief list, in one form.
    """
    if not first.family.is_ours:
        return ((first,),)
    inputs, settings = problem.solver(first).inputs, []
    is_brief = first.family.is_slow and not is_asked
    if is_brief and grows(first) and can_use_calendar(problem, first):  # it ignores what is no use
        with suppress(InputError):
            first = change(problem, first, {"calendar": True})
    listed = first.family.quick_shortlist if is_brief else first.family.shortlist
    for grid in listed(first.knobs, inputs, first.rows):
        settings += first.vary(list(grid), product(*grid.values()))
    plain = in_batches(problem, settings) or ((first,),)
    if is_brief:
        return plain
    if rounds(problem) and first.family.is_slow and not grows(first):  # a qualifying round
        plain = tuple(entrant.settings for entrant in survivors(problem, plain, 1)[:2])
    others = []
    for form, batch in product(_forms(problem, first), plain):
        with suppress(InputError):  # the calendar takes it past a limit
            changed = change(problem, batch[0], form)
            names = list(batch[0].params)
            others += changed.vary(names, (tuple(setting.params.values()) for setting in batch))
    return plain + in_batches(problem, others)


def in_batches(problem: Problem, settings: Iterable[Candidate]) -> tuple[Batch, ...]:
    """Group the settings by the fits that they share. Those past a limit are left out."""
    batches: dict[Hashable, list[Candidate]] = defaultdict(list)
    for setting in settings:
        with suppress(InputError):
            solver = problem.solver(setting)
            solver.check([setting.params], setting.rows)
            shared = None if is_cheap(problem, setting) else solver.batch_key(setting.params)
            batches[setting.setup, shared].append(setting)
    return tuple(map(tuple, batches.values()))


def _forms(problem: Problem, first: Candidate) -> list[dict[str, Any]]:
    """Return every other way to combine a form of the target with the calendar."""
    targets: list[dict[str, Any]] = [{}]
    if _is_skewed(problem):
        transform = log_transform(problem)
        has_zeros = transform == "log1p" and first.space.find("loss")
        targets.append({"loss": "poisson"} if has_zeros else {"transform": transform})
    dates = [{}, {"calendar": True}] if can_use_calendar(problem, first) else [{}]
    return [target | date for target, date in product(targets, dates)][1:]


@memoized(by_scoring=False)
def _is_skewed(problem: Problem) -> bool:
    return bool(
        log_transform(problem) and skew(problem.target.values[problem.non_test_rows]) > SKEWED
    )
