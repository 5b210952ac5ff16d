"""The step before a pipeline that does its own preprocessing. Exported code carries its source."""

from typing import Any

import numpy as np


def keep_columns(X: Any, keep: Any, blank: dict[Any, Any]) -> Any:
    """Some columns of X, in the type that it came as. Those in `blank` are set to a constant."""
    if hasattr(X, "with_columns"):  # Polars
        X = X.with_columns(**{name: np.full(len(X), value) for name, value in blank.items()})
    elif blank and isinstance(X, list) and isinstance(X[0], dict):
        X = [row | blank for row in X]
    elif blank:
        X = X.copy() if hasattr(X, "columns") else np.array(X)
        for name, value in blank.items():
            X[name if hasattr(X, "columns") else (..., name)] = value
    return X if keep is None else X[keep]
