"""Tuning on a budget: a family's shortlist is tried on one split, and its best part on all."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
from scipy.stats import skew

from bvwidget.analysis.baselines import squared
from bvwidget.analysis.changes import chosen
from bvwidget.analysis.curves import complete_errors, mean_and_se
from bvwidget.analysis.paired import plan_on, se_from_rows, shared_splitting
from bvwidget.core.errors import InputError
from bvwidget.core.metrics.metric import ERROR, Metric
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem, memoized, recalled
from bvwidget.core.splitting.splitting import Plan, Splitting
from bvwidget.families import FAMILIES
from bvwidget.params import can_use_log, change, start

#: Errors within this share of each other are equal, and the simpler setting is taken.
TIE = 0.005
#: A second split joins the screening if one has fewer validation rows than this.
SCREENED_ROWS = 200
#: A slow model drops out once it is so many paired standard errors behind the leader.
BEHIND = 1.5
#: A positive target is also tried on a log scale from this skewness.
SKEWED = 0.7
#: The most predictions made so as to try a whole quick shortlist on a log scale.
LOG_CELLS = 5_000_000
#: Past so many splits, as of LeaveOneOut, only quick rivals run, and on no more rows than these.
MANY_SPLITS, MANY_SPLITS_ROWS = 25, 2_000_000


@dataclass(frozen=True)
class _Heat:
    """Settings that share their fits, and the one that did best in the screening."""

    settings: list[Candidate]
    winner: Candidate
    error: float


def rivals(problem: Problem, candidate: Candidate) -> tuple[Candidate, ...]:
    """The families that are likeliest to win on its columns, each tuned, the simplest first."""
    return _rivals(problem, *_columns(candidate))


def has_rivals_ready(problem: Problem, candidate: Candidate) -> bool:
    return recalled(_rivals, problem, *_columns(candidate)) is not None


def tuned(problem: Problem, first: Candidate) -> Candidate:
    """The best of its family's shortlist. It keeps its columns, rows and threshold."""
    shared = problem.splitting_of(first)
    return _best(problem, _finalists(problem, _heats(problem, first, shared), shared))


def screening_errors(
    problem: Problem, candidates: Sequence[Candidate], shared: Splitting, most: int = 2
) -> np.ndarray:
    """On the last split or two; infinite where a fit fails. They have the same training rows."""
    plan, metric = _screening(problem, candidates[0], shared, most), _judge(problem, candidates[0])
    errors = problem.engine.score(plan, candidates, metric, passes=None).errors[1]
    return np.nan_to_num(errors.mean(axis=1), nan=np.inf, posinf=np.inf)


def _screening(problem: Problem, candidate: Candidate, shared: Splitting, most: int = 2) -> Plan:
    whole = plan_on(problem, candidate, shared)
    some = whole.splits[-1 if len(whole.splits[-1].validation) >= SCREENED_ROWS else -most :]
    return Plan(some, (whole.key, "screening", len(some)), whole.single)


def _columns(candidate: Candidate) -> tuple[Hashable, bool]:
    params = chosen(candidate)
    return params["features"], params["calendar"]


@memoized()
def _rivals(problem: Problem, features: Any, calendar: bool) -> tuple[Candidate, ...]:
    firsts = []
    for family in FAMILIES.values():
        with suppress(InputError):  # it does not suit the metric, or the table is past its limits
            params = {"features": features, "calendar": calendar}
            first = start(problem, problem.space(family), params)
            if _is_rival(problem, first):
                firsts.append(first)
    if not firsts:
        return ()
    shared = shared_splitting(problem, firsts)
    heats = [heat for first in firsts for heat in _heats(problem, first, shared)]
    finalists, found = _finalists(problem, heats, shared), []
    for first in firsts:
        with suppress(InputError):  # it failed on some split at every setting
            if settings := [s for s in finalists if s.family is first.family]:
                found.append(_best(problem, settings))
    return tuple(found)


def _is_rival(problem: Problem, first: Candidate) -> bool:
    splits = len(problem.splitting_of(first).splits)
    affordable = problem.is_quick(first) and splits * first.rows <= MANY_SPLITS_ROWS
    likely = first.family.is_rival(problem.solver(first).inputs, first.rows)
    return likely and (splits <= MANY_SPLITS or affordable)


def _heats(problem: Problem, first: Candidate, shared: Splitting) -> list[_Heat]:
    """A quick shortlist whole, or a slow one's best part; and the same on a log scale."""

    def heat(settings: list[Candidate]) -> _Heat:
        errors = screening_errors(problem, settings, shared)
        return _Heat(settings, settings[errors.argmin()], errors.min())

    solver, settings = problem.solver(first), []
    for grid in first.family.shortlist(first.knobs, solver.inputs, first.rows):
        for setting in first.vary(list(grid), product(*grid.values())):
            with suppress(InputError):
                solver.check([setting.params], setting.rows)
                settings.append(setting)
    plain = heat(settings or [first])
    if not problem.is_quick(first):
        key = solver.batch_key(plain.winner.params)
        sharing = [s for s in plain.settings if solver.batch_key(s.params) == key]
        plain = replace(plain, settings=sharing)
    if first.setup.transform or not first.family.is_ours or not _is_skewed(problem):
        return [plain]
    cells = len(plain.settings) * len(problem.splitting_of(first).splits) * first.rows
    twins = plain.settings if cells <= LOG_CELLS else [plain.winner]
    return [plain, heat([change(problem, twin, {"transform": "log"}) for twin in twins])]


def _finalists(problem: Problem, heats: list[_Heat], shared: Splitting) -> list[Candidate]:
    """The settings of the heats that are quick, or that may yet beat the leader."""
    leader = min(heats, key=lambda heat: heat.error)

    def may_win(heat: _Heat) -> bool:
        if heat is leader or problem.is_quick(heat.winner):
            return True
        if not np.isfinite(heat.error):
            return False
        pair = [leader.winner, heat.winner]
        sides = zip(*(_screening(problem, one, shared).splits for one in pair), strict=True)
        spreads = [se_from_rows(problem, _judge(problem, pair[1]), pair, two) for two in sides]
        return not heat.error - leader.error > BEHIND * np.linalg.norm(spreads) / len(spreads)

    return [setting for heat in heats if may_win(heat) for setting in heat.settings]


def _best(problem: Problem, settings: list[Candidate]) -> Candidate:
    by_split = complete_errors(problem, settings, _judge(problem, settings[0], is_final=True))[1]
    # One that is undefined on more splits was scored on the others alone, perhaps the easy ones.
    gaps = np.isnan(by_split).sum(axis=1)
    errors = np.where(gaps == gaps.min(), mean_and_se(by_split, 0)[0], np.nan)
    if np.isnan(errors).all():
        statuses = problem.score(settings[:1]).statuses.values()
        raise InputError(max(statuses, key=lambda status: status.code).message)
    lowest = np.nanmin(errors)
    return settings[int((errors <= lowest + TIE * abs(lowest)).argmax())]


def _judge(problem: Problem, candidate: Candidate, is_final: bool = False) -> Metric:
    """Counts of mistakes are too coarse to choose among settings, and better probabilities make
    fewer. A metric that needs all the splits cannot screen."""
    metric = problem.metric
    if problem.target.has_classes and not candidate.family.has_probabilities:
        return metric
    is_count = metric == ERROR or (problem.scoring.is_balanced and candidate.family.is_ours)
    pools = problem.engine.pools(problem.splitting_of(candidate).splits, metric)
    return squared(problem) if is_count or (not is_final and (pools or metric.required)) else metric


@memoized(by_scoring=False)
def _is_skewed(problem: Problem) -> bool:
    if not can_use_log(problem):
        return False
    return bool(skew(problem.target.values[problem.unsealed]) > SKEWED)
