"""Reducing each row once, however many splits and subsets hold it.

Each split z-scores by its own training rows, so no two have the same terms. But the terms of one
scaling are a triangular change of basis away from those of another. So rows are reduced in one
common basis, where the R's of folds and of nested subsets can be stacked, and only R is moved to
each split's own basis. The common basis cancels out: nothing leaks through it.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import partial, reduce

import numpy as np

from bvwidget.core.data.encoding import median
from bvwidget.core.splitting.splits import Split
from bvwidget.families.polynomial.design import TermSolver
from bvwidget.families.polynomial.qr import (
    QRFactors,
    blocks,
    extended,
    r_factor,
    reduce_alone,
)
from bvwidget.families.polynomial.shared_encoding import SharedEncoding
from bvwidget.families.polynomial.terms import rebasing

#: A split whose change of basis would magnify rounding by more than this is reduced by itself.
MOST_MAGNIFIED = 100


def reduce_shared(solver: TermSolver, splits: Sequence[Split], degree: int) -> QRFactors:
    """Return the QR factors of splits with many more rows than terms, sharing work among them."""
    common = _CommonBasis(solver, degree)
    folds = splits if _are_folds(splits) else ()
    own = partial(common.encoding.for_split, level=common.level)
    train = _stacked([own(common.train(s, folds), s, s.train) for s in splits])
    validation = _stacked([own(common.validation(s), s, s.validation) for s in splits])
    rows = np.array([(len(split.train), len(split.validation)) for split in splits]).T
    level = np.full(len(splits), common.level)
    shift, scale = (np.tile(part[:, None], len(splits)) for part in (common.shift, common.scale))
    if solver.inputs.data.scaling != "standard" or not solver.numbers:
        return QRFactors(degree, train, validation, rows, shift, scale, level)

    first = solver.first_term
    columns = train[:, :, first : first + solver.numbers]
    terms = np.r_[0, first : solver.terms(degree)]
    mean = (columns[:, 0] / train[:, 0, :1]).T
    with np.errstate(all="ignore"):
        factor = np.sqrt(rows[0] / (columns[:, 1:] ** 2).sum(axis=1).T)
        M = rebasing(factor, -mean * factor, degree)
        reach = np.linalg.norm(train[..., terms], axis=1)[:, None] @ np.abs(M)
        for side in train, validation:
            side[..., terms] = side[..., terms] @ M
        sound = reach[:, 0] <= MOST_MAGNIFIED * np.linalg.norm(train[..., terms], axis=1)
        shift, scale = shift + mean / scale, scale * factor
    for j in np.flatnonzero(~(sound.all(axis=1) & (factor < MOST_MAGNIFIED).all(axis=0))).tolist():
        alone = reduce_alone(solver, splits[j], degree)
        for side, own_side in (train, alone.train), (validation, alone.validation):
            side[j] = _stacked([own_side[0]], side.shape[1])
        shift[:, j], scale[:, j], level[j] = alone.shift[:, 0], alone.scale[:, 0], alone.level[0]
    return QRFactors(degree, train, validation, rows, shift, scale, level)


class _CommonBasis:
    def __init__(self, solver: TermSolver, degree: int) -> None:
        self._solver, self._degree = solver, degree
        sample = solver.inputs.table.sample
        X = np.ascontiguousarray(solver.inputs.take(sample)[:, : solver.numbers].T)
        if solver.inputs.filled:
            X = np.where(np.isnan(X), np.array([median(column) for column in X])[:, None], X)
        self.shift, scale = solver.scaler(X.mean(axis=1), X.var(axis=1), len(sample))
        self.scale, self.level = np.where(scale, scale, 1), solver.target.values[sample].mean()
        self.encoding = SharedEncoding(solver, degree, self.shift, self.scale)
        self._terms = solver.terms(degree)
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
        solver, rows = self._solver, self.encoding.shared(rows)
        if not len(rows):
            return np.zeros((1, self._terms + 1)) if R is None else R
        parts = blocks(solver, rows, self.encoding.encode, self.level, self._terms)
        return r_factor(solver, parts, self.shift, self.scale, self._degree, R)

    def _kept(self, key: Hashable, compute: Callable[[], np.ndarray]) -> np.ndarray:
        """Return R from the cache, cut down from a higher degree if need be, or compute it."""
        inputs, terms = self._solver.inputs, self._terms
        key = self.encoding.keeps_missing_apart, key
        R = inputs.cache.get(key)
        if R is None or R.shape[1] <= terms:
            return inputs.cache.put(key, compute())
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


def _stacked(factors: list[np.ndarray], height: int = 0) -> np.ndarray:
    """Stack R factors in one array, padded with rows of zeros, which change nothing."""
    stack = np.zeros((len(factors), height or max(map(len, factors)), factors[0].shape[1]))
    for place, R in zip(stack, factors, strict=True):
        place[: len(R)] = R
    return stack
