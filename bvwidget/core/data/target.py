"""The column to predict: its task, and its values as numbers or class codes."""

from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from bvwidget.core import limits
from bvwidget.core.data import sentinels
from bvwidget.core.data.cells import Reading
from bvwidget.core.data.cleaning import distinct_cells, reader
from bvwidget.core.data.readers import read_code, read_text
from bvwidget.core.data.reading import (
    as_any_number,
    category_reading,
    choose_reading,
    spellings,
    unless_codes,
)
from bvwidget.core.data.task import CLASSIFICATION, REGRESSION, ROWS_PER_CLASS, TASKS, infer_task
from bvwidget.core.data.version_1 import rule_in_version_1
from bvwidget.core.errors import InputError, unknown
from bvwidget.core.formatting import count, listing

#: Longer labels are held as objects: an array of text gives every row the room of the longest.
LONGEST_LABEL = 100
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
    #: The values that stand for a gap.
    sentinels: tuple[float, ...] = ()
    #: The categories of an ordered categorical, as text.
    ranking: tuple[str, ...] = ()
    #: The task that it would have, had the metric not decided on the other.
    overruled: str | None = None

    @property
    def has_classes(self) -> bool:
        return self.labels is not None

    @property
    def task(self) -> str:
        return TASKS[self.has_classes]

    @property
    def classes(self) -> list[Any]:
        return [] if self.labels is None else self.labels.tolist()

    @property
    def order(self) -> np.ndarray:
        """The class codes in the order to show them in."""
        ranks = {label: rank for rank, label in enumerate(self.ranking)}
        return np.argsort([ranks.get(str(label), 0) for label in self.classes], kind="stable")

    def suits(self, hint: str | None) -> bool:
        """Whether its task surely stands under a metric that is made for the task `hint`."""
        return (hint or self.overruled or self.task) == self.task

    def counts(self, rows: np.ndarray) -> np.ndarray:
        """How many of these rows each class has."""
        return np.bincount(self.values[rows], minlength=len(self.classes))


def read_target(
    y: pd.Series,
    task: str | None,
    sums: np.ndarray | None = None,
    hint: str | None = None,
    as_version_1: bool = False,
) -> Target:
    """Check the target and encode it. Its task and its rows of totals are found, unless given.

    `hint` is the task that the metric is made for.
    """
    if task is not None and task not in TASKS:
        raise unknown("task", task, TASKS)
    name = "y" if y.name is None else str(y.name)
    categorical = y.dtype == "category"
    ranking = tuple(map(str, y.cat.categories)) if categorical and y.cat.ordered else ()
    y = y.astype(object) if categorical else y
    reading = _choose_reading(y, name, task, hint, as_version_1)
    numbers, y, notes = _read(y, name, reading)
    rows = _known_rows(y, numbers, name)
    if len(rows) < len(y):
        notes.append(f"Left out {count(len(y) - len(rows), 'row')} with no value for {name!r}.")
    sums = totals(y, numbers, rows) if sums is None else sums
    if len(sums):
        rows = rows[rows != sums[0]]
        notes.append(f"Left out the row at position {sums[0]}, which is the total of the others.")
    far = [] if numbers is None or categorical or as_version_1 else _sentinels(numbers, rows)
    if numbers is not None and far:
        gaps = np.isin(numbers[rows], far)
        numbers[rows[gaps]], rows = np.nan, rows[~gaps]
        notes.append(
            f"Left out {count(int(gaps.sum()), 'row')} where {name!r} is "
            f"{sentinels.written(far)}, which is far from the rest and counts as a gap."
        )
    usual = task or (CLASSIFICATION if numbers is None else infer_task(numbers[rows], categorical))
    if task is None and numbers is not None and hint not in (None, usual):
        task = infer_task(numbers[rows], categorical, hint)
    task = task or usual
    if task == CLASSIFICATION:
        values, labels = _encode(y, rows, name)
        if numbers is not None and len(labels) > max(10, len(rows) / 2) and not as_version_1:
            raise InputError(
                f"{name!r} has {len(labels):,} different values in {len(rows):,} rows, so as "
                "classes most would have one row. Keep it as regression, or cut it into bands."
            )
    elif numbers is not None:
        values, labels = numbers, None
    else:
        raise InputError(
            f"task='regression' needs numbers, but {name!r} holds "
            f"{listing(y.dropna().unique(), 3)}. Use task='classification'."
        )
    return Target(
        name,
        values,
        rows,
        labels,
        tuple(notes),
        labels is not None and _is_awkward(y, labels),
        sums,
        reading.how,
        tuple(far),
        ranking,
        overruled=None if task == usual else usual,
    )


def _known_rows(y: pd.Series, numbers: np.ndarray | None, name: str) -> np.ndarray:
    rows = np.flatnonzero(y.notna().to_numpy() if numbers is None else ~np.isnan(numbers))
    if not len(rows):
        raise InputError(f"The target {name!r} is missing in every row. Choose another column.")
    if numbers is not None and np.isinf(numbers).any():
        raise InputError(
            f"The target {name!r} is infinite in row {np.isinf(numbers).argmax()}. "
            "Replace such values with NaN to leave those rows out."
        )
    return rows


def _sentinels(numbers: np.ndarray, rows: np.ndarray) -> list[float]:
    known = numbers if len(rows) == len(numbers) else numbers[rows]
    is_suspect = np.isin([known.min(), known.max()], sentinels.CODES).any()
    return sentinels.among_numbers(known) if is_suspect else []


def _is_awkward(y: pd.Series, labels: np.ndarray) -> bool:
    fractions = labels.dtype.kind == "f" and bool((labels % 1).any())
    return fractions or (y.dtype == object and not isinstance(labels[0], str))


def totals(y: pd.Series, numbers: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
    """The first or the last of these rows, if its target is the others' sum, or says that it is."""
    if len(rows) < 2:
        return rows[:0]
    for end, others in (rows[-1:], rows[:-1]), (rows[:1], rows[1:]):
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


def _choose_reading(
    y: pd.Series, name: str, task: str | None, hint: str | None, as_version_1: bool
) -> Reading:
    held = infer_dtype(y, skipna=True)
    if held in ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"):
        return Reading("number")
    if held.startswith(("date", "time", "period", "complex")):
        raise InputError(f"The target holds {held} values. Convert it to real numbers or labels.")
    rule = as_any_number if (task or hint) == REGRESSION else unless_codes
    reading = choose_reading(y, rule_in_version_1 if as_version_1 else rule)
    if reading.is_mixed and task != CLASSIFICATION:
        _require_classes(y, name, task or hint)
    if reading.how.endswith("category") or reading.how.startswith("date") or task == CLASSIFICATION:
        cells = distinct_cells(y)[1][:-1]
        if all(len(code) == 2 and set(code) <= set(ascii_uppercase) for code in read_code(cells)):
            return Reading("code category")
        remark = reading.remark if reading.is_mixed else ""
        how = category_reading(read_text(cells)).how
        return Reading(how.replace("numbered ", "") if as_version_1 else how, remark=remark)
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


def _read(
    y: pd.Series, name: str, reading: Reading
) -> tuple[np.ndarray | None, pd.Series, list[str]]:
    """The target as numbers if it is, the target with one spelling for each value, and notes."""
    how = reading.how
    if how == "number":
        return y.to_numpy(dtype=float, na_value=np.nan, copy=True), y, []
    codes, cells = distinct_cells(y)
    values = reader(how)(cells)
    if how.endswith("category"):
        values[values == "(missing)"] = None
    spelled = _commonest_spelling(y, pd.factorize(values)[0][codes])
    notes = [reading.remark.format(repr(name))] if reading.remark else []
    if not how.endswith("category"):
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
    is_long = labels.dtype.kind == "U" and max(map(len, labels)) > LONGEST_LABEL
    return codes, labels.astype(object) if is_long else labels
