"""Inferring the task, how the target's cells are read, and which of them are no real values."""

from string import ascii_uppercase

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from bvwidget.core import limits
from bvwidget.core.data import sentinels
from bvwidget.core.data.cells import Reading
from bvwidget.core.data.cleaning import distinct_cells, read_column
from bvwidget.core.data.readers import read_code, read_text
from bvwidget.core.data.reading import as_any_number, category_reading, choose_reading, unless_codes
from bvwidget.core.data.target import TargetField, known_rows, name_of
from bvwidget.core.data.task import CLASSIFICATION, REGRESSION, ROWS_PER_CLASS, TASKS, infer_task
from bvwidget.core.errors import InputError, unknown
from bvwidget.core.formatting import listing

#: A total is at least this many times any other value, so that it is no coincidence.
TIMES_LARGEST = 5
TOTAL_LABELS = "total", "totals", "grand total", "sum"


def infer_target(y: pd.Series, task: str | None, hint: str | None) -> TargetField:
    """Infer the target's field. `task` was asked for; `hint` is the metric's task."""
    if task is not None and task not in TASKS:
        raise unknown("task", task, TASKS)
    name, is_categorical = name_of(y), y.dtype == "category"
    y = y.astype(object) if is_categorical else y
    reading = _choose_reading(y, name, task, hint)
    numbers, sums = numbers_and_totals(y, reading.how)
    if numbers is None:
        if task == REGRESSION:
            raise InputError(
                f"task='regression' needs numbers, but {name!r} holds "
                f"{listing(y.dropna().unique(), 3)}. Use task='classification'."
            )
        return TargetField(CLASSIFICATION, reading, totals=sums)
    far = [] if is_categorical else sentinels.among_numbers(numbers)
    numbers = numbers[~np.isin(numbers, far)] if far else numbers
    usual = task or infer_task(numbers, is_categorical)
    task = usual if task or hint in (None, usual) else infer_task(numbers, is_categorical, hint)
    if task == CLASSIFICATION:
        far = [code for code in far if code < 0]  # labels lie on no scale: 99 is one more class
        if max(10, len(numbers) / 2) < (labels := len(pd.unique(numbers))) <= limits.CLASSES:
            raise InputError(
                f"{name!r} has {labels:,} different values in {len(numbers):,} rows, so as "
                "classes most would have one row. Keep it as regression, or cut it into bands."
            )
    return TargetField(task, reading, tuple(far), sums, None if task == usual else usual)


def numbers_and_totals(y: pd.Series, how: str) -> tuple[np.ndarray | None, tuple[int, ...]]:
    """Return the non-missing numbers without any total (None for labels), and the total's row."""
    values = read_column(y, how)
    if how.endswith("category"):
        rows = known_rows(values != "(missing)", name_of(y))
        for end in rows[-1], rows[0]:
            label = values[end]
            if label.strip(" :").lower() in TOTAL_LABELS and (values == label).sum() == 1:
                return None, (int(end),)
        return None, ()
    rows = known_rows(np.isfinite(values), name_of(y))
    values = values[rows]
    for end, rest in ((-1, values[:-1]), (0, values[1:])) if len(rows) > 1 else ():
        adds_up = abs(values[end] - rest.sum()) < 1e-4 * abs(values[end])
        if adds_up and abs(values[end]) >= TIMES_LARGEST * np.abs(rest).max():
            return rest, (int(rows[end]),)
    return values, ()


def _choose_reading(y: pd.Series, name: str, task: str | None, hint: str | None) -> Reading:
    held = infer_dtype(y, skipna=True)
    if held in ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"):
        return Reading("number")
    if held.startswith(("date", "time", "period", "complex")):
        raise InputError(f"The target holds {held} values. Convert it to real numbers or labels.")
    rule = as_any_number if (task or hint) == REGRESSION else unless_codes
    reading = choose_reading(y, rule)
    if reading.is_mixed and task != CLASSIFICATION:
        _require_classes(y, name, task or hint)
    if reading.how.endswith("category") or reading.how.startswith("date") or task == CLASSIFICATION:
        cells = distinct_cells(y)[1][:-1]
        if all(len(code) == 2 and set(code) <= set(ascii_uppercase) for code in read_code(cells)):
            return Reading("code category")
        remark = reading.remark if reading.is_mixed else ""
        return Reading(category_reading(read_text(cells)).how, remark=remark)
    if reading.odd:
        raise InputError(
            f"The target {name!r} is mostly numbers, but also holds {listing(reading.odd, 5)}. "
            "Correct those cells, or empty them to leave their rows out."
        )
    return reading


def _require_classes(y: pd.Series, name: str, task: str | None) -> None:
    """Refuse numbers in mixed units, unless they repeat as labels such as 12A and 12B do."""
    cells = read_text(distinct_cells(y)[1][:-1])
    if task == REGRESSION or len(cells) > min(limits.CLASSES, len(y) / ROWS_PER_CLASS):
        forms = cells[~cells.str.replace(r"[\d.,]+", "", regex=True).duplicated()]
        raise InputError(
            f"The target {name!r} holds numbers in mixed or unclear units, such as "
            f"{listing(forms, 3)}. Convert them to plain numbers in one unit or, if they are "
            "labels, use task='classification'."
        )
