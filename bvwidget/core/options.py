"""From the user's options to a study."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from bvwidget.core import metrics
from bvwidget.core.engine import Engine
from bvwidget.core.family import SCALINGS, Family
from bvwidget.core.given import Given
from bvwidget.core.knob import Knob, not_negative, whole
from bvwidget.core.splits import read_cv, seal, split, without
from bvwidget.core.study import Study
from bvwidget.core.subsets import Subsets
from bvwidget.core.table import read_table
from bvwidget.core.target import Target, read_target
from bvwidget.core.words import count, listing, unknown

SKEWED_SHARE = 0.85
#: Options that change how errors are read, but no fit.
SCORING = {"metric", "positive", "target_error"}
#: Options that choose the test rows. While they stand, so does the test set.
SEALING = {"test_size", "test_rows", "random_state"}


@dataclass(frozen=True, eq=False)
class Options:
    """The options of Evaluator, where they are described."""

    model: Any = "polynomial"
    knobs: Mapping[str, Any] | None = None
    task: str | None = None
    metric: str | Callable | None = None
    cv: Any = None
    test_size: float = 0.2
    test_rows: Any = None
    scaling: str = "standard"
    positive: Any = None
    target_error: float | None = None
    max_rows: int | str | None = "auto"
    random_state: int = 0
    reshuffles: int = 0

    def changed(self, changes: Mapping[str, Any], rows: int) -> "Options":
        """These options with some replaced, and those that need no data checked."""
        for name in changes:
            if name not in NAMES:
                raise unknown("option", name, NAMES)
        options = replace(self, **changes)
        if options.scaling not in SCALINGS:
            raise unknown("scaling", options.scaling, SCALINGS)
        if options.knobs is not None and not isinstance(options.knobs, Mapping):
            raise ValueError(f"knobs must be a dict of name: values; got {options.knobs!r}.")
        goal = options.target_error
        return replace(
            options,
            cv=read_cv(options.cv, rows) if "cv" in changes else options.cv,
            target_error=None if goal is None else not_negative("target_error", goal),
            random_state=whole(0, 2**32 - 1)("random_state", options.random_state),
            reshuffles=whole(0)("reshuffles", options.reshuffles),
        )


NAMES = tuple(option.name for option in fields(Options))


def build_study(
    given: Given,
    options: Options,
    make_family: Callable[..., Family],
    before: Study | None = None,
    changed: frozenset[str] = frozenset(),
) -> Study:
    """A study for these options. It shares with the one `before` all that has not `changed`."""
    if before is not None and changed <= SCORING:
        return _scored(before, options)
    seed = options.random_state
    same_target = before is not None and "task" not in changed
    target = before.target if before and same_target else read_target(given.y, options.task)
    if before is None or changed & SEALING or ("cv" in changed and isinstance(options.cv, list)):
        test = seal(target, options.cv, options.test_size, options.test_rows, seed)
    else:
        test = before.test_rows
    unsealed = without(target.rows, test)
    _require_variety(target, unsealed)
    same_table = before is not None and same_target and test is before.test_rows
    table = before.table if before and same_table else read_table(given.frame, unsealed)
    family = make_family(options.model, table, target, options.scaling, seed)

    max_rows: Any = options.max_rows
    if isinstance(max_rows, str) and max_rows == "auto":
        max_rows = None if isinstance(options.cv, list) else family.max_rows
    seeds = [seed, 1 + options.reshuffles]
    splitting = split(target, options.cv, test, max_rows, np.random.default_rng(seeds))
    engine = Engine(family)
    subsets = Subsets(splitting, target, seeds, engine.arrays)
    knobs = _knobs(family, subsets.most, options.knobs)

    notes = [
        *target.notes,
        *table.notes,
        *family.notes(knobs, engine.solver(table.features).inputs),
    ]
    if max_rows is not None and len(unsealed) > max_rows:
        notes.append(
            f"Using a seeded sample of {max_rows:,} of the {len(unsealed):,} rows outside the "
            "test set; max_rows=None uses them all."
        )
    notes += _rare_classes(target, unsealed)
    study = Study(
        engine, splitting, subsets, test, knobs, metrics.MSE, {}, None, None, tuple(notes)
    )
    return _scored(study, options)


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


def _knobs(family: Family, rows: int, chosen: Mapping[str, Any] | None) -> dict[str, Knob]:
    knobs = {knob.name: knob for knob in family.knobs(rows)}
    for name, values in (chosen or {}).items():
        if name not in knobs:
            raise unknown("knob", name, knobs)
        knobs[name] = knobs[name].over(values)
    return knobs


def _rare_classes(target: Target, rows: np.ndarray) -> list[str]:
    if not target.has_classes:
        return []
    rare = [target.classes[code] for code in np.flatnonzero(target.counts(rows) == 1)]
    if not rare:
        return []
    return [
        f"{count(len(rare), 'class')} with one row outside the test set, too rare to validate: "
        f"{listing(rare, 20)}."
    ]


def _scored(study: Study, options: Options) -> Study:
    """The study with its positive class, metric and target error."""
    target, notes = study.target, [n for n in study.notes if not n.startswith(_SKEW_NOTE)]
    default, positive, seen = "half_mse", None, np.empty(0, dtype=int)
    if target.has_classes:
        counts = target.counts(without(target.rows, study.test_rows))
        seen, share = np.flatnonzero(counts), counts.max() / counts.sum()
        positive = _positive(target, counts, options.positive)
        default = "error"
        if share > SKEWED_SHARE and options.metric is None:
            default = "balanced_accuracy"
            notes.append(
                f"{_SKEW_NOTE}{target.classes[counts.argmax()]!r}, holds {share:.0%} of the rows, "
                "so the metric is 1 − balanced accuracy, which always naming it cannot win."
            )
    elif options.positive is not None:
        raise ValueError(
            f"positive={options.positive!r} names a class, but the task is regression. "
            "Leave it out, or use task='classification'."
        )
    choices = metrics.offered(target, seen, positive, study.family.has_probabilities)
    return replace(
        study,
        metric=metrics.choose(
            default if options.metric is None else options.metric, choices, target
        ),
        metrics=choices,
        positive=positive,
        target_error=options.target_error,
        notes=tuple(notes),
    )


_SKEW_NOTE = "One class, "


def _positive(target: Target, counts: np.ndarray, chosen: Any) -> int | None:
    if chosen is not None and chosen not in target.classes:
        raise unknown("positive class", chosen, target.classes)
    if len(counts) != 2:
        if chosen is not None:
            raise ValueError(
                f"positive={chosen!r} needs two classes; with {len(counts)}, scores are macro "
                "averages. Leave it out, or pass y == that class as the target."
            )
        return None
    return int(counts[1] <= counts[0]) if chosen is None else target.classes.index(chosen)
