"""What is kept when the dataset or an option changes."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from bvwidget import datasets
from bvwidget.charts.history import Change
from bvwidget.charts.view import View
from bvwidget.core.data.dataset import Dataset
from bvwidget.core.errors import InputError
from bvwidget.core.metrics.metric import convert
from bvwidget.core.model.candidate import SearchSpace
from bvwidget.core.model.decision import mirrored
from bvwidget.core.model.knob import is_number
from bvwidget.core.options import DATA
from bvwidget.evaluator import Evaluator
from bvwidget.families import FAMILIES
from bvwidget.params import can_transform, has_calendar, portable


def recipe(dataset: Dataset) -> dict[str, Any]:
    """Return the settings that generate this dataset again."""
    noise = dataset.truth and dataset.truth.noise
    return dict(zip(DATA, (dataset.name, len(dataset.y), noise, dataset.random_state), strict=True))


def require_dataset(X: Any) -> Dataset:
    if not isinstance(X, Dataset):
        raise InputError(f"{', '.join(DATA)} are for the built-in datasets. Leave them out.")
    return X


def chosen_dataset(old: Dataset | None, data: Mapping[str, Any]) -> Dataset:
    name = data.get("dataset", old.name if old else "wave")
    kept = {**(recipe(old) if old is not None and name == old.name else {}), **data}
    return datasets.load(name, kept.get("dataset_rows"), kept.get("noise"), kept.get("sample", 0))


def with_data(old: Evaluator, data: Mapping[str, Any], options: Mapping[str, Any]) -> Evaluator:
    before = require_dataset(old.given.dataset)
    dataset = chosen_dataset(before, data)
    kept: dict[str, Any] = {**vars(old.options), "edits": (), "test_rows": None, "saved": None}
    is_same = recipe(dataset) | {"noise": None} == recipe(before) | {"noise": None}
    if is_same:  # the rows are the same, with more noise or less
        kept["edits"] = old.options.edits
    if dataset.name != before.name:
        kept = {
            name: kept[name]
            for name in ("model", "scaling", "test_size", "cv", "n_jobs", "random_state")
        }
    return Evaluator(dataset, **{**kept, **options})


def with_options(old: Evaluator, options: dict[str, Any]) -> Evaluator:
    """Return an evaluator with these options, keeping the others where they still apply."""
    if not options.keys() & {"task", "model", "metric"}:
        return old.with_options(**options)
    unset = dict.fromkeys(("metric", "positive", "target_error"))
    new = old.with_options(**unset | options)
    if new.task != old.task:
        return new
    kept = {name: getattr(old.options, name) for name in unset if name not in options}
    goal = kept.pop("target_error", None)
    if not new.problem.scoring.suits(old.problem.metric, new.space.family):
        kept.pop("metric", None)
    new = new.with_options(**kept)
    if goal is None:
        return new
    return new.with_options(target_error=convert(goal, old.problem.metric, new.problem.metric))


def carried(view: View, new: Evaluator, same_target: bool) -> dict[str, Any]:
    """Return the view's params that still apply under the `new` evaluator, adjusted to it."""
    old, candidate = view.evaluator, view.candidate
    if new.problem.table.positions != old.problem.table.positions:
        return {}
    same_model = new.options.model == old.options.model and new.task == old.task
    carried: dict[str, Any] = (
        {**candidate.params, "threshold": candidate.asked_threshold} if same_model else {}
    )
    if new.given is not old.given:
        carried = _shortened(carried, old.space, new.space)
    carried |= portable(candidate, new.space)
    if "features" in carried:  # a column that has become the groups or ignored, or ceased to be
        now, was = set(new.space.features), set(old.space.features)
        kept = set(candidate.features) - (was - now) | (now - was)
        carried["features"] = (kept or None) if same_model else candidate.features
    if not same_target:
        carried.pop("threshold", None)
    elif new.problem.positive != old.problem.positive and carried.get("threshold") is not None:
        carried["threshold"] = mirrored(carried["threshold"])
    if carried["transform"] and not (
        same_target and can_transform(new.problem, carried["transform"])
    ):
        del carried["transform"]
    if "calendar" in carried and not has_calendar(new.problem):
        del carried["calendar"]
    return carried


def with_carried_history(view: View, old: Evaluator) -> View:
    """Return the view with the settings in its history adjusted from the `old` data to its own."""
    models = {family.label: name for name, family in FAMILIES.items()}

    def adjusted(settings: Mapping[str, Any], label: str = "") -> Mapping[str, Any]:
        model = settings.get("model", models.get(label))
        family = FAMILIES.get(model) if isinstance(model, str) else view.own and view.own.family
        with suppress(InputError):  # the family does not suit this data
            if family:
                return _shortened(settings, old.problem.space(family), view.problem.space(family))
        return settings

    def carry(change: Change) -> Change:
        restores_data = "edits" in change.after
        before = change.before if restores_data else adjusted(change.before, change.model)
        return replace(change, before=before)

    path = tuple(replace(step, settings=adjusted(step.settings)) for step in view.path)
    return replace(view, undo=tuple(map(carry, view.undo)), path=path)


def _shortened(settings: Mapping[str, Any], old: SearchSpace, new: SearchSpace) -> dict[str, Any]:
    """Return the settings, lowered to the end of each range that fewer rows have cut, as for k."""
    found = dict(settings)
    for name in found.keys() & old.knobs.keys() & new.knobs.keys():
        values, value = new.knobs[name].values, found[name]
        cut_off = filter(is_number, old.knobs[name].values[len(values) :])
        is_count = isinstance(values[-1], int) and is_number(value)
        if is_count and values[-1] < value <= max(cut_off, default=0):
            found[name] = values[-1]
    if (found.get("rows") or 0) >= new.rows.default:
        found["rows"] = None
    return found
