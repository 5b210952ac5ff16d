"""Logistic regression along a path of λ, each fit starting from the nearest that is known."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from bvwidget.core import limits
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.status import OK, Status
from bvwidget.core.model.prediction import Prediction, of_classes
from bvwidget.core.model.solver import Models, Settings
from bvwidget.core.splitting.splits import Split
from bvwidget.families.polynomial.design import TermSolver
from bvwidget.families.polynomial.likelihood import Likelihood, ManyClasses, TwoClasses
from bvwidget.families.polynomial.newton import settle, solve

#: What λ = 0 is fitted with. Separable rows have no best fit without a penalty, and where a solver
#: happens to stop can predict no better than chance. This one picks the widest margin.
VANISHING_LAM = 1e-6
#: Fits whose λ differ by no more than this factor are good starts for one another.
NEAR = 3.5
#: Weights are kept for this many λ, for each split and degree.
KEPT_FITS = 32
#: Above this many weights the pipeline uses newton-cg, which does not build the Hessian.
HESSIAN_WEIGHTS = 1_000

#: For each λ: the weights, and how the fit went.
Found = dict[float, tuple[np.ndarray, Status]]


@dataclass(frozen=True)
class Scaled:
    """The scaled terms of some training rows, and how to go back from their weights."""

    shift: np.ndarray
    scale: np.ndarray
    means: np.ndarray
    term_scale: np.ndarray
    #: With more terms than rows, A holds coordinates in this basis of the rows' span.
    basis: np.ndarray | None
    A: np.ndarray

    def unscaled(self, W: np.ndarray) -> np.ndarray:
        """Convert weights of A to weights of the unscaled design."""
        slopes = W[..., 1:] if self.basis is None else W[..., 1:] @ self.basis.T
        slopes = slopes * self.term_scale
        return np.concatenate([W[..., :1] - slopes @ self.means[:, None], slopes], axis=-1)


class LogisticSolver(TermSolver):
    shares = ("lam",)

    def is_quick(self, rows: int) -> bool:
        classes = len(self.target.classes)
        return rows * min(rows, self.terms()) ** 2 * (classes if classes > 2 else 1) <= 2e7

    def check(self, settings: Settings, rows: int) -> None:
        super().check(settings, rows)
        terms = self.terms(max(params["degree"] for params in settings))
        held = max(rows, len(self.target.classes) * min(rows, terms)) * terms
        way_out = "Lower the degree or max_rows."
        limits.require(held, limits.HELD_CELLS, "rows × terms (times classes)", way_out)

    def fit(self, split: Split, settings: Settings) -> Models:
        degree = settings[0]["degree"]
        scaled = self._scaled(split, degree)
        seen, loss = _likelihood(scaled.A, self.target.values[split.train])
        lams = {params["lam"] for params in settings}
        if scaled.basis is None:
            found = self._continued(split, degree, lams, loss)
        else:  # each degree has a basis of its own
            found = _path(loss, lams, loss.start)
        weights = scaled.unscaled(np.array([found[params["lam"]][0] for params in settings]))

        def predict(X: np.ndarray) -> Prediction:
            design = self.design(X.T, scaled.shift, scaled.scale, degree)
            return _predict(weights, design, seen, len(self.target.classes))

        return Models(predict, [found[params["lam"]][1] for params in settings])

    def _continued(self, split: Split, degree: int, lams: set[float], loss: Likelihood) -> Found:
        """Return the fits for these λ, reusing cached ones and warm-starting from the nearest."""
        cache, key = self.inputs.cache, ("weights", split.key)
        known, lower = (cache.get((*key, d)) or [] for d in (degree, degree - 1))
        found = {lam: (W, OK) for lam, W in known if lam in lams}
        if missing := lams - found.keys():
            start = _nearest(max(missing), known, loss)
            start = _nearest(max(missing), lower, loss) if start is loss.start else start
            new = _path(loss, missing, start)
            sound = [(lam, W) for lam, (W, status) in new.items() if lam and status.is_ok]
            cache.put((*key, degree), [*known, *sound][-KEPT_FITS:])
            found |= new
        return found

    def _scaled(self, split: Split, degree: int) -> Scaled:
        X, rows = self.inputs.encoded(split, "train").T, len(split.train)
        numbers = np.ascontiguousarray(X[: self.numbers])
        mean = numbers.sum(axis=1) / rows
        shift, scale = self.scaler(mean, _variance(numbers - mean[:, None]), rows)
        A = self.design(X, shift, scale, degree)
        terms = A[1:]
        means = terms.sum(axis=1) / rows
        terms -= means[:, None]
        term_scale = self.term_scale(means, _variance(terms), rows)
        terms *= term_scale[:, None]
        return Scaled(shift, scale, means, term_scale, *_narrowed(A))


def logistic_regression(lam: float, weights: int) -> LogisticRegression:
    """Return the LogisticRegression that this module's fits agree with."""
    solver = "newton-cholesky" if weights <= HESSIAN_WEIGHTS else "newton-cg"
    # The smaller the penalty, the flatter the loss is around the best fit.
    lam, tol = (lam, 1e-10) if lam else (VANISHING_LAM, 1e-13)
    model = LogisticRegression(solver=solver, tol=tol, max_iter=200)
    # imbalanced-learn holds its users to scikit-learn 1.9, which has no alpha.
    return model.set_params(**{"alpha": lam} if hasattr(model, "alpha") else {"C": 1 / lam})


def fit_path(terms: np.ndarray, y: np.ndarray, lams: list[float], classes: int) -> Models:
    """Fit a model for each λ to unscaled `terms`, of shape (terms, rows), as `predict` takes."""
    means, one = terms.mean(axis=1), np.ones(1)
    A = np.vstack([np.ones(len(y)), terms - means[:, None]])
    scaled = Scaled(0 * one, one, means, one, *_narrowed(A))
    seen, loss = _likelihood(scaled.A, y)
    found = _path(loss, set(lams), loss.start)
    weights = scaled.unscaled(np.array([found[lam][0] for lam in lams]))

    def predict(new: np.ndarray) -> Prediction:
        return _predict(weights, np.vstack([np.ones(new.shape[1]), new]), seen, classes)

    return Models(predict, [found[lam][1] for lam in lams])


def _narrowed(A: np.ndarray) -> tuple[np.ndarray | None, np.ndarray]:
    """Return a basis and A's coordinates in it if terms outnumber rows; else None and A.

    The penalty keeps the weights in the span of the rows, so nothing is lost.
    """
    if len(A) - 1 <= A.shape[1]:
        return None, A
    basis, coordinates = np.linalg.qr(A[1:])
    return basis, np.vstack([A[:1], coordinates])


def _likelihood(A: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, Likelihood]:
    """Return the classes present in y, and the loss over them."""
    seen = np.flatnonzero(np.bincount(y))
    if len(seen) < 2:
        raise InputError("these training rows hold only one class.")
    y = np.searchsorted(seen, y)
    return seen, TwoClasses(A, y) if len(seen) == 2 else ManyClasses(A, y, len(seen))


def _predict(weights: np.ndarray, design: np.ndarray, seen: np.ndarray, classes: int) -> Prediction:
    rows = design.shape[1]
    Z = (weights.reshape(-1, len(design)) @ design).reshape(len(weights), -1, rows)
    if len(seen) == 2:
        chosen, shares = (Z[:, 0] > 0).view(np.int8), np.empty((len(Z), 2, rows))
        odds = np.exp(np.minimum(Z[:, 0], 700, out=Z[:, 0]), out=Z[:, 0])
        np.divide(odds, np.add(odds, 1, out=shares[:, 0]), out=shares[:, 1])
        np.reciprocal(shares[:, 0], out=shares[:, 0])
    else:
        chosen, shares = Z.argmax(axis=1), softmax(Z, axis=1)
    return of_classes(seen.astype(np.int16).take(chosen), shares.transpose(0, 2, 1), seen, classes)


def _nearest(lam: float, fits: list[tuple[float, np.ndarray]], loss: Likelihood) -> np.ndarray:
    """Return starting weights from the fit with the nearest λ. New terms begin at 0."""
    near = [(abs(other - lam), W) for other, W in fits if other / NEAR <= lam <= other * NEAR]
    if not near:
        return loss.start
    W, start = min(near, key=lambda fit: fit[0])[1], np.zeros_like(loss.start)
    start[:, : W.shape[1]] = W
    return start


def _variance(centred: np.ndarray) -> np.ndarray:
    return np.vecdot(centred, centred) / centred.shape[1]


def _path(likelihood: Likelihood, lams: set[float], first: np.ndarray) -> Found:
    """Weights and a status for each λ, solved from large to small."""
    found: Found = {}
    trail: list[tuple[float, np.ndarray]] = []
    for asked in sorted(lams, key=lambda lam: lam or VANISHING_LAM, reverse=True):
        lam, start = asked or VANISHING_LAM, trail[-1][1] if trail else first
        if len(trail) > 1:  # go on along the line through the last two, in log λ
            (x0, W0), (x1, W1) = trail[-2:]
            start = W1 + (W1 - W0) * min((np.log(lam) - x1) / (x1 - x0), 1.5)
        W, status = solve(likelihood, lam, start)
        if not status.is_ok and start is not likelihood.start:  # the path has led astray
            W, status = solve(likelihood, lam, likelihood.start)
        found[asked] = settle(likelihood, lam, W) if status.is_ok and not asked else (W, status)
        if not (trail and trail[-1][0] - np.log(lam) < 0.05):  # too near to steer by
            trail.append((np.log(lam), W))
    return found
