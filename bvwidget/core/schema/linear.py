"""A quick linear fit, to see what the columns explain."""

from collections.abc import Collection, Hashable

import numpy as np
from scipy.stats import rankdata

from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.evaluation.threads import one_blas_thread

MOST_TERMS = 40


def outputs_of(target: Target, rows: np.ndarray) -> list[np.ndarray]:
    """The target as numbers to fit: its ranks, or an indicator of each of its commonest classes."""
    y = target.values[rows]
    if not target.has_classes:
        return [rankdata(y)]
    commonest = np.argsort(-np.bincount(y), kind="stable")[: min(3, len(target.classes) - 1)]
    return [1.0 * (y == code) for code in commonest]


def terms_of(
    table: Table, rows: np.ndarray, without: Collection[Hashable] = (), most_levels: int = 80
) -> tuple[np.ndarray, np.ndarray]:
    """Return two design matrices: z-scored numbers, and an intercept with one-hot categories."""
    used = [
        (i, column)
        for i, column in enumerate(table.columns)
        if not column.left_out and column.name not in without
    ]
    most = min(MOST_TERMS, len(rows) // 4)
    X = table.values[rows[:, None], [i for i, column in used if column.is_number][:most]]
    X = np.nan_to_num(X - np.nansum(X, axis=0) / np.maximum((~np.isnan(X)).sum(axis=0), 1))
    kinds: list[np.ndarray] = [np.ones((len(rows), 1))]
    for i, column in used:
        room = min(most_levels, 2 * most - sum(kind.shape[1] for kind in kinds))
        if not column.is_number and column.distinct <= room:
            kinds.append(table.values[rows, i, None] == np.flatnonzero(column.occurs))
    return X / np.maximum(X.std(axis=0), 1e-300), np.hstack(kinds)


def residuals_of(y: np.ndarray, terms: np.ndarray) -> np.ndarray:
    with one_blas_thread():
        inverse, residuals = np.linalg.pinv(terms.T @ terms, rcond=1e-12, hermitian=True), y
        for _ in range(2):  # the second pass wins back the digits that the normal equations lose
            residuals = residuals - terms @ (inverse @ (terms.T @ residuals))
    return residuals * (residuals.std() > 1e-9 * y.std())
