"""From the params that users give to a checked candidate, and back."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from bvwidget.core.data.calendar import Calendar, parts_of
from bvwidget.core.data.column import LeftOut
from bvwidget.core.data.table import Features
from bvwidget.core.errors import InputError, unknown
from bvwidget.core.formatting import number, plain
from bvwidget.core.model.candidate import COMMON, Candidate, SearchSpace, Setup
from bvwidget.core.model.decision import OWN, mirrored
from bvwidget.core.model.knob import Knob, anything, freeze, is_number
from bvwidget.core.model.transform import LOGS
from bvwidget.core.problem import Problem, memoized
from bvwidget.families import FAMILIES, make_family, task_of

TRANSFORMS = None, *LOGS
_LOW = 0.001, 0.002, 0.005, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45
THRESHOLDS = *_LOW, OWN, *(round(1 - low, 3) for low in reversed(_LOW))


def start(
    problem: Problem, space: SearchSpace, params: Mapping[str, Any], hints: Sequence[str] = ()
) -> Candidate:
    """Return a candidate from checked params, with defaults for those left out."""
    return change(problem, _default(space), params, hints)


def change(
    problem: Problem, base: Candidate, changes: Mapping[str, Any], hints: Sequence[str] = ()
) -> Candidate:
    """A candidate with some params checked and replaced. `hints` are other names to suggest."""
    if changes.get("model") is not None:
        base, changes = _with_model(problem, base, changes)
    space, family, scoring = base.space, base.family, problem.scoring
    scoring.require_suited(family)
    features, transform = changes.get("features", base.features), base.setup.transform
    if features is None:
        features = space.features
    elif features is not base.features:
        features = problem.table.select(features)
    if "transform" in changes:
        transform = _transform(problem, changes["transform"])
    asked = _threshold(problem, base, changes.get("threshold", base.asked_threshold))
    # Scores that are not probabilities have no known best threshold, so the fit itself is weighted.
    weighted = scoring.is_balanced and family.is_ours and not family.has_probabilities
    usual = scoring.usual_decision() if family.is_ours and not weighted else None
    weighted &= "class_weight" not in (*base.params, *changes)
    if "calendar" in changes:
        _check_calendar(problem, space, changes["calendar"])
    dated = changes.get("calendar", base.setup.calendar)
    calendar = _calendar(problem, features) if dated else ()
    setup = Setup(family, features, transform, weighted, calendar)
    checked = {
        name: space.knob(name, hints).valid(value)
        for name, value in changes.items()
        if name not in COMMON
    }
    if "rows" in changes:
        rows = changes["rows"]
        checked["rows"] = space.rows.default if rows is None else space.rows.valid(rows)
    decision = usual if asked is None else scoring.at(asked)
    setup = base.setup if setup == base.setup else setup
    base = Candidate(space, setup, base.params, base.rows, decision, asked)
    (candidate,) = base.vary(list(checked), [tuple(checked.values())])
    problem.solver(candidate).check([candidate.params], candidate.rows)
    return candidate


def as_params(candidate: Candidate) -> dict[str, Any]:
    """Return the params that rebuild this candidate in an evaluator of the same model."""
    params = {**candidate.params, "rows": candidate.rows, "features": candidate.features}
    if candidate.asked_threshold is not None:
        params["threshold"] = candidate.threshold
    if candidate.setup.transform:
        params["transform"] = candidate.setup.transform
    if candidate.setup.calendar:
        params["calendar"] = True
    return params


def with_all_columns(problem: Problem, candidate: Candidate) -> Candidate:
    """Return the candidate with the columns that the user removed put back, except leaks."""
    leaks = {name for leak in problem.schema.leaks or () for name in leak.columns}
    wanted = {*candidate.features, *(set(candidate.space.features) - leaks)}
    if len(wanted) > len(candidate.features):
        with suppress(InputError):  # they would be past a limit
            return change(problem, candidate, {"features": wanted})
    return candidate


def columns_for_others(problem: Problem, candidate: Candidate) -> Features | None:
    """Return the features to give other models when comparing them; None for their default."""
    read = candidate.family.columns_read(problem.table)
    usual = candidate.features == candidate.space.features
    if read is None or (usual and read >= set(problem.table.features)):
        return None if usual else candidate.features
    return tuple(name for name in candidate.features if name in read) or None


def portable(candidate: Candidate, space: SearchSpace) -> dict[str, Any]:
    """Return the candidate's params that carry over to another family's `space`."""
    kept: dict[str, Any] = {"transform": candidate.setup.transform}
    if candidate.features != candidate.space.features:
        kept["features"] = candidate.features
    if not candidate.has_all_rows and candidate.rows < space.rows.default:
        kept["rows"] = candidate.rows
    if candidate.setup.calendar and not space.takes_raw:
        kept["calendar"] = True
    return kept


def values_of(
    problem: Problem, base: Candidate, name: str, given: Iterable[Any] | None
) -> tuple[Any, ...]:
    """Return the values to sweep: those given, or the param's defaults. A knob's are checked."""
    log = log_transform(problem)
    own: dict[str, tuple] = {
        "model": tuple(FAMILIES),
        "threshold": THRESHOLDS,
        "transform": (None, log) if log else (None,),
        "calendar": (False, True),
    }
    if name in own or name == "features":
        knob = Knob(name, name, own.get(name, (base.features,)))
    else:
        knob = base.knob(name)
    found = knob.given or knob.values if given is None else knob.checked(given)
    return tuple(tuple(v) if name == "features" and isinstance(v, list) else v for v in found)


def axes(
    problem: Problem, space: SearchSpace, params: Mapping[str, Any]
) -> tuple[Candidate, dict[str, tuple[Any, ...]], dict[str, Any]]:
    """Split params into a base candidate, the lists to sweep, and values to set at each point."""
    if _is_list(params.get("model")):  # which knobs there are is then known only point by point
        swept = {n: tuple(v) for n, v in params.items() if _sweeps(space, n, v)}
        return _default(space), swept, {n: v for n, v in params.items() if n not in swept}
    base = start(problem, space, {"model": params.get("model")})
    listed = {n: v for n, v in params.items() if _sweeps(base.space, n, v)}
    swept = {n: values_of(problem, base, n, v) for n, v in listed.items()}
    fixed = {name: value for name, value in params.items() if name not in swept}
    return start(problem, space, fixed), swept, {}


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range | np.ndarray | pd.Index | pd.Series)


def _sweeps(space: SearchSpace, name: str, value: Any) -> bool:
    if name == "features":  # a list of names is one choice of columns
        return isinstance(value, list) and {type(v) for v in value} in (
            {tuple},
            {list},
            {tuple, list},
        )
    if isinstance(value, tuple) and name not in COMMON:
        knob = space.find(name)  # to an estimator it is one value, such as a network's layers
        return knob is not None and knob.check is not anything
    return _is_list(value)


def _default(space: SearchSpace) -> Candidate:
    params = {name: knob.default for name, knob in space.knobs.items()}
    return Candidate(space, Setup(space.family, space.features), params, space.rows.default)


def _with_model(
    problem: Problem, base: Candidate, changes: Mapping[str, Any]
) -> tuple[Candidate, dict[str, Any]]:
    """Return the base candidate for `changes["model"]`, and the changes that apply to it."""
    old, model = base.space, changes["model"]
    kept: dict[str, Any] = {}
    family = base.family if model is base.family.model else make_family(model)
    if family is not base.family and freeze(family.model) != freeze(base.family.model):
        task_of(family, problem.target.task)
        space = problem.space(family)
        kept, base = portable(base, space), _default(space)
    space, changes = base.space, {**kept, **changes}
    if is_number(changes.get("rows")) and changes["rows"] >= min(
        old.rows.default, space.rows.default
    ):
        changes["rows"] = None
    if strange := [n for n in changes if n not in COMMON and space.find(n) is None]:
        knobs = (k for family in FAMILIES.values() for k in family.knobs(problem.data, base.rows))
        known = {knob.name for knob in knobs}
        known |= {name for family in FAMILIES.values() for name in family.other_names()}
        left_over = [name for name in strange if name in known or old.find(name)]
        changes = {name: value for name, value in changes.items() if name not in left_over}
    return base, changes


def _transform(problem: Problem, transform: Any) -> str | None:
    if transform is None:
        return None
    if not isinstance(transform, str) or transform not in TRANSFORMS:
        raise unknown("transform", transform, TRANSFORMS)
    target = problem.target
    if target.has_classes:
        raise InputError(
            f"transform={transform!r} is for a numeric target, not classes. Leave it out."
        )
    if not can_transform(problem, transform):
        raise InputError(
            f"transform={transform!r} needs a target above {LOGS[transform].bound}, but "
            f"{target.name!r} goes down to {number(_lowest_target(problem))}. Leave it out, or "
            "use 'log1p' for a target with zeros."
        )
    return transform


def can_transform(problem: Problem, transform: str) -> bool:
    return not problem.target.has_classes and _lowest_target(problem) > LOGS[transform].bound


def log_transform(problem: Problem) -> str | None:
    """Return "log" for a positive target, "log1p" if its minimum is 0, and else None."""
    if problem.target.has_classes or (lowest := _lowest_target(problem)) < 0:
        return None
    return "log" if lowest > 0 else "log1p"


def can_use_calendar(problem: Problem, candidate: Candidate) -> bool:
    """Whether calendar=True would add columns, none of them from a date that the user removed."""
    dates = {part.source for part in _calendar(problem, candidate.features)}
    taken_out = set(candidate.space.features) - set(candidate.features)
    taken_out |= {c.name for c in problem.table.columns if c.left_out is LeftOut.DECLARED}
    return not candidate.space.takes_raw and bool(dates) and not dates & taken_out


def has_calendar(problem: Problem) -> bool:
    """Whether any date column, used or not, could give calendar features."""
    return bool(_calendar(problem, tuple(problem.table.positions)))


def _check_calendar(problem: Problem, space: SearchSpace, wanted: Any) -> None:
    if not isinstance(wanted, bool | np.bool_):
        raise InputError(f"calendar must be True or False; got {plain(wanted)!r}.")
    if wanted and space.takes_raw:
        raise InputError(
            "calendar=True cannot add columns for a pipeline that prepares its own. Leave it "
            "out, and derive them in the pipeline."
        )
    if wanted and not has_calendar(problem):
        raise InputError(
            "calendar=True needs a column of dates whose weekday, month or hour varies, and X "
            "has none. Leave it out, or convert one with pandas.to_datetime."
        )


def _calendar(problem: Problem, features: Features) -> Calendar:
    """Return the calendar parts of the dates that are features or that order the rows."""
    used = {*features, *problem.time_columns}
    dates = (c.name for c in problem.table.columns if c.is_date and c.name in used)
    return tuple(part for name in dates for part in _parts(problem, name))


@memoized(by_scoring=False)
def _parts(problem: Problem, name: Hashable) -> Calendar:
    return parts_of(problem.table, name, problem.non_test_rows)


@memoized(by_scoring=False)
def _lowest_target(problem: Problem) -> float:
    """Return the target's minimum outside the test set."""
    return float(problem.target.values[problem.non_test_rows].min())


def _threshold(problem: Problem, base: Candidate, threshold: Any) -> float | None:
    if threshold is None:
        return None
    if not (is_number(threshold) and 0 <= threshold <= mirrored(0)):
        raise InputError(f"threshold must be a number from 0 to 1; got {plain(threshold)!r}.")
    if threshold != OWN and problem.positive is None:
        raise InputError(f"threshold={threshold!r} needs exactly two classes. Leave it out.")
    if threshold != OWN and not base.family.has_scores:
        raise InputError(
            f"threshold={threshold!r} needs predict_proba or decision_function, and "
            f"{base.family.label} has neither. Leave it out."
        )
    return float(threshold)
