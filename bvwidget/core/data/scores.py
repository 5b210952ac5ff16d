"""Cross-fitted target encoding of text and high-cardinality columns.

The pipeline's own steps do the work, but on each distinct cell only once.
"""

from collections.abc import Hashable
from math import prod
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from bvwidget.core.data.column import Column
from bvwidget.core.data.prepared import Data
from bvwidget.core.data.table import Table
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.evaluation.progress import checkpoint
from bvwidget.core.steps import MOST_SCORES, CategoryScores, CrossFitted, TextScores

#: Up to this many categories are one-hot encoded, not counting the one for missing values.
MOST_ONE_HOT = 30
#: The word counts of each text column's levels. They serve every split and model.
_word_counts: WeakKeyDictionary[Table, dict[Hashable, Any]] = WeakKeyDictionary()


def is_scored(column: Column) -> bool:
    """Whether the column is target-encoded rather than one-hot encoded."""
    return column.is_text or column.distinct - column.has_missing > MOST_ONE_HOT


def count_scores(data: Data) -> int:
    """Return the most scores that one column can give."""
    classes = len(data.target.classes)
    return min(classes, MOST_SCORES) if classes > 2 else 1


def scoring_step(data: Data, column: Column) -> CrossFitted:
    """Return the unfitted step that scores the column in a pipeline."""
    target = "classes" if data.target.has_classes else data.transform or "number"
    return (TextScores if column.is_text else CategoryScores)(target, data.seed)


class Scorer:
    """Target-encodes columns from these training rows, caching the results for all models.

    In a bootstrap resample the copies of a row stay in one fold, or each would predict the others.
    """

    def __init__(
        self, data: Data, cache: Cache, rows: np.ndarray, is_resample: bool = False
    ) -> None:
        self._data, self._rows, self._is_resample = data, rows, is_resample
        self._cache = cache.scoped(("scores", data.transform, hash(rows.tobytes()), is_resample))

    def by_level(self, column: Column) -> np.ndarray:
        """Return what `transform` gives for each of the column's levels."""
        known = self._cache.get(("levels", column.name))
        return self._learn(column)[0] if known is None else known

    def out_of_fold(self, column: Column) -> np.ndarray:
        """Return what `fit_transform` gives for the training rows."""
        known = self._cache.get(("rows", column.name))
        return self._learn(column)[1] if known is None else known

    def _learn(self, column: Column) -> tuple[np.ndarray, np.ndarray]:
        checkpoint()
        data, rows, name = self._data, self._rows, column.name
        step = scoring_step(data, column)
        if not column.is_text:
            assert column.levels is not None
            step = _CountedScores(len(column.levels), step.target, data.seed)
        if data.transform:  # its values are logarithms already
            step.set_params(target="number")
        levels = _read_levels(data.table, column, step)
        codes = data.table.values[rows, data.table.positions[name]].astype(np.intp)
        ids = np.unique(rows, return_inverse=True)[1] if self._is_resample else np.arange(len(rows))
        out_of_fold = step.cross_fit(levels[codes], data.target.values[rows], ids)
        by_level = self._cache.put(("levels", name), step.scores(levels))
        return by_level, self._cache.put(("rows", name), out_of_fold)


class _CountedScores(CategoryScores):
    """A faster equivalent of TargetEncoder for integer codes, without input validation."""

    def __init__(self, levels: int, target: str, random_state: int) -> None:
        super().__init__(target, random_state)
        self.levels = levels

    def _out_of_fold(self, X: np.ndarray, Y: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Return out-of-fold scores in one pass, by subtracting each fold's sums from the total."""
        cells, shape = folds * self.levels + X[:, 0], (folds.max() + 1, self.levels)
        parts = _totals(cells, Y, prod(shape)).reshape(*shape, -1)
        means, scores = self._shrunk(parts.sum(axis=0) - parts)
        return (scores - means).reshape(prod(shape), -1).take(cells, axis=0)

    def _learn(self, X: np.ndarray, Y: np.ndarray) -> Any:
        return self._shrunk(_totals(X[:, 0], Y, self.levels))[1]

    def _shrunk(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean of all rows, and each level's mean shrunk towards it."""
        whole = totals.sum(axis=-2, keepdims=True)
        mean = whole[..., 1:] / whole[..., :1]
        return mean, (totals[..., 1:] + self.smooth * mean) / (totals[..., :1] + self.smooth)

    def _predict(self, model: Any, X: np.ndarray) -> np.ndarray:
        return model[X[:, 0]]


def _totals(codes: np.ndarray, Y: np.ndarray, size: int) -> np.ndarray:
    """Return for each code its number of rows, then the sum of each column of Y."""
    return np.array([np.bincount(codes, y, size) for y in (None, *Y.T)], dtype=float).T


def _read_levels(table: Table, column: Column, step: CrossFitted) -> Any:
    assert column.levels is not None
    if not column.is_text:  # codes are quicker to look up than names
        return step.read(np.arange(len(column.levels)))
    known = _word_counts.setdefault(table, {})
    if column.name not in known:
        counts = step.read(column.levels)  # most of its million hashes are of no word
        known[column.name] = counts[:, np.union1d(counts.indices, [0])]
    return known[column.name]
