"""Ridge weights from R. Arrays have splits on their first axis.

Below its first row, R holds the centred terms and the centred target b. With the scaled terms
A = U·S·Vᵀ, the weights for any λ are V·(s / (s² + λ))·Uᵀb.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack, svd

from bvwidget.core.model.inputs import Inputs
from bvwidget.families.polynomial.design import TermSolver
from bvwidget.families.polynomial.qr import QRFactors


@dataclass(frozen=True)
class Cutoff:
    """At λ = 0, singular values under a share of the largest are dropped. That leaves the
    least-squares weights of least norm."""

    share: float
    #: With a singular value between these shares, rounding affects the sixth digit, so the fit
    #: falls back to scikit-learn.
    doubtful: tuple[float, float]


#: Columns can depend on one another up to their own rounding, as a date and its decimal year do.
COLLINEAR = Cutoff(1e-9, (0.999e-9, 1.001e-9))
#: The powers of one column, or of columns that are not centred, need the small singular values.
FINE = Cutoff(1e-13, (2e-14, 1e-9))
#: The worst condition number at which a refined Cholesky solution is as good as the SVD's.
CHOLESKY_CONDITION = 1e10


@dataclass(frozen=True)
class Centred:
    A: np.ndarray
    b: np.ndarray
    scale: np.ndarray
    means: np.ndarray
    mean_y: np.ndarray

    def unscaled(self, weights: np.ndarray) -> np.ndarray:
        """Convert weights of A to those of the unscaled design. The intercept lacks y's mean."""
        slopes = weights * self.scale[..., None]
        return np.concatenate([-self.means[:, None] @ slopes, slopes], axis=1)


@dataclass(frozen=True)
class Spectrum:
    singular: np.ndarray
    #: Uᵀb.
    projected: np.ndarray
    #: V, unscaled.
    directions: np.ndarray
    mean_y: np.ndarray


def cutoff(inputs: Inputs, degree: int) -> Cutoff:
    scaling = inputs.data.scaling
    if degree == 1:
        return FINE if scaling == "none" else COLLINEAR
    return COLLINEAR if scaling == "standard" and len(inputs.numbers) > 1 else FINE


def centred(solver: TermSolver, factors: QRFactors, degree: int) -> Centred:
    R, rows = factors.train, factors.rows[0][:, None]
    end = R.shape[2] - 1 - (solver.terms(factors.degree) - solver.terms(degree))
    A, b, means = R[:, 1:end, 1:end], R[:, 1:end, -1:], R[:, 0] / R[:, 0, :1]
    if not A.shape[1]:  # a single training row
        A, b = np.zeros((len(R), 1, end - 1)), np.zeros((len(R), 1, 1))
    scale = solver.term_scale(means[:, 1:end], np.einsum("sij,sij->sj", A, A) / rows, rows)
    return Centred(A * scale[:, None], b, scale, means[:, 1:end], means[:, -1:])


def spectrum(problem: Centred) -> Spectrum:
    try:
        U, singular, Vt = np.linalg.svd(problem.A, full_matrices=False)
    except np.linalg.LinAlgError:  # the fast driver can fail where many columns are alike
        found = (svd(A, full_matrices=False, lapack_driver="gesvd") for A in problem.A)
        U, singular, Vt = map(np.array, zip(*found, strict=True))
    directions = problem.unscaled(Vt.transpose(0, 2, 1))
    return Spectrum(
        singular[..., None], U.transpose(0, 2, 1) @ problem.b, directions, problem.mean_y
    )


def by_spectrum(known: Spectrum, lams: np.ndarray, scaled: bool, cut: Cutoff) -> np.ndarray:
    """Return the intercept and weights by split, term and λ; NaN where rounding would decide."""
    s = known.singular
    largest = s[:, :1]
    low, high = cut.doubtful
    dropped = (s <= low * largest) & (lams == 0)
    damped = np.where(dropped, np.inf, s * s + lams)
    weights = known.directions @ (s * known.projected / damped)
    weights[:, 0] += known.mean_y
    doubt = damped.min(axis=1, keepdims=True) < (high * largest) ** 2
    if not scaled:  # a small singular value may be a small term, not a dependent one
        doubt |= dropped.any(axis=1, keepdims=True)
    return np.where(doubt, np.nan, weights)


def by_cholesky(problem: Centred, lams: np.ndarray) -> np.ndarray | None:
    """Return the same as `by_spectrum` from (AᵀA + λ)·w = Aᵀb; None if it is ill-conditioned."""
    splits, rows, terms = problem.A.shape
    if terms > 2 * rows:
        return None
    weights = np.zeros((splits, terms, len(lams)))
    for A, b, found in zip(problem.A, problem.b[..., 0], weights, strict=True):
        gram = A.T @ A
        for lam, w in zip(lams, found.T, strict=True):
            G = gram.copy().T
            G.flat[:: terms + 1] += lam
            size = np.trace(G)
            factor, failed = lapack.dpotrf(G, overwrite_a=True)
            bounded = size < CHOLESKY_CONDITION * lam
            if failed or not (bounded or lapack.dpocon(factor, size)[0] > 1 / CHOLESKY_CONDITION):
                return None
            for _ in range(2):  # the second pass removes the first one's rounding
                w += lapack.dpotrs(factor, (b - A @ w) @ A - lam * w)[0]
    weights = problem.unscaled(weights)
    weights[:, 0] += problem.mean_y
    return weights
