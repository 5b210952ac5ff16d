"""The part of a problem that a model may see: the table, the target and fit settings."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from bvwidget.core.data.table import Features, Table
from bvwidget.core.data.target import Target
from bvwidget.core.data.validation import Given


@dataclass(frozen=True, eq=False)
class Data:
    table: Table
    target: Target
    scaling: str
    seed: int
    #: A code for each row's group, if rows have groups.
    groups: np.ndarray | None = None
    #: Whether a fit should give each class the same total weight.
    is_balanced: bool = False
    #: The logarithm, if any, that has already been applied to the target's values.
    transform: str | None = None

    @property
    def features(self) -> Features:
        return self.table.features

    @property
    def target_dtype(self) -> np.dtype:
        """The float dtype that the target was given in; float64 if it was not given as floats."""
        dtype = self.table.given.y.dtype
        return np.dtype(f"f{dtype.itemsize}" if dtype.kind == "f" else float)

    def variances(self, features: Features, scaled: bool) -> np.ndarray:
        """Return the approximate variance of each column as a model sees it, for knob ranges."""
        columns = [self.table.column(name) for name in features]
        found = np.array([1.0 if column.is_number else 0.5 for column in columns])
        for i, column in enumerate(() if scaled else columns):
            values = self.table.values[self.table.sample, self.table.positions[column.name]]
            if column.is_number and not np.isnan(values).all():
                found[i] = np.nanvar(values)
        return found

    def on(self, X: np.ndarray, y: np.ndarray) -> Data:
        """Return the data with its rows replaced by X and y. All columns must be numeric."""
        frame = pd.DataFrame(X, columns=self.table.frame.columns, copy=False)
        sample = np.arange(len(self.table.sample)) % len(X)
        given = Given(frame, frame, pd.Series(y))
        table = replace(self.table, given=given, values=X, sample=sample)
        return replace(self, table=table, target=replace(self.target, values=y), groups=None)

    def for_workers(self, raw: bool) -> Data:
        """Return a light copy to send to workers: with the raw X if `raw`, else the matrix."""
        y = pd.Series(dtype=self.target_dtype)
        given = Given(self.table.given.X if raw else None, pd.DataFrame(), y)
        values = self.table.values[:0] if raw else self.table.values
        return replace(self, table=replace(self.table, given=given, values=values, index=None))
