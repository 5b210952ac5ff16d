"""What a split is, and the orders that rows are drawn in."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bvwidget.core.data.target import Target


@dataclass(frozen=True)
class Folds:
    """Shuffled k-fold, repeated, and stratified for classes."""

    folds: int
    repeats: int = 1

    def __str__(self) -> str:
        return f"{self.folds} folds" + (f" × {self.repeats}" if self.repeats > 1 else "")


@dataclass(frozen=True, eq=False)
class Split:
    """Row positions in X. Within one engine, equal keys mean equal rows."""

    train: np.ndarray
    validation: np.ndarray
    key: Hashable
    #: For a training subset: the key of the full split, and of the shuffle that it is a prefix of.
    whole: Hashable = None
    order: Hashable = None
    #: Whether its training rows are a bootstrap resample.
    is_resample: bool = False
    #: A split with the same training rows and more validation rows, whose fits serve this one.
    within: Split | None = None


def mixed(rows: np.ndarray, target: Target, rng: np.random.Generator) -> np.ndarray:
    """Shuffle the rows so that every prefix is stratified, and the first few hold every class."""
    if not target.has_classes:
        return rng.permutation(rows)
    rows, sizes = by_class(rng.permutation(rows), target)
    rank = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    place = np.where(rank == 0, 0, (rank + 0.5) / np.repeat(sizes, sizes))
    return rows[np.argsort(place + 1e-9 * rng.random(len(rows)))]


def by_class(rows: np.ndarray, target: Target) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows sorted by class, and the classes' sizes.

    Classes come in the order that they are met, so that their names change no split.
    """
    met = pd.factorize(target.values[rows])[0].astype(np.int16)
    return rows[np.argsort(met, kind="stable")], np.bincount(met)


def without(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """`rows` less `others`, in the same order."""
    return rows[~np.isin(rows, others, kind="table")] if len(others) else rows


def evenly(count: int, most: int) -> np.ndarray:
    """Return at most `most` evenly spaced indices from 0 to `count` − 1."""
    return np.arange(min(count, most)) * count // max(1, min(count, most))


def thinned(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[evenly(len(rows), most)]


def sampled(rows: np.ndarray, most: int) -> np.ndarray:
    """Return a seeded sample in the original order. A stride could alias with periodic rows."""
    if len(rows) <= most:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), most, replace=False))]
