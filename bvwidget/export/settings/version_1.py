"""Migrating a file of version 1. It says neither the task nor, by default, the columns.

They are worked out again here by the rules of 0.1.0, which must therefore never change.
"""

import re
from typing import Any

import numpy as np
import pandas as pd

from bvwidget.charts.transitions import changed
from bvwidget.charts.view import View
from bvwidget.core.data.cells import Cells, Reading
from bvwidget.core.data.cleaning import read_column, reader
from bvwidget.core.data.column import WITHHELD, Column, LeftOut
from bvwidget.core.data.dates import one_format
from bvwidget.core.data.readers import UNIT
from bvwidget.core.data.reading import choose_reading
from bvwidget.core.data.target import TargetField
from bvwidget.core.data.task import CLASSIFICATION, REGRESSION, are_few_values
from bvwidget.core.model.decision import OWN
from bvwidget.core.problem import Problem
from bvwidget.core.schema.counters import is_sorted_by
from bvwidget.core.schema.schema import Schema
from bvwidget.core.schema.target import infer_target, numbers_and_totals
from bvwidget.core.splitting.schemes import REPEATED

_COUNTER = r"^(unnamed \d+|rownames?|row ?(id|index|no|number)?|index|idx|level 0|)$|\b[pu]?id\b"
_SUSPECT = r"(id|\b(no|nr|num|number|order|obs|case|record|key|serial|seq))$"


def schema_of(y: pd.Series, task: str | None) -> Schema:
    """Return the schema as 0.1.0 read it: −999 is a value, ">2" is 2, each spelling is a group."""
    cells = y.astype(object) if y.dtype == "category" else y
    is_text = pd.api.types.infer_dtype(cells, skipna=True) in ("string", "mixed", "mixed-integer")
    reading = choose_reading(cells, _read_text) if is_text else Reading("number")
    if is_text and (task == CLASSIFICATION or re.search("^date|category$", reading.how)):
        how = infer_target(cells.astype(str), CLASSIFICATION, None).reading.how
        reading = Reading(how.replace("numbered ", ""))
    numbers, totals = numbers_and_totals(cells, reading.how)
    has_classes = numbers is None or y.dtype == "category" or are_few_values(numbers)
    task = task or (CLASSIFICATION if has_classes else REGRESSION)
    field = TargetField(task, reading, totals=totals)
    return Schema(field, test_copies=(), merges_group_spellings=False)


def upgraded(view: View, saved: dict[str, Any]) -> tuple[View, dict[str, Any]]:
    """Return the view and its saved settings, adjusted to behave as in 0.1.0.

    There a family's sample was drawn before splitting, every family repeated its folds, and 0.5 was
    the default threshold.
    """
    problem, family = view.problem, view.candidate.family
    sample = {"boosting": 10_000, "polynomial": None}.get(family.label, 20_000)
    sample = family.max_rows(problem.data) or sample
    if problem.families_sample and sample and sample < len(problem.splitting.rows):
        view = changed(view, {"max_rows": sample})
    if view.candidate.family.is_slow and view.problem.splitting.folds:
        view = changed(view, {"cv": REPEATED})
    if saved["features"] is None:
        saved = saved | {"features": _default_features(view)}
    threshold = saved["shown"]["threshold"]
    is_usual = threshold == OWN and view.candidate.decision is None
    if view.candidate.setup.is_balanced:
        view = changed(view, {"class_weight": None})
    params = {"threshold": None if is_usual else threshold, "transform": None, "resealed": False}
    return view, saved | params


def _default_features(view: View) -> list[int]:
    """Return the positions of the columns that 0.1.0 used by default."""
    problem, used = view.problem, set(view.candidate.features)
    is_raw, columns = view.candidate.space.takes_raw, problem.table.columns
    then = [_left_out(column, problem) for column in columns]
    counters = [i for i, reason in enumerate(then) if reason is LeftOut.COUNTER]
    counters = [
        i for i in counters if len(then) == 1 or not re.search(_COUNTER, _words(columns[i]))
    ]
    others = [column for column, reason in zip(columns, then, strict=True) if not reason]
    is_sorted = is_sorted_by(problem.target, problem.non_test_rows)
    has_numbers = any(c.is_number or c.is_code for c in others)
    if counters and not (has_numbers or (others and is_sorted)):
        then[counters[-1]] = None

    def is_out(reason: LeftOut | None) -> bool:
        return reason in WITHHELD if is_raw else reason is not None

    return [
        i
        for i, now in enumerate(columns)
        if (now.name in used if is_out(then[i]) == is_out(now.left_out) else is_out(now.left_out))
    ]


def _left_out(column: Column, problem: Problem) -> LeftOut | None:
    if column.left_out in (LeftOut.TARGET, LeftOut.GROUPS, LeftOut.EMPTY, LeftOut.CONSTANT):
        return column.left_out
    cells = problem.table.frame[column.name].iloc[problem.non_test_rows]
    reading = choose_reading(cells, _read_text)
    if reading.ambiguous:
        return LeftOut.AMBIGUOUS_DATES
    if reading.how.startswith(("date", "duration")):
        return None
    values = read_column(cells, reading.how)
    if not reading.how.endswith("category"):
        return LeftOut.COUNTER if _is_counter(_words(column), values, problem) else None
    rows = len(labels := values[values != "(missing)"])
    if len(levels := np.unique(labels)) <= 50:
        return LeftOut.IDS if len(levels) >= 8 and len(levels) > 0.9 * rows else None
    words = np.mean([len(text.split()) for text in levels[:200]])
    return LeftOut.IDS if len(levels) > rows / 2 or words > 8 else None


def _words(column: Column) -> str:
    spaced = re.sub(r"([a-z])([A-Z])", r"\1 \2", str(column.name))
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def _is_counter(words: str, values: np.ndarray, problem: Problem) -> bool:
    rows, values = problem.non_test_rows[~np.isnan(values)], values[~np.isnan(values)]
    if (
        len(values) < 8
        or values.min() < 0
        or (values % 1).any()
        or re.search(r"\b(years?|yr)\b", words)
    ):
        return False
    count, distinct, low, high = len(values), len(np.unique(values)), values.min(), values.max()
    if re.search(_COUNTER, words) and distinct > min(50, 0.9 * count) and distinct >= count / 3:
        return True
    steps, moved = np.diff(values), np.diff(np.searchsorted(problem.target.rows, rows))
    suspect = re.search(f"{_COUNTER}|{_SUSPECT}", words)
    if suspect and distinct > count / 20 and (np.abs(steps) == moved).mean() > 0.8:
        return True
    if distinct < 0.98 * count or (low >= 1_000 and high <= 2_200 and not suspect):
        return False
    index, gap = problem.table.frame.index, (high - low + 1) / count
    if index.dtype.kind == "i" and np.isin(values - index[rows], (0, 1)).all():
        return True
    is_sorted = is_sorted_by(problem.target, problem.non_test_rows)
    if not (low <= 1 + 4 * gap or suspect or is_sorted or (low > 2_200 and gap < 2)):
        return False
    in_order = (steps >= 0).all() or (steps <= 0).all()
    is_dense = (distinct == count >= 14 * gap) or (in_order and gap <= 25)
    return bool(gap <= 1.35 or (is_dense and np.gcd.reduce(steps.astype(np.int64)) <= 1))


def _read_text(cells: Cells) -> Reading | None:
    units = cells.text.str.extract(rf"\d\s*({UNIT})$")[0]
    if not cells.are_few and units.nunique() == 1 and units.notna().mean() > 0.5:
        how = "number and unit"
    else:
        how = min(
            "text number", "decimal comma", key=lambda h: np.isnan(reader(h)(cells.text)).sum()
        )
    if found := cells.accept(how):
        return found
    if cells.mostly_match(r"\d{4}[-/]\d\d?([-/]\d\d?([T ].*)?)?$"):
        return cells.accept("date ISO8601")
    found = one_format(cells)
    return None if found is None or "%Z" in found.how else found
