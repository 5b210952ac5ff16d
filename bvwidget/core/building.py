"""From the user's data and options to a study."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_regressor
from sklearn.model_selection import TimeSeriesSplit

from bvwidget.core import editing
from bvwidget.core.engine import Engine
from bvwidget.core.family import Family
from bvwidget.core.given import Given
from bvwidget.core.groups import Groups
from bvwidget.core.options import Options
from bvwidget.core.scoring import choose_scoring
from bvwidget.core.splits import without
from bvwidget.core.splitting import Splitter, seal
from bvwidget.core.study import Study
from bvwidget.core.subsets import Subsets
from bvwidget.core.table import Table, read_table
from bvwidget.core.target import Target, read_target
from bvwidget.core.words import count, listing

#: Options that change how errors are read, but no fit.
SCORING = {"metric", "positive", "target_error"}
#: Options that choose the test rows. While they stand, so does the test set.
SEALING = {"test_size", "test_rows", "groups", "random_state"}


def build_study(
    given: Given,
    options: Options,
    make_family: Callable[..., Family],
    before: Study | None = None,
    changed: frozenset[str] = frozenset(),
) -> Study:
    """A study for these options. It shares with the one `before` all that has not `changed`."""
    if before is not None and changed <= SCORING:
        return replace(before, scoring=choose_scoring(before.family, before.test_rows, options))
    original, seed = len(given.y), options.random_state
    task = _task(options) or (read_target(given.y, None).task if options.edits else None)
    given, gone = (
        editing.edited(given.grouped(options.groups), options.edits),
        editing.removed(options.edits),
    )
    target, groups = read_target(given.y, task), Groups.of(given.groups)
    unedited, added = target, target.rows[target.rows >= original]
    if options.edits:
        unedited = replace(target, rows=without(target.rows, added))
        target = replace(target, rows=without(target.rows, gone))
    own_test_set = isinstance(options.cv, list | TimeSeriesSplit) or (
        before and not len(before.test_rows)
    )
    if before is None or changed & SEALING or ("cv" in changed and own_test_set):
        test = seal(unedited, groups, options.cv, options.test_size, options.test_rows, seed)
    else:
        test = before.test_rows
    unsealed = without(target.rows, test)
    _require_variety(target, unsealed)
    same_rows = before is not None and test is before.test_rows and "edits" not in changed
    if before is not None and same_rows and target.task == before.target.task:
        table = before.table
    else:
        table = read_table(given, target, unsealed)
    if isinstance(options.cv, TimeSeriesSplit):
        _require_oldest_first(table)
    family = make_family(options.model, table, target, options.scaling, seed)
    left_out = _left_out(family)
    if not family.features:
        raise ValueError(
            f"No column of X is left to predict from. {' '.join(left_out)} Add a column that "
            "varies; for free text or a large sparse matrix, pass your own pipeline as model."
        )

    max_rows: Any = options.max_rows
    if isinstance(max_rows, str) and max_rows == "auto":
        max_rows = None if isinstance(options.cv, list) else family.max_rows
    seeds = [seed, 1 + options.reshuffles]
    splitter = Splitter(unedited, groups, test, np.random.default_rng(seeds))
    splitting = splitter.split(options.cv, max_rows)
    if options.edits:
        splitting = editing.adjusted(splitting, added, gone)
    sample = int(max_rows) if max_rows is not None and len(unsealed) > max_rows else None
    engine = Engine(family, options.n_jobs)
    subsets = Subsets(splitting, target, seeds, engine.arrays)
    knobs = family.chosen_knobs(subsets.most, options.knobs)

    inputs = engine.solver(family.features).inputs
    notes = [*target.notes, *left_out, *inputs.notes(), *family.notes(knobs, inputs)]
    if groups.labels is not None:
        notes.append(f"Each of {count(len(groups.labels), 'group')} stays on one side of a split.")
    if sample:
        notes.append(
            f"Using a seeded sample of {sample:,} of the {len(unsealed):,} rows outside the "
            "test set; max_rows=None uses them all."
        )
    if options.edits:
        notes.append(
            f"{count(len(options.edits), 'edit')} by hand, on a copy. Added points only train."
        )
    notes += _rare_classes(target, unsealed)
    scoring = choose_scoring(family, test, options)
    study = Study(engine, splitting, subsets, test, groups, sample, knobs, scoring, tuple(notes))
    study.setting({})  # refuses data that is past a limit for this model
    return study


def _task(options: Options) -> str | None:
    """The task that was asked for, or that the user's estimator is made for."""
    model, made_for = options.model, None
    if hasattr(model, "__sklearn_tags__") and not isinstance(model, type):
        made_for = "classification" if is_classifier(model) else None
        made_for = "regression" if is_regressor(model) else made_for
    if made_for and options.task in {"regression", "classification"} - {made_for}:
        raise ValueError(
            f"task={options.task!r}, but {type(model).__name__} is made for {made_for}. "
            "Change the model, or leave the task out."
        )
    return options.task or made_for


def _require_variety(target: Target, rows: np.ndarray) -> None:
    values = target.values[rows]
    if len(rows) < 2:
        raise ValueError(
            f"Too few rows: {len(rows)} with a target outside the test set. Add rows, or make "
            "the test set smaller."
        )
    if (values == values[0]).all():
        held = target.classes[values[0]] if target.has_classes else float(values[0])
        raise ValueError(
            f"The target {target.name!r} is constant: it has only one class or value, {held!r}, "
            "outside the test set. There is nothing to predict; add rows with other values."
        )


def _require_oldest_first(table: Table) -> None:
    dates = [column for column in table.columns if column.is_date and not column.left_out]
    steps = [np.diff(table.values[table.sample, table.positions[c.name]]) for c in dates]
    if dates and not any((step < 0).sum() <= 0.1 * (step > 0).sum() for step in steps):
        falling = [c.name for c, step in zip(dates, steps, strict=True) if not (step > 0).any()]
        if falling:
            raise ValueError(
                f"TimeSeriesSplit takes the first rows as the oldest, but {falling[0]!r} runs "
                "from new to old. Sort the table by it."
            )


def _left_out(family: Family) -> list[str]:
    used, by_reason = set(family.features), defaultdict(list)
    for column in family.table.columns:
        if column.name not in used:
            by_reason[column.left_out or "of no use to this model"].append(column.name)
    return [f"Left out as {reason}: {listing(names, 20)}." for reason, names in by_reason.items()]


def _rare_classes(target: Target, rows: np.ndarray) -> list[str]:
    if not target.has_classes:
        return []
    rare = [target.classes[code] for code in np.flatnonzero(target.counts(rows) < 2)]
    if not rare:
        return []
    return [
        f"{count(len(rare), 'class')} too rare to validate, with at most one row outside the "
        f"test set: {listing(rare, 20)}."
    ]
