"""Trying each knob in both directions, and judging a change split by split."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bvwidget.analysis.baselines import constant_error
from bvwidget.analysis.curves import mean_and_se
from bvwidget.core.evaluation.engine import Setting
from bvwidget.core.evaluation.fitting import FAILED
from bvwidget.core.knob import Knob, is_number
from bvwidget.core.metrics import Metric, jackknife
from bvwidget.core.prediction import join
from bvwidget.core.splitting.splits import thinned
from bvwidget.core.study import Study

HELPS, PROBABLY, NOT_SHOWN, HURTS, UNTESTED = "helps", "probably", "not shown", "hurts", "untested"
#: The order in which outcomes are listed.
OUTCOMES = {HELPS: 0, PROBABLY: 0, NOT_SHOWN: 1, HURTS: 2, UNTESTED: 3}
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
    outcome: str
    #: +1 if it makes the model fit more closely, −1 if less, else 0.
    flexibility: int = 0
    #: Where there are no params: what it means, or why it was not tried.
    note: str = ""

    @classmethod
    def untested(cls, remedy: str, note: str) -> "Remedy":
        return cls(remedy, None, np.nan, np.nan, UNTESTED, note=note)

    @property
    def is_advised(self) -> bool:
        return self.outcome in (HELPS, PROBABLY)


def split_errors(study: Study, settings: list[Setting], metric: Metric) -> np.ndarray:
    """Errors by side, setting and split."""
    return study.engine.scores(study.plan(settings[0]), settings, metric).errors


def mean_errors(study: Study, settings: list[Setting], metric: Metric) -> np.ndarray:
    """Errors by side and setting."""
    return mean_and_se(split_errors(study, settings, metric), 0)[0]


def along(study: Study, setting: Setting, knob: Knob) -> list[Setting]:
    """The points of a knob's curve through a setting."""
    return study.vary(setting, [knob.name], [(value,) for value in knob.values])


def curve_errors(study: Study, setting: Setting, knob: Knob, metric: Metric) -> np.ndarray:
    """Errors by side, value and split; all NaN for a value that failed on any split."""
    scores = study.engine.scores(study.plan(setting), along(study, setting, knob), metric)
    errors = scores.errors.copy()
    errors[:, [i for (i, _), mark in scores.marks.items() if mark.startswith(FAILED)]] = np.nan
    return errors


def paired_comparison(
    study: Study, setting: Setting, changed: Setting, after: np.ndarray
) -> tuple[float, float, str]:
    """The gain, its standard error and the outcome, from each split's error after a change."""
    splits, before = study.plan(setting).splits, split_errors(study, [setting], study.metric)[1, 0]
    both = ~np.isnan(before + after)
    if not both.any() or both.sum() < 0.8 * (~np.isnan(before)).sum():
        return np.nan, np.nan, UNTESTED
    before, after = before[both], after[both]
    dust = 1e-12 * abs(constant_error(study, study.metric))
    if abs(before.mean()) <= dust:  # perfect already
        return (0.0, 0.0, NOT_SHOWN) if after.mean() <= dust else (-np.inf, np.nan, HURTS)
    saved, se = mean_and_se(before - after, _overlap(study, setting))
    if len(splits) == 1:
        se = _paired_se(study, setting, changed)
    gain, gain_se = float(saved / abs(before.mean())), float(se / abs(before.mean()))
    wins = (after < before).mean() + (after == before).mean() / 2
    if gain > max(2 * gain_se, 0.01):
        return gain, gain_se, HELPS
    size, share = (gain, wins) if gain > 0 else (-gain, 1 - wins)
    probable = any(size >= least and share >= won for least, won in PROBABLE)
    probable &= len(splits) > 2 or size > gain_se
    if gain > 0:
        return gain, gain_se, PROBABLY if probable else NOT_SHOWN
    return gain, gain_se, HURTS if probable or size > max(2 * gain_se, 0.01) else NOT_SHOWN


def _overlap(study: Study, setting: Setting) -> float:
    split = study.plan(setting).splits[0]
    return len(split.validation) / len(split.train)


def _paired_se(study: Study, one: Setting, other: Setting) -> np.ndarray:
    """For a single split: the standard error of a difference, by the jackknife."""
    (split,) = study.plan(one).splits
    rows = thinned(split.validation, PAIRED_ROWS)
    both = [study.engine.predict_at(study.plan(s).splits, s, rows) for s in (one, other)]
    y, prediction = study.target.values[rows], join(both, axis=0)
    se = jackknife(
        lambda some: np.diff(study.metric.error(y[some], prediction[:, some])), len(rows)
    )
    return se[0] * np.sqrt(len(rows) / len(split.validation))


def tried(
    study: Study, setting: Setting, name: str, changes: dict[str, Any], flexibility: int = 0
) -> Remedy:
    changed = study.change(setting, changes)
    after = split_errors(study, [changed], study.metric)[1, 0]
    return Remedy(name, changes, *paired_comparison(study, setting, changed, after), flexibility)


def knob_remedies(study: Study, setting: Setting) -> list[Remedy]:
    """In each direction, the nearest value that cannot be told from that direction's best.

    The best itself would be the luckiest, and the furthest from what is known to work.
    """
    found, now = [], mean_errors(study, [setting], study.metric)[1, 0]
    for knob in study.knobs.values():
        errors = curve_errors(study, setting, knob, study.metric)[1]
        for name, values, flexibility in _directions(knob, setting.params[knob.name]):
            if not values:
                found.append(Remedy.untested(name, "at its limit"))
                continue
            ahead = errors[[knob.position(value) for value in values]]
            gains = np.nan_to_num(now - mean_and_se(ahead, 0)[0], nan=-np.inf)
            chosen = int(gains.argmax()) if gains.max() > 0 else 0
            if flexibility is not None and gains.max() > 0:
                behind, se = mean_and_se(ahead - ahead[chosen], _overlap(study, setting))
                near = behind <= np.fmax(se, 0.1 * (now - gains.max()))
                chosen = int((near & (gains >= gains.max() / 2)).argmax())
            found.append(tried(study, setting, name, {knob.name: values[chosen]}, flexibility or 0))
    return found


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
