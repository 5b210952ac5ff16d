"""The chosen columns, as the steps of a model receive them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.preprocessing import FunctionTransformer

from bvwidget.core.cache import Cache
from bvwidget.core.cleaning import clean
from bvwidget.core.splits import Split
from bvwidget.core.table import Features, Table

Steps = list[tuple[str, Any]]


class Inputs:
    """`steps` take the raw X. The other methods give the same rows from the table's matrix."""

    def __init__(self, table: Table, features: Features, cache: Cache) -> None:
        self.features, self.cache = features, cache
        self.numbers = table.numbers(features)
        self._values = table.values
        self._positions = [table.positions[name] for name in features]
        self._all = self._positions == list(range(len(table.columns)))
        #: Whether nothing has to be learned from a split before the model's own steps.
        self.plain = True
        #: The most columns that the model can receive.
        self.width = len(features)

    def steps(self) -> Steps:
        return [("clean", FunctionTransformer(clean, kw_args={"numbers": list(self.features)}))]

    def take(self, rows: np.ndarray) -> np.ndarray:
        """Cleaned rows. `rows` may have any shape; columns are the last axis."""
        if self._all:
            return self._values.take(rows, axis=0)
        return self._values[rows[..., None], self._positions]

    def encoder(self, split: Split) -> Callable[[np.ndarray], Any]:
        """From cleaned rows to the model's input, as learned on the split's training rows."""
        return np.asarray

    def encoded(self, split: Split, side: str, part: slice = slice(None)) -> Any:
        """The model's input for a part of the split's "train" or "validation" rows."""
        return self.encoder(split)(self.take(getattr(split, side)[part]))
