"""Which columns of a table an estimator can take without our cleaning."""

from typing import Any

import numpy as np
import pandas as pd

from bvwidget.core.data.cleaning import as_frame
from bvwidget.core.data.column import Column
from bvwidget.core.data.table import Features, Table
from bvwidget.families.own import inspection


def numeric_columns(X: Any) -> set[Any]:
    """Return the names of the columns that X holds as numbers, codes and flags among them."""
    return {name for name, dtype in as_frame(X).dtypes.items() if dtype.kind in "biuf"}


class Intake:
    def __init__(self, model: Any, table: Table) -> None:
        self.table, X = table, table.given.X
        self.takes_missing = inspection.takes_missing(model)
        self.model, self._most = model, inspection.most_categories(model)
        #: The dtype of each column. It is empty for lists and 1-D arrays.
        self.dtypes: dict[Any, Any] = {}
        if isinstance(X, np.ndarray) and X.ndim == 2:
            self.dtypes = dict.fromkeys(table.positions, X.dtype)
        elif hasattr(X, "get_columns"):  # Polars
            declared = (c for c in X.get_columns() if str(c.dtype).startswith(("Categ", "Enum")))
            self.dtypes = dict(as_frame(X).dtypes.items())
            self.dtypes |= {column.name: pd.CategoricalDtype() for column in declared}
        elif isinstance(X, pd.DataFrame | dict):
            self.dtypes = dict(as_frame(X).dtypes.items())

    def takes(self, column: Column) -> bool:
        """Whether the model accepts the column uncleaned, and no declared type forbids that."""
        dtype = self.dtypes.get(column.name)
        if isinstance(dtype, pd.CategoricalDtype):
            return self.is_category(column)
        if column.is_declared and (column.is_date or not column.is_number):
            return False
        is_numeric = dtype is not None and dtype.kind in "biuf"
        return is_numeric and (self.takes_missing or not self._has_missing(column))

    def is_category(self, column: Column) -> bool:
        """Whether the user made it a category, by dtype or by `types`, and the model takes that."""
        dtype = self.dtypes.get(column.name)
        if column.is_declared:  # an array cannot hold the category type
            in_table = dtype is not None and not isinstance(self.table.given.X, np.ndarray)
            is_meant = in_table and not (column.is_text or column.is_number)
        else:
            is_meant = isinstance(dtype, pd.CategoricalDtype)
        return is_meant and 0 < column.distinct - column.has_missing <= self._most

    def _has_missing(self, column: Column) -> bool:
        if column.reading.how == "number":
            return bool(self.table.any_missing[self.table.positions[column.name]])
        return bool(as_frame(self.table.given.X)[column.name].isna().any())

    def wants_types(self, features: Features) -> bool:
        """Whether to pass these columns in their own dtypes, as float64 could change the fit."""
        columns = [self.table.column(name) for name in features]
        if any(map(self.is_category, columns)):
            # As categories, free text would teach nothing, so it goes through our encoding.
            others = (c for c in columns if not (c.is_number or self.takes(c)))
            return all(c.distinct <= self._most and not c.is_text for c in others)
        if not all(map(self.takes, columns)):
            return False
        if any(column.reading.how != "number" for column in columns):
            return True
        dtypes = {self.dtypes[name] for name in features}
        if isinstance(self.table.given.X, np.ndarray) and dtypes == {np.dtype(float)}:
            return False
        wide = dtypes <= {np.dtype(float), np.dtype(np.int64)}
        return not (wide and inspection.sees_only_values(self.model))
