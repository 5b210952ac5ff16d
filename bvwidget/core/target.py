"""The column to predict: its task, and its values as numbers or class codes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from bvwidget.core import limits
from bvwidget.core.words import count, listing, unknown

TASKS = ("regression", "classification")
MOST_WHOLE_CLASSES = 20
ROWS_PER_CLASS = 5


@dataclass(frozen=True, eq=False)
class Target:
    """`values` has an entry for each row of X; only `rows` have a known target."""

    name: str
    values: np.ndarray
    rows: np.ndarray
    #: The user's label for each class code, sorted as scikit-learn sorts them.
    labels: np.ndarray | None
    notes: tuple[str, ...]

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


def read_target(y: pd.Series, task: str | None) -> Target:
    """Check the target, infer its task unless one is given, and encode it."""
    if task is not None and task not in TASKS:
        raise unknown("task", task, TASKS)
    name = "y" if y.name is None else str(y.name)
    numbers = _as_numbers(y)
    rows = np.flatnonzero(y.notna().to_numpy() if numbers is None else ~np.isnan(numbers))
    if not len(rows):
        raise ValueError(f"The target {name!r} is missing in every row. Choose another column.")
    if numbers is not None and np.isinf(numbers).any():
        raise ValueError(
            f"The target {name!r} is infinite in row {np.isinf(numbers).argmax()}. "
            "Replace such values with NaN to leave those rows out."
        )
    notes = []
    if len(rows) < len(y):
        notes.append(f"Left out {count(len(y) - len(rows), 'row')} with no value for {name!r}.")
    if task is None:
        task = TASKS[numbers is None or y.dtype == "category" or _few_values(numbers[rows])]
    if task == "classification":
        codes, labels = _encode(y, rows, name)
        return Target(name, codes, rows, labels, tuple(notes))
    if numbers is None:
        raise ValueError(
            f"task='regression' needs numbers, but {name!r} holds "
            f"{listing(y.dropna().unique(), 3)}. Use task='classification'."
        )
    return Target(name, numbers, rows, None, tuple(notes))


def _as_numbers(y: pd.Series) -> np.ndarray | None:
    held = infer_dtype(y.astype(object) if y.dtype == "category" else y, skipna=True)
    if held in ("integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"):
        return y.to_numpy(dtype=float, na_value=np.nan, copy=True)
    if held.startswith(("date", "time", "period", "complex")):
        raise ValueError(f"The target holds {held} values. Convert it to real numbers or labels.")
    return None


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
