"""The search space: families, their shortlists of settings, calendar features and a log target."""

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
#: With more splits, as in LeaveOneOut, only quick families run, up to this many rows × splits.
MANY_SPLITS, MANY_SPLITS_ROWS = 25, 2_000_000


@memoized()
def eligible(problem: Problem, features: Any, is_asked: bool) -> tuple[Candidate, ...]:
    """Return a default candidate of each family worth trying on these columns, simplest first.

    Families that are unlikely to win are included only if `is_asked`, to keep the first screen
    quick.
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
    """Whether the table is so small that smooth models usually win, and are much quicker."""
    columns = len(candidate.features)
    return problem.splitting.most < (40 if columns > 5 else 200 if columns > 2 else 1_500)


@memoized()
def recipes(problem: Problem, first: Candidate, is_asked: bool) -> tuple[Batch, ...]:
    """Return a family's shortlist in batches, with its log-target and calendar variants.

    A user's estimator stays as given. Unless `is_asked`, a slow family gets only its brief list, in
    one variant.
    """
    if not first.family.is_ours:
        return ((first,),)
    inputs, settings = problem.solver(first).inputs, []
    is_brief = first.family.is_slow and not is_asked
    if is_brief and grows(first) and can_use_calendar(problem, first):  # it ignores useless columns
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
    """Return the settings grouped by the fits that they share, without those past a size limit."""
    batches: dict[Hashable, list[Candidate]] = defaultdict(list)
    for setting in settings:
        with suppress(InputError):
            solver = problem.solver(setting)
            solver.check([setting.params], setting.rows)
            shared = None if is_cheap(problem, setting) else solver.batch_key(setting.params)
            batches[setting.setup, shared].append(setting)
    return tuple(map(tuple, batches.values()))


def _forms(problem: Problem, first: Candidate) -> list[dict[str, Any]]:
    """Return the params of each variant but the plain one: log target or Poisson loss, calendar."""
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
