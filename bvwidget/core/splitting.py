"""Sealing the test rows, and splitting the others as the `cv` option says."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit, TimeSeriesSplit

from bvwidget.core.groups import Groups
from bvwidget.core.knob import is_number, whole
from bvwidget.core.splits import Folds, Split, Splitting, by_class, mixed, without
from bvwidget.core.target import Target
from bvwidget.core.words import count

HOLDOUT = 0.2
FEWEST_ROWS = 5
#: By default: up to this many rows, 5 folds three times over; up to the next, once; then a holdout.
REPEATED_ROWS, FOLDED_ROWS = 1_000, 100_000

Pairs = list[tuple[np.ndarray, np.ndarray]]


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


def seal(
    target: Target, groups: Groups, cv: Any, test_size: Any, test_rows: Any, seed: int
) -> np.ndarray:
    """The positions of the test rows."""
    rows = target.rows
    if test_rows is not None:
        test = np.intersect1d(_positions(test_rows, len(target.values), "test_rows"), rows)
        groups.require_apart(test, without(rows, test), "test_rows", "Seal whole groups.")
        return test
    if not (is_number(test_size) and 0 <= test_size < 1):
        raise ValueError(
            f"test_size must be a share from 0 up to 1, such as 0.2; got {test_size!r}."
        )
    if isinstance(cv, list) or test_size == 0:
        return rows[:0]
    leaders = groups.leaders(rows)
    if not isinstance(cv, TimeSeriesSplit):  # whose test set is the tail
        leaders = mixed(leaders, target, np.random.default_rng([seed, 0]))
    last = groups.last(leaders, rows, max(1, round(test_size * len(rows))))
    return np.sort(groups.members(leaders[-last:], rows))


def share_name(validation: float, test_rows: int, rows: int) -> str:
    """A single split by its shares of all rows, such as '60/20/20 split'."""
    if test_rows and abs(validation * rows / (rows - test_rows) - 0.3) < 1e-9:
        return "70/30 beside the test set"
    # Whole rows make the test share a little more or less than the round one that was asked for.
    asked = (share for share in range(0, 100, 5) if round(share / 100 * rows) == test_rows)
    sealed = next(asked, round(100 * test_rows / rows))
    shares = [100 - round(100 * validation) - sealed, round(100 * validation), sealed]
    return "/".join(map(str, shares[: 3 if test_rows else 2])) + " split"


@dataclass(frozen=True, eq=False)
class Splitter:
    target: Target
    groups: Groups
    test: np.ndarray
    rng: np.random.Generator

    def split(self, cv: Any, max_rows: int | None) -> Splitting:
        """Split the rows that are not test rows, or a sample of `max_rows` of them."""
        rows = without(self.target.rows, self.test)
        unsealed = len(rows) / len(self.target.rows)
        if max_rows is not None and len(rows) > whole(FEWEST_ROWS)("max_rows", max_rows):
            rows = np.sort(mixed(rows, self.target, self.rng)[: int(max_rows)])
        if isinstance(cv, list):
            self._require_sealed(cv)
            pairs = _among(cv, rows)
            trained = [train for train, _ in pairs]
            rows = trained[0] if len(pairs) == 1 else np.unique(np.concatenate(trained))
            return self._checked(pairs, rows, f"{count(len(pairs), 'split')} as given", False)
        if len(rows) < FEWEST_ROWS:
            raise ValueError(
                f"Too few rows: {len(rows)} with a target outside the test set, and splitting "
                f"needs {FEWEST_ROWS}. Add rows"
                + (", or use test_size=0." if len(self.test) else ".")
            )
        leaders = self.groups.leaders(rows)
        if len(leaders) < 2:
            raise ValueError(
                "There is only one group outside the test set, so nothing is left to validate "
                "on. Use finer groups, or test_size=0."
            )
        if cv is None and len(rows) > FOLDED_ROWS:
            cv = HOLDOUT * min(1, unsealed / 0.75)
        elif cv is None:
            repeats = 3 if len(rows) <= REPEATED_ROWS and len(leaders) > 5 else 1
            cv = Folds(min(5, len(leaders)), repeats)
        if isinstance(cv, Folds):
            return self._checked(self._folds(cv, leaders, rows), rows, str(cv), True)
        if isinstance(cv, float):
            name = share_name(cv, len(self.test), len(self.target.rows))
            return self._checked(self._holdout(cv, unsealed, leaders, rows), rows, name, True)
        pairs = self._by_splitter(cv, rows)
        return self._checked(
            pairs, rows, f"{type(cv).__name__}, {count(len(pairs), 'split')}", False
        )

    def _checked(self, pairs: Pairs, rows: np.ndarray, description: str, ours: bool) -> Splitting:
        if not pairs or not all(len(train) and len(validation) for train, validation in pairs):
            raise ValueError(
                "cv leaves a split with no training rows or no validation rows. "
                "Give each side at least one row that has a target."
            )
        for pair in () if ours else pairs:
            self.groups.require_apart(*pair, "cv", "Use a number of folds, or GroupKFold.")
        splits = tuple(Split(*pair, key=j) for j, pair in enumerate(pairs))
        return Splitting(splits, rows, description, ours)

    def _require_sealed(self, pairs: Pairs) -> None:
        shared = np.intersect1d(
            np.concatenate([side for pair in pairs for side in pair]), self.test
        )
        if len(shared):
            raise ValueError(
                f"Row {shared[0]} is in both cv and test_rows. Test rows must stay out of every "
                "split: take them out of cv."
            )

    def _pair(self, train: np.ndarray, validation: np.ndarray, rows: np.ndarray) -> tuple:
        """From leaders to rows."""
        train, validation = (self.groups.members(side, rows) for side in (train, validation))
        return mixed(train, self.target, self.rng), np.sort(validation)

    def _folds(self, cv: Folds, leaders: np.ndarray, rows: np.ndarray) -> Pairs:
        if cv.folds > len(leaders):
            units = count(len(leaders), "row" if leaders is rows else "group")
            raise ValueError(
                f"cv={cv.folds} asks for more folds than the {units} outside the test set. "
                "Use fewer folds."
            )
        pairs = []
        for _ in range(cv.repeats):
            order = self.rng.permutation(leaders)
            if self.target.has_classes:  # dealt out class by class, like cards
                order = by_class(order, self.target)[0]
            folds = [slice(fold, None, cv.folds) for fold in range(cv.folds)]
            pairs += [self._pair(np.delete(order, fold), order[fold], rows) for fold in folds]
        return pairs

    def _holdout(
        self, share: float, unsealed: float, leaders: np.ndarray, rows: np.ndarray
    ) -> Pairs:
        size = max(1, round(share / unsealed * len(rows)))
        if len(rows) - size < 2:
            raise ValueError(
                f"cv={share:g} and a test share of {1 - unsealed:.2g} leave too few rows to "
                "train on. Make cv or test_size smaller."
            )
        order = mixed(leaders, self.target, self.rng)
        last = self.groups.last(order, rows, size)
        return [self._pair(order[:-last], order[-last:], rows)]

    def _by_splitter(self, cv: Any, rows: np.ndarray) -> Pairs:
        if isinstance(cv, PredefinedSplit):  # its positions refer to the whole of X
            return _among(list(cv.split()), rows)
        if isinstance(cv, TimeSeriesSplit) and len(self.test) and self.test[0] < rows[-1]:
            raise ValueError(
                "With TimeSeriesSplit the test rows must be the last ones, or the model would "
                "be trained on their future. Leave out test_rows and groups, or sort the table."
            )
        cv = copy.deepcopy(cv)
        if getattr(cv, "random_state", 0) is None:
            cv.random_state = int(self.rng.integers(2**31))
        grouped = {} if self.groups.codes is None else {"groups": self.groups.codes[rows]}
        try:
            made = cv.split(rows[:, None], self.target.values[rows], **grouped)
            return [(rows[train], rows[validation]) for train, validation in made]
        except ValueError as error:
            raise ValueError(f"cv={cv!r} cannot split these rows: {error} Change cv.") from None


def _among(pairs: Pairs, rows: np.ndarray) -> Pairs:
    return [(train[np.isin(train, rows)], held[np.isin(held, rows)]) for train, held in pairs]
