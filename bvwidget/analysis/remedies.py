"""Every remedy, tried before it is advised."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from bvwidget.analysis import feature_selection
from bvwidget.analysis.changes import change_text
from bvwidget.analysis.curves import mean_errors
from bvwidget.analysis.diagnosis import diagnose
from bvwidget.analysis.forecast import Z80, forecast
from bvwidget.analysis.paired import Outcome, paired_comparison
from bvwidget.analysis.parts import floor, parts
from bvwidget.analysis.search.results import skips_curves
from bvwidget.analysis.trials import (
    Remedy,
    by_gain,
    calendar_remedy,
    knob_remedies,
    log_remedy,
    searched_remedies,
    simplest,
    threshold_remedy,
    tried,
)
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem, memoized
from bvwidget.params import change, with_all_columns

#: More rows cannot be tried, only forecast, so they need a larger gain to be advised.
FORECAST_GAIN = 0.1
MORE_FEATURES = "more features"
COLUMNS = ["remedy", "params", "gain", "gain_se", "outcome"]


@memoized()
def remedies(problem: Problem, candidate: Candidate) -> list[Remedy]:
    """Return all remedies, measured: the recommended one, the other advised ones, then the rest."""
    knobs = knob_remedies(problem, candidate)
    data = [_more_rows(problem, candidate, knobs), *_fewer_features(problem, candidate)]
    columns = [*_more_features(problem, candidate), *calendar_remedy(problem, candidate)]
    return _ranked(problem, candidate, knobs + log_remedy(problem, candidate), data, columns)


def ready_remedies(problem: Problem, candidate: Candidate) -> list[Remedy]:
    """Return only the remedies that the diagnosis has already measured, ordered as `remedies`."""
    if skips_curves(problem, candidate):
        return _ranked(problem, candidate, [], [], [])
    knobs = knob_remedies(problem, candidate) + log_remedy(problem, candidate)
    return _ranked(problem, candidate, knobs, [], calendar_remedy(problem, candidate))


def _ranked(
    problem: Problem,
    candidate: Candidate,
    knobs: list[Remedy],
    data: list[Remedy],
    columns: list[Remedy],
) -> list[Remedy]:
    data = [*data, *threshold_remedy(problem, candidate)]
    models = searched_remedies(problem, candidate)
    if not floor(problem, candidate).has_signal:
        # Any change then only brings the model nearer to the constant prediction.
        data = [replace(r, outcome=Outcome.NOT_SHOWN) if r.is_advised else r for r in data]
        knobs, models = (
            [replace(r, outcome=Outcome.PROBABLY) if r.is_advised else r for r in some]
            for some in (knobs, models)
        )
    single = by_gain([*knobs, *data, *columns])
    found = [*single, *(r for r in models if r.result not in [s.result for s in single])]
    applicable = [remedy for remedy in found if remedy.is_advised and remedy.params]
    top = simplest(problem, applicable) if applicable else None
    return sorted(
        by_gain(found), key=lambda r: (r is not top, r.outcome.rank, r.is_advised and not r.params)
    )


def by_part(problem: Problem, candidate: Candidate) -> dict[str, list[Remedy]]:
    """Return the advised remedies, grouped by the part of the error that each reduces.

    That is bias if it fits the training rows more closely, else variance. A remedy that gains more
    than that part's size goes under the largest part.
    """
    found, cures = parts(problem, candidate), defaultdict(list)
    sizes = found.avoidable
    for remedy in (remedy for remedy in remedies(problem, candidate) if remedy.is_advised):
        is_closer = remedy.flexibility > 0
        if remedy.result is not None and not remedy.flexibility:
            is_closer = mean_errors(problem, [remedy.result], problem.metric)[0, 0] < found.train
        name = "bias" if is_closer else "variance"
        fits = remedy.gain * abs(found.validation) <= sizes[name]
        cures[name if fits else max(sizes, key=sizes.__getitem__)].append(remedy)
    return cures


def as_table(found: list[Remedy]) -> pd.DataFrame:
    rows = [
        (r.remedy, r.params and dict(r.params), r.gain, r.gain_se, r.outcome.value) for r in found
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _more_rows(problem: Problem, candidate: Candidate, others: list[Remedy]) -> Remedy:
    if not candidate.has_all_rows:
        return tried(problem, candidate, "more rows", {"rows": candidate.space.rows.default}, -1)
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
    worth_it = gain >= FORECAST_GAIN and verdict not in ("good", "mismatch")
    worth_it &= verdict != "bias" or looser_helps
    outcome = Outcome.PROBABLY if worth_it else Outcome.NOT_SHOWN
    return Remedy("more rows", None, gain, se, outcome, "2× the rows (a forecast)", None, -1)


def _fewer_features(problem: Problem, candidate: Candidate) -> list[Remedy]:
    name, sizes = "fewer features", feature_selection.sizes(len(candidate.features))
    if not sizes or not problem.solver(candidate).inputs.separable:
        return []
    if len(sizes) > 1 and (candidate.family.is_slow or candidate.family.is_quadratic):
        sizes = [feature_selection.likeliest_size(problem, candidate, sizes)]
    errors = np.array(
        [feature_selection.errors_with_fewer(problem, candidate, size) for size in sizes]
    )
    best = int(np.nan_to_num(errors.mean(axis=1), nan=np.inf).argmin())
    first = problem.plan(candidate).splits[0]
    chosen = feature_selection.keep(problem, candidate.features, first.train, sizes[best])
    kept = feature_selection.keep(
        problem, candidate.features, problem.splitting_of(candidate).rows, sizes[best]
    )
    found = paired_comparison(
        problem, candidate, change(problem, candidate, {"features": chosen}), errors[best]
    )
    result = change(problem, candidate, {"features": kept})
    return [Remedy(name, {"features": kept}, *found, change_text(candidate, result), result, -1)]


def _more_features(problem: Problem, candidate: Candidate) -> list[Remedy]:
    wider = with_all_columns(problem, candidate)
    changes = {"features": wider.features}
    return [] if wider is candidate else [tried(problem, candidate, MORE_FEATURES, changes, +1)]
