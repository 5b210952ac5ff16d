"""Polynomial terms: which are used, and building them quickly.

Terms are ordered by degree, so those of a lower degree are always a leading part.
"""

from functools import lru_cache
from math import comb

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


def spread(variance: np.ndarray, mean: np.ndarray, rows: np.ndarray | int) -> np.ndarray:
    """The standard deviation, or infinity where StandardScaler would call a column constant.

    Dividing by it makes such a column exactly 0, so that it takes no part in the fit.
    """
    return np.where(variance <= (rows * mean * EPS) ** 2, np.inf, np.sqrt(variance))
