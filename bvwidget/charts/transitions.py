"""From one view to the next. A bad change raises InputError."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from bvwidget.analysis.changes import params_between
from bvwidget.analysis.improvement import paths
from bvwidget.charts import carry_over
from bvwidget.charts.actions import Action, Apply, EditPoint, Improve, Undo, Update
from bvwidget.charts.history import Change, PathStep
from bvwidget.charts.own_choice import OwnChoice, supplied
from bvwidget.charts.panel import PATH
from bvwidget.charts.view import View
from bvwidget.core.data.dataset import Edit
from bvwidget.core.errors import InputError, unknown
from bvwidget.core.model.knob import whole
from bvwidget.core.options import DATA, NAMES, SHOWN
from bvwidget.evaluator import Evaluator
from bvwidget.params import change, start

HINTS = (*NAMES, *DATA, *SHOWN)
TOOLS = "", "drag", "add", "remove"


def opened(X: Any, y: Any, settings: Mapping[str, Any]) -> View:
    """Return the first view of some data. A lesson gives a view that it has ready as `X`."""
    if isinstance(X, View):
        return changed(X, settings)
    data, options, _, _ = _part(settings)
    if X is None and y is None:
        X = carry_over.chosen_dataset(None, data)
    elif data:
        X = carry_over.chosen_dataset(carry_over.require_dataset(X), data)
    return opened_on(Evaluator(X, y, **options), settings)


def opened_on(evaluator: Evaluator, settings: Mapping[str, Any]) -> View:
    """Return the first view of an evaluator that already has the settings' data and options."""
    _, _, params, shown = _part(settings)
    candidate = start(evaluator.problem, evaluator.space, params, HINTS)
    return _showing(_keeping_own(View(evaluator, candidate)), shown)


def after(view: View, action: Action) -> View:
    match action:
        case Update(settings):
            return changed(view, settings)
        case Apply(params):
            return _undoable(view, changed(view, params))
        case Undo() if (place := view.undoable) is not None:
            return replace(changed(view, view.undo[place].reversal(view)), undo=view.undo[:place])
        case Improve() if not (view.improving or view.guess):
            fresh = replace(view.halted(), path=(), paths_shown=0, is_cut_short=False)
            return replace(fresh, improving=True, origin=fresh, tab=PATH, enlarged="")
        case EditPoint():
            edits, edit = view.evaluator.options.edits, _edit(view, action)
            if Edit(edit.row) not in edits:  # else it was clicked again before it had gone
                return _undoable(view, changed(view, {"edits": (*edits, edit)}))
    return view


def changed(view: View, settings: Mapping[str, Any]) -> View:
    data, options, params, shown = _part(supplied(settings, view.own))
    before, old = view, view.evaluator
    if data or options:
        new = carry_over.with_data(old, data, options) if data else None
        new = new or carry_over.with_options(old, options)
        same_target = new.problem.target.classes == old.problem.target.classes
        same_target &= "dataset" not in data
        model = {"model": new.options.model} if "model" in options else {}
        if model:  # knobs of the last model may have been merged in
            params = {n: v for n, v in params.items() if new.space.find(n) or not old.space.find(n)}
            if params.get("rows") == old.space.rows.default:
                del params["rows"]
        kept = carry_over.carried(view, new, same_target)
        candidate = start(new.problem, new.space, kept | model | params, HINTS)
        view = replace(view.halted(), evaluator=new, candidate=candidate, revealed=False)
        view = _keeping_own(view if _is_comparable(old, new) else _unmeasured(view))
        view = replace(view, is_test_seen=view.is_test_seen or new.problem.is_test_seen)
        if not same_target:
            view = replace(view, cell=None, pinned=None, tool="", undo=(), path=())
        elif old.options.edits and not new.options.edits and "edits" not in options:
            view = _undoable(before, view)
        if new.given is not old.given:
            view = carry_over.with_carried_history(view, old)
        if new.problem.positive != old.problem.positive:
            undo = tuple(change.for_other_class() for change in view.undo)
            view = replace(view, undo=undo, path=tuple(s.for_other_class() for s in view.path))
        if view.column not in new.problem.table.positions:
            view = replace(view, column=None)
    elif params:
        view = view.at(change(view.problem, view.candidate, params, HINTS))
    moved = [name for name in params if name in view.candidate.knobs or name == "rows"]
    view = replace(view, moved=moved[0] if len(moved) == 1 else view.moved)
    if view.candidate.family.label != before.candidate.family.label:
        view = replace(view, moved="")  # a knob of the same name is another model's
    elif shown.get("playing") is False:
        shown["is_paused"] = before.playing or before.is_paused
    view = _showing(view, shown)
    return replace(view, tool="") if view.tool and not view.is_editable else view


def reset(view: View, first: View) -> View:
    """Return the first view again, keeping the count of looks at the test set."""
    return replace(
        first,
        tab=view.tab,
        guess=view.guess,
        looks=view.looks,
        revealed=False,
        is_test_seen=view.is_test_seen,
    )


def next_frame(view: View) -> View:
    """Return the view one step further along the knob that Play sweeps."""
    knob = view.knob(view.focus)
    place = min(knob.position(view.params[knob.name]) + 1, len(knob.values) - 1)
    return replace(
        changed(view, {knob.name: knob.values[place]}), playing=place < len(knob.values) - 1
    )


def next_improvement(view: View) -> View:
    """Return the view at the end of the next path that Improve finds. This fits models."""
    origin = view.origin
    assert origin is not None
    path = next(islice(paths(origin.problem, origin.candidate), view.paths_shown, None), None)
    if path is None:
        return replace(view, improving=False, origin=None)
    moved = replace(view, evaluator=origin.evaluator, candidate=origin.candidate, undo=origin.undo)
    steps = [PathStep.to(moved, path[0])]
    for step in path[1:]:
        moved = changed(moved, params_between(moved.candidate, step.candidate))
        steps.append(PathStep.to(moved, step))
    going_on = replace(moved, improving=True, origin=origin, is_cut_short=False)
    # One Undo takes back the whole path.
    return _undoable(origin, replace(going_on, path=tuple(steps), paths_shown=view.paths_shown + 1))


def _undoable(old: View, new: View) -> View:
    change = Change.between(old, new)
    return replace(new, undo=(*old.undo, change)) if change.before else new


def _is_comparable(old: Evaluator, new: Evaluator) -> bool:
    """Whether a model has the same error under both. Other data or splits make a new engine."""
    before, now = old.problem, new.problem
    return now.engine is before.engine and now.scoring_key == before.scoring_key


def _unmeasured(view: View) -> View:
    """Return the view without the errors that it holds of other splits or another metric."""
    path = tuple(replace(step, measured=None) for step in view.path)
    return replace(view, path=path, known_floor=None)


def _keeping_own(view: View) -> View:
    family, knobs = view.candidate.family, view.evaluator.options.knobs
    return view if family.is_ours else replace(view, own=OwnChoice.of(family, knobs))


def _part(settings: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return the settings in four parts: of the dataset, options, params, and of the display."""
    parts: list[dict[str, Any]] = [{}, {}, {}, {}]
    for name, value in settings.items():
        parts[0 if name in DATA else 1 if name in NAMES else 3 if name in SHOWN else 2][name] = (
            value
        )
    return parts


def _showing(view: View, shown: dict[str, Any]) -> View:
    for name in shown.keys() & {"guess", "many_fits", "pinned", "playing", "revealed", "held_back"}:
        if not isinstance(shown[name], bool | View):
            raise InputError(f"{name} must be True or False; got {shown[name]!r}.")
    if (cell := shown.get("cell")) is not None:
        if not isinstance(cell, list | tuple) or len(cell) != 2:
            raise InputError(f"cell must be [true class, predicted class], from 0; got {cell!r}.")
        check = whole(0, len(view.problem.target.classes) - 1)
        shown["cell"] = tuple(check("cell", code) for code in cell)
    if shown.get("column") is not None:
        shown["column"] = view.problem.table.name(shown["column"], "column")
    if shown.get("revealed") and len(view.problem.test_rows):
        shown["looks"] = view.looks | {view.look}
    if "pinned" in shown:
        pinned = view if shown["pinned"] is True else shown["pinned"]
        shown["pinned"] = replace(pinned, pinned=None, origin=None) if pinned else None
    if shown.get("guess") and view.improving:  # it would move the sliders to the answer
        view = view.halted()
    if shown.get("playing"):
        shown["is_paused"] = False
        if not (view.is_paused or view.playing):
            view = changed(view, {view.focus: view.knob(view.focus).values[0]})
    if shown.get("tool", "") not in TOOLS:
        raise unknown("tool", shown["tool"], TOOLS)
    for name in "panels", "controls":
        if (names := shown.get(name)) is not None:
            if not isinstance(names, str | list | tuple):
                raise InputError(f"{name} must be a list of names; got {names!r}.")
            shown[name] = (names,) if isinstance(names, str) else tuple(names)
    return replace(view, **shown)


def _edit(view: View, action: EditPoint) -> Edit:
    row, place, features = action.row, action.place, view.candidate.features
    if place is None:
        assert row is not None
        return Edit(row)
    y = place[1] if len(features) == 1 and not view.problem.target.has_classes else None
    if row is None:
        row, y = len(view.problem.target.values), view.pen if y is None else y
    return Edit(row, tuple(zip(features, place, strict=False)), y)
