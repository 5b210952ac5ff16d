"""The loss of logistic regression, Σ −log p(y), with its gradient and Hessian.

A is the design with terms as rows, ones first. W has one row for two classes, else one for each.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from scipy.linalg import lapack

from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.progress import checkpoint
from bvwidget.families.polynomial.design import block_rows

#: Up to this many weights the whole Hessian is factored; above, conjugate gradients are faster.
DIRECT_WEIGHTS = 150
#: About the rounding of a Hessian that is built in float32, as a share of its diagonal.
ROUGH_NOISE = 1e-6

Inverse = Callable[[np.ndarray], np.ndarray]


class Likelihood(ABC):
    def __init__(self, A: np.ndarray, intercepts: np.ndarray) -> None:
        self.A, self.start = A, np.zeros((len(intercepts), len(A)))
        self.start[:, 0] = intercepts
        self.penalised = np.sign(np.arange(len(A), dtype=float))

    @abstractmethod
    def at(self, W: np.ndarray) -> tuple[np.ndarray, Callable[[], float]]:
        """Return the probabilities P at these weights, and a function that computes the loss."""

    @abstractmethod
    def gradient(self, P: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def inverse(self, P: np.ndarray, penalty: np.ndarray, rough: bool) -> Inverse:
        """Return a solver of (H + diag(penalty))·step = gradient. `rough` builds H in float32."""

    @cached_property
    def _single(self) -> np.ndarray:
        return self.A.astype(np.float32)

    def _gram(self, weights: np.ndarray, rough: bool) -> np.ndarray:
        """Return B·Bᵀ, where B stacks A times each row of `weights`."""
        A = self._single if rough else self.A
        if rough:  # products that underflow are slow
            weights = np.maximum(weights, 1e-12).astype(np.float32)
        size = len(weights) * len(A)
        gram, step = np.zeros((size, size), A.dtype), block_rows(size)
        for start in range(0, A.shape[1], step):
            part = slice(start, start + step)
            B = (weights[:, None, part] * A[:, part]).reshape(size, -1)
            gram += B @ B.T
        return gram

    def _block(self, share: np.ndarray, penalty: np.ndarray, rough: bool) -> Inverse:
        weights = np.sqrt(share * (1 - share)).reshape(1, -1)
        return _factored(self._gram(weights, rough), penalty)


class TwoClasses(Likelihood):
    """The binary loss. It negates class 1 in A, in place, so W·A is the log-odds of an error."""

    def __init__(self, A: np.ndarray, y: np.ndarray) -> None:
        ones = np.count_nonzero(y)
        A *= 1 - 2.0 * y
        super().__init__(A, np.log([ones / (len(y) - ones)]))

    def at(self, W: np.ndarray) -> tuple[np.ndarray, Callable[[], float]]:
        wrong = W @ self.A
        capped = np.minimum(wrong, 700)
        odds = np.exp(capped)
        total = 1 + odds
        return odds / total, lambda: float((np.log(total) + (wrong - capped)).sum())

    def gradient(self, P: np.ndarray) -> np.ndarray:
        return P @ self.A.T

    def inverse(self, P: np.ndarray, penalty: np.ndarray, rough: bool) -> Inverse:
        return self._block(P, penalty, rough)


class ManyClasses(Likelihood):
    """The multinomial loss.

    Block (k, l) of the Hessian is A·diag(Pk·(δkl − Pl))·Aᵀ, so each row of blocks sums to 0.
    """

    def __init__(self, A: np.ndarray, y: np.ndarray, classes: int) -> None:
        self.Y = (y == np.arange(classes)[:, None]).astype(float)
        super().__init__(A, np.log(self.Y.mean(axis=1)))

    def at(self, W: np.ndarray) -> tuple[np.ndarray, Callable[[], float]]:
        Z = W @ self.A
        Z -= Z.max(axis=0)
        P = np.exp(Z)
        total = P.sum(axis=0)
        P /= total
        return P, lambda: float(np.log(total).sum() - np.vdot(self.Y, Z))

    def gradient(self, P: np.ndarray) -> np.ndarray:
        return (P - self.Y) @ self.A.T

    def inverse(self, P: np.ndarray, penalty: np.ndarray, rough: bool) -> Inverse:
        classes, terms, own = len(P), len(self.A), np.arange(len(P))
        if classes * terms > DIRECT_WEIGHTS:
            checkpoint()
            blocks = [self._block(share, penalty, rough) for share in P]
            return partial(self._conjugate_gradients, P, penalty, blocks)
        H = -self._gram(P, rough).reshape(classes, terms, classes, terms)
        H[own, :, own] = 0
        H[own, :, own] = -H.sum(axis=2)
        whole = _factored(H.reshape(classes * terms, -1), np.tile(penalty, classes))
        return lambda gradient: _centred(whole(gradient))

    def _conjugate_gradients(
        self, P: np.ndarray, penalty: np.ndarray, blocks: list[Inverse], gradient: np.ndarray
    ) -> np.ndarray:
        """Solve for Newton's step without building H, preconditioned by its diagonal blocks."""

        def precondition(residual: np.ndarray) -> np.ndarray:
            return _centred(
                np.array([solve(row) for solve, row in zip(blocks, residual, strict=True)])
            )

        step, residual = np.zeros_like(gradient), _centred(gradient)
        direction = precondition(residual)
        size = first = np.vdot(residual, direction)
        for _ in range(100):
            if size <= 1e-4 * first:
                break
            moved = P * (direction @ self.A)
            bent = (moved - P * moved.sum(axis=0)) @ self.A.T + penalty * direction
            curvature = np.vdot(direction, bent)
            if curvature <= 0:
                break
            step += size / curvature * direction
            residual = residual - size / curvature * bent
            guess = precondition(residual)
            size, before = np.vdot(residual, guess), size
            direction = guess + size / before * direction
        return step


def _centred(W: np.ndarray) -> np.ndarray:
    """Subtract the mean over classes. The best weights sum to 0, so every step may too."""
    return W - W.sum(axis=0) / len(W)


def _factored(H: np.ndarray, penalty: np.ndarray) -> Inverse:
    """Return a Cholesky solver for H + diag(penalty), adding jitter until it factors.

    H can be singular: terms may be dependent, and adding to every class's intercept changes
    nothing. An H that rounding made indefinite would stop Newton's method early.
    """
    noise, H = 1e-12 if H.dtype == float else ROUGH_NOISE, H.astype(float, copy=False)
    diagonal = H.reshape(-1)[:: len(H) + 1]
    diagonal += penalty + 1e-100
    while noise < 1:
        diagonal *= 1 + noise
        factor, failed = lapack.dpotrf(H.T, clean=False)
        if not failed:
            break
        noise *= 10
    else:
        raise InputError("the terms are too large to fit. Lower the degree, or scale the columns.")
    return lambda gradient: lapack.dpotrs(factor, gradient.ravel())[0].reshape(gradient.shape)
