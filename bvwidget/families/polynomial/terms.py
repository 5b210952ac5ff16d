"""Polynomial terms: which are used, and building them quickly.

Terms are ordered by degree, so those of a lower degree are always a leading part.
"""

from collections import Counter
from functools import lru_cache
from itertools import combinations_with_replacement, product
from math import comb, prod

import numpy as np

#: Cross terms stop at the highest degree that has no more terms than this.
BUDGET = 200
EPS = np.finfo(float).eps


@lru_cache(maxsize=256)
def cross_degree(columns: int, degree: int) -> int:
    """The highest degree, up to this one, that has all of its terms."""
    cross = 1
    while cross < degree and comb(columns + cross + 1, columns) - 1 <= BUDGET:
        cross += 1
    return cross


@lru_cache(maxsize=256)
def count_terms(columns: int, degree: int) -> int:
    cross = cross_degree(columns, degree)
    return comb(columns + cross, columns) - 1 + columns * (degree - cross)


def expand(Z: np.ndarray, degree: int, out: np.ndarray) -> None:
    """Write the terms of Z (columns on the first axis) along the first axis of `out`."""
    columns, cross = len(Z), cross_degree(len(Z), degree)
    out[:columns] = Z
    # The terms of the last degree that start with column j or later are out[starts[j]:end].
    starts, end = list(range(columns)), columns
    for _ in range(cross - 1):
        here = end
        for j in range(columns):
            lower, starts[j] = out[starts[j] : end], here
            here += len(lower)
            np.multiply(lower, Z[j], out=out[starts[j] : here])
        end = here
    power = out[starts] if cross < degree else Z
    for _ in range(degree - cross):
        power = np.multiply(power, Z, out=out[end : end + columns])
        end += columns


def rebasing(factor: np.ndarray, offset: np.ndarray, degree: int) -> np.ndarray:
    """Return, by column, the triangular M with [1, terms(factor·z + offset)] = [1, terms(z)]·M.

    By the binomial theorem, (a·z + b)^α = Σ C(α, β)·a^β·b^(α−β)·z^β over the β ≤ α, and a^β is
    itself a term, of the vector a.
    """
    part, term, rest, ways = _binomials(len(factor), degree)
    powers = np.ones((1 + count_terms(len(factor), degree), 2, factor.shape[1]))
    expand(np.stack([factor, offset], axis=1), degree, powers[1:])
    M = np.zeros((factor.shape[1], len(powers), len(powers)))
    M[:, part, term] = ways * (powers[part, 0] * powers[rest, 1]).T
    return M


@lru_cache(maxsize=64)
def _binomials(columns: int, degree: int) -> np.ndarray:
    """The positions of β, α and α − β, and C(α, β). A term is a sorted tuple of its columns."""
    cross = cross_degree(columns, degree)
    terms = [t for d in range(cross + 1) for t in combinations_with_replacement(range(columns), d)]
    terms += [(j,) * d for d in range(cross + 1, degree + 1) for j in range(columns)]
    position = {term: i for i, term in enumerate(terms)}
    entries = []
    for term in terms:
        choices = [
            [((j,) * k, (j,) * (power - k), comb(power, k)) for k in range(power + 1)]
            for j, power in Counter(term).items()
        ]
        for choice in product(*choices):
            part = tuple(j for factor in choice for j in factor[0])
            rest = tuple(j for factor in choice for j in factor[1])
            ways = prod(factor[2] for factor in choice)
            entries.append((position[part], position[term], position[rest], ways))
    return np.array(entries).T


def spread(variance: np.ndarray, mean: np.ndarray, rows: np.ndarray | int) -> np.ndarray:
    """The standard deviation, or infinity where StandardScaler would call a column constant.

    Dividing by it makes such a column exactly 0, so that it takes no part in the fit.
    """
    return np.where(variance <= (rows * mean * EPS) ** 2, np.inf, np.sqrt(variance))
