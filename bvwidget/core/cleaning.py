"""From the table as it was given to columns that a model can take.

This is the first step of every pipeline. It learns nothing from the rows, and it needs only
NumPy and pandas, so that exported code can carry its source.
"""

from typing import Any

import numpy as np
import pandas as pd


def as_frame(X: Any) -> pd.DataFrame:
    """Any table as a pandas DataFrame. Columns without names are numbered from 0."""
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, pd.Series):
        return X.to_frame(0 if X.name is None else X.name)
    if hasattr(X, "get_columns"):  # Polars
        return pd.DataFrame({column.name: column.to_numpy() for column in X.get_columns()})
    if hasattr(X, "toarray"):  # SciPy sparse
        X = X.toarray()
    return pd.DataFrame(X if isinstance(X, list | dict) else np.asarray(X))


def clean(X: Any, numbers: list[Any]) -> np.ndarray:
    """The named columns of X as float64."""
    return as_frame(X)[numbers].to_numpy(dtype=float, na_value=np.nan)
