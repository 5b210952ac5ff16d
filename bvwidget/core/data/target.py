"""The column to predict, as numbers or class codes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bvwidget.core import limits
from bvwidget.core.data.cells import Reading
from bvwidget.core.data.cleaning import distinct_cells, reader
from bvwidget.core.data.reading import spellings
from bvwidget.core.data.task import CLASSIFICATION, TASKS
from bvwidget.core.errors import InputError
from bvwidget.core.formatting import as_given, count

#: Longer labels are held as objects: an array of text gives every row the room of the longest.
LONGEST_LABEL = 100


@dataclass(frozen=True)
class TargetField:
    """The target's entry in the schema."""

    task: str
    reading: Reading
    #: Values such as −999 that mean "missing".
    sentinels: tuple[float, ...] = ()
    #: The rows that hold totals of the others.
    totals: tuple[int, ...] = ()
    #: The task inferred from the values alone, if the metric chose the other one.
    overruled: str | None = None

    def suits(self, hint: str | None) -> bool:
        """Whether the task needs no new inference under a metric made for the task `hint`."""
        return (hint or self.overruled or self.task) == self.task


@dataclass(frozen=True, eq=False)
class Target:
    """The parsed target. `values` has an entry for each row of X; only `rows` are not missing."""

    name: str
    values: np.ndarray
    rows: np.ndarray
    #: The user's label for each class code, sorted as scikit-learn sorts them.
    labels: np.ndarray | None
    notes: tuple[str, ...]
    #: Whether scikit-learn refuses these labels: fractions, or numbers held as objects.
    is_awkward: bool
    field: TargetField
    #: The categories of an ordered categorical, as text.
    ranking: tuple[str, ...] = ()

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

    def counts(self, rows: np.ndarray) -> np.ndarray:
        """How many of these rows each class has."""
        return np.bincount(self.values[rows], minlength=len(self.classes))


def read_target(y: pd.Series, field: TargetField, ranking: tuple[str, ...] = ()) -> Target:
    """Read the target as the schema says."""
    name, y = name_of(y), y.astype(object) if y.dtype == "category" else y
    numbers, y, notes = _read(y, name, field.reading)
    rows = known_rows(y.notna().to_numpy() if numbers is None else ~np.isnan(numbers), name)
    if numbers is not None and np.isinf(numbers).any():
        raise InputError(
            f"The target {name!r} is infinite in row {np.isinf(numbers).argmax()}. "
            "Replace such values with NaN to leave those rows out."
        )
    if len(rows) < len(y):
        notes.append(f"Left out {count(len(y) - len(rows), 'row')} with no value for {name!r}.")
    for total in field.totals:
        rows = rows[rows != total]
        notes.append(f"Left out the row at position {total}, which is the total of the others.")
    if numbers is not None and field.sentinels:
        is_sentinel, far = np.isin(numbers[rows], field.sentinels), map(as_given, field.sentinels)
        numbers[rows[is_sentinel]], rows = np.nan, rows[~is_sentinel]
        notes.append(
            f"Left out {count(int(is_sentinel.sum()), 'row')} where {name!r} is {', '.join(far)}, "
            "which is far from the rest and counts as a gap."
        )
    if field.task == CLASSIFICATION or numbers is None:
        codes, labels = _encode(y, rows, name)
        return Target(name, codes, rows, labels, (*notes,), _is_awkward(y, labels), field, ranking)
    return Target(name, numbers, rows, None, (*notes,), False, field)


def name_of(y: pd.Series) -> str:
    return "y" if y.name is None else str(y.name)


def ranking_of(y: pd.Series) -> tuple[str, ...]:
    """The categories of an ordered categorical, as text."""
    return tuple(map(str, y.cat.categories)) if y.dtype == "category" and y.cat.ordered else ()


def known_rows(is_known: np.ndarray, name: str) -> np.ndarray:
    if not is_known.any():
        raise InputError(f"The target {name!r} is missing in every row. Choose another column.")
    return np.flatnonzero(is_known)


def require_variety(target: Target, rows: np.ndarray) -> None:
    """Raise InputError unless the target has two or more distinct values on these rows."""
    values = target.values[rows]
    if len(rows) < 2:
        raise InputError(
            f"Too few rows: {len(rows)} with a target outside the test set. Add rows, or make "
            "the test set smaller."
        )
    if (values == values[0]).all():
        held = target.classes[values[0]] if target.has_classes else float(values[0])
        raise InputError(
            f"The target {target.name!r} is constant: it has only one class or value, {held!r}, "
            "outside the test set. There is nothing to predict; add rows with other values."
        )


def _is_awkward(y: pd.Series, labels: np.ndarray) -> bool:
    fractions = labels.dtype.kind == "f" and bool((labels % 1).any())
    return fractions or (y.dtype == object and not isinstance(labels[0], str))


def _read(
    y: pd.Series, name: str, reading: Reading
) -> tuple[np.ndarray | None, pd.Series, list[str]]:
    """Return the target as numbers (or None), the target with spellings unified, and notes."""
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
    """Return each cell in the most common spelling of its value; None where `value` is −1."""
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
