"""Newton's method for penalised logistic regression."""

import numpy as np

from bvwidget.core.evaluation.status import NOT_CONVERGED, OK, SEPARABLE, Status
from bvwidget.families.polynomial.likelihood import Inverse, Likelihood

MOST_STEPS = 100
#: Stop once the Newton decrement is under this share of the loss. That step is still taken, and
#: leaves about the square of it.
TOLERANCE = 1e-6
#: A Hessian is reused while each step shrinks the Newton decrement by this factor.
KEPT_HESSIAN = 5
#: The Hessian is built in float32 for the first ROUGH_STEPS steps, if it takes over ROUGH_WORK
#: multiplications and λ per row is above ROUGH_LAM. The gradient, and so the answer, stay exact.
ROUGH_STEPS, ROUGH_WORK, ROUGH_LAM = 8, 500_000, 1e-7
#: If a step moves a margin by this much while the loss is flat, the weights are diverging.
STILL = 0.05


class Point:
    """Weights, and the loss there with the penalty λ‖W‖²/2 on all but the intercept."""

    def __init__(self, likelihood: Likelihood, penalty: np.ndarray, W: np.ndarray) -> None:
        self.likelihood, self.penalty, self.W = likelihood, penalty, W
        self.P, self._loss = likelihood.at(W)

    def loss(self) -> float:
        return self._loss() + float(np.vdot(self.W * self.penalty, self.W)) / 2

    def step(self, inverse: Inverse) -> tuple[np.ndarray, float]:
        """Return Newton's step, and the Newton decrement: twice the predicted fall in the loss."""
        gradient = self.likelihood.gradient(self.P) + self.penalty * self.W
        step = inverse(gradient)
        return step, float(np.vdot(gradient, step))

    def after(self, step: np.ndarray) -> Point:
        return Point(self.likelihood, self.penalty, self.W - step)

    def is_still(self, step: np.ndarray) -> bool:
        return bool(np.abs(step @ self.likelihood.A).max() < STILL)


def settle(likelihood: Likelihood, lam: float, W: np.ndarray) -> tuple[np.ndarray, Status]:
    """Refine the weights for a vanishing λ by one step; the status says if rows are separable.

    They move by dW/d(log λ) = −H⁻¹·λW, which vanishes with λ unless rows are separable.
    """
    point = Point(likelihood, lam * likelihood.penalised, W)
    inverse = likelihood.inverse(point.P, point.penalty, rough=False)
    status = OK if point.is_still(inverse(point.penalty * W)) else SEPARABLE
    step = point.step(inverse)[0]
    return W - step if point.is_still(step) else W, status


def solve(likelihood: Likelihood, lam: float, W: np.ndarray) -> tuple[np.ndarray, Status]:
    """Minimise the penalised loss from W, for λ > 0. Return the weights and their status."""
    point = Point(likelihood, lam * likelihood.penalised, W)
    loss = point.loss()
    terms, rows = likelihood.A.shape
    may_be_rough = W.size * terms * rows > ROUGH_WORK and lam > ROUGH_LAM * rows
    for done in range(MOST_STEPS):
        rough = may_be_rough and done < ROUGH_STEPS
        inverse = likelihood.inverse(point.P, point.penalty, rough)
        step, promise = point.step(inverse)
        if promise <= (TOLERANCE**2 if rough else TOLERANCE) * loss:
            if point.is_still(step):
                return point.W - step, OK
            if promise <= TOLERANCE**2 * loss:
                return point.W, OK
        for halvings in range(40):  # a full step can overshoot and diverge
            trial = point.after(step / 2**halvings if halvings else step)
            if (lower := trial.loss()) <= loss:
                break
        else:
            break
        point, loss = trial, lower
        # Steps with the same Hessian are cheap, the more so as their loss is left for the end.
        while True:
            before, (step, promise) = promise, trial.step(inverse)
            if not 0 <= promise < before / KEPT_HESSIAN:
                break
            if promise <= TOLERANCE**2 * loss and trial.is_still(step):
                return trial.W - step, OK
            trial = trial.after(step)
        if trial is not point and (lower := trial.loss()) <= loss:
            point, loss = trial, lower
    return point.W, NOT_CONVERGED
