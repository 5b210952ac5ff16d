"""The part of an error that comes from validation rows that are unlike the training rows.

It takes one more error: on rows held out at random from the training side, the "train-dev" set.
"""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from bvwidget.analysis.curves import mean_errors
from bvwidget.analysis.shift import differing_columns
from bvwidget.core.data.column import WITHHELD
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.prediction import join
from bvwidget.core.problem import Problem, memoized
from bvwidget.core.splitting.splits import Split, evenly, mixed, sampled, without

#: The share of the training rows that is held out, from at most so many splits.
HELD_SHARE, MOST_SPLITS = 0.2, 5
#: Fewer splits are probed where so many rows would be trained on between them.
ENOUGH_ROWS = 20_000
#: A gap of fewer standard errors than this is chance, and counts as variance.
SURE = 2.5


class TrainDev(NamedTuple):
    #: NaN where the splits are shuffled, as the validation rows are then such a set.
    error: float = np.nan
    #: Whether the same fits do worse on the validation rows, by more than chance.
    is_lower: bool = False


def error_on_like_rows(problem: Problem, candidate: Candidate) -> float:
    """Return the train-dev error if it is surely below the validation error, and else that one."""
    validation = float(mean_errors(problem, [candidate], problem.metric)[1, 0])
    found = train_dev(problem, candidate)
    return min(found.error, validation) if found.is_lower else validation


@memoized()
def train_dev(problem: Problem, candidate: Candidate) -> TrainDev:
    """Return the error on rows that are held out at random from the training side."""
    if problem.splitting.is_random:
        return TrainDev()
    metric, y = problem.metric, problem.target.values
    every = problem.plan(candidate).splits
    errors = np.nan_to_num(problem.score([candidate]).errors[1, 0])
    # Where rows are many, only the splits that went worst: a mismatch is most likely there.
    places = evenly(len(every), MOST_SPLITS)
    worst = places[np.argsort(-errors[places])][: max(1, ENOUGH_ROWS // len(every[-1].train))]
    chosen = [i for i in sorted(worst) if len(every[i].train) >= 10]
    splits, wholes = [every[i] for i in chosen], problem.splitting_of(candidate).splits
    probes = [_with_train_dev(problem, every[i], wholes[i].train) for i in chosen]
    held, unlike = [], []
    fits = problem.engine.fits(probes, [candidate])[0]
    for split, probe, fit in zip(splits, probes, fits, strict=True):
        if fit.validation is not None:
            end = len(probe.validation) - len(split.validation)
            held.append((y[probe.validation[:end]], fit.validation[:, :end]))
            unlike.append((y[split.validation], fit.validation[:, end:]))
    if not held:
        return TrainDev()
    sides = [
        (np.concatenate([actual for actual, _ in side]), join([p for _, p in side], axis=1))
        for side in (held, unlike)
    ]
    like, other = (float(metric.error(*side)[0]) for side in sides)
    spread = np.hypot(*(metric.standard_error(*side)[0] for side in sides))
    return TrainDev(like, bool(other - like > SURE * spread))


def _with_train_dev(problem: Problem, split: Split, offered: np.ndarray) -> Split:
    """Return the split with train-dev rows at the front of its validation side.

    They are `offered` rows that it does not train on or, if those are too few, some that it does.
    """
    groups, rng = problem.groups, np.random.default_rng(problem.splitting.seeds)
    size = round(HELD_SHARE * len(split.train))
    unused = without(offered, groups.members(split.train, offered))
    if len(unused) >= size:
        held = sampled(unused, max(size, len(split.validation)))
    else:
        held = groups.tail(
            mixed(groups.leaders(split.train), problem.target, rng), split.train, size
        )
        if len(held) == len(split.train):  # they are all of one group
            held = np.sort(rng.permutation(held)[:size])
    sides = without(split.train, held), np.concatenate([held, split.validation])
    return Split(*sides, (split.key, "train-dev"))


@memoized(by_scoring=False)
def unlike_columns(problem: Problem) -> tuple[Hashable, ...]:
    """Return the columns in which the last split's sides differ, furthest first, but its clock."""
    split, clock = problem.splitting.splits[-1], problem.time_columns
    names = [c.name for c in problem.table.columns if c.left_out not in WITHHELD]
    names = [name for name in names if name not in clock]
    return differing_columns(problem, names, split.train, split.validation)
