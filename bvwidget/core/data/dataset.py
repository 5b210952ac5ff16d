"""Built-in datasets with their generating process, and edits made by hand."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd


class Truth(Protocol):
    """The process behind generated data."""

    @property
    def noise(self) -> float: ...

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """New rows, and their targets or class codes."""

    def mean(self, X: np.ndarray) -> np.ndarray:
        """By row: the noise-free target as one column, or the probability of each class."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """What `datasets.load` gives. It stands in for `X, y`.

    Attributes
    ----------
    name : str
        One of `datasets.names()`.
    X : DataFrame
        The table.
    y : Series
        The target.
    """

    name: str
    X: pd.DataFrame
    y: pd.Series
    random_state: int
    #: None for real data.
    truth: Truth | None


@dataclass(frozen=True)
class Edit:
    """A row that was moved, added or (with no `values`) removed. Added rows come last."""

    row: int
    values: tuple[tuple[Hashable, float], ...] = ()
    #: The new target, if it changes.
    y: object = None
