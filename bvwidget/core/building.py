"""From the user's data and options to a study."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_regressor
from sklearn.model_selection import TimeSeriesSplit

from bvwidget.core import notes, refusals
from bvwidget.core.data.table import read_table
from bvwidget.core.data.target import read_target
from bvwidget.core.data.validation import Given
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.engine import Engine
from bvwidget.core.family import Family
from bvwidget.core.options import Options
from bvwidget.core.scoring import choose_scoring
from bvwidget.core.splitting import editing
from bvwidget.core.splitting.groups import Groups
from bvwidget.core.splitting.splits import without
from bvwidget.core.splitting.splitters import Splitter
from bvwidget.core.splitting.subsets import Subsets
from bvwidget.core.splitting.test_set import seal
from bvwidget.core.study import Study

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
    target = read_target(given.y, _task(options))
    edited = editing.edited(given.grouped(options.groups), options.edits)
    if options.edits:
        target = read_target(edited.y, target.task, target.totals)
    groups = Groups.of(edited.groups)
    added, gone = target.rows[target.rows >= len(given.y)], editing.removed(options.edits)
    unedited = replace(target, rows=without(target.rows, added))
    target = replace(target, rows=without(target.rows, gone))

    seed = options.random_state
    if before is None or _reseals(before, options, changed):
        test = seal(unedited, groups, options.cv, options.test_size, options.test_rows, seed)
    else:
        test = before.test_rows
    unsealed = without(target.rows, test)
    refusals.require_variety(target, unsealed)

    same_rows = before is not None and test is before.test_rows and "edits" not in changed
    if before is not None and same_rows and target.task == before.target.task:
        table = before.table
    else:
        table = read_table(edited, target, unsealed)
    if isinstance(options.cv, TimeSeriesSplit):
        refusals.require_oldest_first(table)
    family = make_family(options.model, table, target, options.scaling, seed)
    refusals.require_features(family)

    max_rows, seeds = _max_rows(options, family), [seed, 1 + options.reshuffles]
    splitter = Splitter(unedited, groups, test, np.random.default_rng(seeds))
    splitting = splitter.split(options.cv, max_rows)
    if options.edits:
        splitting = editing.adjusted(splitting, added, gone)
    sample = int(max_rows) if max_rows is not None and len(unsealed) > max_rows else None

    engine = Engine(family, options.n_jobs)
    subsets = Subsets(splitting, target, seeds, engine.arrays)
    knobs = family.chosen_knobs(subsets.most, options.knobs)
    inputs = engine.solver(family.features).inputs
    said = (
        *target.notes,
        *notes.left_out(family),
        *inputs.notes(),
        *family.notes(knobs, inputs),
        *notes.on_rows(groups, sample, len(unsealed), len(options.edits)),
        *notes.rare_classes(target, unsealed),
    )
    scoring = choose_scoring(family, test, options)
    study = Study(engine, splitting, subsets, test, groups, sample, knobs, scoring, said)
    study.setting({})  # refuses data that is past a limit for this model
    return study


def _reseals(before: Study, options: Options, changed: frozenset[str]) -> bool:
    """Whether the test rows are chosen again. Some kinds of `cv` have a say in them."""
    has_say = isinstance(options.cv, list | TimeSeriesSplit) or not len(before.test_rows)
    return bool(changed & SEALING) or ("cv" in changed and has_say)


def _max_rows(options: Options, family: Family) -> Any:
    if isinstance(options.max_rows, str) and options.max_rows == "auto":
        return None if isinstance(options.cv, list) else family.max_rows
    return options.max_rows


def _task(options: Options) -> str | None:
    """The task that was asked for, or that the user's estimator is made for."""
    model, made_for = options.model, None
    if hasattr(model, "__sklearn_tags__") and not isinstance(model, type):
        made_for = "classification" if is_classifier(model) else None
        made_for = "regression" if is_regressor(model) else made_for
    if made_for and options.task in {"regression", "classification"} - {made_for}:
        raise InputError(
            f"task={options.task!r}, but {type(model).__name__} is made for {made_for}. "
            "Change the model, or leave the task out."
        )
    return options.task or made_for
