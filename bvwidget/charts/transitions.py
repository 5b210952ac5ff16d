"""From one view to the next. A bad change raises ValueError."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bvwidget.analysis.confusion import check_threshold
from bvwidget.charts import carry_over
from bvwidget.charts.carry_over import DATA
from bvwidget.charts.view import View
from bvwidget.core.data.dataset import Edit
from bvwidget.core.errors import InputError
from bvwidget.core.knob import whole
from bvwidget.core.options import NAMES
from bvwidget.evaluator import Evaluator

#: Fields of the view that users set, and those that the screen's own buttons set.
SHOWN = "threshold", "tab", "panels", "controls", "enlarged", "guess", "many_fits", "pinned"
INTERNAL = "playing", "tool", "pen", "cell", "undo", "revealed"
HINTS = (*NAMES, *DATA, *SHOWN)


def opened(X: Any, y: Any, settings: Mapping[str, Any]) -> View:
    data, options, params, shown = _part(settings)
    if X is None and y is None:
        X = carry_over.chosen_dataset(None, data)
    elif data:
        X = carry_over.chosen_dataset(carry_over.require_dataset(X), data)
    evaluator = Evaluator(X, y, **options)
    return _showing(View(evaluator, evaluator.study.setting(params, HINTS)), shown)


def changed(view: View, changes: Mapping[str, Any]) -> View:
    if "pointer" in changes:
        changes = {"edits": (*view.evaluator.options.edits, _edit(view, *changes["pointer"]))}
    data, options, params, shown = _part(changes)
    old = view.evaluator
    if data or options:
        new = (
            carry_over.with_data(old, data, options)
            if data
            else carry_over.with_options(old, options)
        )
        setting = new.study.setting({**carry_over.carried(view, new), **params}, HINTS)
        view = replace(view, evaluator=new, setting=setting, undo=(), revealed=False, playing=False)
        if new.study.target.classes != old.study.target.classes or "dataset" in data:
            view = replace(view, threshold=0.5, cell=None, pinned=None, tool="")
    elif params:
        view = view.at(view.study.change(view.setting, params, HINTS))
    moved = [name for name in params if name in view.study.knobs or name == "rows"]
    view = replace(view, moved=moved[0] if len(moved) == 1 else view.moved)
    return _showing(view, {**shown, "tool": ""} if not view.is_editable else shown)


def reset(view: View, first: View) -> View:
    """The first view again. Looks at the test set cannot be taken back."""
    return replace(first, tab=view.tab, guess=view.guess, looks=view.looks, revealed=False)


def next_frame(view: View) -> View:
    """One step on in the sweep that Play makes."""
    knob = view.knob(view.focus)
    place = min(knob.position(view.params[knob.name]) + 1, len(knob.values) - 1)
    return replace(
        changed(view, {knob.name: knob.values[place]}), playing=place < len(knob.values) - 1
    )


def _part(settings: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The choice of dataset, the options, the params, and what only changes what is shown."""
    parts: list[dict[str, Any]] = [{}, {}, {}, {}]
    for name, value in settings.items():
        part = 0 if name in DATA else 1 if name in NAMES else 3 if name in SHOWN + INTERNAL else 2
        parts[part][name] = value
    return parts


def _showing(view: View, shown: dict[str, Any]) -> View:
    for name in shown.keys() & {"guess", "many_fits", "pinned", "playing", "revealed"}:
        if not isinstance(shown[name], bool | View):
            raise InputError(f"{name} must be True or False; got {shown[name]!r}.")
    if shown.get("undo") is ...:
        view, shown["undo"] = view.at(view.undo[-1]) if view.undo else view, view.undo[:-1]
    if shown.get("cell") is not None:
        check = whole(0, len(view.study.target.classes) - 1)
        shown["cell"] = tuple(check("cell", code) for code in shown["cell"])
    if "threshold" in shown:
        shown["threshold"] = check_threshold(view.study, shown["threshold"])
    if shown.get("revealed") and len(view.study.test_rows):
        shown["looks"] = view.looks | {view.look}
    if "pinned" in shown:
        pinned = view if shown["pinned"] is True else shown["pinned"]
        shown["pinned"] = replace(pinned, pinned=None) if pinned else None
    if shown.get("playing"):
        view = changed(view, {view.focus: view.knob(view.focus).values[0]})
    for name in "panels", "controls":
        if (names := shown.get(name)) is not None:
            if not isinstance(names, str | list | tuple):
                raise InputError(f"{name} must be a list of names; got {names!r}.")
            shown[name] = (names,) if isinstance(names, str) else tuple(names)
    return replace(view, **shown)


def _edit(view: View, row: int | None, place: tuple[float, float] | None) -> Edit:
    """From the pointer: a row with no place is removed, and a place with no row is added."""
    if place is None:
        assert row is not None
        return Edit(row)
    features = view.setting.features
    y = place[1] if len(features) == 1 and not view.study.target.has_classes else None
    if row is None:
        row, y = len(view.study.target.values), view.pen if y is None else y
    return Edit(row, tuple(zip(features, place, strict=False)), y)
