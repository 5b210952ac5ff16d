"""From one view to the next. A bad change raises ValueError."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bvwidget import datasets
from bvwidget.analysis.confusion import check_threshold
from bvwidget.core.dataset import Dataset, Edit
from bvwidget.core.knob import whole
from bvwidget.core.metrics import convert
from bvwidget.core.options import NAMES
from bvwidget.evaluator import Evaluator
from bvwidget.ui.view import View

#: Names that choose among the built-in datasets.
DATA = "dataset", "dataset_rows", "noise", "sample"
#: Fields of the view that users set, and those that the screen's own buttons set.
SHOWN = "threshold", "tab", "panels", "controls", "enlarged", "guess", "many_fits", "pinned"
INTERNAL = "playing", "tool", "pen", "cell", "undo", "revealed"
HINTS = (*NAMES, *DATA, *SHOWN)


def opened(X: Any, y: Any, settings: Mapping[str, Any]) -> View:
    data, options, params, shown = _part(settings)
    if X is None and y is None:
        X = _dataset(None, data)
    elif data:
        X = _dataset(_require_dataset(X), data)
    evaluator = Evaluator(X, y, **options)
    return _showing(View(evaluator, evaluator.study.setting(params, HINTS)), shown)


def changed(view: View, changes: Mapping[str, Any]) -> View:
    if "pointer" in changes:
        changes = {"edits": (*view.evaluator.options.edits, _edit(view, *changes["pointer"]))}
    data, options, params, shown = _part(changes)
    old = view.evaluator
    if data or options:
        new = _with_data(old, data, options) if data else _with_options(old, options)
        setting = new.study.setting({**_carried(view, new), **params}, HINTS)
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
            raise ValueError(f"{name} must be True or False; got {shown[name]!r}.")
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
                raise ValueError(f"{name} must be a list of names; got {names!r}.")
            shown[name] = (names,) if isinstance(names, str) else tuple(names)
    return replace(view, **shown)


def _require_dataset(X: Any) -> Dataset:
    if not isinstance(X, Dataset):
        raise ValueError(f"{', '.join(DATA)} are for the built-in datasets. Leave them out.")
    return X


def _dataset(old: Dataset | None, data: Mapping[str, Any]) -> Dataset:
    name = data.get("dataset", old.name if old else "wave")
    kept: dict[str, Any] = {}
    if old is not None and name == old.name:
        kept = {
            "dataset_rows": len(old.y),
            "noise": old.truth and old.truth.noise,
            "sample": old.random_state,
        }
    kept |= data
    return datasets.load(name, kept.get("dataset_rows"), kept.get("noise"), kept.get("sample", 0))


def _with_data(old: Evaluator, data: Mapping[str, Any], options: Mapping[str, Any]) -> Evaluator:
    before = _require_dataset(old.given.dataset)
    dataset = _dataset(before, data)
    kept = {**vars(old.options), "edits": (), "test_rows": None}
    if dataset.name != before.name:
        kept = {
            name: kept[name]
            for name in ("model", "scaling", "test_size", "cv", "n_jobs", "random_state")
        }
    return Evaluator(dataset, **{**kept, **options})


def _with_options(old: Evaluator, options: dict[str, Any]) -> Evaluator:
    """Options that were not named are kept for as long as they still make sense."""
    if not options.keys() & {"task", "model", "metric"}:
        return old.with_options(**options)
    unset = dict.fromkeys(("metric", "positive", "target_error"))
    new = old.with_options(**unset | options)
    if new.task != old.task:
        return new
    kept = {name: getattr(old.options, name) for name in unset if name not in options}
    if isinstance(kept.get("metric"), str) and kept["metric"] not in new.study.scoring.offered:
        del kept["metric"]
    goal = kept.pop("target_error", None)
    new = new.with_options(**kept)
    if goal is None:
        return new
    return new.with_options(target_error=convert(goal, old.study.metric, new.study.metric))


def _carried(view: View, new: Evaluator) -> dict[str, Any]:
    """The params that keep their meaning under another evaluator."""
    old, setting = view.evaluator, view.setting
    same_model = new.options.model == old.options.model and new.task == old.task
    carried = dict(setting.params) if same_model else {}
    if new.study.table.positions != old.study.table.positions:
        return {}
    if new.given is not old.given:  # fewer rows may have shortened a knob, as they do for k
        for name in carried.keys() & old.study.knobs.keys() & new.study.knobs.keys():
            values = new.study.knobs[name].values
            if (
                isinstance(values[-1], int)
                and carried[name] in old.study.knobs[name].values[len(values) :]
            ):
                carried[name] = values[-1]
    if setting.rows < min(old.study.subsets.most, new.study.subsets.most):
        carried["rows"] = setting.rows
    if setting.features != old.study.family.features:
        carried["features"] = setting.features
    return carried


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
