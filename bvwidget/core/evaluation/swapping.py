"""One unit of work for permutation importance: fit once, and predict with columns permuted."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from bvwidget.core.evaluation.fitting import finite, fit_models, part_rows
from bvwidget.core.evaluation.progress import checkpoint
from bvwidget.core.model.candidate import Setup
from bvwidget.core.model.inputs import Inputs
from bvwidget.core.model.prediction import Prediction, join
from bvwidget.core.model.solver import Solver
from bvwidget.core.splitting.splits import Split


@dataclass(frozen=True)
class Swaps:
    """Permutations: each column in turn takes its values from `donors`, of shape (draws, rows).

    A frozenset among `columns` names several, which take their cells from the same donor.
    """

    columns: tuple[Hashable, ...]
    rows: np.ndarray
    donors: np.ndarray


def fit_and_swap(
    setup: Setup, solver: Solver, split: Split, params: Mapping[str, Any], swaps: Swaps
) -> Prediction:
    """Fit once and predict. The first axis has the unchanged rows, then each column's draws."""
    inputs, size = solver.inputs, len(swaps.rows)

    def predict(rows: np.ndarray, donors: np.ndarray, names: list[Hashable]) -> Prediction:
        step, parts = part_rows(inputs), []
        for start in range(0, len(rows), step):
            checkpoint()
            X, other = (inputs.take(some[start : start + step]) for some in (rows, donors))
            for name in names:
                X = with_column(X, other, inputs.place(name))
            parts.append(models.predict(inputs.encode(split, X)))
        return finite(join(parts, axis=1))

    with solver.running():
        models = fit_models(setup, solver, split, [params])
        donors = np.concatenate([swaps.rows, swaps.donors.ravel()])
        places = np.arange(len(donors)) % size
        found = [unchanged := predict(swaps.rows, swaps.rows, [])]
        for swapped in swaps.columns:
            columns = swapped if isinstance(swapped, frozenset) else [swapped]
            names = [name for column in columns for name in setup.made_from(column)]
            codes = _row_codes(inputs, places, donors, names)
            new = np.unique(codes, return_index=True)[1][size:]
            changed = [predict(swaps.rows[places[new]], donors[new], names)] if len(new) else []
            found.append(join([unchanged, *changed], axis=1)[0, codes[size:].reshape(-1, size)])
    return join(found, axis=0)


def _row_codes(
    inputs: Inputs, places: np.ndarray, donors: np.ndarray, names: list[Hashable]
) -> np.ndarray:
    """Return a code for each swapped row, in order of appearance. Equal rows need one prediction.

    In a column of few values, a row often gets its own cell back, or the same one in two draws.
    """
    table, codes = inputs.table, places
    for name in names:
        # Cells that we read alike can differ to a model that reads them itself.
        cells = donors if inputs.is_raw else table.values[donors, table.positions[name]]
        kinds, distinct = pd.factorize(cells, use_na_sentinel=False)
        codes = pd.factorize(codes * len(distinct) + kinds)[0]
    return codes


def with_column(X: Any, other: Any, key: Any) -> Any:
    """Return X with the column `key` taken from `other`, in X's own type."""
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
