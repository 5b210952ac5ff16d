"""The search's results: each family's best settings, and the families that may be best of all.

The families race side by side, and one that falls significantly behind is dropped. Unless the user
asked for it (`is_asked`), the search is brief: only the likeliest families enter, slow ones in one
variant, and only the leader goes on.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from bvwidget.analysis.baselines import squared
from bvwidget.analysis.changes import chosen
from bvwidget.analysis.curves import mean_errors
from bvwidget.analysis.paired import Outcome, paired_comparison
from bvwidget.analysis.search import race
from bvwidget.analysis.search.race import Entrant, is_cheap
from bvwidget.analysis.search.recipes import eligible, is_small, recipes
from bvwidget.analysis.search.rounds import Round, rounds
from bvwidget.analysis.search.threshold import other_thresholds
from bvwidget.core.data.table import Features
from bvwidget.core.errors import InputError
from bvwidget.core.metrics.metric import ERROR, Metric
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem, memoized
from bvwidget.params import change, columns_for_others, start

Candidates = tuple[Candidate, ...]


class Race(NamedTuple):
    """A default candidate of each family to search, and whether to search thoroughly."""

    firsts: Candidates
    is_asked: bool


def best_of_family(problem: Problem, candidate: Candidate, is_asked: bool) -> Candidate:
    """Return the best settings of the candidate's family, on its columns and rows."""
    if not candidate.family.is_ours:
        return race.winner(problem, recipes(problem, candidate, is_asked))
    kept = {name: chosen(candidate)[name] for name in ("features", "rows")}
    return _best_of_family(problem, start(problem, problem.space(candidate.family), kept), is_asked)


@memoized()
def _best_of_family(problem: Problem, first: Candidate, is_asked: bool) -> Candidate:
    found = race.winner(problem, recipes(problem, first, is_asked))
    for threshold in other_thresholds(problem, found):
        moved = change(problem, found, {"threshold": threshold})
        if paired_comparison(problem, found, moved).outcome is Outcome.HELPS:
            return moved
    return found


def finalists(problem: Problem, candidate: Candidate, is_asked: bool = False) -> Candidates:
    """Return the tuned candidate of each family that reaches the final, the simplest first."""
    return finalists_on(problem, columns_for_others(problem, candidate), is_asked)


def finalists_on(problem: Problem, features: Features | None, is_asked: bool = False) -> Candidates:
    return _finalists(problem, Race(eligible(problem, features, is_asked), is_asked))


def skips_curves(problem: Problem, candidate: Candidate) -> bool:
    """Whether the advice reuses the family's tuned settings in place of slow validation curves."""
    is_one_curve = len(candidate.knobs) == 1 and candidate.rows <= race.CHEAP_ROWS
    is_slow = not (is_one_curve or is_cheap(problem, candidate) or is_small(problem, candidate))
    firsts = eligible(problem, columns_for_others(problem, candidate), True) if is_slow else ()
    return any(first.family is candidate.family for first in firsts)


def leaders(problem: Problem, candidate: Candidate) -> Iterator[tuple[Round, Candidate]]:
    """Run the rounds, and yield each with its best setting, if that beats the candidate."""
    firsts = eligible(problem, columns_for_others(problem, candidate), True)
    for done, round in enumerate(rounds(problem) if firsts else (), 1):
        ran = _results(problem, Race(firsts, True), done).values()
        leader = min(ran, key=lambda entrant: entrant.error)
        if leader.error < round.errors(problem, [candidate], _race_metric(problem))[0]:
            yield round, leader.best


@memoized()
def _results(problem: Problem, entered: Race, done: int) -> dict[Candidate, Entrant]:
    """Return each remaining family's best entrant in round `done`, scored by a common metric."""
    round, found = rounds(problem)[done - 1], {}
    for first in _remaining(problem, entered, done - 1):
        entrant = race.survivors(problem, recipes(problem, first, entered.is_asked), done)[0]
        error = float(round.errors(problem, [entrant.best], _race_metric(problem))[0])
        before = _results(problem, entered, done - 1)[first].error if done > 1 else np.inf
        found[first] = replace(
            entrant,
            error=error,
            projected_error=race.projected_error(before, error, round.growths(first)),
        )
    return found


@memoized()
def _remaining(problem: Problem, entered: Race, done: int) -> Candidates:
    """Return the families that are left after `done` rounds. The first round drops none."""
    if done < 2:
        return entered.firsts
    ran, round = _results(problem, entered, done), rounds(problem)[done - 1]
    close = race.contenders(
        problem,
        list(ran.values()),
        round,
        _race_metric(problem),
        len(ran) if entered.is_asked else 1,
    )
    spared = close if done == len(rounds(problem)) else ran.values()
    going_on = close[: race.capacity(problem, done)] + [e for e in spared if race.grows(e.best)]
    return tuple(first for first in ran if ran[first] in going_on or is_cheap(problem, first))


@memoized()
def _finalists(problem: Problem, entered: Race) -> Candidates:
    firsts, is_asked = entered
    done = 0 if all(is_cheap(problem, first) for first in firsts) else len(rounds(problem))
    left = _remaining(problem, entered, done)
    found = _best_of_each(problem, left, is_asked)
    # The rounds may have been lucky for the leaders: one wild row can ruin them on another split.
    last = _results(problem, entered, done) if done else {}
    dropped = sorted((first for first in last if first not in left), key=lambda f: last[f].error)
    errors = [mean_errors(problem, [each], _race_metric(problem))[1, 0] for each in found.values()]
    if dropped and not any(error <= last[dropped[0]].error for error in errors):
        found |= _best_of_each(problem, (dropped[0],), is_asked)
    return tuple(found[first] for first in firsts if first in found)


def _best_of_each(problem: Problem, firsts: Candidates, is_asked: bool) -> dict[Any, Candidate]:
    found = {}
    for first in firsts:
        with suppress(InputError):  # it failed on some split at every setting
            found[first] = _best_of_family(problem, first, is_asked)
    return found


def _race_metric(problem: Problem) -> Metric:
    """Return the metric that compares families within a round.

    It is the problem's, or squared error if that needs all the splits or a tuned threshold.
    """
    metric, is_balanced = problem.metric, problem.scoring.is_balanced
    waits = problem.positive is not None and metric.decides and not (metric == ERROR or is_balanced)
    pools = problem.engine.pools(problem.splitting.unrepeated.splits, metric)
    return squared(problem) if waits or pools or metric.required else metric
