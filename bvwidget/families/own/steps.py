"""Steps around a user's estimator. Pickles name this module, and exported code copies it."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from bvwidget.core.data.cleaning import as_frame
from bvwidget.core.data.readers import read_number, read_numbered_category


def require_columns(X: Any, names: list[Any]) -> None:
    """Refuse a table that lacks any of these columns."""
    if missing := [name for name in names if name not in X.columns]:
        raise ValueError(f"X lacks columns that the model was trained on: {missing}. Add them.")


def with_dtypes(X: Any, dtypes: dict[Any, str]) -> Any:
    """Cast some columns to "category" or "str". In Polars, both become strings."""
    require_columns(X, list(dtypes))
    return X.cast(dict.fromkeys(dtypes, str)) if hasattr(X, "cast") else X.astype(dtypes)


def keep_columns(X: Any, keep: Any, blank: dict[Any, Any]) -> Any:
    """Select the columns `keep`, in X's own type. Those in `blank` are set to a constant."""
    if hasattr(X, "with_columns"):  # Polars
        X = X.with_columns(**{name: np.full(len(X), value) for name, value in blank.items()})
    elif blank and isinstance(X, list) and isinstance(X[0], dict):
        X = [row | blank for row in X]
    elif blank:
        X = X.copy() if hasattr(X, "columns") else np.array(X)
        for name, value in blank.items():
            X[name if hasattr(X, "columns") else (..., name)] = value
    if keep is not None and hasattr(X, "columns"):
        require_columns(X, keep if isinstance(keep, list) else [keep])
    return X if keep is None else X[keep]


def match_categories(cells: pd.Series, dtype: Any) -> pd.Categorical:
    """Convert cells to this categorical dtype, ignoring spelling. Unknown ones become missing."""
    known = pd.Series(dtype.categories, dtype=object)
    codes = pd.Index(known).get_indexer(cells.astype(object))
    if len(rest := np.flatnonzero((codes < 0) & cells.notna())):
        code_of = {text: code for code, text in enumerate(read_numbered_category(known))}
        texts = read_numbered_category(cells.iloc[rest].astype(object))
        codes[rest] = [code_of.get(text, -1) for text in texts]
    return pd.Categorical.from_codes(codes, dtype=dtype)


def match_numbers(cells: pd.Series, dtype: Any) -> np.ndarray:
    """Convert cells to `dtype` if it is a float type, and else to float64."""
    if dtype.kind == "b":
        truths = {"true": 1, "false": 0}
        cells = cells.astype(object).map(lambda cell: truths.get(str(cell).strip().lower(), cell))
    return read_number(cells).astype(f"f{dtype.itemsize}" if dtype.kind == "f" else float)


class AsTrained(TransformerMixin, BaseEstimator):
    """Selects columns, and casts each to the dtype that it had in training.

    Those in `readers` are parsed first. With `fill`, missing values become the median. `output` is
    "table", "numbered" for a table without its names, or "array".
    """

    def __init__(
        self,
        columns: list[Any],
        categories: list[Any] | None = None,
        readers: dict[Any, Any] | None = None,
        fill: bool = False,
        output: str = "table",
    ) -> None:
        self.columns, self.categories, self.readers = columns, categories, readers
        self.fill, self.output = fill, output

    def _read(self, X: Any) -> pd.DataFrame:
        require_columns(table := as_frame(X), self.columns)
        table = table[self.columns].copy(deep=False)
        for name, read in (self.readers or {}).items():
            table[name] = read(table[name])
        return table

    def fit(self, X: Any, y: Any = None) -> AsTrained:
        self.dtypes_, self.medians_ = {}, {}
        for name, cells in self._read(X).items():
            is_category = name in (self.categories or ())
            self.dtypes_[name] = dtype = (cells.astype("category") if is_category else cells).dtype
            if self.fill and not is_category:
                self.medians_[name] = np.nanmedian(match_numbers(cells, dtype))
        return self

    def transform(self, X: Any) -> Any:
        table = self._read(X)
        for name, dtype in self.dtypes_.items():
            cells = table[name]
            is_plain = isinstance(dtype, np.dtype) and dtype.kind in "biuf"
            if isinstance(dtype, pd.CategoricalDtype):
                table[name] = match_categories(cells, dtype)
            elif not is_plain or cells.dtype != dtype or (self.fill and cells.hasnans):
                numbers = match_numbers(cells, dtype)
                numbers[np.isnan(numbers)] = self.medians_.get(name, np.nan)
                table[name] = numbers
        if self.output == "array":
            return np.ascontiguousarray(table.to_numpy(np.result_type(*table.dtypes)))
        return table if self.output == "table" else table.set_axis(range(table.shape[1]), axis=1)


class WithGroups:
    """Wraps a splitter, and always passes it these groups."""

    def __init__(self, cv: Any, groups: np.ndarray) -> None:
        self.cv, self.groups = cv, groups

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Any:
        return self.cv.split(X, y, self.groups)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.cv.get_n_splits(X, y, self.groups)


class Uncopied(dict):
    """A dict that is its own deep copy."""

    def __deepcopy__(self, memo: Any) -> Uncopied:
        return self
