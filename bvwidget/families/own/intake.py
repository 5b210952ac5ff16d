"""Which columns of a table an estimator can take without our cleaning."""

from typing import Any

import numpy as np
import pandas as pd

from bvwidget.core.data.cleaning import as_frame
from bvwidget.core.data.column import Column
from bvwidget.core.data.table import Features, Table
from bvwidget.families.own import inspection


class Intake:
    def __init__(self, model: Any, table: Table) -> None:
        self.table, X = table, table.given.X
        self.takes_gaps = inspection.takes_gaps(model)
        self.model, self._most = model, inspection.most_categories(model)
        #: By column. Lists and flat arrays have no types that an estimator would see.
        self.dtypes: dict[Any, Any] = {}
        if isinstance(X, np.ndarray) and X.ndim == 2:
            self.dtypes = dict.fromkeys(table.positions, X.dtype)
        elif hasattr(X, "get_columns"):  # Polars
            declared = (c for c in X.get_columns() if str(c.dtype).startswith(("Categ", "Enum")))
            self.dtypes = dict(as_frame(X).dtypes.items())
            self.dtypes |= {column.name: pd.CategoricalDtype() for column in declared}
        elif isinstance(X, pd.DataFrame | dict):
            self.dtypes = dict(as_frame(X).dtypes.items())

    def is_numeric(self, column: Column) -> bool:
        return getattr(self.dtypes.get(column.name), "kind", "O") in "biuf"

    def is_category(self, column: Column) -> bool:
        declared = isinstance(self.dtypes.get(column.name), pd.CategoricalDtype)
        return declared and 0 < column.distinct - column.has_gaps <= self._most

    def takes(self, column: Column) -> bool:
        if not self.is_numeric(column):
            return self.is_category(column)
        return self.takes_gaps or not self._has_gaps(column)

    def _has_gaps(self, column: Column) -> bool:
        if column.reading.how == "number":
            return bool(self.table.gaps[self.table.positions[column.name]])
        return bool(as_frame(self.table.given.X)[column.name].isna().any())

    def wants_types(self, features: Features) -> bool:
        """Whether it can take these columns, and would score otherwise on our matrix of them."""
        columns = [self.table.column(name) for name in features]
        if any(map(self.is_category, columns)):
            texts = (c for c in columns if not (c.is_number or self.takes(c)))
            return all(column.distinct <= self._most for column in texts)
        if not all(map(self.takes, columns)):
            return False
        if any(column.reading.how != "number" for column in columns):
            return True
        dtypes = {self.dtypes[name] for name in features}
        if isinstance(self.table.given.X, np.ndarray) and dtypes == {np.dtype(float)}:
            return False
        wide = dtypes <= {np.dtype(float), np.dtype(np.int64)}
        return not (wide and inspection.sees_only_values(self.model))
