"""Seeded problems with a known bias/variance verdict. Needs only numpy.

    for p in problems(300, seed=0):
        p.X, p.y, p.task, p.degree, p.lam, p.verdict, p.err_n, p.err_2n, p.err_4n

Model: StandardScaler -> PolynomialFeatures(degree, include_bias=False) -> StandardScaler
-> Ridge(alpha=lam) or LogisticRegression(C=1/lam). Error: MSE (not halved) or 0-1 loss.

A user with n rows keeps 20% for the test set, so "the error at n" is that of a model
trained on 0.8 n rows: the median over REFITS fresh training sets (the mean is ruled by
rare blow-ups of high degrees), each scored on FRESH points against the known truth.
lam stays the same at 2n and 4n, as it would for the user.

    noise    = noise variance, or the Bayes error
    bias     = excess error over noise of the model fitted to FRESH noise-free points with
               the same penalty per row (lam * FRESH / (0.8 n)); at most err_n - noise
    variance = err_n - noise - bias

For classification the excess is in 0-1 loss, but it is shared between bias and variance as
the Brier excess is. (Split in 0-1 loss itself, a model crushed by lam = 1000 reads "variance",
because shrinking keeps the sign.)

With b = bias / err_n and v = variance / err_n, a case is clear when it is
    "good"      b + v <= 0.10
    "bias"      b >= 0.25 and b >= 3 v
    "variance"  v >= 0.25 and v >= 3 b
    "both"      b, v >= 0.25, and neither is more than twice the other
and otherwise its verdict is "unclear". `nearest` gives every case a label.

`python -m benchmarks.known_truth` checks the fits against scikit-learn.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement

import numpy as np

FRESH, REFITS, TRAIN_SHARE = 10_000, 31, 0.8
SIZES = (30, 50, 100, 200, 400, 1000)
LAMBDAS = (1e-6, 1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0, 100.0, 1000.0)
DEGREES = {
    1: (1, 2, 3, 4, 5, 6, 8, 10, 12),
    2: (1, 2, 3, 4, 5, 6, 8),
    3: (1, 2, 3, 4, 5),
    4: (1, 2, 3, 4),
    5: (1, 2, 3),
}
CLASS_DEGREES, CLASS_LAMBDAS = (1, 2, 3, 4, 6), LAMBDAS[2:]

# name: (function, a degree that suits it)
CURVES = {
    "linear": (lambda t: t, 1),
    "quadratic": (lambda t: t + 0.7 * t**2, 2),
    "cubic": (lambda t: t**3 - 1.5 * t, 3),
    "exp": (lambda t: np.exp(0.7 * np.minimum(t, 3)), 3),
    "sine": (lambda t: np.sin(1.5 * t), 3),
    "fast sine": (lambda t: np.sin(4 * t) + 0.5 * t, 8),
    "bump": (lambda t: 1 / (1 + 4 * t**2), 6),
    "kink": (lambda t: np.abs(t - 0.3), 4),
    "step": (lambda t: (t > 0.2) * 1.0, 5),
}
BOUNDARIES = {
    "line": (lambda a, b: a + 0.6 * b, 1),
    "rare line": (lambda a, b: a + 0.6 * b - 1.0, 1),
    "circle": (lambda a, b: 1.6 - a**2 - b**2, 2),
    "xor": (lambda a, b: 1.5 * a * b, 2),
    "parabola": (lambda a, b: b - 0.8 * a**2 + 0.7, 2),
    "wave": (lambda a, b: b - np.sin(2.5 * a), 4),
}


# ---------------------------------------------------------------- the model
@cache
def _terms(d, degree):
    """(column of the parent term or -1, input to multiply by), in scikit-learn's order."""
    terms = [c for k in range(1, degree + 1) for c in combinations_with_replacement(range(d), k)]
    column = {c: i for i, c in enumerate(terms)}
    return [(column.get(c[:-1], -1), c[-1]) for c in terms]


def _expand(Z, degree):
    Z, terms = np.ascontiguousarray(Z.T), _terms(Z.shape[1], degree)
    P = np.empty((len(terms), Z.shape[1]))
    for i, (parent, j) in enumerate(terms):
        P[i] = Z[j] if parent < 0 else P[parent] * Z[j]
    return P.T


def _scale(A):
    sd = A.std(0)
    return A.mean(0), np.where(sd > 1e-12, sd, 1.0)


def sigmoid(z):
    return 0.5 + 0.5 * np.tanh(0.5 * z)


def logistic(F, y, lam, start=None):
    """Damped Newton; y may be probabilities. Returns [intercept, *weights]."""
    A = np.column_stack([np.ones(len(F)), F])
    penalty = np.r_[1e-9, np.full(F.shape[1], lam)]
    w = np.zeros(A.shape[1]) if start is None else start

    def loss(w):
        z = A @ w
        return (
            np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z))) - y * z
        ).sum() + 0.5 * penalty @ w**2, z

    value, z = loss(w)
    for _ in range(60):
        p = sigmoid(z)
        gradient = A.T @ (p - y) + penalty * w
        step = np.linalg.solve((A.T * (p * (1 - p))) @ A + np.diag(penalty), gradient)
        if gradient @ step < 1e-4:
            return w - step
        for _ in range(30):
            new, z = loss(w - step)
            if new <= value:
                break
            step = step / 2
        w, value = w - step, new
    return w


def fit(X, y, task, degree, lam):
    """Returns predict(X): the value for regression, the log-odds for classification."""
    x_mean, x_sd = _scale(X)
    P = _expand((X - x_mean) / x_sd, degree)
    mean, sd = _scale(P)
    F = (P - mean) / sd
    if task == "regression":
        b, w = y.mean(), np.linalg.solve(F.T @ F + lam * np.eye(F.shape[1]), F.T @ (y - y.mean()))
    else:
        w = logistic(F, y, lam)
        b, w = w[0], w[1:]
    return lambda X: _expand((X - x_mean) / x_sd, degree) @ (w / sd) + (b - mean @ (w / sd))


# ---------------------------------------------------------------- the truth
class World:
    """One data-generating process: inputs, the true mean (or probability) and the noise."""

    def __init__(self, rng, task):
        self.task = task
        self.inputs = str(rng.choice(["uniform", "normal", "skewed"], p=[0.5, 0.35, 0.15]))
        if task == "regression":
            self.d = int(rng.choice([1, 2, 3, 4, 5], p=[0.4, 0.2, 0.15, 0.1, 0.15]))
            self.name = str(rng.choice(list(CURVES)))
            self.weights = rng.uniform(0.5, 1, self.d) * (
                np.arange(self.d) < rng.integers(1, self.d + 1)
            )
            self.additive = rng.random() < 0.5
            self.noise_sd = float(rng.choice([0.1, 0.3, 0.6, 1.0]))  # as a share of the signal's sd
            self.noise_kind = str(rng.choice(["normal", "t5", "uneven"], p=[0.6, 0.2, 0.2]))
            self.shape, self.suited_degree = CURVES[self.name]
        else:
            self.d, self.name = 2, str(rng.choice(list(BOUNDARIES)))
            self.sharpness = float(rng.choice([1.5, 3.0, 6.0]))
            self.shape, self.suited_degree = BOUNDARIES[self.name]
        self.fresh_X = self.draw_X(rng, FRESH)
        if task == "regression":
            self.signal_sd = self._signal(self.fresh_X).std()
        self.fresh_truth = t = self.truth(self.fresh_X)
        self.noise = (
            self.noise_sd**2 if task == "regression" else float(np.minimum(t, 1 - t).mean())
        )

    def draw_X(self, rng, n):
        if self.inputs == "uniform":
            return rng.uniform(-(3**0.5), 3**0.5, (n, self.d))
        if self.inputs == "normal":
            return rng.normal(size=(n, self.d))
        return (rng.gamma(4, size=(n, self.d)) - 4) / 2

    def _signal(self, X):
        w = self.weights
        return self.shape(X) @ w if self.additive else self.shape(X @ w / np.linalg.norm(w))

    def truth(self, X):
        if self.task == "regression":
            return self._signal(X) / self.signal_sd
        return sigmoid(self.sharpness * self.shape(X[:, 0], X[:, 1]))

    def draw(self, rng, n):
        X = self.draw_X(rng, n)
        if self.task != "regression":
            return X, (rng.random(n) < self.truth(X)).astype(int)
        e = rng.standard_t(5, n) * 0.6**0.5 if self.noise_kind == "t5" else rng.normal(size=n)
        if self.noise_kind == "uneven":
            e *= np.sqrt(0.5 + 0.5 * X[:, 0] ** 2)  # mean variance is still 1
        return X, self.truth(X) + self.noise_sd * e

    def scores(self, predict):
        """(true error, squared distance from the truth); a classifier's predict gives log-odds."""
        out, t = predict(self.fresh_X), self.fresh_truth
        if self.task == "regression":
            excess = float(np.mean((out - t) ** 2))
            return excess + self.noise, excess
        return float(np.where(out > 0, 1 - t, t).mean()), float(np.mean((sigmoid(out) - t) ** 2))

    def error(self, predict):
        return self.scores(predict)[0]


def clear_verdict(b, v):
    if b + v <= 0.10:
        return "good"
    if b >= 0.25 and b >= 3 * v:
        return "bias"
    if v >= 0.25 and v >= 3 * b:
        return "variance"
    if min(b, v) >= 0.25 and max(b, v) <= 2 * min(b, v):
        return "both"
    return "unclear"


def nearest_verdict(b, v):
    if b + v < 0.175:
        return "good"
    return "bias" if b >= 2.5 * v else "variance" if v >= 2.5 * b else "both"


@dataclass
class Problem:
    X: np.ndarray
    y: np.ndarray
    task: str  # "regression" or "classification"
    degree: int
    lam: float
    verdict: str  # "bias", "variance", "both", "good" or "unclear"
    nearest: str  # never "unclear"
    err_n: float
    err_2n: float
    err_4n: float
    noise: float
    bias: float
    variance: float
    world: World  # world.error(predict) scores any other model, e.g. after a remedy


def problem(index, seed=0):
    rng = np.random.default_rng([seed, index])
    task = "classification" if index % 4 == 3 else "regression"
    world, n = World(rng, task), int(rng.choice(SIZES))
    degrees, lams = (
        (DEGREES[world.d], LAMBDAS) if task == "regression" else (CLASS_DEGREES, CLASS_LAMBDAS)
    )
    degree, lam = int(rng.choice(degrees)), float(rng.choice(lams))
    if rng.random() < 0.25:  # else good fits are too rare to score
        degree = min(degrees, key=lambda k: abs(k - world.suited_degree))
    X, y = world.draw(rng, n)

    m = round(TRAIN_SHARE * n)
    errors = []
    for _ in range(REFITS):
        Xr, yr = world.draw(rng, 4 * m)
        errors.append(
            [world.scores(fit(Xr[:k], yr[:k], task, degree, lam)) for k in (m, 2 * m, 4 * m)]
        )
    (err_n, squared), (err_2n, _), (err_4n, _) = np.median(errors, axis=0).tolist()
    _, limit_squared = world.scores(
        fit(world.fresh_X, world.fresh_truth, task, degree, lam * FRESH / m)
    )
    excess = err_n - world.noise
    bias = excess * min(limit_squared / squared, 1)
    b, v = bias / err_n, (excess - bias) / err_n
    return Problem(
        X,
        y,
        task,
        degree,
        lam,
        clear_verdict(b, v),
        nearest_verdict(b, v),
        err_n,
        err_2n,
        err_4n,
        world.noise,
        bias,
        excess - bias,
        world,
    )


def problems(count=300, seed=0):
    """Three regression problems to each classification one; problem i does not depend on count."""
    return (problem(i, seed) for i in range(count))


if __name__ == "__main__":
    from sklearn.linear_model import LogisticRegression, Ridge
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import PolynomialFeatures, StandardScaler

    for p in problems(12):
        regression = p.task == "regression"
        last = (
            Ridge(alpha=p.lam)
            if regression
            else LogisticRegression(C=1 / p.lam, solver="newton-cholesky", tol=1e-10, max_iter=500)
        )
        model = make_pipeline(
            StandardScaler(),
            PolynomialFeatures(p.degree, include_bias=False),
            StandardScaler(),
            last,
        ).fit(p.X, p.y)
        theirs = p.world.error(model.predict if regression else model.decision_function)
        ours = p.world.error(fit(p.X, p.y, p.task, p.degree, p.lam))
        assert abs(ours / theirs - 1) < 1e-3, (ours, theirs)
        print(
            f"{p.task:15}{p.world.name:10} n={len(p.y):<5}degree={p.degree:<3}lam={p.lam:<7g}"
            f"{p.verdict:9}{p.err_n:.3g} {p.err_2n:.3g} {p.err_4n:.3g}  "
            f"against sklearn: {abs(ours / theirs - 1):.0e}"
        )
