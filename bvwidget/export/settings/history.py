"""A view's history as JSON: what Undo takes back, Improve's path, and the user's own estimator.

Columns are written by position, since a name may be of any type. Edits are written once, in a
list that the changes refer to. No error is written: the path is measured again when it is shown.
"""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from bvwidget.charts.history import Change, PathStep
from bvwidget.charts.view import View
from bvwidget.core.data.dataset import Edit
from bvwidget.core.serialization import Withheld, decode, encode, withheld


def write_history(view: View) -> dict[str, Any]:
    edits: dict[Edit, int] = {}

    def positions(names: Iterable[Hashable]) -> list[int]:
        return [view.problem.table.positions[name] for name in names]

    def written(settings: Mapping[str, Any]) -> dict[str, Any]:
        found = dict(settings)
        if found.get("features") is not None:
            found["features"] = positions(found["features"])
        if "edits" in found:
            found["edits"] = [edits.setdefault(edit, len(edits)) for edit in found["edits"]]
        return {name: encode(value) for name, value in found.items()}

    undo = [
        {
            "before": written(change.before),
            "after": written(change.after),
            "model": change.model,
            "dropped": positions(change.dropped),
            "added": positions(change.added),
        }
        for change in view.undo
    ]
    path = [
        {"remedy": step.remedy, "change": step.change, "settings": written(step.settings)}
        for step in view.path
    ]
    return {
        "undo": undo,
        "edits": encode(list(edits)),
        "path": path,
        "is_cut_short": view.halted().is_cut_short,
        "own": view.own and {"label": view.own.label, "knobs": encode(view.own.knobs)},
    }


def with_history(view: View, written: dict[str, Any]) -> View:
    edits = decode(written["edits"])

    def named(positions: Iterable[int]) -> tuple[Hashable, ...]:
        return tuple(view.problem.table.columns[i].name for i in positions)

    def read(settings: Mapping[str, Any]) -> dict[str, Any]:
        found = {name: read_value(value) for name, value in settings.items()}
        if found.get("features") is not None:
            found["features"] = named(found["features"])
        if "edits" in found:
            found["edits"] = tuple(edits[i] for i in found["edits"])
        return found

    undo = tuple(
        Change(
            read(c["before"]), read(c["after"]), c["model"], named(c["dropped"]), named(c["added"])
        )
        for c in written["undo"]
    )
    path = tuple(
        PathStep(str(s["remedy"]), str(s["change"]), read(s["settings"])) for s in written["path"]
    )
    return replace(view, undo=undo, path=path, is_cut_short=bool(written["is_cut_short"]))


def read_value(value: Any) -> Any:
    """Return the value, or a `Withheld` in its place if it was not written."""
    description = withheld(value)
    return decode(value) if description is None else Withheld(description)
