"""Columns with the names and types that they were given, for an estimator that takes those."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from bvwidget.core.data.cleaning import as_frame, reader
from bvwidget.core.data.prepared import Data
from bvwidget.core.data.table import Features
from bvwidget.core.data.validation import take_rows
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.model.inputs import Inputs, Steps
from bvwidget.core.splitting.splits import Split, mixed
from bvwidget.families.own import inspection
from bvwidget.families.own.cloning import cloned
from bvwidget.families.own.intake import Intake
from bvwidget.families.own.steps import AsTrained

TRIAL_ROWS = 100


class TypedInputs(Inputs):
    """Columns in their own dtypes. Those that the estimator cannot take are cleaned first."""

    is_raw = True

    def __init__(self, data: Data, features: Features, cache: Cache, intake: Intake) -> None:
        super().__init__(data, features, cache, fill=False)
        X, columns = data.table.given.X, [data.table.column(name) for name in features]
        self._X = X if isinstance(X, np.ndarray) else as_frame(X)
        self._intake = intake
        self._cleaned = {c.name: c for c in columns if not intake.takes(c)}
        self._categories = [
            c.name for c in columns if intake.is_category(c) or not (c.is_number or intake.takes(c))
        ]
        self.continuous &= all(column.reading.how == "number" for column in columns)
        self.plain, self.width = True, len(features)

    @cached_property
    def _output(self) -> str:
        if isinstance(self._X, np.ndarray):
            return "array"
        marks = "".join(part.refused_in_names for part in inspection.adapters(self._intake.model))
        refused = any(mark in str(name) for name in self.features for mark in marks)
        unlike = len({type(name) is str for name in self.features}) > 1
        return "numbered" if refused or unlike else "table"

    @cached_property
    def is_ready(self) -> bool:
        """Whether `take` already gives what `steps` would, so that they can be skipped."""
        if isinstance(self._X, np.ndarray):
            return True
        dtypes = self._X.dtypes.to_dict()
        are_typed = all(
            dtypes[n] == "category" if n in self._categories else isinstance(dtypes[n], np.dtype)
            for n in self.features
        )
        return are_typed and self._output == "table" and not self._cleaned

    @property
    def may_need_array(self) -> bool:
        """Whether only a fit can tell if the estimator was written for arrays or for tables."""
        return self._output != "array" and not inspection.is_known(self._intake.model)

    @cached_property
    def needs_array(self) -> bool:
        """Whether it fails on a few rows as a table, and takes them as an array."""
        return self.may_need_array and not self._works(self._output) and self._works("array")

    def _works(self, output: str) -> bool:
        target = self.data.target
        rows = mixed(self.table.sample, target, np.random.default_rng(0))[:TRIAL_ROWS]
        X, y = self.take(rows), target.values[rows]
        trial = Pipeline([*self.steps_to(output), ("model", cloned(self._intake.model))])
        try:
            trial.fit(X, y if target.labels is None else target.labels[y]).predict(X)
        except Exception:
            return False
        return True

    def steps(self) -> Steps:
        return self.steps_to("array" if self.needs_array else self._output)

    def steps_to(self, output: str | None = None) -> Steps:
        step = AsTrained(
            list(self.features),
            categories=self._categories or None,
            readers={name: reader(c.reading.how) for name, c in self._cleaned.items()} or None,
            fill=not self._intake.takes_missing,
            output=output or self._output,
        )
        return [("columns", step)]

    def notes(self) -> list[str]:
        native = [self.table.column(name) for name in self._categories]
        sentences = {"The model takes categories, so these are not encoded: {}.": native}
        return self.reading_notes(list(self._cleaned.values()), sentences)

    def take(self, rows: np.ndarray) -> Any:
        X = take_rows(self._X, rows)
        if not isinstance(X, np.ndarray):
            return X[list(self.features)]
        return X if len(self.features) == X.shape[1] else X.take(np.array(self.features), axis=1)

    def place(self, name: Hashable) -> Any:
        return self.features.index(name) if isinstance(self._X, np.ndarray) else name

    def encode(self, split: Split, X: Any) -> Any:
        if not isinstance(X, np.ndarray):
            return X
        # Made-up rows have fractions, so only columns of floats get their own type.
        dtypes = {name: self._intake.dtypes[name] for name in self.features}
        narrow = {name: dtype for name, dtype in dtypes.items() if dtype.kind == "f"}
        if isinstance(self._X, np.ndarray):
            return X.astype(self._X.dtype, copy=False) if narrow else X
        return pd.DataFrame(X, columns=list(self.features)).astype(narrow)
