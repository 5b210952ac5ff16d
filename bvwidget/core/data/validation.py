"""X, y and groups as the user gave them, checked for shape and paired row by row."""

import copy
from collections.abc import Sized
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse, vstack

from bvwidget.core import limits
from bvwidget.core.data.cleaning import as_frame
from bvwidget.core.data.dataset import Dataset
from bvwidget.core.data.index import index_levels
from bvwidget.core.errors import InputError, unknown
from bvwidget.core.formatting import count, listing

#: A sparse X with more cells than this is never made dense, so only a user's own model can take it.
DENSE_CELLS = 20_000_000


@dataclass(frozen=True, eq=False)
class Given:
    """The user's data after validation. `frame` holds the columns of X without the target."""

    X: Any
    frame: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None = None
    dataset: Dataset | None = None
    #: The levels of the index that may hold dates or subjects.
    levels: pd.DataFrame | None = None

    def grouped(self, groups: Any) -> Given:
        if groups is None:
            return replace(self, groups=None)
        if _is_name(groups) and self.levels is not None and groups in self.levels:
            return replace(self, groups=self.levels[groups])
        if _is_name(groups):
            return replace(self, groups=self.frame[_name(self.frame, groups, "groups")])
        column = one_per_row(groups, "groups", self.X, self.frame)
        return replace(self, groups=column if column.name in self.frame else column.rename(None))

    def joined(self, test: Given) -> Given:
        """Return the data with the rows of a test table appended."""
        if missing := [name for name in self.frame.columns if name not in test.frame.columns]:
            raise InputError(f"test lacks {listing(missing)}. Give it the same columns as X.")
        frame, y = _stacked(self.frame, test.frame), pd.concat([self.y, test.y]).rename(self.y.name)
        if issparse(self.X):
            X = vstack([self.X, test.X], format="csr")
        elif isinstance(self.X, np.ndarray):
            X = np.concatenate([self.X, np.asarray(test.X)])
        elif isinstance(self.X, list | tuple):
            X = [*self.X, *test.X]
        else:
            X = frame if hasattr(self.X, "columns") or frame.shape[1] > 1 else frame.iloc[:, 0]
        groups, levels = self.groups, self.levels
        if levels is not None:
            theirs = pd.DataFrame(index=range(len(test.y))) if test.levels is None else test.levels
            levels = pd.concat([levels, theirs], ignore_index=True)[levels.columns]
        if groups is not None:
            holders = (t for t in (frame, levels) if t is not None and groups.name in t.columns)
            holder, apart = next(holders, None), pd.Series(["the test table"] * len(test.y))
            groups = pd.concat([groups, apart]) if holder is None else holder[groups.name]
        return Given(X, frame, y, groups, levels=levels)


def check_test(test: Any, given: Given) -> Given:
    """Validate the `test` option: a table that holds the target, or (X, y)."""
    if isinstance(test, Given):
        return test
    if isinstance(test, tuple) and len(test) == 2:
        return check_X_y(*test)
    if given.y.name is None or given.y.name not in getattr(test, "columns", ()):
        raise InputError(
            "test must be (X, y), or a table with the target's column; got a "
            f"{type(test).__name__} without it. For a share of the rows, use test_size."
        )
    checked = check_X_y(test, given.y.name)
    return replace(checked, frame=as_frame(checked.X))


def _stacked(one: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    frame = pd.concat([one, other[one.columns]])
    # Categoricals whose levels differ would become plain columns.
    return frame.astype(
        {n: "category" for n in one if one[n].dtype == "category" != frame[n].dtype}
    )


def check_X_y(X: Any, y: Any) -> Given:
    if isinstance(X, Dataset):
        if y is not None:
            raise InputError("A dataset brings its own target. Leave y out.")
        return replace(check_X_y(X.X, X.y), dataset=X)
    if X is None or y is None:
        raise InputError(
            f"{'X' if X is None else 'y'} is missing. Give the table X, and as y the values "
            "to predict or the name of their column."
        )
    X = as_frame(X) if hasattr(X, "column_names") else X  # an Arrow table
    too_wide = _check_shape(X)
    X = _snapshot(X)
    frame = pd.DataFrame({"sparse matrix": np.full(X.shape[0], np.nan)}) if too_wide else _frame(X)
    if isinstance(y, list) and len(y) == 1 < len(frame) and _is_name(y[0]):
        (y,) = y
    _require_one_target(frame, y)
    levels = index_levels(frame)
    if _is_name(y):
        rest = frame.drop(columns=[_name(frame, y, "target")])
        return Given(X, rest, frame[y].copy(), levels=levels)
    return Given(X, frame, one_per_row(y, "y", X, frame), levels=levels)


def _require_one_target(frame: pd.DataFrame, y: Any) -> None:
    is_listed = isinstance(y, list | tuple) or getattr(y, "ndim", 0) == 1
    if not (is_listed and 1 < len(y) <= frame.shape[1] and len(y) != len(frame)):
        return
    if all(isinstance(name, str) for name in y) and any(name in frame for name in y):
        raise InputError(
            f"y names {count(len(y), 'column')}, {listing(y)}, but several targets are not "
            "supported. Pass one at a time, and drop the others from X."
        )


def take_rows(X: Any, rows: np.ndarray) -> Any:
    """Return the rows of X at these positions, in X's own type."""
    if isinstance(X, list | tuple | range):
        return [X[row] for row in rows]
    X = pd.DataFrame(X) if isinstance(X, dict) else X
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]


def _snapshot(X: Any) -> Any:
    """Return a copy of X that the user's later changes cannot affect."""
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.copy(deep=False)
    if issparse(X):
        return X.copy() if X.format in ("csr", "csc") else X.tocsr()
    if isinstance(X, np.ma.MaskedArray):
        return np.ma.filled(X.astype(float), np.nan)
    if isinstance(X, np.ndarray):
        return np.array(X, order="C")
    if isinstance(X, dict):
        return {name: _snapshot(column) for name, column in X.items()}
    if isinstance(X, list | tuple) and isinstance(X[0], list | dict | np.ndarray):
        return [row.copy() if hasattr(row, "copy") else row for row in X]
    return X.clone() if hasattr(X, "get_columns") else copy.copy(X)


def _check_shape(X: Any) -> bool:
    """Raise unless X is a table within the limits. Return whether it is too large to densify."""
    if hasattr(X, "collect") or hasattr(X, "compute"):
        raise InputError(f"X is a lazy {type(X).__name__}. Collect or compute it first.")
    if isinstance(X, str) or not (hasattr(X, "shape") or np.iterable(X)):
        raise InputError(
            f"X must be an array, a list of rows or a DataFrame; got {type(X).__name__}. "
            "Read a file with pandas.read_csv first."
        )
    shape = _shape(X)
    if not 1 <= len(shape) <= 2:
        raise InputError(
            f"X has {len(shape)} dimensions, with shape {shape}; it must be rows × columns. "
            "Flatten each row with X.reshape(len(X), -1)."
        )
    rows, columns = (*shape, 1)[:2]
    limits.require(rows, limits.ROWS, "rows", "Pass a sample of the rows.")
    if issparse(X) and (rows * columns > DENSE_CELLS or columns > limits.COLUMNS):
        return True
    limits.require(columns, limits.COLUMNS, "columns", "Select or combine columns first.")
    limits.require(rows * columns, limits.CELLS, "cells in X", "Pass fewer rows or columns.")
    if not rows or not columns:
        raise InputError(f"X has no {'columns' if rows else 'rows'}. Check how it was loaded.")
    return False


def _frame(X: Any) -> pd.DataFrame:
    frame = as_frame(X)
    if isinstance(frame.columns, pd.MultiIndex):
        raise InputError(
            "The columns of X are a MultiIndex, which is not supported. Give each one name: "
            "X.columns = ['_'.join(map(str, name)) for name in X.columns]."
        )
    if not frame.columns.is_unique:
        twice = frame.columns[frame.columns.duplicated()].unique()
        raise InputError(f"X has several columns named {listing(twice)}. Rename them.")
    _require_parted(frame)
    return frame


def _require_parted(frame: pd.DataFrame) -> None:
    """Raise if X is one column because its file was read with the wrong separator."""
    name = frame.columns[0]
    for mark in ";\t|," if frame.shape[1] == 1 and isinstance(name, str) else "":
        # With decimal commas, read_csv moves the first part of each line into the index.
        cells = [*frame.index[:20], *frame.iloc[:20, 0]]
        if mark in name and any(mark in part for part in map(str, cells)):
            raise InputError(
                f"Everything is in one column, {name!r:.80}, joined by {mark!r}. "
                f"Read the file with pandas.read_csv(..., sep={mark!r})."
            )


def _shape(X: Any) -> tuple[int, ...]:
    if hasattr(X, "shape"):
        return tuple(X.shape)
    if isinstance(X, dict):
        return as_frame(X).shape
    if not isinstance(X, list | tuple | range):
        raise InputError(f"X is a {type(X).__name__}. Make it a list, an array or a DataFrame.")
    if not X or isinstance(X[0], str) or not isinstance(X[0], Sized):
        return (len(X),)
    if isinstance(X[0], dict):
        return len(X), len(X[0])
    if any(not isinstance(row, Sized) or len(row) != len(X[0]) for row in X):
        raise InputError("The rows of X differ in length. Give every row the same columns.")
    return len(X), *np.shape(np.array(X[0], dtype=object))


def _is_name(value: Any) -> bool:
    return isinstance(value, str | int | np.integer)


def _name(frame: pd.DataFrame, name: Any, role: str) -> Any:
    if name not in frame.columns:
        if name in frame.index.names:
            raise InputError(
                f"The {role} column {name!r} is in the index of X. Use X.reset_index({name!r})."
            )
        untitled = sum(str(column).startswith("Unnamed: ") for column in frame.columns)
        if untitled > frame.shape[1] / 2 or frame.iloc[:10].isin([name]).any(axis=None):
            raise InputError(
                f"There is no column {name!r}: the header seems to be below the first line. "
                "Read the file with pandas.read_csv(..., skiprows=...)."
            )
        raise unknown(f"{role} column", name, frame.columns.tolist())
    if frame.shape[1] == 1:
        raise InputError(f"X has no column but {name!r}. Add the columns to predict from.")
    return name


def one_per_row(values: Any, argument: str, X: Any, frame: pd.DataFrame) -> pd.Series:
    """Return `values` as a Series, after checking that it has one value for each row of X."""
    if isinstance(values, pd.Series):
        column = values
    elif isinstance(values, pd.Categorical | pd.Index):
        column = pd.Series(values.to_flat_index() if isinstance(values, pd.MultiIndex) else values)
    else:
        if isinstance(values, list | tuple) and any(isinstance(v, list) for v in values[:1]):
            values = np.array(values, dtype=object)
        shape = getattr(values, "shape", (0,)) if np.iterable(values) else ()
        if not shape or shape[1:] not in ((), (1,)):
            raise InputError(
                f"{argument} has shape {shape}, but must be one column: several targets are "
                f"not supported. Pass one at a time, such as {argument}[:, 0]."
            )
        column = _one_column(values, two_axes=len(shape) == 2)
    if len(column) != len(frame):
        raise InputError(
            f"X has {count(len(frame), 'row')} but {argument} has {len(column):,}: their "
            "lengths differ. Give one value for each row."
        )
    labelled = all(isinstance(part, pd.Series | pd.DataFrame) for part in (X, values))
    if labelled and _reordered(column.index, frame.index):
        raise InputError(
            f"X and {argument} have the same index labels in a different order. Pair them by "
            f"label with {argument}.loc[X.index], or by position with {argument}.to_numpy()."
        )
    return column.copy()


def _reordered(one: pd.Index, other: pd.Index) -> bool:
    return not one.equals(other) and one.nlevels == other.nlevels and bool(one.isin(other).all())


def _one_column(values: Any, two_axes: bool) -> pd.Series:
    if two_axes:
        column = as_frame(values).iloc[:, 0].infer_objects()
        return column if hasattr(values, "columns") else column.rename(None)
    if hasattr(values, "to_numpy"):  # Polars
        return pd.Series(values.to_numpy(), name=getattr(values, "name", None) or None)
    return pd.Series(values if isinstance(values, np.ndarray) else list(values))
