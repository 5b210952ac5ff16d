"""The column to predict: its task, and its values as numbers or class codes."""

from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from bvwidget.core import limits
from bvwidget.core.data.cleaning import distinct_cells, reader
from bvwidget.core.data.readers import read_code, read_text
from bvwidget.core.data.reading import category_reading, choose_reading, spellings
from bvwidget.core.errors import InputError, unknown
from bvwidget.core.formatting import count, listing

TASKS = ("regression", "classification")
MOST_WHOLE_CLASSES = 20
ROWS_PER_CLASS = 5
#: A total is at least this many times any other value, so that it is no coincidence.
TIMES_LARGEST = 5
TOTAL_LABELS = "total", "totals", "grand total", "sum"


@dataclass(frozen=True, eq=False)
class Target:
    """`values` has an entry for each row of X; only `rows` have a known target."""

    name: str
    values: np.ndarray
    rows: np.ndarray
    #: The user's label for each class code, sorted as scikit-learn sorts them.
    labels: np.ndarray | None
    notes: tuple[str, ...]
    #: Whether scikit-learn refuses these labels: fractions, or numbers held as objects.
    is_awkward: bool
    #: The rows that were left out as totals of the others.
    totals: np.ndarray
    #: How its cells were read: an argument of cleaning.reader.
    how: str = "number"

    @property
    def has_classes(self) -> bool:
        return self.labels is not None

    @property
    def task(self) -> str:
        return TASKS[self.has_classes]

    @property
    def classes(self) -> list[Any]:
        return [] if self.labels is None else self.labels.tolist()

    def counts(self, rows: np.ndarray) -> np.ndarray:
        """How many of these rows each class has."""
        return np.bincount(self.values[rows], minlength=len(self.classes))


def read_target(y: pd.Series, task: str | None, sums: np.ndarray | None = None) -> Target:
    """Check the target and encode it. Its task and its rows of totals are found, unless given."""
    if task is not None and task not in TASKS:
        raise unknown("task", task, TASKS)
    name = "y" if y.name is None else str(y.name)
    categorical = y.dtype == "category"
    y = y.astype(object) if categorical else y
    how = _choose_how(y, name, task)
    numbers, y, notes = _read(y, name, how)
    rows = np.flatnonzero(y.notna().to_numpy() if numbers is None else ~np.isnan(numbers))
    if not len(rows):
        raise InputError(f"The target {name!r} is missing in every row. Choose another column.")
    if numbers is not None and np.isinf(numbers).any():
        raise InputError(
            f"The target {name!r} is infinite in row {np.isinf(numbers).argmax()}. "
            "Replace such values with NaN to leave those rows out."
        )
    if len(rows) < len(y):
        notes.append(f"Left out {count(len(y) - len(rows), 'row')} with no value for {name!r}.")
    sums = _totals(y, numbers, rows) if sums is None else sums
    if len(sums):
        rows = rows[rows != sums[0]]
        notes.append(f"Left out the row at position {sums[0]}, which is the total of the others.")
    if task is None:
        task = TASKS[numbers is None or categorical or _few_values(numbers[rows])]
    if task == "classification":
        codes, labels = _encode(y, rows, name)
        fractions = labels.dtype.kind == "f" and bool((labels % 1).any())
        objects = y.dtype == object and labels.dtype.kind != "U"
        return Target(name, codes, rows, labels, tuple(notes), fractions or objects, sums, how)
    if numbers is None:
        raise InputError(
            f"task='regression' needs numbers, but {name!r} holds "
            f"{listing(y.dropna().unique(), 3)}. Use task='classification'."
        )
    return Target(name, numbers, rows, None, tuple(notes), False, sums, how)


def _totals(y: pd.Series, numbers: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
    """The first or the last of these rows, if its target is the others' sum, or says that it is."""
    for end, others in [(rows[-1:], rows[:-1]), (rows[:1], rows[1:])] * (len(rows) > 1):
        if numbers is None:
            label = y.iloc[end[0]]
            if (
                str(label).strip(" :").lower() in TOTAL_LABELS
                and not (y.iloc[others] == label).any()
            ):
                return end
        else:
            total, rest = numbers[end[0]], numbers[others]
            adds_up = abs(total - rest.sum()) < 1e-4 * abs(total)
            if adds_up and abs(total) >= TIMES_LARGEST * np.abs(rest).max():
                return end
    return rows[:0]


def _choose_how(y: pd.Series, name: str, task: str | None) -> str:
    held = infer_dtype(y, skipna=True)
    if held in ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"):
        return "number"
    if held.startswith(("date", "time", "period", "complex")):
        raise InputError(f"The target holds {held} values. Convert it to real numbers or labels.")
    reading = choose_reading(y)
    if reading.how.endswith("category") or reading.how.startswith("date") or task == TASKS[1]:
        cells = distinct_cells(y)[1][:-1]
        if all(len(code) == 2 and set(code) <= set(ascii_uppercase) for code in read_code(cells)):
            return "code category"
        return category_reading(read_text(cells)).how
    if reading.odd:
        raise InputError(
            f"The target {name!r} is mostly numbers, but also holds {listing(reading.odd, 5)}. "
            "Correct those cells, or empty them to leave their rows out."
        )
    return reading.how


def _read(y: pd.Series, name: str, how: str) -> tuple[np.ndarray | None, pd.Series, list[str]]:
    """The target as numbers if it is, the target with one spelling for each value, and notes."""
    if how == "number":
        return y.to_numpy(dtype=float, na_value=np.nan, copy=True), y, []
    codes, cells = distinct_cells(y)
    values = reader(how)(cells)
    if how.endswith("category"):
        values[values == "(missing)"] = None
    spelled = _commonest_spelling(y, pd.factorize(values)[0][codes])
    notes = []
    if not how.endswith("category"):
        notes.append(f"The text of {name!r} is read as numbers, with '?' or 'NA' as gaps.")
        return values[codes], spelled, notes
    if spellings(cells[:1_000], how):
        notes.append(f"Spellings that differ only in case or spaces are one class in {name!r}.")
    return None, spelled, notes


def _commonest_spelling(y: pd.Series, value: np.ndarray) -> pd.Series:
    """Each cell written as its value most often is; None where `value` is −1."""
    cell, cells = pd.factorize(y)
    value_of, counts = np.full(len(cells) + 1, -1), np.bincount(cell + 1)[1:]
    value_of[cell] = value
    spelling = np.full(value.max() + 2, None, dtype=object)
    by_count = np.argsort(-counts, kind="stable")[::-1]
    spelling[value_of[by_count]] = np.asarray(cells, dtype=object)[by_count]
    spelling[-1] = None
    return pd.Series(spelling[value], dtype=object)


def _few_values(numbers: np.ndarray) -> bool:
    if len(set(numbers[:100].tolist())) > MOST_WHOLE_CLASSES:
        return False
    distinct = pd.unique(numbers)
    few = len(distinct) <= min(MOST_WHOLE_CLASSES, len(numbers) / ROWS_PER_CLASS)
    return len(distinct) == 2 or (few and len(distinct) > 1 and not (distinct % 1).any())


def _encode(y: pd.Series, rows: np.ndarray, name: str) -> tuple[np.ndarray, np.ndarray]:
    found, distinct = pd.factorize(y.iloc[rows])
    limits.require(
        len(distinct),
        limits.CLASSES,
        f"classes in {name!r}",
        "Merge the rare ones, or convert it to numbers and use task='regression'.",
    )
    # Labels of mixed types become text here, as they must for scikit-learn.
    labels, order = np.unique(np.array(list(distinct)), return_inverse=True)
    codes = np.full(len(y), -1, dtype=np.int16)
    codes[rows] = order[found]
    return codes, labels
