"""Trying each knob in both directions, and judging a change split by split."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from bvwidget.analysis.baselines import constant_error
from bvwidget.analysis.curves import mean_and_se
from bvwidget.core.candidate import Candidate
from bvwidget.core.decision import Threshold
from bvwidget.core.knob import Knob, is_number
from bvwidget.core.metrics import Metric, jackknife
from bvwidget.core.prediction import join
from bvwidget.core.problem import Problem
from bvwidget.core.splitting.splits import thinned
from bvwidget.params import THRESHOLDS, change


class Outcome(StrEnum):
    HELPS = "helps"
    PROBABLY = "probably"
    NOT_SHOWN = "not shown"
    HURTS = "hurts"
    UNTESTED = "untested"

    @property
    def rank(self) -> int:
        """Where it is listed. The two that are advised come first, together."""
        return max(list(Outcome).index(self), 1)


#: "Probably" needs one of these gains, with its share of the splits won. The second is for
#: curing wild fits, which strike only some of the splits.
PROBABLE = (0.05, 0.8), (0.4, 0.5)
PAIRED_ROWS = 20_000


@dataclass(frozen=True)
class Remedy:
    remedy: str
    params: dict[str, Any] | None
    #: The share of the validation error that it removes.
    gain: float
    gain_se: float
    outcome: Outcome
    #: +1 if it makes the model fit more closely, −1 if less, else 0.
    flexibility: int = 0
    #: Where there are no params: what it means, or why it was not tried.
    note: str = ""

    @classmethod
    def untested(cls, remedy: str, note: str) -> "Remedy":
        return cls(remedy, None, np.nan, np.nan, Outcome.UNTESTED, note=note)

    @property
    def is_advised(self) -> bool:
        return self.outcome in (Outcome.HELPS, Outcome.PROBABLY)


def split_errors(problem: Problem, candidates: list[Candidate], metric: Metric) -> np.ndarray:
    """Errors by side, setting and split."""
    return problem.score(candidates, metric).errors


def mean_errors(problem: Problem, candidates: list[Candidate], metric: Metric) -> np.ndarray:
    """Errors by side and setting."""
    return mean_and_se(split_errors(problem, candidates, metric), 0)[0]


def curve_errors(problem: Problem, candidate: Candidate, knob: Knob, metric: Metric) -> np.ndarray:
    """Errors by side, value and split; all NaN for a value that failed on any split."""
    scores = problem.score(candidate.along(knob), metric)
    errors = scores.errors.copy()
    errors[:, [i for (i, _), status in scores.statuses.items() if status.is_failed]] = np.nan
    return errors


def paired_comparison(
    problem: Problem, candidate: Candidate, changed: Candidate, after: np.ndarray
) -> tuple[float, float, Outcome]:
    """The gain, its standard error and the outcome, from each split's error after a change."""
    splits, before = (
        problem.plan(candidate).splits,
        split_errors(problem, [candidate], problem.metric)[1, 0],
    )
    both = ~np.isnan(before + after)
    if not both.any() or both.sum() < 0.8 * (~np.isnan(before)).sum():
        return np.nan, np.nan, Outcome.UNTESTED
    before, after = before[both], after[both]
    dust = 1e-12 * abs(constant_error(problem, candidate.space, problem.metric))
    if abs(before.mean()) <= dust:  # perfect already
        return (
            (0.0, 0.0, Outcome.NOT_SHOWN)
            if after.mean() <= dust
            else (-np.inf, np.nan, Outcome.HURTS)
        )
    saved, se = mean_and_se(before - after, _overlap(problem, candidate))
    if len(splits) == 1:
        se = _paired_se(problem, candidate, changed)
    gain, gain_se = float(saved / abs(before.mean())), float(se / abs(before.mean()))
    wins = (after < before).mean() + (after == before).mean() / 2
    if gain > max(2 * gain_se, 0.01):
        return gain, gain_se, Outcome.HELPS
    size, share = (gain, wins) if gain > 0 else (-gain, 1 - wins)
    probable = any(size >= least and share >= won for least, won in PROBABLE)
    probable &= len(splits) > 2 or size > gain_se
    if gain > 0:
        return gain, gain_se, Outcome.PROBABLY if probable else Outcome.NOT_SHOWN
    return (
        gain,
        gain_se,
        Outcome.HURTS if probable or size > max(2 * gain_se, 0.01) else Outcome.NOT_SHOWN,
    )


def _overlap(problem: Problem, candidate: Candidate) -> float:
    split = problem.plan(candidate).splits[0]
    return len(split.validation) / len(split.train)


def _paired_se(problem: Problem, one: Candidate, other: Candidate) -> np.ndarray:
    """For a single split: the standard error of a difference, by the jackknife."""
    (split,) = problem.plan(one).splits
    rows = thinned(split.validation, PAIRED_ROWS)
    both = [problem.engine.predict_at(problem.plan(s).splits, s, rows) for s in (one, other)]
    y, prediction = problem.target.values[rows], join(both, axis=0)
    se = jackknife(
        lambda some: np.diff(problem.metric.error(y[some], prediction[:, some])), len(rows)
    )
    return se[0] * np.sqrt(len(rows) / len(split.validation))


def tried(
    problem: Problem, candidate: Candidate, name: str, changes: dict[str, Any], flexibility: int = 0
) -> Remedy:
    changed = change(problem, candidate, changes)
    after = split_errors(problem, [changed], problem.metric)[1, 0]
    return Remedy(
        name, changes, *paired_comparison(problem, candidate, changed, after), flexibility
    )


def knob_remedies(problem: Problem, candidate: Candidate) -> list[Remedy]:
    """In each direction, the nearest value that cannot be told from that direction's best.

    The best itself would be the luckiest, and the furthest from what is known to work.
    """
    found, now = [], mean_errors(problem, [candidate], problem.metric)[1, 0]
    for knob in candidate.knobs.values():
        errors = curve_errors(problem, candidate, knob, problem.metric)[1]
        for name, values, flexibility in _directions(knob, candidate.params[knob.name]):
            if not values:
                found.append(Remedy.untested(name, "at its limit"))
                continue
            ahead = errors[[knob.position(value) for value in values]]
            gains = np.nan_to_num(now - mean_and_se(ahead, 0)[0], nan=-np.inf)
            chosen = int(gains.argmax()) if gains.max() > 0 else 0
            if flexibility is not None and gains.max() > 0:
                behind, se = mean_and_se(ahead - ahead[chosen], _overlap(problem, candidate))
                near = behind <= np.fmax(se, 0.1 * (now - gains.max()))
                chosen = int((near & (gains >= gains.max() / 2)).argmax())
            found.append(
                tried(problem, candidate, name, {knob.name: values[chosen]}, flexibility or 0)
            )
    return found


def threshold_remedy(problem: Problem, candidate: Candidate) -> Remedy | None:
    """The best other threshold, where the metric weighs one kind of mistake against the other."""
    metric, usual = problem.metric, problem.scoring.usual_decision()
    one_sided = metric.name.removesuffix("_score") in ("precision", "recall")
    if problem.positive is None or not metric.decides or one_sided:
        return None
    if candidate.family.response_method is None:
        return None
    ours = [usual.threshold] if isinstance(usual, Threshold) else []
    others = [replace(candidate, decision=problem.scoring.at(t)) for t in (*ours, *THRESHOLDS)]
    others = [other for other in others if other != candidate]
    errors = split_errors(problem, others, metric)[1]
    best = int(np.nan_to_num(errors.mean(axis=1), nan=np.inf).argmin())
    behind, se = mean_and_se(errors[0] - errors[best], _overlap(problem, candidate))
    chosen = others[0 if ours and behind <= se else best]
    remedy = tried(problem, candidate, "another threshold", {"threshold": chosen.threshold})
    # Among so many, one wins on most splits by luck.
    lucky = remedy.outcome is Outcome.PROBABLY
    return replace(remedy, outcome=Outcome.NOT_SHOWN) if lucky else remedy


def _directions(knob: Knob, value: Any) -> list[tuple[str, list[Any], int | None]]:
    """Each way to go: its name, its values from the nearest on, and its flexibility if ordered."""
    knob = knob.including(value)
    here = knob.position(value)
    if not (knob.is_ordered(value) and any(map(is_number, knob.values))):
        return [(f"another {knob.label}", [*knob.values[:here], *knob.values[here + 1 :]], None)]
    lower, higher = knob.moves or (f"lower {knob.label}", f"higher {knob.label}")
    above = [other for other in knob.values[here + 1 :] if knob.is_ordered(other)]
    return [
        (lower, list(knob.values[:here][::-1]), -knob.flexibility),
        (higher, above, knob.flexibility),
    ]
