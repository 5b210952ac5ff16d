"""Ridge for every degree and λ, from one reduction of each split's rows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from bvwidget.core import limits
from bvwidget.core.evaluation.progress import checkpoint
from bvwidget.core.evaluation.status import OK
from bvwidget.core.model.inputs import Inputs
from bvwidget.core.model.prediction import Prediction
from bvwidget.core.model.solver import Models, Settings, Solver
from bvwidget.core.splitting.splits import Split
from bvwidget.families.polynomial.design import BLOCK_CELLS, TermSolver, top_degree
from bvwidget.families.polynomial.qr import (
    QRFactors,
    reduce_alone,
    reduce_together,
)
from bvwidget.families.polynomial.shared_qr import reduce_shared
from bvwidget.families.polynomial.weights import by_cholesky, by_spectrum, centred, cutoff, spectrum

#: From about this many rows, splits share their QR factorisations.
SHARING_ROWS = 500
#: The most numbers in the R factors of one group of splits.
GROUP_CELLS = 500_000
#: With over CHOLESKY_TERMS terms and at most CHOLESKY_LAMS values of λ, a Cholesky factor for each
#: λ beats one SVD for all.
CHOLESKY_TERMS, CHOLESKY_LAMS = 16, 4


class RidgeSolver(TermSolver):
    shares = ("degree", "lam")

    def is_quick(self, rows: int) -> bool:
        return min(rows, self.terms()) <= 1_000

    def check(self, settings: Settings, rows: int) -> None:
        super().check(settings, rows)
        terms = self.terms(max(params["degree"] for params in settings))
        way_out = "Lower the degree, or set max_rows."
        limits.require(rows * terms, limits.TERM_CELLS, "rows × terms", way_out)
        held = min(rows, 9 * terms) * terms
        limits.require(held, limits.HELD_CELLS, "rows × terms in one block", way_out)

    def squared_errors(self, splits: Sequence[Split], settings: Settings) -> np.ndarray | None:
        by_degree = _by_degree(settings)
        errors: list[np.ndarray] = []
        for group in self._groups(splits, max(*by_degree, top_degree(self.numbers))):
            checkpoint(sum(part.shape[2] for part in errors) / len(splits))
            factors, weights = self._solve(group, by_degree)
            sides = factors.predicted_train, factors.validation
            with np.errstate(over="ignore"):
                sums = np.array([((R @ weights) ** 2).sum(axis=1) for R in sides])
            errors.append((sums / factors.rows[..., None]).transpose(0, 2, 1))
        return np.concatenate(errors, axis=2)

    def fit(self, split: Split, settings: Settings) -> Models:
        factors, (weights,) = self._solve([split], _by_degree(settings))
        weights[0] += factors.level
        shift, scale = factors.shift[:, 0], factors.scale[:, 0]
        degree = max(params["degree"] for params in settings)
        doubtful = np.flatnonzero(np.isnan(weights[0])).tolist()
        others = self._plain().fit(split, [settings[i] for i in doubtful]) if doubtful else None

        def predict(X: np.ndarray) -> Prediction:
            design = self.design(X.T, shift, scale, degree)
            values = weights[: len(design)].T @ design
            if others is not None:
                values[doubtful] = others.predict(X).values
            return Prediction(values)

        return Models(predict, [OK] * len(settings))

    def _plain(self) -> Solver:
        """Return the scikit-learn solver, on C-ordered rows, which round as the pipeline's do."""
        inputs = self.inputs
        return Solver(self.family, Inputs(inputs.data, inputs.features, inputs.cache))

    def _shares(self, split: Split, degree: int) -> bool:
        rows = len(split.train) + 4 * len(split.validation)  # as if the split were whole
        return not self.inputs.scored and rows >= 2 * max(SHARING_ROWS, 2 * self.terms(degree))

    def _groups(self, splits: Sequence[Split], degree: int) -> Iterator[Sequence[Split]]:
        """Runs of splits that are solved as one array."""
        if self.inputs.scored:  # each split has scores of its own
            size = 1
        elif self._shares(splits[-1], degree):
            size = GROUP_CELLS // self.terms(degree) ** 2
        else:
            longest = max(max(len(split.train), len(split.validation)) for split in splits)
            size = BLOCK_CELLS // (longest * self.terms(degree))
        size = max(1, size)
        return (splits[start : start + size] for start in range(0, len(splits), size))

    def _reduce(self, splits: Sequence[Split], degree: int) -> QRFactors:
        if self._shares(splits[-1], degree):
            return reduce_shared(self, splits, degree)
        if len(splits) > 1:
            return reduce_together(self, splits, degree)
        return reduce_alone(self, splits[0], degree)

    def _solve(
        self, splits: Sequence[Split], by_degree: dict[int, dict[int, float]]
    ) -> tuple[QRFactors, np.ndarray]:
        """Return R and weights by split, column and setting. y's is −1, so R·w are residuals."""
        cache, top = self.inputs.cache, max(by_degree)
        key = "factors", tuple(split.key for split in splits)
        factors = cache.get(key)
        if factors is None or factors.degree < top:
            factors = cache.put(key, self._reduce(splits, top))
        settings = sum(map(len, by_degree.values()))
        weights = np.zeros((len(splits), factors.train.shape[2], settings))
        weights[:, -1] = -1
        for degree, lams in by_degree.items():
            found = self._weights(key, factors, degree, np.array(list(lams.values())))
            weights[:, : found.shape[1], list(lams)] = found
        return factors, weights

    def _weights(self, key: tuple, factors: QRFactors, degree: int, lams: np.ndarray) -> np.ndarray:
        key = *key, factors.degree, degree  # a spectrum holds for these very factors only
        known = self.inputs.cache.get(key)
        if known is None:
            problem = centred(self, factors, degree)
            if self.terms(degree) > CHOLESKY_TERMS and len(lams) <= CHOLESKY_LAMS:
                found = by_cholesky(problem, lams)
                if found is not None:
                    return found
            known = self.inputs.cache.put(key, spectrum(problem))
        return by_spectrum(
            known, lams, self.inputs.data.scaling != "none", cutoff(self.inputs, degree)
        )


def _by_degree(settings: Settings) -> dict[int, dict[int, float]]:
    """For each degree, the λ of each setting that has it."""
    by_degree: dict[int, dict[int, float]] = defaultdict(dict)
    for i, params in enumerate(settings):
        by_degree[params["degree"]][i] = params["lam"]
    return by_degree
