"""Every remedy, tried before it is advised."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bvwidget.analysis import feature_selection
from bvwidget.analysis.diagnosis import diagnose, has_signal
from bvwidget.analysis.forecast import Z80, forecast
from bvwidget.analysis.paired import (
    HELPS,
    NOT_SHOWN,
    OUTCOMES,
    PROBABLY,
    Remedy,
    knob_remedies,
    paired_comparison,
    tried,
)
from bvwidget.core.evaluation.engine import Setting
from bvwidget.core.study import Study

#: More rows cannot be tried, only forecast, so they need a larger gain to be advised.
FORECAST_GAIN = 0.1
COLUMNS = ["remedy", "params", "gain", "gain_se", "outcome"]


def remedies(study: Study, setting: Setting) -> list[Remedy]:
    """Those that are advised come first; within each kind, the greatest gain."""

    def compute() -> list[Remedy]:
        found = [*knob_remedies(study, setting), _more_features(study, setting)]
        data = [_more_rows(study, setting, found), _fewer_features(study, setting)]
        if not has_signal(study, setting):
            # Any change then only brings the model nearer to the constant prediction.
            data = [replace(r, outcome=NOT_SHOWN) if r.is_advised else r for r in data]
            found[:-1] = [
                replace(r, outcome=PROBABLY) if r.outcome == HELPS else r for r in found[:-1]
            ]
        return sorted(data + found, key=lambda r: (OUTCOMES[r.outcome], -np.nan_to_num(r.gain)))

    key = "remedies", setting.key, setting.rows, study.metric, study.scoring.target_error
    return study.engine.results.remember(key, compute, 5_000)


def as_table(found: list[Remedy]) -> pd.DataFrame:
    rows = [(r.remedy, r.params and dict(r.params), r.gain, r.gain_se, r.outcome) for r in found]
    return pd.DataFrame(rows, columns=COLUMNS)


def _more_rows(study: Study, setting: Setting, others: list[Remedy]) -> Remedy:
    if setting.rows < study.subsets.most:
        return tried(study, setting, "more rows", {"rows": study.subsets.most})
    ahead = forecast(study, setting, 2)
    # The forecast counts on the validation rows too, as the final model trains on them anyway.
    gain = (
        1 - ahead.error / max(forecast(study, setting, 1).error, 1e-300) if ahead.error > 0 else 0
    )
    se = (1 - gain) * np.log(ahead.high / ahead.error) / Z80 if ahead.error > 0 else 0
    # Against bias, rows only help by weakening a penalty, so that has to be seen to help.
    verdict = diagnose(study, setting).verdict
    looser_helps = any(remedy.is_advised and remedy.flexibility > 0 for remedy in others)
    worth_it = gain >= FORECAST_GAIN and verdict != "good" and (verdict != "bias" or looser_helps)
    outcome = PROBABLY if worth_it else NOT_SHOWN
    return Remedy("more rows", None, gain, min(se, abs(gain)), outcome, note="2× (a forecast)")


def _fewer_features(study: Study, setting: Setting) -> Remedy:
    name, sizes = "fewer features", feature_selection.sizes(len(setting.features))
    if not sizes or not study.solver(setting).inputs.separable:
        return Remedy.untested(name, "no column to spare")
    errors = np.array(
        [feature_selection.errors_with_fewer(study, setting, size, study.metric) for size in sizes]
    )
    best = int(np.nan_to_num(errors.mean(axis=1), nan=np.inf).argmin())
    first = study.plan(setting).splits[0]
    chosen = feature_selection.keep(study, setting.features, first.train, sizes[best], first.key)
    kept = feature_selection.keep(study, setting.features, study.splitting.rows, sizes[best], "all")
    return Remedy(
        name,
        {"features": kept},
        *paired_comparison(
            study, setting, study.change(setting, {"features": chosen}), errors[best]
        ),
    )


def _more_features(study: Study, setting: Setting) -> Remedy:
    """Columns that the user took out. IDs, counters and constants stay out."""
    wanted = {*setting.features, *study.family.features}
    if len(wanted) == len(setting.features):
        return Remedy.untested("more features", "no column to add")
    return tried(study, setting, "more features", {"features": study.table.select(wanted)})
