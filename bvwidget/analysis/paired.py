"""Paired comparison of two candidates, split by split."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from bvwidget.analysis.baselines import ROUNDING, constant_error, is_exact
from bvwidget.analysis.curves import mean_and_se, mean_errors
from bvwidget.analysis.predictions import at_places
from bvwidget.core.metrics.metric import Metric, jackknife
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.prediction import join
from bvwidget.core.problem import Problem
from bvwidget.core.splitting.splits import Split, evenly
from bvwidget.core.splitting.splitting import Plan, Splitting

#: (least gain, least share of the splits won): either pair gives "probably". The second is for
#: curing unstable fits, which affect only some of the splits.
PROBABLE = (0.05, 0.8), (0.4, 0.5)
#: No smaller share of the error counts as a gain or a loss, however sure it is.
LEAST_GAIN = 0.01
PAIRED_ROWS = 20_000


class Outcome(StrEnum):
    HELPS = "helps"
    PROBABLY = "probably"
    NOT_SHOWN = "not shown"
    HURTS = "hurts"
    UNTESTED = "untested"

    @property
    def rank(self) -> int:
        """The sort key in a list of remedies. HELPS and PROBABLY tie for first."""
        return max(list(Outcome).index(self), 1)

    @property
    def is_advised(self) -> bool:
        return self in (Outcome.HELPS, Outcome.PROBABLY)


class Gain(NamedTuple):
    #: The share of the validation error that a change removes.
    gain: float
    gain_se: float
    outcome: Outcome


def shared_splitting(problem: Problem, candidates: Iterable[Candidate]) -> Splitting:
    """Return the splitting that all can be scored on: the smallest sample, then fewest splits."""
    own = map(problem.splitting_of, candidates)
    return min(own, key=lambda splitting: (splitting.sample or np.inf, len(splitting.splits)))


def plan_on(problem: Problem, candidate: Candidate, shared: Splitting) -> Plan:
    """Return a plan with the candidate's own training rows, and the validation rows of `shared`."""
    if problem.splitting_of(candidate).sample == shared.sample:
        return shared.plan([candidate.rows])
    own = problem.plan(candidate)
    # Every sample takes its sides from the same splits, in the same order.
    splits = tuple(
        Split(
            split.train,
            other.validation,
            (split.key, "validated as", other.key),
            within=None if problem.splitting_of(candidate).sample else split,
        )
        for split, other in zip(own.splits, shared.splits, strict=True)
    )
    return Plan(splits, own.single)


def paired_comparison(
    problem: Problem, candidate: Candidate, changed: Candidate, after: np.ndarray | None = None
) -> Gain:
    """Return the gain of `changed` over `candidate`, with its standard error and outcome.

    `after`, if given, replaces the validation errors of `changed` on each split.
    """
    shared, metric = shared_splitting(problem, (candidate, changed)), problem.metric
    plans = [plan_on(problem, one, shared) for one in (candidate, changed)]
    before = problem.engine.score(plans[0], [candidate], metric).errors[1, 0]
    if after is None:
        after = problem.engine.score(plans[1], [changed], metric).errors[1, 0]
    both = ~np.isnan(before + after)
    if np.isnan(after).all() or np.isnan(after).sum() > np.isnan(before).sum():
        return Gain(np.nan, np.nan, Outcome.UNTESTED)
    # A split can lack a class, but a numeric error is undefined only through the model's fault.
    is_cured = np.isnan(before).any() and not (np.isnan(after).any() or problem.target.has_classes)
    if is_cured or not both.any():
        constant = constant_error(problem, candidate.space, metric)
        gain = 1 - np.nanmean(after) / constant if constant else 0
        return Gain(float(np.fmax(gain, LEAST_GAIN)), np.nan, Outcome.HELPS)
    before, after = before[both], after[both]
    tolerance = ROUNDING * abs(constant_error(problem, candidate.space, metric))
    if abs(before.mean()) <= tolerance:  # perfect already
        harmless = after.mean() <= tolerance
        return Gain(0, 0, Outcome.NOT_SHOWN) if harmless else Gain(-np.inf, np.nan, Outcome.HURTS)
    saved, se = mean_and_se(before - after, overlap(plans[0]))
    if plans[0].single:
        se = se_from_rows(problem, metric, [candidate, changed], [p.splits[0] for p in plans])
    gain, gain_se = float(saved / abs(before.mean())), float(se / abs(before.mean()))
    outcome = _outcome(gain, gain_se, np.sign(before - after), metric.is_rate)
    if outcome.is_advised and is_exact(problem, candidate):
        outcome = Outcome.NOT_SHOWN
    splittings = [problem.splitting_of(one) for one in (candidate, changed)]
    if len({len(s.splits) for s in splittings}) > len({s.sample for s in splittings}):
        # Only the repeats differ, so the gain is that between the two figures on screen.
        now, then = (mean_errors(problem, [one], metric)[1, 0] for one in (candidate, changed))
        shown = float((now - then) / abs(now))
        return Gain(shown, gain_se, outcome if shown * gain > 0 else Outcome.NOT_SHOWN)
    return Gain(gain, gain_se, outcome)


def overlap(plan: Plan) -> float:
    """Return validation rows / training rows, the correction that `mean_and_se` takes."""
    return len(plan.splits[0].validation) / len(plan.splits[0].train)


def _outcome(gain: float, se: float, wins: np.ndarray, is_rate: bool) -> Outcome:
    """Classify a gain. `wins` is +1 for each split that improves, and −1 for each that worsens."""
    size, won = abs(gain), (1 + np.sign(gain) * wins.mean()) / 2
    sure = size > max(2 * se, LEAST_GAIN)
    probable = any(size >= least and won >= share - 1e-9 for least, share in PROBABLE)
    # A wild fit swells the standard error, but a rate cannot be wild.
    probable &= (len(wins) > 2 and not is_rate) or size > se
    if gain > 0:
        return Outcome.HELPS if sure else Outcome.PROBABLY if probable else Outcome.NOT_SHOWN
    # Twice the error may all come from one wild fit, and the final model could be that one.
    return Outcome.HURTS if sure or probable or size >= 1 else Outcome.NOT_SHOWN


def se_from_rows(
    problem: Problem, metric: Metric, pair: list[Candidate], splits: Sequence[Split]
) -> np.ndarray:
    """Return the jackknife standard error of two candidates' difference in error on one split."""
    places = evenly(len(splits[0].validation), PAIRED_ROWS)
    both = [
        at_places(problem, candidate, split, places[:0], places)
        for candidate, split in zip(pair, splits, strict=True)
    ]
    y, prediction = both[0].y, join([predicted.prediction for predicted in both], axis=0)
    se = jackknife(lambda some: np.diff(metric.error(y[some], prediction[:, some])), len(y))
    return se[0] * np.sqrt(len(y) / len(splits[0].validation))
