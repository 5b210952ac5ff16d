"""Newton's method for penalised logistic regression.

It minimises Σ −log p(y) + λ‖W‖²/2, the intercept aside. A is the design with terms as rows, ones
first. W has one row for two classes, else one for each class.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import lapack

from bvwidget.core.progress import checkpoint
from bvwidget.core.solver import NOT_CONVERGED

SEPARABLE = "At λ = 0 some or all rows are separable, so there is no best fit."
MOST_STEPS = 100
#: Stop once a step promises less than this share of the loss. That step is still taken, and
#: leaves about the square of it.
TOLERANCE = 1e-6
#: The last Hessian serves again while each step promises this many times less than the one before.
KEPT_HESSIAN = 5
#: Up to this many weights the whole Hessian is factored; above, conjugate gradients are faster.
DIRECT_WEIGHTS = 150
#: A total loss under log 2 proves that every row is on its right side.
SEPARATED_LOSS = 0.01

Inverse = Callable[[np.ndarray], np.ndarray]


@dataclass
class Point:
    """Weights, with their loss and class probabilities."""

    W: np.ndarray
    loss: float
    P: np.ndarray


class Problem:
    def __init__(self, A: np.ndarray, y: np.ndarray, classes: int) -> None:
        self.A = A
        self.Y = (y == np.arange(classes)[:, None]).astype(float)
        self.start = np.zeros((classes, len(A)))
        self.start[:, 0] = np.log(self.Y.mean(axis=1))
        if classes == 2:
            self.Y, self.start = self.Y[1:], self.start[1:] - self.start[:1]
        self.signs = 1 - 2 * self.Y
        self.penalised = np.r_[0, np.ones(len(A) - 1)]

    def solve(self, lam: float, W: np.ndarray) -> tuple[np.ndarray, str]:
        """The best weights, searched for from W, and a mark if there are none."""
        penalty = lam * self.penalised
        point, inverse, before = self._at(W, penalty), None, 0.0
        for _ in range(MOST_STEPS):
            if not lam and point.loss < SEPARATED_LOSS:
                return point.W, SEPARABLE
            gradient = (point.P - self.Y) @ self.A.T + penalty * point.W
            tolerance = TOLERANCE**2  # an old Hessian's last step is not exact
            if inverse is not None:
                step = inverse(gradient)
                promise = np.vdot(gradient, step)
            if inverse is None or not lam or promise > before / KEPT_HESSIAN:
                inverse, tolerance = self._inverse(point.P, penalty), TOLERANCE
                step = inverse(gradient)
                promise = np.vdot(gradient, step)
            before = float(promise)
            if promise <= tolerance * point.loss:
                # Margins that still move when the loss does not are running off to infinity.
                moved = np.abs(step @ self.A).max()
                if moved < 0.05:
                    return point.W - step, ""
                if promise <= TOLERANCE**2 * point.loss or not lam:
                    return point.W, "" if lam else SEPARABLE
            for halvings in range(40):  # a full step can overshoot and diverge
                trial = self._at(point.W - step / 2**halvings, penalty)
                if trial.loss <= point.loss:
                    break
            else:
                break
            point = trial
        return point.W, NOT_CONVERGED

    def _at(self, W: np.ndarray, penalty: np.ndarray) -> Point:
        Z = W @ self.A
        if len(W) == 1:
            wrong = Z * self.signs  # the log-odds against each row's own class
            capped = np.minimum(wrong, 700)
            odds = np.exp(capped)
            total = 1 + odds
            P = self.Y + self.signs * (odds / total)
            loss = np.log(total).sum() + (wrong - capped).sum()
        else:
            Z -= Z.max(axis=0)
            P = np.exp(Z)
            total = P.sum(axis=0)
            P /= total
            loss = np.log(total).sum() - np.vdot(self.Y, Z)
        return Point(W, loss + np.vdot(W * penalty, W) / 2, P)

    def _inverse(self, P: np.ndarray, penalty: np.ndarray) -> Inverse:
        """Solves H·step = gradient, where block (k, l) of H is A·diag(Pk·(δkl − Pl))·Aᵀ."""
        terms = len(self.A)
        if len(P) == 1:
            return _factored(self._block(P[0], penalty))
        if len(P) * terms > DIRECT_WEIGHTS:
            checkpoint()
            blocks = [_factored(self._block(share, penalty)) for share in P]
            return partial(self._conjugate_gradients, P, penalty, blocks)
        B = (P[:, None] * self.A).reshape(len(P) * terms, -1)
        H = -(B @ B.T)
        for k, share in enumerate(P):
            own = slice(k * terms, (k + 1) * terms)
            H[own, own] = self._block(share, penalty)
        whole = _factored(H)
        return lambda gradient: _centred(whole(gradient))

    def _block(self, share: np.ndarray, penalty: np.ndarray) -> np.ndarray:
        B = self.A * np.sqrt(share * (1 - share))
        H = B @ B.T
        diagonal = H.reshape(-1)[:: len(H) + 1]
        # Terms may be dependent, and adding to every class's intercept changes nothing.
        diagonal += penalty + 1e-12 * diagonal + 1e-100
        return H

    def _conjugate_gradients(
        self, P: np.ndarray, penalty: np.ndarray, blocks: list[Inverse], gradient: np.ndarray
    ) -> np.ndarray:
        """H is only multiplied by, never built. Its diagonal blocks are the preconditioner."""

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
    """The best weights sum to 0 over the classes, and so may every step."""
    return W - W.sum(axis=0) / len(W)


def _factored(H: np.ndarray) -> Inverse:
    factor, failed = lapack.dpotrf(H.T, clean=False)
    if failed:  # by rounding alone
        inverse = np.linalg.pinv(H, hermitian=True)
        return lambda gradient: (inverse @ gradient.ravel()).reshape(gradient.shape)
    return lambda gradient: lapack.dpotrs(factor, gradient.ravel())[0].reshape(gradient.shape)
