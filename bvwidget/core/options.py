"""The options of Evaluator."""

import copy
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from bvwidget.core.data.column import TYPES
from bvwidget.core.data.dataset import Edit
from bvwidget.core.errors import InputError, unknown
from bvwidget.core.model.candidate import COMMON
from bvwidget.core.model.knob import not_negative, whole
from bvwidget.core.schema.schema import Schema
from bvwidget.core.splitting.cv import read_cv

SCALINGS = "standard", "terms", "none"


@dataclass(frozen=True, eq=False)
class Options:
    """Each is described in Evaluator."""

    model: Any = "polynomial"
    knobs: Mapping[str, Any] | None = None
    task: str | None = None
    types: Mapping[Hashable, str] | None = None
    metric: str | Callable | None = None
    cv: Any = None
    test_size: float = 0.2
    test_rows: Any = None
    test: Any = None
    groups: Any = "auto"
    time: Any = "auto"
    scaling: str = "standard"
    positive: Any = None
    target_error: float | None = None
    max_rows: int | str | None = "auto"
    n_jobs: int | None = None
    random_state: int = 0
    reshuffles: int = 0
    #: Points edited on screen.
    edits: tuple[Edit, ...] = ()
    #: The schema of a settings file, so that it opens as it was.
    saved: Schema | None = None

    def changed(self, changes: Mapping[str, Any], rows: int) -> Options:
        """Return these options with some replaced, checking those that need no data."""
        for name in changes:
            if name not in NAMES:
                raise unknown("option", name, NAMES)
        changes = {n: _snapshot(v) if n in _EDITABLE else v for n, v in changes.items()}
        # The values of one model's knobs mean nothing to another.
        options = replace(replace(self, knobs=None) if "model" in changes else self, **changes)
        for newer, older in (
            ("test_size", "test_rows"),
            ("test", "test_rows"),
            ("test_rows", "test"),
        ):
            if changes.get(newer) is not None and older not in changes:
                options = replace(options, **{older: None})  # type: ignore[arg-type]
        if options.test is not None and options.test_rows is not None:
            raise InputError("test and test_rows both name the test set. Give one of them.")
        if options.scaling not in SCALINGS:
            raise unknown("scaling", options.scaling, SCALINGS)
        if options.knobs is not None and not isinstance(options.knobs, Mapping):
            raise InputError(f"knobs must be a dict of name: values; got {options.knobs!r}.")
        if options.types is not None and not isinstance(options.types, Mapping):
            raise InputError(f"types must be a dict of column: type; got {options.types!r:.80}.")
        for column, given in (options.types or {}).items():
            if not isinstance(given, str) or given not in TYPES:
                raise unknown(f"type for {column!r}:", given, TYPES)
        if options.n_jobs is not None and not whole(-1_000, 100_000)("n_jobs", options.n_jobs):
            raise InputError("n_jobs=0 would run nothing. Use 1 or more, or -1 for every core.")
        goal = options.target_error
        return replace(
            options,
            cv=read_cv(options.cv, rows) if "cv" in changes else options.cv,
            target_error=None if goal is None else not_negative("target_error", goal),
            random_state=whole(0, 2**32 - 1)("random_state", options.random_state),
            reshuffles=whole(0)("reshuffles", options.reshuffles),
        )


def is_auto(option: Any) -> bool:
    return isinstance(option, str) and option == "auto"


def _snapshot(value: Any) -> Any:
    """Return a copy of an option, so that the user's later edits do not change it."""
    if isinstance(value, Mapping):
        return {
            name: [*map(_snapshot, v)] if type(v) is list else _snapshot(v)
            for name, v in value.items()
        }
    try:  # a list of rows may be long, and what it holds is not kept or cannot change
        return list(value) if isinstance(value, list | Iterator) else copy.deepcopy(value)
    except TypeError:  # it holds something like a lock, which has no copy
        return value


_EDITABLE = "knobs", "types", "cv", "groups", "time", "test_rows"
NAMES = tuple(option.name for option in fields(Options))
#: Settings of the explorer that choose among the built-in datasets, and what is shown.
DATA = "dataset", "dataset_rows", "noise", "sample"
SHOWN = (
    *("tab", "panels", "controls", "enlarged", "guess", "many_fits", "pinned", "playing"),
    *("revealed", "tool", "pen", "cell", "column", "held_back"),
)
#: An estimator's parameter with one of these names is written with `model__` before it.
RESERVED = frozenset(NAMES + COMMON + DATA + SHOWN) | {
    *("knob", "values", "sizes", "repeats", "shuffle", "factor", "projector", "background", "state")
}
