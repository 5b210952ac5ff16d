"""Pipeline steps that scikit-learn lacks. Exported code carries their source."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.preprocessing import PolynomialFeatures


def limited_terms(X: np.ndarray, cross_degree: int, degree: int) -> np.ndarray:
    """All terms up to `cross_degree`, then each column's own powers up to `degree`."""
    terms = PolynomialFeatures(cross_degree, include_bias=False).fit_transform(X)
    return np.hstack([terms, *(X**power for power in range(cross_degree + 1, degree + 1))])


class UnscaledRidge(RegressorMixin, BaseEstimator):
    """Ridge for terms of very different sizes, where Ridge loses the small ones to rounding."""

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def fit(self, X: np.ndarray, y: Any) -> UnscaledRidge:
        y = np.ravel(y).astype(float)
        centred = (X - X.mean(axis=0)) * (np.ptp(X, axis=0) > 0)
        A = np.vstack([centred, np.sqrt(self.alpha) * np.eye(X.shape[1])])
        norms = np.linalg.norm(A, axis=0)
        norms[norms == 0] = 1
        U, s, Vt = np.linalg.svd(A / norms, full_matrices=False)
        kept = s > 1e-13 * s[0]
        weights = Vt[kept].T @ ((y - y.mean()) @ U[: len(y), kept] / s[kept]) / norms
        free = np.linalg.qr(Vt[~kept].T / norms[:, None])[0]  # moves that change no prediction
        self.coef_ = weights - free @ (weights @ free)
        self.intercept_ = y.mean() - X.mean(axis=0) @ self.coef_
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef_ + self.intercept_
