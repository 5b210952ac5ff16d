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
from bvwidget.core.model.inputs import Inputs, Steps
from bvwidget.core.splitting.splits import Split
from bvwidget.families.own import inspection
from bvwidget.families.own.intake import numeric_columns
from bvwidget.families.own.steps import keep_columns, with_dtypes


class RawInputs(Inputs):
    """The raw X. Unused columns are dropped or, if the pipeline needs them, made constant."""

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
        declared = [c for c in map(table.column, features) if c.is_declared and not c.is_number]
        numeric = numeric_columns(X) if (unused or declared) and not issparse(X) else set()
        # An estimator that takes categories refuses text in their place; a vectorizer needs a word.
        word = 0 if inspection.most_categories(model) else "constant"
        self._blank = {c.name: 0 if c.is_number or c.name in numeric else word for c in unused}
        #: For columns of numbers that the user declared to be categories or text.
        self._dtypes: dict[Any, str] = {}
        if hasattr(X, "columns"):
            retyped = (c for c in declared if c.name in numeric)
            self._dtypes = {c.name: "str" if c.is_text else "category" for c in retyped}
            self._keep = [name for name in table.positions if name in used or name in self._blank]
            if len(features) == 1 and inspection.starts_with_text(model):
                self._keep = features[0]
        whole = len(features) == len(table.columns) and isinstance(X, np.ndarray) and X.ndim == 2
        framed = isinstance(X, pd.DataFrame) and self._keep == list(features)
        typed = all(column.reading.how == "number" for column in self.numbers)
        self.continuous &= (whole or framed) and typed
        self.plain, self.width, self.separable = True, len(features), not issparse(X)

    def steps(self) -> Steps:
        steps = []
        if self._dtypes:
            steps += [("types", FunctionTransformer(with_dtypes, kw_args={"dtypes": self._dtypes}))]
        if self._blank or not (self._keep is None or self._keep == list(self._X.columns)):
            arguments = {"keep": self._keep, "blank": self._blank}
            steps += [("columns", FunctionTransformer(keep_columns, kw_args=arguments))]
        return steps

    def notes(self) -> list[str]:
        return ["The model prepares its own columns, so it receives them as they were given."]

    def take(self, rows: np.ndarray) -> Any:
        X = take_rows(self._X, rows)
        X = with_dtypes(X, self._dtypes) if self._dtypes else X
        return keep_columns(X, self._keep, self._blank)

    def place(self, name: Hashable) -> Any:
        return name

    def encode(self, split: Split, X: Any) -> Any:
        made_up = isinstance(X, np.ndarray) and self._keep is not None
        return pd.DataFrame(X, columns=self._keep) if made_up else X
