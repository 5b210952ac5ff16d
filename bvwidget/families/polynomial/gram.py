"""Ridge on hundreds of one-hot columns, from the normal equations.

Their Gram matrix only counts pairs of categories, so it is exact and cheap, where a QR and an SVD
would grind through all the zeros. Solving with it squares the condition number, so each solution
is refined against the rows themselves, and one that is still in doubt is left as NaN.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve, eigh, lapack, solve_triangular
from scipy.sparse import csr_array

from bvwidget.core.evaluation.progress import checkpoint
from bvwidget.core.splitting.splits import Split
from bvwidget.families.polynomial.design import TermSolver
from bvwidget.families.polynomial.terms import count_terms, expand
from bvwidget.families.polynomial.weights import DOUBTFUL

#: From this many one-hot columns; and up to this many numbers in the rows, which are held whole.
FEWEST_COLUMNS, MOST_CELLS = 400, 30_000_000
#: The worst condition numbers that refining makes up for, with a penalty and without.
PENALISED_CONDITION, CONDITION = 1e11, 1e9
#: Up to this many λ, a Cholesky factor for each beats one eigendecomposition for all.
CHOLESKY_LAMS = 10
#: Above this share of ones, dense products beat sparse ones.
DENSE, BLOCK_ROWS = 0.05, 2_000

Inverse = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Design:
    """A = ([one_hot, terms] − means) · scale, which is never formed."""

    one_hot: csr_array
    #: Centred already.
    terms: np.ndarray
    means: np.ndarray
    scale: np.ndarray

    def times(self, weights: np.ndarray) -> np.ndarray:
        slopes, first = weights * self.scale[:, None], self.one_hot.shape[1]
        product = self.one_hot @ slopes[:first] + self.terms @ slopes[first:]
        return product - product.mean(axis=0)

    def transposed_times(self, rows: np.ndarray) -> np.ndarray:
        rows = rows - rows.mean(axis=0)
        return np.vstack([self.one_hot.T @ rows, self.terms.T @ rows]) * self.scale[:, None]

    def gram(self) -> np.ndarray:
        rows, first = self.one_hot.shape
        gram = np.zeros((len(self.scale), len(self.scale)))
        _count_pairs(self.one_hot, gram[:first, :first])
        gram[:first, :first] -= np.outer(rows * self.means[:first], self.means[:first])
        gram[:first, first:] = self.one_hot.T @ self.terms
        gram[first:, :first] = gram[:first, first:].T
        gram[first:, first:] = self.terms.T @ self.terms
        gram *= self.scale
        gram *= self.scale[:, None]
        return gram

    def leading(self, columns: int) -> "Design":
        terms = self.terms[:, : columns - self.one_hot.shape[1]]
        return Design(self.one_hot, terms, self.means[:columns], self.scale[:columns])


def suits(solver: TermSolver, split: Split, degree: int) -> bool:
    rows = len(split.train)
    held = rows * (len(solver.inputs.categories) + count_terms(solver.numbers, degree))
    is_wide = solver.first_term > FEWEST_COLUMNS
    return is_wide and solver.terms(degree) <= 3 * rows and held <= MOST_CELLS


def solve(
    solver: TermSolver, split: Split, by_degree: dict[int, dict[int, float]]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The scaler's shift and scale, and the weights by term and setting."""
    shift, scale, whole = _design(solver, split, max(by_degree))
    y = solver.target.values[split.train]
    gram, b = whole.gram(), (y - y.mean())[:, None]
    weights = np.zeros((1 + len(gram), sum(map(len, by_degree.values()))))
    for degree, lams in by_degree.items():
        end = solver.terms(degree) - 1
        A = whole.leading(end)
        slopes = _weights(A, gram[:end, :end], b, np.array([*lams.values()])) * A.scale[:, None]
        weights[: 1 + end, list(lams)] = np.vstack([y.mean() - A.means @ slopes, slopes])
    return shift, scale, weights


def _design(solver: TermSolver, split: Split, degree: int) -> tuple[np.ndarray, np.ndarray, Design]:
    X, encoding = solver.inputs.take(split.train), solver.inputs.encoding(split)
    rows, numbers = len(X), encoding.filled(X).T
    places = (encoding.places(X) - solver.numbers).astype(np.int32)
    starts = np.arange(0, places.size + 1, places.shape[1], dtype=np.int32)
    shape = rows, solver.first_term - 1
    one_hot = csr_array((np.ones(places.size), places.ravel(), starts), shape=shape)
    shift, scale = solver.scaler(numbers.mean(axis=1), numbers.var(axis=1), rows)
    terms = np.empty((count_terms(solver.numbers, degree), rows))
    expand(np.ascontiguousarray((numbers - shift[:, None]) * scale[:, None]), degree, terms)
    shares = one_hot.sum(axis=0) / rows
    means = np.r_[shares, terms.mean(axis=1)]
    variances = np.r_[shares * (1 - shares), terms.var(axis=1)]
    terms -= terms.mean(axis=1, keepdims=True)
    return shift, scale, Design(one_hot, terms.T, means, solver.term_scale(means, variances, rows))


def _count_pairs(one_hot: csr_array, counts: np.ndarray) -> None:
    rows, columns = one_hot.shape
    if one_hot.nnz < DENSE * rows * columns:
        counts += (one_hot.T @ one_hot).toarray()
        return
    for start in range(0, rows, BLOCK_ROWS):
        checkpoint()
        block = one_hot[start : start + BLOCK_ROWS].astype(np.float32).toarray()  # exact
        counts += block.T @ block


def _weights(A: Design, gram: np.ndarray, b: np.ndarray, lams: np.ndarray) -> np.ndarray:
    weights, size = np.full((len(gram), len(lams)), np.nan), float(np.linalg.norm(gram, 1))
    if (lams == 0).any() and (inverse := _pseudo_inverse(A, gram, size)):
        weights[:, lams == 0] = _refined(A, b, np.zeros(1), inverse)
    sound = np.flatnonzero(lams * PENALISED_CONDITION > size)
    if len(sound) > CHOLESKY_LAMS:
        checkpoint()
        values, V = eigh(gram, driver="evd", check_finite=False)
        damped = values[:, None] + lams[sound]
        weights[:, sound] = _refined(A, b, lams[sound], lambda g: V @ (V.T @ g / damped))
        return weights
    for i in sound:
        checkpoint()
        weights[:, [i]] = _refined(A, b, lams[[i]], _inverse(gram, lams[i]))
    return weights


def _refined(A: Design, b: np.ndarray, lams: np.ndarray, inverse: Inverse) -> np.ndarray:
    weights = np.zeros((len(A.scale), len(lams)))
    for _ in range(3):  # each pass removes the rounding of the one before
        weights += inverse(A.transposed_times(b - A.times(weights)) - lams * weights)
    return weights


def _inverse(gram: np.ndarray, lam: float) -> Inverse:
    damped = gram.copy().T
    damped[np.diag_indices(len(gram))] += lam
    factor = cho_factor(damped, overwrite_a=True, check_finite=False)
    return lambda g: cho_solve(factor, g, check_finite=False)


def _pseudo_inverse(A: Design, gram: np.ndarray, size: float) -> Inverse | None:
    """For the shortest of the best weights, as each column's categories sum to one.

    Pivoting parts the columns into free ones, and dependent ones that equal free · M.
    """
    packed, pivots, rank, _ = lapack.dpstrf(gram.T, tol=gram.diagonal().max() / CONDITION)
    if not rank:
        return None
    free, dependent = pivots[:rank] - 1, pivots[rank:] - 1
    R = np.asfortranarray(packed[:rank, :rank])
    if lapack.dpocon(R, size)[0] < 1 / PENALISED_CONDITION:
        return None
    M = solve_triangular(R, packed[:rank, rank:], check_finite=False)

    def on_free(g: np.ndarray) -> np.ndarray:
        weights = np.zeros_like(g)
        weights[free] = cho_solve((R, False), g[free], check_finite=False)
        return weights

    # The Gram matrix cannot tell a dependent column from one that nearly is. The rows can.
    probe = np.zeros((len(gram), 1))
    probe[dependent] = np.random.default_rng(0).normal(size=(len(dependent), 1))
    for _ in range(3):
        probe -= on_free(A.transposed_times(A.times(probe)))
    if np.linalg.norm(A.times(probe)) > DOUBTFUL[0] * np.sqrt(size) * np.linalg.norm(probe):
        return None
    if not len(dependent):
        return on_free
    spread = _inverse(M.T @ M, 1)

    def shortest(g: np.ndarray) -> np.ndarray:
        weights = on_free(g)
        weights[dependent] = spread(M.T @ weights[free])
        weights[free] -= M @ weights[dependent]
        return weights

    return shortest
