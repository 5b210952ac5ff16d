"""One unit of work: fit once, and predict rows in which a column's cells come from other rows."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from bvwidget.core.evaluation.fitting import finite, fit_models, part_rows
from bvwidget.core.evaluation.progress import checkpoint
from bvwidget.core.model.candidate import Setup
from bvwidget.core.model.prediction import Prediction, join
from bvwidget.core.model.solver import Solver
from bvwidget.core.splitting.splits import Split


@dataclass(frozen=True)
class Swaps:
    """Each column in turn takes its cells from each line of `donors`, shape (draws, rows).

    A frozenset among `columns` names several, which take their cells from the same donor.
    """

    columns: tuple[Hashable, ...]
    rows: np.ndarray
    donors: np.ndarray


def fit_and_swap(
    setup: Setup, solver: Solver, split: Split, params: Mapping[str, Any], swaps: Swaps
) -> Prediction:
    """On the first axis: the rows as they are, then each draw of each column."""
    inputs, size = solver.inputs, len(swaps.rows)

    def predict(rows: np.ndarray, donors: np.ndarray, names: list[Hashable]) -> Prediction:
        step, parts = part_rows(inputs), []
        for start in range(0, len(rows), step):
            checkpoint()
            X, other = (inputs.take(some[start : start + step]) for some in (rows, donors))
            for name in names:
                X = with_column(X, other, inputs.place(name))
            parts.append(models.predict(inputs.encode(split, X)))
        said = finite(join(parts, axis=1))
        shares = said.probabilities
        by_draw = None if shares is None else shares.reshape(-1, size, shares.shape[-1])
        return Prediction(said.values.reshape(-1, size), by_draw)

    with solver.running():
        models = fit_models(setup, solver, split, [params])
        rows, donors = np.tile(swaps.rows, len(swaps.donors)), swaps.donors.ravel()
        found = [predict(swaps.rows, swaps.rows, [])]
        for swapped in swaps.columns:
            columns = swapped if isinstance(swapped, frozenset) else [swapped]
            found.append(predict(rows, donors, [n for c in columns for n in setup.made_from(c)]))
    return join(found, axis=0)


def with_column(X: Any, other: Any, key: Any) -> Any:
    """X with one column from another table like it, in the type that it came as."""
    if isinstance(X, pd.DataFrame):
        X = X.copy(deep=False)
        X[key] = other[key].set_axis(X.index)
        return X
    if hasattr(X, "with_columns"):  # Polars
        return X.with_columns(other[key])
    if issparse(X) and isinstance(key, int):  # one too large to read stands as a single column
        chosen = np.arange(X.shape[1]) == key
        return (X.multiply(~chosen) + other.multiply(chosen)).asformat(X.format)
    if isinstance(X, list) and isinstance(X[0], dict):
        pairs = zip(X, other, strict=True)
        return [{k: v for k, v in a.items() if k != key} | _only(b, key) for a, b in pairs]
    if isinstance(X, list) and isinstance(X[0], list | tuple | np.ndarray):
        return [[*a[:key], b[key], *a[key + 1 :]] for a, b in zip(X, other, strict=True)]
    if isinstance(X, np.ndarray) and X.ndim == 2:
        X = X.copy()
        X[:, key] = other[:, key]
        return X
    return other  # it is a single column


def _only(record: dict, key: Any) -> dict:
    return {key: record[key]} if key in record else {}
