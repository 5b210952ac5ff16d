"""Newton's method for penalised logistic regression."""

import numpy as np

from bvwidget.core.evaluation.status import NOT_CONVERGED, OK, SEPARABLE, Status
from bvwidget.families.polynomial.likelihood import Inverse, Likelihood

MOST_STEPS = 100
#: Stop once a step promises less than this share of the loss. That step is still taken, and
#: leaves about the square of it.
TOLERANCE = 1e-6
#: A Hessian serves again while each step promises this many times less than the one before.
KEPT_HESSIAN = 5
#: A rough Hessian only steers: the gradient, and so the answer, stay exact. It is used for the
#: first steps, from this many multiplications, and while λ per row outweighs most of its rounding.
ROUGH_STEPS, ROUGH_WORK, ROUGH_LAM = 8, 500_000, 1e-7
#: Margins that move by more than this when the loss does not are running off to infinity.
STILL = 0.05


class Point:
    """Weights, and the loss there with its penalty λ‖W‖²/2, which spares the intercept."""

    def __init__(self, likelihood: Likelihood, penalty: np.ndarray, W: np.ndarray) -> None:
        self.likelihood, self.penalty, self.W = likelihood, penalty, W
        self.P, self._loss = likelihood.at(W)

    def loss(self) -> float:
        return self._loss() + float(np.vdot(self.W * self.penalty, self.W)) / 2

    def step(self, inverse: Inverse) -> tuple[np.ndarray, float]:
        """Newton's step, and twice the fall in the loss that it promises."""
        gradient = self.likelihood.gradient(self.P) + self.penalty * self.W
        step = inverse(gradient)
        return step, float(np.vdot(gradient, step))

    def after(self, step: np.ndarray) -> Point:
        return Point(self.likelihood, self.penalty, self.W - step)

    def is_still(self, step: np.ndarray) -> bool:
        return bool(np.abs(step @ self.likelihood.A).max() < STILL)


def settle(likelihood: Likelihood, lam: float, W: np.ndarray) -> tuple[np.ndarray, Status]:
    """The best weights for a vanishing λ after one more step, and whether λ alone holds them.

    They move by dW/d(log λ) = −H⁻¹·λW, which vanishes with λ unless rows are separable.
    """
    point = Point(likelihood, lam * likelihood.penalised, W)
    inverse = likelihood.inverse(point.P, point.penalty, rough=False)
    status = OK if point.is_still(inverse(point.penalty * W)) else SEPARABLE
    step = point.step(inverse)[0]
    return W - step if point.is_still(step) else W, status


def solve(likelihood: Likelihood, lam: float, W: np.ndarray) -> tuple[np.ndarray, Status]:
    """The best weights, searched for from W, and whether they were found. λ is above 0."""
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
