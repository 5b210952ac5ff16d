"""Reducing each row once, however many splits and subsets hold it.

Each split z-scores by its own training rows, so no two have the same terms. But the terms of one
scaling are a triangular change of basis away from those of another. So rows are reduced in one
common basis, where the R's of folds and of nested subsets can be stacked, and only R is moved to
each split's own basis. The common basis cancels out: nothing leaks through it.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import reduce

import numpy as np

from bvwidget.core.splits import Split
from bvwidget.families.polynomial.design import TermSolver
from bvwidget.families.polynomial.terms import rebasing
from bvwidget.families.polynomial.triangles import (
    Triangles,
    extended,
    parts,
    reduce_alone,
    triangle,
)

#: A split whose change of basis would magnify rounding by more than this is reduced by itself.
MOST_MAGNIFIED = 100


def reduce_shared(solver: TermSolver, splits: Sequence[Split], degree: int) -> Triangles:
    """For plain inputs with many more rows than terms."""
    common = _CommonBasis(solver, degree)
    folds = splits if _are_folds(splits) else ()
    train = _stacked([common.train(split, folds) for split in splits])
    validation = _stacked([common.validation(split) for split in splits])
    rows = np.array([(len(split.train), len(split.validation)) for split in splits]).T
    level = np.full(len(splits), common.level)
    shift, scale = (np.tile(part[:, None], len(splits)) for part in (common.shift, common.scale))
    if solver.family.scaling != "standard":
        return Triangles(degree, train, validation, rows, shift, scale, level)

    columns = train[:, :, 1 : 1 + solver.numbers]
    mean = (columns[:, 0] / train[:, 0, :1]).T
    with np.errstate(all="ignore"):
        factor = np.sqrt(rows[0] / (columns[:, 1:] ** 2).sum(axis=1).T)
        M = rebasing(factor, -mean * factor, degree)
        reach = np.linalg.norm(train[..., :-1], axis=1)[:, None] @ np.abs(M)
        for side in train, validation:
            side[..., :-1] = side[..., :-1] @ M
        sound = reach[:, 0] <= MOST_MAGNIFIED * np.linalg.norm(train[..., :-1], axis=1)
        shift, scale = shift + mean / scale, scale * factor
    for j in np.flatnonzero(~(sound.all(axis=1) & (factor < MOST_MAGNIFIED).all(axis=0))).tolist():
        alone = reduce_alone(solver, splits[j], degree)
        train[j], validation[j] = _stacked([alone.train[0], alone.validation[0]])
        shift[:, j], scale[:, j], level[j] = alone.shift[:, 0], alone.scale[:, 0], alone.level[0]
    return Triangles(degree, train, validation, rows, shift, scale, level)


class _CommonBasis:
    def __init__(self, solver: TermSolver, degree: int) -> None:
        self._solver, self._degree = solver, degree
        sample = solver.family.table.sample
        X = np.ascontiguousarray(solver.inputs.take(sample).T)
        self.shift, scale = solver.scaler(X.mean(axis=1), X.var(axis=1), len(sample))
        self.scale, self.level = np.where(scale, scale, 1), solver.target.values[sample].mean()
        self._longest: dict[Hashable, tuple[int, np.ndarray]] = {}

    def validation(self, split: Split) -> np.ndarray:
        key = "validation", split.key if split.whole is None else split.whole
        return self._kept(key, lambda: self._add(None, split.validation))

    def train(self, split: Split, folds: Sequence[Split]) -> np.ndarray:
        if folds:
            others = (self.validation(fold).copy() for fold in folds if fold is not split)
            return self._kept(("train", split.key), lambda: reduce(extended, others))
        order = split.key if split.whole is None else split.whole, split.order
        done, R = self._longest.get(order, (0, None))
        if done >= len(split.train):
            done, R = 0, None
        R = self._kept(("train", split.key), lambda: self._add(R, split.train[done:]))
        self._longest[order] = len(split.train), R
        return R

    def _add(self, R: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
        solver = self._solver
        blocks = (
            (solver.inputs.take(rows[part]).T, solver.target.values[rows[part]] - self.level)
            for part in parts(len(rows), solver.terms(self._degree))
        )
        return triangle(solver, blocks, self.shift, self.scale, self._degree, R)

    def _kept(self, key: Hashable, compute: Callable[[], np.ndarray]) -> np.ndarray:
        """R from the cache, where that of a higher degree serves too."""
        cache, terms = self._solver.inputs.cache, self._solver.terms(self._degree)
        R = cache.get((self._solver.inputs.features, key))
        if R is None or R.shape[1] <= terms:
            return cache.put((self._solver.inputs.features, key), compute())
        if R.shape[1] == terms + 1:
            return R
        lower = R[: terms + 1, np.r_[:terms, -1]]
        lower[terms:, -1] = np.linalg.norm(R[terms:, -1])
        return lower


def _are_folds(splits: Sequence[Split]) -> bool:
    """Whether each split trains on exactly the validation rows of the others."""
    total = sum(len(split.validation) for split in splits)
    if any(len(split.train) + len(split.validation) != total for split in splits):
        return False
    rows = np.bincount(np.concatenate([split.validation for split in splits]))
    sides = (np.concatenate([split.train, split.validation]) for split in splits)
    return all(np.array_equal(np.bincount(both), rows) for both in sides)


def _stacked(triangles: list[np.ndarray]) -> np.ndarray:
    """Square triangles in one array; rows of zeros change nothing."""
    side = triangles[0].shape[1]
    stack = np.zeros((len(triangles), side, side))
    for place, R in zip(stack, triangles, strict=True):
        place[: len(R)] = R
    return stack
