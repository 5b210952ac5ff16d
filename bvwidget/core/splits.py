"""Which rows are sealed for the test, and how the others are split."""

import copy
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit

from bvwidget.core.knob import is_number, whole
from bvwidget.core.target import Target
from bvwidget.core.words import count

HOLDOUT = 0.2
FEWEST_ROWS = 5
#: By default: up to this many rows, 5 folds three times over; up to the next, once; then a holdout.
REPEATED_ROWS, FOLDED_ROWS = 1_000, 100_000

Pairs = list[tuple[np.ndarray, np.ndarray]]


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
    #: For a subset: the key of its whole split, and of the order whose first rows it trains on.
    whole: Hashable = None
    order: Hashable = None


@dataclass(frozen=True, eq=False)
class Splitting:
    splits: tuple[Split, ...]
    #: The rows that the model for the test set is fitted on.
    rows: np.ndarray
    description: str
    #: Whether we made the splits, in which case each one's training rows are in `mixed` order.
    ours: bool


def mixed(rows: np.ndarray, target: Target, rng: np.random.Generator) -> np.ndarray:
    """The rows shuffled so that any first few hold every class, each in its proportion."""
    rows = rng.permutation(rows)
    if not target.has_classes:
        return rows
    rows = rows[np.argsort(target.values[rows], kind="stable")]
    sizes = target.counts(rows)
    rank = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    place = np.where(rank == 0, 0, (rank + 0.5) / np.repeat(sizes, sizes))
    return rows[np.argsort(place + 1e-9 * rng.random(len(rows)))]


def without(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """`rows` less `others`, in the same order."""
    return rows[~np.isin(rows, others, kind="table")] if len(others) else rows


def read_cv(cv: Any, size: int) -> Any:
    """The `cv` option as None, Folds, a share, a splitter or a list of position arrays."""
    if cv is None or isinstance(cv, Folds):
        return cv
    if isinstance(cv, str):
        if cv == "holdout":
            return HOLDOUT
    elif is_number(cv):
        if 0 < cv < 1:
            return float(cv)
        if cv >= 2 and cv % 1 == 0:
            return Folds(int(cv))
    elif hasattr(cv, "split"):
        return cv
    elif np.iterable(cv):
        pairs = list(cv)
        if pairs and all(hasattr(pair, "__len__") and len(pair) == 2 for pair in pairs):
            return [(_positions(a, size, "cv"), _positions(b, size, "cv")) for a, b in pairs]
    raise ValueError(
        "cv must be a number of folds (2 or more), a validation share between 0 and 1, "
        f"'holdout', a splitter, or a list of (train, validation) rows; got {cv!r:.80}."
    )


def _positions(given: Any, size: int, argument: str) -> np.ndarray:
    rows = np.array(given)
    if rows.dtype == bool and rows.shape == (size,):
        return np.flatnonzero(rows)
    if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu"):
        raise ValueError(f"{argument} must hold lists of row positions; got {given!r:.80}.")
    outside = rows[(rows < 0) | (rows >= size)]
    if len(outside):
        raise ValueError(
            f"{argument} names row {outside[0]}, but X has rows 0 to {size - 1}. "
            "Give positions, not index labels."
        )
    return rows.astype(np.intp)


def seal(target: Target, cv: Any, test_size: Any, test_rows: Any, seed: int) -> np.ndarray:
    """The positions of the test rows."""
    if test_rows is not None:
        named = _positions(test_rows, len(target.values), "test_rows")
        return np.intersect1d(named, target.rows)
    if not (is_number(test_size) and 0 <= test_size < 1):
        raise ValueError(
            f"test_size must be a share from 0 up to 1, such as 0.2; got {test_size!r}."
        )
    if isinstance(cv, list) or test_size == 0:
        return target.rows[:0]
    size = max(1, round(test_size * len(target.rows)))
    return np.sort(mixed(target.rows, target, np.random.default_rng([seed, 0]))[-size:])


def split(
    target: Target, cv: Any, test: np.ndarray, max_rows: int | None, rng: np.random.Generator
) -> Splitting:
    """Split the rows that are not test rows, or a sample of `max_rows` of them."""
    rows = without(target.rows, test)
    unsealed = len(rows) / len(target.rows)
    if max_rows is not None and len(rows) > whole(FEWEST_ROWS)("max_rows", max_rows):
        rows = np.sort(mixed(rows, target, rng)[: int(max_rows)])
    if isinstance(cv, list):
        pairs = _as_given(cv, rows, test)
        trained = [train for train, _ in pairs]
        rows = trained[0] if len(pairs) == 1 else np.unique(np.concatenate(trained))
        return _splitting(pairs, rows, f"{count(len(pairs), 'split')} as given", ours=False)
    if len(rows) < FEWEST_ROWS:
        raise ValueError(
            f"Too few rows: {len(rows)} with a target outside the test set, and splitting needs "
            f"{FEWEST_ROWS}. Add rows" + (", or use test_size=0." if len(test) else ".")
        )
    if cv is None:
        repeats = 3 if len(rows) <= REPEATED_ROWS else 1
        cv = Folds(5, repeats) if len(rows) <= FOLDED_ROWS else HOLDOUT * min(1, unsealed / 0.8)
    if isinstance(cv, Folds):
        return _splitting(_folds(cv, rows, target, rng), rows, str(cv), ours=True)
    if isinstance(cv, float):
        pairs = _holdout(cv, unsealed, rows, target, rng)
        return _splitting(pairs, rows, share_name(cv, len(test), len(target.rows)), ours=True)
    return _splitting(_by_splitter(cv, rows, target, rng), rows, type(cv).__name__, ours=False)


def share_name(validation: float, test_rows: int, rows: int) -> str:
    """A single split by its shares of all rows, such as '60/20/20 split'."""
    if test_rows and abs(validation * rows / (rows - test_rows) - 0.3) < 1e-9:
        return "70/30 beside the test set"
    # Whole rows make the test share a little more or less than the round one that was asked for.
    asked = (share for share in range(0, 100, 5) if round(share / 100 * rows) == test_rows)
    sealed = next(asked, round(100 * test_rows / rows))
    shares = [100 - round(100 * validation) - sealed, round(100 * validation), sealed]
    return "/".join(map(str, shares[: 3 if test_rows else 2])) + " split"


def _splitting(pairs: Pairs, rows: np.ndarray, description: str, ours: bool) -> Splitting:
    if not pairs or not all(len(train) and len(validation) for train, validation in pairs):
        raise ValueError(
            "cv leaves a split with no training rows or no validation rows. "
            "Give each side at least one row that has a target."
        )
    splits = tuple(Split(*pair, key=j) for j, pair in enumerate(pairs))
    return Splitting(splits, rows, description, ours)


def _as_given(pairs: Pairs, rows: np.ndarray, test: np.ndarray) -> Pairs:
    named = np.concatenate([side for pair in pairs for side in pair])
    shared = np.intersect1d(named, test)
    if len(shared):
        raise ValueError(
            f"Row {shared[0]} is in both cv and test_rows. Test rows must stay out of every "
            "split: take them out of cv."
        )
    return [(a[np.isin(a, rows)], b[np.isin(b, rows)]) for a, b in pairs]


def _folds(cv: Folds, rows: np.ndarray, target: Target, rng: np.random.Generator) -> Pairs:
    if cv.folds > len(rows):
        raise ValueError(
            f"cv={cv.folds} asks for more folds than the {len(rows)} rows outside the test set. "
            "Use fewer folds."
        )
    pairs = []
    for _ in range(cv.repeats):
        order = rng.permutation(rows)
        if target.has_classes:  # dealt out class by class, like cards
            order = order[np.argsort(target.values[order], kind="stable")]
        for fold in range(cv.folds):
            train = np.delete(order, slice(fold, None, cv.folds))
            train = mixed(train, target, rng)
            pairs.append((train, np.sort(order[fold :: cv.folds])))
    return pairs


def _holdout(
    share: float, unsealed: float, rows: np.ndarray, target: Target, rng: np.random.Generator
) -> Pairs:
    size = max(1, round(share / unsealed * len(rows)))
    if len(rows) - size < 2:
        raise ValueError(
            f"cv={share:g} and a test share of {1 - unsealed:.2g} leave too few rows to train "
            "on. Make cv or test_size smaller."
        )
    order = mixed(rows, target, rng)
    return [(order[:-size], np.sort(order[-size:]))]


def _by_splitter(cv: Any, rows: np.ndarray, target: Target, rng: np.random.Generator) -> Pairs:
    if isinstance(cv, PredefinedSplit):  # its positions refer to the whole of X
        return _as_given(read_cv(cv.split(), len(target.values)), rows, rows[:0])
    cv = copy.deepcopy(cv)
    if getattr(cv, "random_state", 0) is None:
        cv.random_state = int(rng.integers(2**31))
    try:
        return [(rows[a], rows[b]) for a, b in cv.split(rows[:, None], target.values[rows])]
    except ValueError as error:
        raise ValueError(f"cv={cv!r} cannot split these rows: {error} Choose another cv.") from None
