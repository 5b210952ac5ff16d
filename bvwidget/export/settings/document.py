"""Writing a view to a settings file, and opening one of any version."""

import base64
import hashlib
import json
import zlib
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from bvwidget.charts.carry_over import recipe
from bvwidget.charts.own_choice import OwnChoice
from bvwidget.charts.transitions import changed, opened
from bvwidget.charts.view import View
from bvwidget.core import serialization
from bvwidget.core.data.column import Field
from bvwidget.core.data.dataset import Dataset
from bvwidget.core.data.reading import choose_reading
from bvwidget.core.data.validation import Given, check_X_y
from bvwidget.core.errors import InputError, reason
from bvwidget.core.model.family import Family
from bvwidget.export.files import SETTINGS_FORMAT, is_settings, write_atomically
from bvwidget.export.settings import version_1, version_2
from bvwidget.export.settings.history import read_value, with_history, write_history
from bvwidget.export.settings.schema import read_schema, write_schema
from bvwidget.families import make_family, task_of

VERSION = 3
#: The fields of the view that a file of this version holds.
SAVED_FIELDS = "tab", "panels", "controls", "enlarged", "guess", "many_fits"


def save(path: str | Path, view: View) -> None:
    document = {
        "format": SETTINGS_FORMAT,
        "version": VERSION,
        "fingerprint": fingerprint(view.evaluator.given),
        "index": _index_fingerprint(view),
        "view": _written(view),
        "pinned": view.pinned and _written(view.pinned),
        "history": write_history(view),
        "test_looks": sorted(view.looks),
    }
    write_atomically(path, json.dumps(document, indent=1, allow_nan=False).encode(), is_settings)


def restore(path: str | Path, X: Any, y: Any, settings: Mapping[str, Any]) -> View:
    """Return the saved view, with `settings` overriding the saved ones."""
    document = _read(Path(path).expanduser())
    if X is None and y is None and not document["view"].get("dataset"):
        raise InputError(f"{str(path)!r} was saved for your own data. Pass that data too.")
    remade = isinstance(X, Dataset) and document["view"].get("dataset")
    remade = isinstance(remade, dict) and remade.get("dataset") == X.name
    given = None if X is None else check_X_y(X, y)
    if given is not None and not remade and fingerprint(given) != document.get("fingerprint"):
        raise InputError(
            f"{str(path)!r} was saved for other data: the rows, columns or values differ. "
            "Pass the same data, or leave out state."
        )
    if given is not None and (index := document.get("index")):
        levels = given.levels
        if levels is None or _digest(levels.items()) != index:
            raise InputError(
                f"{str(path)!r} was saved for rows that were split by their index, and this X has "
                "another. Pass the same index, or leave out state."
            )
    model = settings.get("model", "")
    given_own = None if isinstance(model, str) else make_family(model)
    try:
        view = _restored(document["view"], document["version"], X, y, given, settings)
        if history := document.get("history"):  # earlier versions have none
            view = with_history(view, history)
        own = view.own or _own_choice(document, given_own, settings)
        looks = frozenset((str(data), str(model)) for data, model in document["test_looks"])
        pinned = document["pinned"] and _restored(
            document["pinned"], document["version"], X, y, given, settings
        )
    except _MissingSetting as error:
        raise InputError(str(error)) from None
    except (LookupError, TypeError, AttributeError, ValueError, zlib.error) as error:
        raise _damaged(path, reason(error)) from None
    view = replace(view, pinned=pinned, looks=looks, own=own)
    held = [saved["options"] for saved in (document["view"], document["pinned"]) if saved]
    others = {
        name: value
        for name, value in settings.items()
        if serialization.encode(value) != held[0].get(name, ...)
        and not any(serialization.withheld(options.get(name)) for options in held)
    }
    if view.candidate.family.is_ours and own and own.family:  # it had given way to one of ours
        others = {n: v for n, v in others.items() if n not in ("model", "knobs")}
    return changed(view, others)


def _own_choice(
    document: dict[str, Any], family: Family | None, settings: Mapping[str, Any]
) -> OwnChoice | None:
    """Return the user's estimator from the file, with its family if it was passed again."""
    identity, saved = document["view"].get("own"), (document.get("history") or {}).get("own")
    knobs = saved and read_value(saved["knobs"])
    if family and _identity(family.model) == identity:
        return OwnChoice.of(family, settings.get("knobs", knobs))
    return saved and OwnChoice(str(saved["label"]), read_value(identity[0]), knobs, identity[1])


def _identity(model: Any) -> list[Any]:
    return [serialization.encode(model), serialization.digest(model)]


class _MissingSetting(Exception):
    """A setting that no file can hold was not given again."""


def fingerprint(given: Given) -> str:
    """Return a hash of the data's names and values that does not depend on their dtypes."""
    return _digest((*given.frame.items(), ("", given.y)))


def _index_fingerprint(view: View) -> str | None:
    """Return a hash of the index, or None if neither the splits nor the findings use it."""
    levels, problem = view.evaluator.given.levels, view.problem
    used = {*problem.time_columns, *(name for f in problem.structure for name in f.columns)}
    if levels is None or not any(n in used or str(n) == problem.groups.name for n in levels):
        return None
    return _digest(levels.items())


def _digest(columns: Iterable[tuple[Hashable, pd.Series]]) -> str:
    digest = hashlib.sha256()
    for name, column in columns:
        digest.update(repr(str(name)).encode())
        column = column.astype(object).infer_objects() if column.dtype == "category" else column
        if pd.api.types.is_numeric_dtype(column):
            numbers = column.to_numpy(dtype=float, na_value=np.nan)
            digest.update(np.where(np.isnan(numbers), np.inf, numbers + 0).astype("<f8").tobytes())
        else:
            cells = zip(column.tolist(), column.isna().tolist(), strict=True)
            digest.update(
                json.dumps([None if missing else str(cell) for cell, missing in cells]).encode()
            )
    return digest.hexdigest()


def _damaged(path: str | Path, how: str) -> InputError:
    return InputError(
        f"{str(path)!r} is damaged, or was not written by save() ({how}). Save it again."
    )


def _read(path: Path) -> dict[str, Any]:
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise _damaged(path, str(error)) from None
    if not isinstance(document, dict) or document.get("format") != SETTINGS_FORMAT:
        raise _damaged(path, "it does not name our format")
    version = document.get("version")
    if not isinstance(version, int) or version < 1:
        raise _damaged(path, "it has no version")
    if version > VERSION:
        raise InputError(
            f"{str(path)!r} is of version {version}, from a newer bvwidget; this one reads up to "
            f"version {VERSION}. Upgrade bvwidget."
        )
    if not isinstance(document.get("view"), dict):
        raise _damaged(path, "it has no settings")
    return document


def _written(view: View) -> dict[str, Any]:
    dataset, problem = view.dataset, view.problem
    options = dict(vars(view.evaluator.options))
    if not isinstance(options["groups"], str | int | None):  # they are data
        options["groups"] = serialization.Withheld("an array")
    if options["test"] is not None:
        options["test"] = serialization.Withheld("a table")
    del options["saved"]
    names = _names(view.evaluator.given)[
        : None if _index_fingerprint(view) else len(problem.table.columns)
    ]
    del options["test_rows"]  # the rows themselves are written, however they were chosen
    options["knobs"] = options["knobs"] and {
        name: view.evaluator.knobs[view.candidate.space.knob(name).name]
        for name in options["knobs"]
    }
    features = [problem.table.positions[name] for name in view.candidate.features]
    test_mask = np.isin(np.arange(len(problem.target.values)), problem.test_rows)
    return {
        "dataset": dataset and recipe(dataset),
        "options": {name: serialization.encode(value) for name, value in options.items()},
        "schema": None if dataset else write_schema(problem.schema, names),
        "params": {
            name: serialization.encode(value) for name, value in view.candidate.params.items()
        },
        "rows": None if view.candidate.has_all_rows else view.candidate.rows,
        "threshold": view.candidate.asked_threshold,
        "transform": view.candidate.setup.transform,
        "calendar": bool(view.candidate.setup.calendar),
        "features": features,
        "column": None if view.column is None else problem.table.positions[view.column],
        "model": serialization.digest(view.candidate.family.model),
        "own": view.own and [serialization.encode(view.own.model), view.own.digest],
        "moved": view.moved,
        "cell": view.cell,
        "held_back": view.held_back,
        "test_rows": base64.b64encode(zlib.compress(np.packbits(test_mask).tobytes())).decode(),
        "resealed": view.is_test_seen,
        "shown": {name: getattr(view, name) for name in SAVED_FIELDS},
    }


def _names(given: Given) -> list[Hashable]:
    return [*given.frame.columns.tolist(), *(() if given.levels is None else given.levels.columns)]


def _with_schema(
    options: dict[str, Any], saved: dict[str, Any], version: int, given: Given | None
) -> dict[str, Any]:
    """Return a file's options in the present format, with the schema of a user's data."""
    found, trusted = options.pop("found", ()), options.pop("trusted", ())
    is_first = options.pop("as_version_1", version == 1)  # a file that 0.2.0 saved again says so
    options = {"time": None, **options} if version == 1 else options
    if given is None or saved["dataset"]:
        return options
    if version >= 3:
        return options | {"saved": read_schema(saved["schema"], _names(given))}
    task = task_of(make_family(options["model"]), options["task"])
    if is_first:
        return options | {"saved": version_1.schema_of(given.y, task)}
    types = {name: Field(name, choose_reading(given.frame[name])).read_as for name in trusted}
    schema = version_2.schema_of(given, task, options["metric"], found)
    return options | {"saved": schema, "types": types or None}


def _restored(
    saved: dict[str, Any],
    version: int,
    X: Any,
    y: Any,
    given: Given | None,
    settings: Mapping[str, Any],
) -> View:
    """Return one view of a file. `settings` supply only the values that a file cannot hold."""
    options = {}
    for name, value in saved["options"].items():
        if not serialization.withheld(value):
            options[name] = serialization.decode(value)
        elif name in settings:
            if name == "model" and not _is_saved_model(make_family(settings[name]).model, saved):
                raise _MissingSetting(
                    f"The file was saved for another model: {serialization.withheld(value)}."
                )
            options[name] = settings[name]
        else:
            raise _MissingSetting(read_value(value).request(name))
    data = saved["dataset"] or {}
    X, y = (None, None) if data else (X, y)
    options = {**data, **_with_schema(options, saved, version, given)}
    view = opened(X, y, options)
    test_mask = np.frombuffer(zlib.decompress(base64.b64decode(saved["test_rows"])), dtype=np.uint8)
    test_rows = np.flatnonzero(np.unpackbits(test_mask))
    if not np.array_equal(test_rows, view.problem.test_rows):
        if version == 2 and not data and view.problem.splitting.in_time:
            options["saved"] = replace(options["saved"], clock=version_2.clock_for(view, test_rows))
        view = opened(X, y, options | {"test_rows": test_rows})
    if version == 1:
        view, saved = version_1.upgraded(view, saved)
    if version < 3:
        view = version_2.with_its_folds(view)
    params = {name: _param(view, name, value, settings) for name, value in saved["params"].items()}
    if saved["features"] is not None:
        params["features"] = [view.problem.table.columns[i].name for i in saved["features"]]
    params |= {name: saved[name] for name in ("rows", "threshold", "transform")}
    params["calendar"] = saved.get("calendar", False)  # earlier files have neither key
    if saved.get("column") is not None:
        params["column"] = view.problem.table.columns[saved["column"]].name
    view = replace(view, is_test_seen=bool(saved["resealed"]))
    params |= {"cell": saved.get("cell"), "held_back": saved.get("held_back", True)}
    view = changed(view, params | {name: saved["shown"][name] for name in SAVED_FIELDS})
    if version < 3 and (notes := version_2.notes_on(view)):
        view = changed(view, {"saved": replace(view.problem.schema, notes=notes)})
    return replace(view, moved=str(saved.get("moved", "")))


def _is_saved_model(model: Any, saved: dict[str, Any]) -> bool:
    digest = serialization.digest(model)
    same = serialization.encode(model) == saved["options"]["model"]
    return same and digest == saved.get("model", digest)


def _param(view: View, name: str, value: Any, settings: Mapping[str, Any]) -> Any:
    if not serialization.withheld(value):
        return serialization.decode(value)
    knob = view.candidate.space.knob(name)
    for known in *knob.values, knob.default, settings.get(name):
        if serialization.encode(known) == value:
            return known
    raise _MissingSetting(
        f"The file cannot hold the value of {name}. Pass {name}= again, beside state=."
    )
