"""Newton's method for penalised logistic regression.

It minimises Σ −log p(y) + λ‖W‖²/2, the intercept aside. A is the design with terms as rows, ones
first. W has one row for two classes, else one for each class.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from bvwidget.core.progress import checkpoint
from bvwidget.core.solver import NOT_CONVERGED

SEPARABLE = "At λ = 0 some or all rows are separable, so there is no best fit."
MOST_STEPS = 100
#: Stop once a step promises less than this share of the loss. That step is still taken, and
#: leaves about the square of it.
TOLERANCE = 1e-6
#: Up to this many weights the whole Hessian is factored; above, conjugate gradients are faster.
DIRECT_WEIGHTS = 150
#: A total loss under log 2 proves that every row is on its right side.
SEPARATED_LOSS = 0.01


@dataclass
class Point:
    """Weights, with their loss, margins and class probabilities."""

    W: np.ndarray
    loss: float
    Z: np.ndarray
    P: np.ndarray


class Problem:
    def __init__(self, A: np.ndarray, y: np.ndarray, classes: int) -> None:
        self.A = A
        self.Y = (y == np.arange(classes)[:, None]).astype(float)
        self.start = np.zeros((classes, len(A)))
        self.start[:, 0] = np.log(self.Y.mean(axis=1))
        if classes == 2:
            self.Y, self.start = self.Y[1:], self.start[1:] - self.start[:1]
        self.penalised = np.r_[0, np.ones(len(A) - 1)]

    def solve(self, lam: float, W: np.ndarray) -> tuple[np.ndarray, str]:
        """The best weights, searched for from W, and a mark if there are none."""
        penalty = lam * self.penalised
        point = self._at(W, penalty)
        for _ in range(MOST_STEPS):
            if not lam and point.loss < SEPARATED_LOSS:
                return point.W, SEPARABLE
            gradient = (point.P - self.Y) @ self.A.T + penalty * point.W
            step = self._step(point.P, gradient, penalty)
            promise = np.vdot(gradient, step)
            if promise <= TOLERANCE * point.loss:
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
            small = np.exp(-np.abs(Z))
            P = np.where(Z > 0, 1, small) / (1 + small)
            loss = np.log1p(small).sum() + np.vdot((Z > 0) - self.Y, Z)
        else:
            Z -= Z.max(axis=0)
            P = np.exp(Z)
            total = P.sum(axis=0)
            P /= total
            loss = np.log(total).sum() - np.vdot(self.Y, Z)
        return Point(W, loss + np.vdot(W * penalty, W) / 2, Z, P)

    def _step(self, P: np.ndarray, gradient: np.ndarray, penalty: np.ndarray) -> np.ndarray:
        """Solve H·step = gradient, where block (k, l) of H is A·diag(Pk·(δkl − Pl))·Aᵀ."""
        if len(P) == 1:
            return _solve(self._block(P[0], penalty), gradient[0])[None]
        if gradient.size > DIRECT_WEIGHTS:
            return self._conjugate_gradients(P, gradient, penalty)
        terms = len(self.A)
        B = (P[:, None] * self.A).reshape(gradient.size, -1)
        H = -(B @ B.T)
        for k, share in enumerate(P):
            own = slice(k * terms, (k + 1) * terms)
            H[own, own] = self._block(share, penalty)
        return _centred(_solve(H, gradient.ravel()).reshape(gradient.shape))

    def _block(self, share: np.ndarray, penalty: np.ndarray) -> np.ndarray:
        B = self.A * np.sqrt(share * (1 - share))
        H = B @ B.T
        diagonal = H.reshape(-1)[:: len(H) + 1]
        # Terms may be dependent, and adding to every class's intercept changes nothing.
        diagonal += penalty + 1e-12 * diagonal + 1e-100
        return H

    def _conjugate_gradients(
        self, P: np.ndarray, gradient: np.ndarray, penalty: np.ndarray
    ) -> np.ndarray:
        """H is only multiplied by, never built. Its diagonal blocks are the preconditioner."""
        checkpoint()
        factors = [lapack.dpotrf(self._block(share, penalty).T, overwrite_a=True)[0] for share in P]

        def precondition(residual: np.ndarray) -> np.ndarray:
            solved = [lapack.dpotrs(F, row)[0] for F, row in zip(factors, residual, strict=True)]
            return _centred(np.array(solved))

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


def _solve(H: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    _, step, failed = lapack.dposv(H.T, gradient)
    return np.linalg.lstsq(H, gradient)[0] if failed else step
