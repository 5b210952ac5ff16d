"""Trying each knob in both directions, and judging a change split by split."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bvwidget.analysis.curves import mean_and_se
from bvwidget.analysis.reference import constant_error
from bvwidget.core.engine import Setting
from bvwidget.core.knob import Knob, freeze, is_number
from bvwidget.core.metrics import Metric, jackknife
from bvwidget.core.prediction import join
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


def judge(
    study: Study, setting: Setting, changed: Setting, after: np.ndarray
) -> tuple[float, float, str]:
    """The gain, its standard error and the outcome, from each split's error after a change."""
    splits, before = study.plan(setting).splits, split_errors(study, [setting], study.metric)[1, 0]
    both = ~np.isnan(before + after)
    if not both.any() or both.sum() < 0.8 * (~np.isnan(before)).sum():
        return np.nan, np.nan, UNTESTED
    before, after = before[both], after[both]
    if abs(before.mean()) <= 1e-12 * abs(constant_error(study, study.metric)):  # perfect already
        return 0.0, 0.0, NOT_SHOWN
    overlap = len(splits[0].validation) / len(splits[0].train)
    saved, se = mean_and_se(before - after, overlap)
    if len(splits) == 1:
        se = _paired_se(study, setting, changed)
    gain, gain_se = float(saved / abs(before.mean())), float(se / abs(before.mean()))
    wins = (after < before).mean() + (after == before).mean() / 2
    if gain > max(2 * gain_se, 0.01):
        return gain, gain_se, HELPS
    probable = any(gain >= least and wins >= won for least, won in PROBABLE)
    if probable and (len(splits) > 2 or gain > gain_se):
        return gain, gain_se, PROBABLY
    return gain, gain_se, HURTS if gain < min(-2 * gain_se, -0.01) else NOT_SHOWN


def _paired_se(study: Study, one: Setting, other: Setting) -> np.ndarray:
    """For a single split: the standard error of a difference, by the jackknife."""
    (split,) = study.plan(one).splits
    rows = split.validation[:: 1 + len(split.validation) // PAIRED_ROWS]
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
    return Remedy(name, changes, *judge(study, setting, changed, after), flexibility)


def knob_remedies(study: Study, setting: Setting) -> list[Remedy]:
    """In each direction, the nearest value that has half of that direction's best gain.

    The best itself would be the luckiest, and the furthest from what is known to work.
    """
    found, now = [], mean_errors(study, [setting], study.metric)[1, 0]
    for knob in study.knobs.values():
        errors = mean_errors(study, along(study, setting, knob), study.metric)[1]
        saved = dict(
            zip(map(freeze, knob.values), np.nan_to_num(now - errors, nan=-np.inf), strict=True)
        )
        for name, values, flexibility in _directions(knob, setting.params[knob.name]):
            if not values:
                found.append(Remedy.untested(name, "at its limit"))
                continue
            gains = np.array([saved[freeze(value)] for value in values])
            enough = gains.max() / (2 if flexibility is not None else 1)
            value = values[int((gains >= enough).argmax()) if gains.max() > 0 else 0]
            found.append(tried(study, setting, name, {knob.name: value}, flexibility or 0))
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
