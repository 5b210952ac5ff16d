"""Every remedy, tried before it is advised."""

from dataclasses import replace

import numpy as np
import pandas as pd

from bvwidget.analysis import feature_selection
from bvwidget.analysis.diagnosis import diagnose, has_signal
from bvwidget.analysis.forecast import Z80, forecast
from bvwidget.analysis.paired import (
    Outcome,
    Remedy,
    knob_remedies,
    paired_comparison,
    threshold_remedy,
    tried,
)
from bvwidget.core.candidate import Candidate
from bvwidget.core.problem import Problem, memoized
from bvwidget.params import change

#: More rows cannot be tried, only forecast, so they need a larger gain to be advised.
FORECAST_GAIN = 0.1
COLUMNS = ["remedy", "params", "gain", "gain_se", "outcome"]


@memoized()
def remedies(problem: Problem, candidate: Candidate) -> list[Remedy]:
    """Those that are advised come first; within each kind, the greatest gain."""
    knobs, more = knob_remedies(problem, candidate), _more_features(problem, candidate)
    data = [_more_rows(problem, candidate, knobs), _fewer_features(problem, candidate)]
    data += filter(None, [threshold_remedy(problem, candidate)])
    if not has_signal(problem, candidate):
        # Any change then only brings the model nearer to the constant prediction.
        data = [replace(r, outcome=Outcome.NOT_SHOWN) if r.is_advised else r for r in data]
        knobs = [replace(r, outcome=Outcome.PROBABLY) if r.is_advised else r for r in knobs]
    return sorted([*data, *knobs, more], key=lambda r: (r.outcome.rank, -np.nan_to_num(r.gain)))


def as_table(found: list[Remedy]) -> pd.DataFrame:
    rows = [
        (r.remedy, r.params and dict(r.params), r.gain, r.gain_se, r.outcome.value) for r in found
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _more_rows(problem: Problem, candidate: Candidate, others: list[Remedy]) -> Remedy:
    if not candidate.has_all_rows:
        return tried(problem, candidate, "more rows", {"rows": candidate.space.rows.default})
    ahead = forecast(problem, candidate, 2)
    # The forecast counts on the validation rows too, as the final model trains on them anyway.
    gain = (
        1 - ahead.error / max(forecast(problem, candidate, 1).error, 1e-300)
        if ahead.error > 0
        else 0
    )
    se = (1 - gain) * np.log(ahead.high / ahead.error) / Z80 if ahead.error > 0 else 0
    # Against bias, rows only help by weakening a penalty, so that has to be seen to help.
    verdict = diagnose(problem, candidate).verdict
    looser_helps = any(remedy.is_advised and remedy.flexibility > 0 for remedy in others)
    worth_it = gain >= FORECAST_GAIN and verdict != "good" and (verdict != "bias" or looser_helps)
    outcome = Outcome.PROBABLY if worth_it else Outcome.NOT_SHOWN
    return Remedy("more rows", None, gain, min(se, abs(gain)), outcome, note="2× (a forecast)")


def _fewer_features(problem: Problem, candidate: Candidate) -> Remedy:
    name, sizes = "fewer features", feature_selection.sizes(len(candidate.features))
    if not sizes or not problem.solver(candidate).inputs.separable:
        return Remedy.untested(name, "no column to spare")
    errors = np.array(
        [feature_selection.errors_with_fewer(problem, candidate, size) for size in sizes]
    )
    best = int(np.nan_to_num(errors.mean(axis=1), nan=np.inf).argmin())
    first = problem.plan(candidate).splits[0]
    chosen = feature_selection.keep(problem, candidate.features, first.train, sizes[best])
    kept = feature_selection.keep(
        problem, candidate.features, problem.splitting_of(candidate).rows, sizes[best]
    )
    return Remedy(
        name,
        {"features": kept},
        *paired_comparison(
            problem, candidate, change(problem, candidate, {"features": chosen}), errors[best]
        ),
    )


def _more_features(problem: Problem, candidate: Candidate) -> Remedy:
    """Columns that the user took out. IDs, counters and constants stay out."""
    wanted = {*candidate.features, *candidate.space.features}
    if len(wanted) == len(candidate.features):
        return Remedy.untested("more features", "no column to add")
    return tried(problem, candidate, "more features", {"features": problem.table.select(wanted)})
