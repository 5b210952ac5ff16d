"""The difference between two candidates, as params and as text."""

from typing import Any

from bvwidget.core.data.calendar import Calendar, by_source
from bvwidget.core.formatting import exact, listing, show
from bvwidget.core.model.candidate import COMMON, Candidate
from bvwidget.core.model.knob import freeze


def params_between(before: Candidate, after: Candidate) -> dict[str, Any]:
    """Return the params that turn `before` into `after`: every knob, if the family differs."""
    if after.family is not before.family:
        own = {} if after.asked_threshold is None else {"threshold": after.asked_threshold}
        return {"model": after.family.model, **after.params, **_common(before, after, False), **own}
    wanted = _with_resets(before, after)
    knobs = {n: v for n, v in wanted.items() if freeze(v) != freeze(before.params.get(n))}
    return knobs | _common(before, after, False)


def whole_params(before: Candidate, after: Candidate) -> dict[str, Any]:
    """Return params that give `after`, whether used alone or merged into those of `before`."""
    knobs = _with_resets(before, after) if after.family is before.family else after.params
    return {"model": after.family.model, **knobs, **_common(before, after, True)}


def _with_resets(before: Candidate, after: Candidate) -> dict[str, Any]:
    """Return the params of `after`, plus the defaults of those that only `before` sets."""
    unset = (name for name in before.params if name not in after.params)
    return after.params | {name: after.space.knob(name).default for name in unset}


def _common(before: Candidate, after: Candidate, with_kept: bool) -> dict[str, Any]:
    old, new = chosen(before), chosen(after)
    kept = {n for n, v in new.items() if with_kept and v is not None and v is not False}
    return {name: value for name, value in new.items() if value != old[name] or name in kept}


def chosen(candidate: Candidate) -> dict[str, Any]:
    """Return the params common to all families, with None or False for those at their default."""
    return {
        "rows": None if candidate.has_all_rows else candidate.rows,
        "features": None if candidate.features == candidate.space.features else candidate.features,
        "transform": candidate.setup.transform,
        "threshold": candidate.asked_threshold,
        "calendar": bool(candidate.setup.calendar),
    }


def change_text(before: Candidate, after: Candidate) -> str:
    """Return the change as text, such as "degree → 5" or "boosting (leaves 16), log target"."""
    changes = params_between(before, after)
    if "model" in changes:
        parts = [_family_text(after)]
    else:
        moved = [name for name in changes if name not in COMMON]
        parts = [f"{after.space.knob(name).label} → {show(changes[name])}" for name in moved]
    if "transform" in changes:
        parts.append("log target" if after.setup.transform else "no log")
    if "threshold" in changes:
        parts.append(f"threshold → {exact(after.threshold)}")
    if "calendar" in changes:
        parts.append(_calendar_text(after.setup.calendar))
    if "features" in changes and after.features != before.features:
        added = [column for column in after.features if column not in before.features]
        parts.append(f"add {listing(added)}" if added else f"keep {listing(after.features, 12)}")
    if "rows" in changes:
        parts.append(f"training rows → {after.rows:,}")
    return ", ".join(parts)


def _calendar_text(calendar: Calendar) -> str:
    """Return "add weekday, hour", naming the date columns only if there are several."""
    units = {source: ", ".join(parts.values()) for source, parts in by_source(calendar).items()}
    named = (f"{listing([source])} ({each})" for source, each in units.items())
    return (
        f"add {', '.join(named if len(units) > 1 else units.values())}" if units else "no calendar"
    )


def model_text(candidate: Candidate) -> str:
    return _family_text(candidate) + (", log target" if candidate.setup.transform else "")


def _family_text(candidate: Candidate) -> str:
    knobs = [f"{candidate.space.knob(n).label} {show(v)}" for n, v in candidate.params.items()]
    ours = candidate.family.is_ours
    return f"{candidate.family.label} ({', '.join(knobs)})" if ours else candidate.family.label
