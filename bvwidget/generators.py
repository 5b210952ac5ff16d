"""Processes whose truth is known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax


@dataclass(frozen=True)
class Curve:
    """y = f(x) + normal noise, with x from −3 to 3."""

    function: Callable[[np.ndarray], np.ndarray]
    noise: float

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        X = _evenly_spread(rows, rng)
        return X, self.mean(X)[:, 0] + self.noise * rng.normal(size=rows)

    def mean(self, X: np.ndarray) -> np.ndarray:
        return self.function(X)


@dataclass(frozen=True)
class Plane:
    """y = X·weights + normal noise, with standard normal columns."""

    weights: tuple[float, ...]
    noise: float

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        X = rng.normal(size=(rows, len(self.weights)))
        return X, self.mean(X)[:, 0] + self.noise * rng.normal(size=rows)

    def mean(self, X: np.ndarray) -> np.ndarray:
        return X @ np.array(self.weights)[:, None]


@dataclass(frozen=True)
class Readings:
    """y = f(mean of the columns) + normal noise. Each column is the same x, off by up to 1."""

    function: Callable[[np.ndarray], np.ndarray]
    columns: int
    noise: float

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        X = _evenly_spread(rows, rng) + rng.uniform(-1, 1, (rows, self.columns))
        return X, self.mean(X)[:, 0] + self.noise * rng.normal(size=rows)

    def mean(self, X: np.ndarray) -> np.ndarray:
        return self.function(X.mean(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Shapes:
    """Each class is a set of places in the plane; a row is one of them, plus normal noise."""

    #: As complex numbers, by class and place.
    places: np.ndarray
    noise: float
    #: Of each class; equal if left out.
    shares: tuple[float, ...] = ()

    def draw(self, rows: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        along = (rng.permutation(rows) + rng.random()) / rows
        y = np.searchsorted(np.cumsum(self._shares())[:-1], along)
        centres = self.places[y, rng.integers(self.places.shape[1], size=rows)]
        return _plane(centres) + self.noise * rng.normal(size=(rows, 2)), y

    def mean(self, X: np.ndarray) -> np.ndarray:
        """By Bayes' rule."""
        distances = cdist(X, _plane(self.places.ravel()), "sqeuclidean")
        near = softmax(distances / (-2 * max(self.noise, 1e-3) ** 2), axis=1)
        weighted = near.reshape(len(X), *self.places.shape).sum(axis=2) * self._shares()
        return weighted / weighted.sum(axis=1, keepdims=True)

    def _shares(self) -> np.ndarray:
        return np.array(self.shares or [1 / len(self.places)] * len(self.places))


def _evenly_spread(rows: int, rng: np.random.Generator) -> np.ndarray:
    """Return a column with one value in each equal part of −3 to 3, in random order."""
    return 6 * (rng.permutation(rows) + rng.random(rows))[:, None] / rows - 3


def _plane(points: np.ndarray) -> np.ndarray:
    return np.column_stack([points.real, points.imag])
