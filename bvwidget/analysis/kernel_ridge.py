"""A flexible learner that tunes itself: kernel ridge, averaged over kernels and penalties."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.spatial.distance import cdist
from scipy.special import softmax

#: Length scales, in standard deviations of a column.
SCALES, ADDITIVE_SCALES, FOCUSED_SCALES = (0.15, 0.35, 0.8, 1.8), (0.2, 0.5, 1.2), (0.25, 0.6, 1.4)
PENALTIES = np.logspace(-4, 2, 10)
MOST_CENTRES, MOST_ADDITIVE_COLUMNS = 130, 12
TEMPERATURES = np.array([2, 3, 4, 6, 9, 14])


@dataclass(frozen=True)
class Candidate:
    """One kernel's answers for each penalty (the first axis), by row and output."""

    fitted: np.ndarray
    left_out: np.ndarray
    new: np.ndarray
    loss: np.ndarray
    #: Of each centre's kernel function, at the best penalty.
    weights: np.ndarray


def smooth(X: np.ndarray, Y: np.ndarray, new: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Answers for the training rows and the new rows, from two learners.

    The first treats all columns alike. The second looks along the directions in which the first
    found the target to change. Y has one column, or one of 0s and 1s for each class.
    """
    mean, spread = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), np.inf)
    spread = np.where(((X == 0) | (X == 1)).all(axis=0), np.fmax(spread, 0.5), spread)
    Z = np.clip((np.vstack([X, new]) - mean) / spread, -5, 5)
    rows, columns = X.shape
    centres = np.arange(rows)[:: -(-rows // min(30 + 25 * columns, MOST_CENTRES))]
    linear = Z @ Z[centres].T / columns

    def ridge(K: np.ndarray, linear: np.ndarray = linear) -> Candidate:
        return _ridge(K + linear + 1, centres, Y)

    distances = cdist(Z, Z[centres], "sqeuclidean") / columns
    kernels = [np.exp(distances / (-2 * scale**2)) for scale in SCALES]
    found = [ridge(K) for K in kernels]
    if columns == 1:
        return [_average(found, Y)]
    best = int(np.argmin([candidate.loss.min() for candidate in found]))
    view = _focus(Z, centres, kernels[best], SCALES[best] ** 2, found[best].weights, rows)
    if columns <= MOST_ADDITIVE_COLUMNS:
        apart = (Z.T[:, :, None] - Z.T[:, None, centres]).astype(np.float32) ** 2
        found += [
            ridge(np.exp(apart / (-2 * s**2)).mean(axis=0, dtype=float)) for s in ADDITIVE_SCALES
        ]
    if columns < rows:
        found.append(_linear(Z, Y))
    distances = cdist(view, view[centres], "sqeuclidean")
    along = view @ view[centres].T
    focused = [ridge(np.exp(distances / (-2 * scale**2)), along) for scale in FOCUSED_SCALES]
    return [_average(found, Y), _average(focused, Y)]


def _linear(Z: np.ndarray, Y: np.ndarray) -> Candidate:
    return _solve(np.column_stack([np.ones(len(Z)), Z / np.sqrt(10 * Z.shape[1])]), Y)


def _ridge(K: np.ndarray, centres: np.ndarray, Y: np.ndarray) -> Candidate:
    """Nyström's method: with K[centres] = L·Lᵀ, kernel ridge is ridge on the features K·L⁻ᵀ."""
    L = cholesky(K[centres] + 1e-5 * np.eye(len(centres)), lower=True, check_finite=False)
    whiten = solve_triangular(L, np.eye(len(L)), lower=True, check_finite=False).T
    found = _solve(K @ whiten, Y)
    return Candidate(found.fitted, found.left_out, found.new, found.loss, whiten @ found.weights)


def _solve(F: np.ndarray, Y: np.ndarray) -> Candidate:
    """Leaving row i out turns its residual r into r / (1 − hᵢᵢ)."""
    rows, level = len(Y), Y.mean(axis=0)
    energy, V = np.linalg.eigh(F[:rows].T @ F[:rows])
    U, damping = F @ V, 1 / (energy + PENALTIES[:, None])
    weights = damping[..., None] * (U[:rows].T @ (Y - level))
    answers = U @ weights + level
    leverage = damping @ (U[:rows] ** 2).T
    residuals = (Y - answers[:, :rows]) / np.maximum(1 - leverage, 1e-9)[..., None]
    loss = (residuals**2).mean(axis=(1, 2)) + 1e-300
    return Candidate(
        answers[:, :rows], Y - residuals, answers[:, rows:], loss, V @ weights[loss.argmin()]
    )


def _focus(
    Z: np.ndarray, centres: np.ndarray, K: np.ndarray, width: float, weights: np.ndarray, rows: int
) -> np.ndarray:
    """Z with each direction stretched by how much the fit changes along it."""
    some = slice(min(rows, 300))
    slopes = np.vstack(
        [
            (K[some] * w / width + w) @ Z[centres] - (K[some] @ w / width)[:, None] * Z[some]
            for w in weights.T[:10]
        ]
    )
    # The stretch is SᵀS, which needs columns² numbers; for very wide data, S alone.
    view = Z @ (slopes.T if Z.shape[1] > len(slopes) else slopes.T @ slopes)
    return view / (np.sqrt(view[:rows].var(axis=0).sum()) or 1)


def _average(found: list[Candidate], Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weighted by a tempered likelihood of the left-out rows."""
    weights = softmax(-len(Y) / 4 * np.log([candidate.loss for candidate in found]))
    fitted, left_out, new = (
        np.tensordot(weights, [getattr(candidate, part) for candidate in found], 2)
        for part in ("fitted", "left_out", "new")
    )
    if Y.shape[1] == 1:
        return fitted, new
    # Least squares gives blunt probabilities: sharpen them as far as the left-out rows bear.
    tried = softmax(TEMPERATURES[:, None, None] * left_out, axis=2)
    sharpness = TEMPERATURES[((tried - Y) ** 2).sum(axis=(1, 2)).argmin()]
    return softmax(sharpness * fitted, axis=1), softmax(sharpness * new, axis=1)
