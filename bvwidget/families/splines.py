"""An additive model: a straight line and a smooth curve for each numeric column."""

from collections.abc import Callable

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, SplineTransformer, StandardScaler

from bvwidget.core import limits
from bvwidget.core.data.prepared import Data
from bvwidget.core.errors import foreign_code
from bvwidget.core.evaluation.status import OK
from bvwidget.core.model.family import Family, Grid, Params
from bvwidget.core.model.inputs import Inputs, Steps
from bvwidget.core.model.knob import Knob, not_negative, round_steps, whole
from bvwidget.core.model.prediction import Prediction
from bvwidget.core.model.solver import Models, Settings, Solver
from bvwidget.core.splitting.splits import Split
from bvwidget.families.polynomial.logistic import VANISHING_LAM, fit_path, logistic_regression
from bvwidget.families.polynomial.terms import spread

#: Knots are spread evenly over so many quantiles, so that a long tail does not waste them.
QUANTILES = 5
#: About the most terms at the top of the knots slider, and the most that the search tries.
MOST_TERMS, SEARCHED_TERMS = 200, 1_000


class Splines(Family):
    label = "splines"
    is_parametric = True

    def knobs(self, data: Data, rows: int) -> list[Knob]:
        columns = len(data.table.numbers(data.features))
        knots = tuple(
            k for k in (2, 3, 4, 5, 7, 10, 15, 20, 30) if k <= 7 or k * columns <= MOST_TERMS
        )
        lams = round_steps(max(rows, 1_000), 22)
        lam = 1.0 if columns > 2 else 0.01
        return [
            Knob(
                "knots", "knots", knots, +1, whole(2, 200), 5, moves=("fewer knots", "more knots")
            ),
            Knob("lam", "λ", lams, -1, not_negative, lam, dilution=+1),
        ]

    def steps(self, params: Params, inputs: Inputs) -> Steps:
        target, lam = inputs.data.target, params["lam"]
        if target.has_classes:
            model = logistic_regression(lam, _terms(inputs, params["knots"]) * len(target.classes))
        else:
            model = Ridge(alpha=lam or VANISHING_LAM, solver="svd")
        if not inputs.numbers:
            return [("model", model)]
        numbers = slice(len(inputs.numbers))
        curves = make_pipeline(_quantiles(), SplineTransformer(params["knots"]))
        parts = [("lines", StandardScaler(), numbers), ("curves", curves, numbers)]
        return [("expand", ColumnTransformer(parts, remainder="passthrough")), ("model", model)]

    def solver(self, inputs: Inputs) -> Solver:
        return SplineSolver(self, inputs)

    def shortlist(self, knobs: dict[str, Knob], inputs: Inputs, rows: int) -> list[Grid]:
        if len(inputs.numbers) > 5:
            return [{"knots": (5,), "lam": (100.0, 20.0, 5.0, 1.0, 0.2, 0.05)}]
        return [{"knots": (4, 7, 15), "lam": (10.0, 2.0, 0.5, 0.1, 0.02, 0.002)}]

    def is_promising(self, inputs: Inputs, is_small: bool) -> bool:
        return True

    def is_affordable(self, inputs: Inputs) -> bool:
        outputs = max(1, len(inputs.data.target.classes) - 1)
        return bool(inputs.numbers) and _terms(inputs, 5) * outputs <= SEARCHED_TERMS


def _terms(inputs: Inputs, knots: int) -> int:
    return inputs.width + (knots + 2) * len(inputs.numbers)


def _quantiles() -> QuantileTransformer:
    return QuantileTransformer(n_quantiles=QUANTILES, subsample=None)


class SplineSolver(Solver):
    """Each design is built once, and solved for every λ."""

    shares = ("lam",)

    def is_quick(self, rows: int) -> bool:
        terms, classes = _terms(self.inputs, 10), len(self.target.classes)
        return rows * terms * min(rows, terms) * max(1, 10 * classes) <= 4e8

    def check(self, settings: Settings, rows: int) -> None:
        super().check(settings, rows)
        terms = _terms(self.inputs, max(params["knots"] for params in settings))
        way_out = "Use fewer knots or columns, or lower max_rows."
        limits.require(rows * terms, limits.HELD_CELLS, "rows × terms", way_out)

    def fit(self, split: Split, settings: Settings) -> Models:
        X, y = self.inputs.encoded(split, "train"), self.y[split.train]
        expand, lams = self._expansion(split, X, settings[0]["knots"]), [p["lam"] for p in settings]
        if self.target.has_classes:
            models = fit_path(expand(X), y, lams, len(self.target.classes))
        else:
            models = _ridge_path(expand(X), y, lams)
        return Models(lambda rows: models.predict(expand(rows)), models.statuses)

    def _expansion(self, split: Split, X: np.ndarray, knots: int) -> Callable:
        """Return a function from the model's input to its terms, with shape (terms, rows)."""
        numbers = len(self.inputs.numbers)
        if not numbers:
            return np.transpose

        def learn() -> tuple[np.ndarray, ...]:
            Z = X[:, :numbers]
            with foreign_code():
                fitted = _quantiles().fit(Z)
            mean = Z.mean(axis=0)
            return mean, spread(Z.var(axis=0), mean, len(Z)), fitted.quantiles_, fitted.references_

        mean, unit, quantiles, levels = self.inputs.cache.remember(("quantiles", split.key), learn)

        def expand(rows: np.ndarray) -> np.ndarray:
            Z = rows[:, :numbers]
            places = np.array([_place(x, q, levels) for x, q in zip(Z.T, quantiles.T, strict=True)])
            return np.vstack([((Z - mean) / unit).T, _basis(places, knots), rows[:, numbers:].T])

        return expand


def _place(x: np.ndarray, quantiles: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Where values lie among the quantiles, from 0 to 1. Tied quantiles give their middle."""
    up, down = np.interp(x, quantiles, levels), np.interp(-x, -quantiles[::-1], levels[::-1])
    return np.where(x == quantiles[0], 0, np.where(x == quantiles[-1], 1, (up + down) / 2))


def _basis(places: np.ndarray, knots: int) -> np.ndarray:
    """Cubic B-splines on even knots. Four are above 0 at any place."""
    columns, rows = places.shape
    spans = np.minimum((places * (knots - 1)).astype(np.intp), knots - 2)
    t = places * (knots - 1) - spans
    s = 1 - t
    pieces = s * s * s, (3 * t - 6) * t * t + 4, (3 * s - 6) * s * s + 4, t * t * t
    basis = np.zeros((columns, knots + 2, rows))
    for i, piece in enumerate(pieces):
        np.put_along_axis(basis, spans[:, None] + i, piece[:, None] / 6, axis=1)
    return basis.reshape(-1, rows)


def _ridge_path(terms: np.ndarray, y: np.ndarray, lams: list[float]) -> Models:
    """Fit ridge for every λ from one eigendecomposition, of the smaller Gram matrix."""
    means = terms.mean(axis=1)
    A, centred, is_wide = terms - means[:, None], y - y.mean(), len(terms) > len(y)
    energy, V = np.linalg.eigh(A.T @ A if is_wide else A @ A.T)
    damping = 1 / (np.maximum(energy, 0) + [[lam or VANISHING_LAM] for lam in lams])
    W = (damping * (V.T @ (centred if is_wide else A @ centred))) @ V.T
    W = W @ A.T if is_wide else W
    level = y.mean() - W @ means
    return Models(lambda new: Prediction(W @ new + level[:, None]), [OK] * len(lams))
