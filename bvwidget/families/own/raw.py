"""Rows of X as it was given, for a pipeline that prepares its own columns."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.preprocessing import FunctionTransformer

from bvwidget.core.data.prepared import Data
from bvwidget.core.data.table import Features
from bvwidget.core.data.validation import take_rows
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.inputs import Inputs, Steps
from bvwidget.core.splitting.splits import Split
from bvwidget.families.own import inspection
from bvwidget.families.own.steps import keep_columns


class RawInputs(Inputs):
    """A column that is not a feature is dropped or, if the pipeline counts on it, made constant."""

    is_raw = True

    def __init__(self, data: Data, features: Features, cache: Cache, model: Any) -> None:
        super().__init__(data, features, cache, fill=False)
        table, X = data.table, data.table.given.X
        X = pd.DataFrame(X) if isinstance(X, dict) else X
        self._X, used = X, set(features)
        unused = [column for column in table.columns if column.name not in used]
        if issparse(X) and unused:
            raise InputError("A sparse X reaches the model as it is, so features cannot be chosen.")
        self._keep: Any = None
        if hasattr(X, "columns") and not inspection.picks_by_position(model):
            named = inspection.named_columns(model, set(table.positions))
            unused = [column for column in unused if column.name in named]
        # An estimator that takes categories refuses text in their place.
        no_text = inspection.most_categories(model) > 0
        self._blank = {c.name: 0 if c.is_number or no_text else "" for c in unused}
        if hasattr(X, "columns"):
            self._keep = [name for name in table.positions if name in used or name in self._blank]
            if len(features) == 1 and inspection.starts_with_text(model):
                self._keep = features[0]
        whole = len(features) == len(table.columns) and isinstance(X, np.ndarray) and X.ndim == 2
        framed = isinstance(X, pd.DataFrame) and self._keep == list(features)
        typed = all(column.reading.how == "number" for column in self.numbers)
        self.continuous &= (whole or framed) and typed
        self.plain, self.width, self.separable = True, len(features), not issparse(X)

    def steps(self) -> Steps:
        if not self._blank and (self._keep is None or self._keep == list(self._X.columns)):
            return []
        arguments = {"keep": self._keep, "blank": self._blank}
        return [("columns", FunctionTransformer(keep_columns, kw_args=arguments))]

    def notes(self) -> list[str]:
        return ["The model prepares its own columns, so it receives them as they were given."]

    def take(self, rows: np.ndarray) -> Any:
        return keep_columns(take_rows(self._X, rows), self._keep, self._blank)

    def place(self, name: Hashable) -> Any:
        return name

    def encode(self, split: Split, X: Any) -> Any:
        made_up = isinstance(X, np.ndarray) and self._keep is not None
        return pd.DataFrame(X, columns=self._keep) if made_up else X
