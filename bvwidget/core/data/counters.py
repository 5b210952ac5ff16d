"""Telling row counters and ID numbers from measurements that happen to be whole."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from bvwidget.core.data.target import Target

#: Names that settle it, that nearly do, and that only raise the suspicion.
_COUNTER = re.compile(r"^(unnamed \d+|rownames?|row ?(id|index|no|number)?|index|idx|level 0|)$")
_ID = re.compile(r"\b(id|pid|uid)\b")
_SUSPECT = re.compile(r"(id|\b(no|nr|num|number|order|obs|case|record|key|serial|seq))$")
_YEAR = re.compile(r"\b(years?|yr)\b")


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows that columns are judged by, and their order."""

    target: Target
    index: pd.Index
    rows: np.ndarray

    @cached_property
    def places(self) -> np.ndarray:
        """Their ranks among the rows that have a target."""
        return np.searchsorted(self.target.rows, self.rows)

    @cached_property
    def is_sorted(self) -> bool:
        """Whether a row's place in the table gives its target away."""
        steps = np.diff(self.target.values[self.rows])
        if self.target.has_classes:
            by_chance = 1 - ((self.target.counts(self.rows) / len(self.rows)) ** 2).sum()
            return bool((steps != 0).mean() < by_chance / 3)
        return bool(max((steps >= 0).mean(), (steps <= 0).mean()) > 0.9)


def words_of(name: Hashable) -> str:
    spaced = re.sub(r"([a-z])([A-Z])", r"\1 \2", str(name))
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def is_named_as_counter(name: Hashable) -> bool:
    return bool(_COUNTER.search(words_of(name)) or _ID.search(words_of(name)))


def is_counter(name: Hashable, values: np.ndarray, known: np.ndarray, rows: Rows) -> bool:
    """Whether whole numbers number the rows. `known` says which rows have one of the `values`."""
    words, count, low, high = words_of(name), len(values), values.min(), values.max()
    distinct = len(np.unique(values))
    if count < 8 or low < 0 or _YEAR.search(words):
        return False
    if is_named_as_counter(name) and distinct > min(50, 0.9 * count) and distinct >= count / 3:
        return True
    steps, moved = np.diff(values), np.diff(rows.places[known])
    suspect = is_named_as_counter(name) or bool(_SUSPECT.search(words))
    if suspect and distinct > count / 20 and (np.abs(steps) == moved).mean() > 0.8:
        return True  # perhaps starting again with each batch
    if distinct < 0.98 * count or (low >= 1_000 and high <= 2_200 and not suspect):  # years
        return False
    if (
        rows.index.dtype.kind == "i"
        and np.isin(np.unique(values - rows.index[rows.rows[known]]), (0, 1)).all()
    ):
        return True
    gap = (high - low + 1) / count
    from_one = low <= 1 + 4 * gap
    if not (from_one or suspect or rows.is_sorted or (low > 2_200 and gap < 2)):
        return False
    # Measurements this dense would repeat now and then, in whatever order they came.
    if gap <= 1.35 or (distinct == count and count / (2 * gap) >= 7 and not _is_design(values)):
        return True
    in_order = (steps >= 0).all() or (steps <= 0).all()
    return bool(in_order and gap <= 25 and not _is_design(values))


def _is_design(values: np.ndarray) -> bool:
    """Such as 0, 5, 10, …"""
    return bool(np.gcd.reduce(np.diff(values).astype(np.int64)) > 1)
