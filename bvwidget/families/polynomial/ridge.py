"""Ridge for every degree and λ, from one reduction of each split's rows.

Below its first row, R holds the centred terms A and the centred target b. With the scaled terms
A·D = U·S·Vᵀ, the weights for any λ are D·V·(s / (s² + λ))·Uᵀb.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bvwidget.core import limits
from bvwidget.core.prediction import Prediction
from bvwidget.core.progress import checkpoint
from bvwidget.core.solver import Models, Settings
from bvwidget.core.splits import Split
from bvwidget.families.polynomial.design import TermSolver, top_degree
from bvwidget.families.polynomial.terms import count_terms
from bvwidget.families.polynomial.triangles import Triangles, groups, reduce

#: At λ = 0, singular values under this share of the largest mean dependent terms.
CUTOFF = 1e-13
#: Between these shares, rounding decides the sixth digit of the answer, so scikit-learn is asked.
DOUBTFUL = 2e-14, 1e-9


@dataclass(frozen=True)
class Spectrum:
    """The SVD of one degree's scaled terms, for some splits (the first axis)."""

    singular: np.ndarray
    #: Uᵀb.
    projected: np.ndarray
    #: D·V, below a row that gives the intercept.
    directions: np.ndarray
    mean_y: np.ndarray


class RidgeSolver(TermSolver):
    shares = ("degree", "lam")

    def is_quick(self, rows: int) -> bool:
        return min(rows, self.terms()) <= 1_000

    def subsets(self, rows: int) -> int:
        small = self.inputs.plain and rows * self.terms() <= 5_000
        return 50 if small else 15 if rows <= 2_000 else 1

    def check(self, settings: Settings, rows: int) -> None:
        terms = self.terms(max(params["degree"] for params in settings))
        way_out = "Lower the degree, or set max_rows."
        limits.require(rows * terms, limits.TERM_CELLS, "rows × terms", way_out)
        held = min(rows, 9 * terms) * terms
        limits.require(held, limits.HELD_CELLS, "rows × terms in one block", way_out)

    def squared_errors(self, splits: Sequence[Split], settings: Settings) -> np.ndarray:
        by_degree = _by_degree(settings)
        errors = []
        for group in groups(self, splits, max(*by_degree, top_degree(self.numbers))):
            checkpoint(sum(part.shape[2] for part in errors) / len(splits))
            triangles, weights = self._solve(group, by_degree)
            sides = triangles.train, triangles.validation
            with np.errstate(over="ignore"):
                sums = np.array([((R @ weights) ** 2).sum(axis=1) for R in sides])
            errors.append((sums / triangles.rows[..., None]).transpose(0, 2, 1))
        return np.concatenate(errors, axis=2)

    def fit(self, split: Split, settings: Settings) -> Models:
        by_degree = _by_degree(settings)
        triangles, (weights,) = self._solve([split], by_degree)
        doubtful = np.flatnonzero(np.isnan(weights[0]))
        plain = super().fit(split, [settings[i] for i in doubtful])

        def predict(X: np.ndarray) -> Prediction:
            design = self.design(X.T, triangles.shift[:, 0], triangles.scale[:, 0], max(by_degree))
            values = weights[: len(design)].T @ design + triangles.level
            if len(doubtful):
                values[doubtful] = plain.predict(X).values
            return Prediction(values)

        return Models(predict, [""] * len(settings))

    def _solve(
        self, splits: Sequence[Split], by_degree: dict[int, dict[int, float]]
    ) -> tuple[Triangles, np.ndarray]:
        """Weights by split, column of R and setting. That of y is −1, so R·weights are residuals."""
        cache, top = self.inputs.cache, max(by_degree)
        key = self.inputs.features, tuple(split.key for split in splits)
        triangles = cache.get(key)
        if triangles is None or triangles.degree < top:
            triangles = cache.put(key, reduce(self, splits, top))
        settings = sum(map(len, by_degree.values()))
        weights = np.zeros((len(splits), triangles.train.shape[2], settings))
        weights[:, -1] = -1
        for degree, lams in by_degree.items():
            spectrum = cache.get((key, degree)) or cache.put(
                (key, degree), self._spectrum(triangles, degree)
            )
            found = _weights(spectrum, np.array(list(lams.values())), self.family.scaling)
            weights[:, : found.shape[1], list(lams)] = found
        return triangles, weights

    def _spectrum(self, triangles: Triangles, degree: int) -> Spectrum:
        R, rows = triangles.train, triangles.rows[0][:, None]
        unused = count_terms(self.numbers, triangles.degree) - count_terms(self.numbers, degree)
        end = R.shape[2] - 1 - unused
        A, b, means = R[:, 1:end, 1:end], R[:, 1:end, -1:], R[:, 0] / R[:, 0, :1]
        if not A.shape[1]:  # a single training row
            A, b = np.zeros((len(R), 1, end - 1)), np.zeros((len(R), 1, 1))
        scale = self.term_scale(means[:, 1:end], (A * A).sum(axis=1) / rows, rows)
        U, singular, Vt = np.linalg.svd(A * scale[:, None], full_matrices=False)
        directions = Vt.transpose(0, 2, 1) * scale[..., None]
        directions = np.concatenate([-means[:, None, 1:end] @ directions, directions], axis=1)
        return Spectrum(singular[..., None], U.transpose(0, 2, 1) @ b, directions, means[:, -1:])


def _by_degree(settings: Settings) -> dict[int, dict[int, float]]:
    """For each degree, the λ of each setting that has it."""
    by_degree: dict[int, dict[int, float]] = defaultdict(dict)
    for i, params in enumerate(settings):
        by_degree[params["degree"]][i] = params["lam"]
    return by_degree


def _weights(spectrum: Spectrum, lams: np.ndarray, scaling: str) -> np.ndarray:
    """The intercept and weights, by split, term and λ; NaN where they are in doubt."""
    s = spectrum.singular
    largest = s[:, :1]
    dropped = (s <= DOUBTFUL[0] * largest) & (lams == 0)
    damped = np.where(dropped, np.inf, s * s + lams)
    weights = spectrum.directions @ (s * spectrum.projected / damped)
    weights[:, 0] += spectrum.mean_y
    doubt = damped.min(axis=1, keepdims=True) < (DOUBTFUL[1] * largest) ** 2
    if scaling == "none":  # a small singular value may be a small term, not a dependent one
        doubt |= dropped.any(axis=1, keepdims=True)
    return np.where(doubt, np.nan, weights)
