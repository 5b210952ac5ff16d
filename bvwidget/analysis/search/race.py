"""Racing, as in successive halving: settings are scored on growing samples, and losers dropped."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, sqrt

import numpy as np

from bvwidget.analysis.baselines import squared
from bvwidget.analysis.curves import complete_errors, mean_and_se
from bvwidget.analysis.search.rounds import Round, rounds
from bvwidget.core.errors import InputError
from bvwidget.core.metrics.metric import Metric
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.knob import is_number
from bvwidget.core.problem import Problem, memoized

#: Settings that are fitted together, the simplest first.
Batch = tuple[Candidate, ...]

#: Errors within this share of each other are equal, and the simpler setting is taken.
TIE = 0.002
#: An entrant is dropped if it trails the leader by over BEHIND paired standard errors, plus SLACK
#: of the leader's error for each remaining growth of the sample.
BEHIND, SLACK = 1.5, 0.02
#: A round's budget in fitted rows, unless the table is larger; and each fit's overhead in rows.
WORK, FIT_ROWS = 30_000, 1_500
#: The next round tries a knob from half of its best value so far to this many times it: REACH if
#: the sample grows, else SAME_ROWS_REACH.
REACH, SAME_ROWS_REACH = 2.5, 1.5
#: Quick models with no more rows than this cost too little to be dropped.
CHEAP_ROWS = 10_000


@dataclass(frozen=True)
class Entrant:
    batch: Batch
    #: Its best setting in the last round, and that one's error.
    best: Candidate
    error: float = np.inf
    #: Its error, extrapolated to all the rows.
    projected_error: float = np.inf
    reach: float = REACH

    @property
    def settings(self) -> Batch:
        """The settings still worth trying: those near the best one, or all before any round."""
        params, is_slow = self.best.params, self.best.family.is_slow
        knobs = [n for n, knob in self.best.knobs.items() if knob.flexibility > 0 or is_slow]
        ran = knobs if self.error < np.inf else []
        best = {n: params[n] for n in ran if is_number(params[n]) and params[n] >= 0}
        return tuple(
            setting
            for setting in self.batch
            if all(
                not is_number(value := setting.params[n]) or v / 2 <= value <= self.reach * v
                for n, v in best.items()
            )
        )


def is_cheap(problem: Problem, candidate: Candidate) -> bool:
    return problem.is_quick(candidate) and candidate.rows <= CHEAP_ROWS


def grows(candidate: Candidate) -> bool:
    """Whether a knob's best value grows with the rows, so that small samples underrate it."""
    return any(knob.growth for knob in candidate.knobs.values())


def tuning_metric(problem: Problem, candidate: Candidate, is_final: bool = False) -> Metric:
    """Return the metric by which the settings of one family are compared.

    Squared error replaces a count of mistakes, which is too coarse. Before the final, it also
    replaces a metric that cannot be computed on a round's splits.
    """
    metric, family = problem.metric, candidate.family
    if problem.target.has_classes and not family.has_probabilities:
        return metric
    if problem.target.has_classes and metric.decides and family.is_ours:
        return squared(problem)
    pools = problem.engine.pools(problem.splitting_of(candidate).splits, metric)
    return squared(problem) if not is_final and (pools or metric.required) else metric


@memoized()
def survivors(problem: Problem, batches: tuple[Batch, ...], done: int) -> tuple[Entrant, ...]:
    """Return the entrants of one family that are left after `done` rounds, the leader first."""
    if not done:
        return tuple(Entrant(batch, batch[0]) for batch in batches)
    round, metric = rounds(problem)[done - 1], tuning_metric(problem, batches[0][0])
    ran = [
        _run(problem, entrant, round, metric) for entrant in survivors(problem, batches, done - 1)
    ]
    if not round.growths_left:
        most = ceil(sqrt(len(ran)))
    elif grows(batches[0][0]) or problem.is_quick(
        batches[0][0]
    ):  # what it needs shows on more rows
        most = 3 if done == 1 else 2
    else:
        most = 1
    most = min(most, capacity(problem, done))
    return tuple(contenders(problem, ran, round, metric, most))


def _run(problem: Problem, entrant: Entrant, round: Round, metric: Metric) -> Entrant:
    settings = entrant.settings
    errors = round.errors(problem, settings, metric)
    best, error = settings[errors.argmin()], float(errors.min())
    growths = round.growths(best)
    reach = REACH if growths else SAME_ROWS_REACH
    return Entrant(
        entrant.batch, best, error, projected_error(entrant.error, error, growths), reach
    )


def projected_error(before: float, now: float, growths: float) -> float:
    """Extrapolate the error to all rows, if each growth gains half of what the last one did."""
    if not np.isfinite(before + now):
        return now
    return now - float(np.clip(before - now, 0, abs(now) / 4)) * (1 - 0.5**growths)


def capacity(problem: Problem, done: int) -> int:
    """Return how many entrants fit in the budget of the round that follows `done` rounds."""
    splitting, later = problem.splitting.unrepeated, rounds(problem)[done:]
    rows = later[0].rows if later else splitting.most
    fits = len(later[0].places if later else splitting.splits)
    return max(1, int(max(WORK, 0.9 * splitting.most) // (fits * (rows + FIT_ROWS))))


def contenders(
    problem: Problem, entrants: Sequence[Entrant], round: Round, metric: Metric, most: int
) -> list[Entrant]:
    """Return up to `most` entrants: the leader, then those not significantly behind it."""
    leader, *others = sorted(entrants, key=lambda entrant: entrant.projected_error)
    if leader.error == np.inf:  # this round tells nothing
        return [leader, *others]
    slack = SLACK * abs(leader.error)
    return [leader] + [
        other
        for other in others[: most - 1]
        if other.error < np.inf
        and other.projected_error - leader.projected_error
        <= slack * round.growths(other.best)
        + BEHIND * round.standard_error(problem, [leader.best, other.best], metric)
    ]


@memoized()
def winner(problem: Problem, batches: tuple[Batch, ...]) -> Candidate:
    """Return the best setting of one family, as scored on all of its rows and splits."""
    if len(batches) == len(batches[0]) == 1 or is_cheap(problem, batches[0][0]):
        finalists = list(batches)
    else:
        left = sorted(
            survivors(problem, batches, len(rounds(problem))), key=lambda e: batches.index(e.batch)
        )
        finalists = [entrant.settings for entrant in left]
    settings = [setting for batch in finalists for setting in batch]
    metric = tuning_metric(problem, settings[0], is_final=True)
    by_split = complete_errors(problem, settings, metric)[1]
    # One that is undefined on more splits was scored on the others alone, perhaps the easy ones.
    missing = np.isnan(by_split).sum(axis=1)
    errors = np.where(missing == missing.min(), mean_and_se(by_split, 0)[0], np.nan)
    if np.isnan(errors).all():
        statuses = problem.score(settings[:1]).statuses.values()
        raise InputError(max(statuses, key=lambda status: status.code).message)
    lowest = np.nanmin(errors)
    return settings[int((errors <= lowest + TIE * abs(lowest)).argmax())]
