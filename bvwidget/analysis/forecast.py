"""The validation error to expect from more rows."""

from dataclasses import dataclass

import numpy as np

from bvwidget.analysis.curves import sweep
from bvwidget.analysis.irreducible import asymptotic_error, irreducible_error
from bvwidget.analysis.paired import mean_errors, split_errors
from bvwidget.core.evaluation.engine import Setting
from bvwidget.core.knob import positive
from bvwidget.core.study import Study

#: Half the width of an 80% range, in standard deviations.
Z80 = 1.28
USUAL_RATE = 0.5


@dataclass(frozen=True)
class Forecast:
    """The expected error, its 80% range, and the share of today's error that would go."""

    error: float
    low: float
    high: float
    gain: float


def forecast(study: Study, setting: Setting, factor: float) -> Forecast:
    key = "forecast", setting.key, setting.rows, study.metric, positive("factor", factor)
    return study.engine.results.remember(key, lambda: _forecast(study, setting, factor))


def _forecast(study: Study, setting: Setting, factor: float) -> Forecast:
    """More rows shrink the variance, and also dilute a penalty that stays fixed.

    The second effect is measured, by weakening the penalty on the rows at hand.
    """
    share, metric = trained_share(study, setting) / factor, study.metric
    _, now, _, se = sweep(study, setting, {}).numbers[0]
    diluted = {
        name: knob.diluted(setting.params[name], share) for name, knob in study.knobs.items()
    }
    later = study.change(setting, diluted)
    train, validation = sweep(study, later, {}).numbers[0, :2]
    if not validation > 0 or not now > 0:
        return Forecast(float(now), float(now), float(now), float(0 * now))

    end = max(
        asymptotic_error(study, later, metric, train, validation),
        irreducible_error(study, setting, metric).error,
    )
    end = min(end, validation)
    if study.splitting.in_time:  # the gap may be drift, so only what was seen to fall will fall
        variance = (validation - end) * share ** _seen_rate(study, setting, now, end)
    elif study.family.is_parametric:  # the usual variance falls as 1/rows, wild fits far faster
        usual = min(validation - end, max(end - train, 0))
        variance = usual * share + (validation - end - usual) * share**2
    else:
        rate = USUAL_RATE / 4 + 0.75 * _seen_rate(study, setting, now, end)
        variance = (validation - end) * share**rate
    error = end + variance

    by_split = split_errors(study, [later], metric)[1, 0]
    wildness = np.log(max(1, validation / max(np.nanmedian(by_split), end, 1e-300)))
    unsure = (1 - end / validation) ** 2
    spread = np.linalg.norm(
        [min(np.nan_to_num(se / now), 0.6), 0.6 * unsure, unsure * wildness, 0.04]
    )
    low, high = error * np.exp(Z80 * min(float(spread), 5) * np.array([-1, 1]))
    worst = 1 if metric.is_rate else np.inf
    error, low, high = (float(min(value, worst)) for value in (error, low, high))
    return Forecast(error, low, high, float(1 - error / now))


def _seen_rate(study: Study, setting: Setting, now: float, end: float) -> float:
    """The power of the rows by which the excess fell over the last doubling.

    It can be 0: one nearest neighbour is just as noisy on any number of rows.
    """
    half = study.change(setting, {"rows": max(1, setting.rows // 2)})
    before = mean_errors(study, [half], study.metric)[1, 0]
    if not (before > end and now > end):
        return 0.0
    return float(np.clip(np.log2((before - end) / (now - end)), 0, 1))


def trained_share(study: Study, setting: Setting) -> float:
    """The share of the final model's rows that each split trains on."""
    if setting.rows < study.subsets.most:
        return 1.0
    trained = np.mean([len(split.train) for split in study.splitting.splits])
    return min(1.0, float(trained) / len(study.splitting.rows))
