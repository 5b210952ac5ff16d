"""Splitting the rows outside the test set as the `cv` option says."""

import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.model_selection import PredefinedSplit, TimeSeriesSplit

from bvwidget.core.data.target import Target
from bvwidget.core.errors import InputError
from bvwidget.core.formatting import count
from bvwidget.core.knob import whole
from bvwidget.core.splitting.cv import HOLDOUT, share_name
from bvwidget.core.splitting.groups import Groups
from bvwidget.core.splitting.splits import Folds, Split, Splitting, by_class, mixed, without

FEWEST_ROWS = 5
#: By default: up to this many rows, 5 folds three times over; up to the next, once; then a holdout.
REPEATED_ROWS, FOLDED_ROWS = 1_000, 100_000

Pairs = list[tuple[np.ndarray, np.ndarray]]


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
            raise InputError(
                f"Too few rows: {len(rows)} with a target outside the test set, and splitting "
                f"needs {FEWEST_ROWS}. Add rows"
                + (", or use test_size=0." if len(self.test) else ".")
            )
        leaders = self.groups.leaders(rows)
        if len(leaders) < 2:
            raise InputError(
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
        name = f"{type(cv).__name__}, {count(len(pairs), 'split')}"
        splitting = self._checked(pairs, rows, name, False)
        return replace(splitting, in_time=isinstance(cv, TimeSeriesSplit))

    def _checked(self, pairs: Pairs, rows: np.ndarray, description: str, ours: bool) -> Splitting:
        if not pairs or not all(len(train) and len(validation) for train, validation in pairs):
            raise InputError(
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
            raise InputError(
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
            raise InputError(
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
            raise InputError(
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
            raise InputError(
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
            raise InputError(f"cv={cv!r} cannot split these rows: {error} Change cv.") from None


def _among(pairs: Pairs, rows: np.ndarray) -> Pairs:
    return [(train[np.isin(train, rows)], held[np.isin(held, rows)]) for train, held in pairs]
