"""The ways to seal a test set and to split the other rows, behind one interface."""

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import PredefinedSplit, TimeSeriesSplit

from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.errors import InputError
from bvwidget.core.formatting import count
from bvwidget.core.knob import is_number, whole
from bvwidget.core.splitting.cv import HOLDOUT, read_positions, share_name
from bvwidget.core.splitting.groups import Groups
from bvwidget.core.splitting.splits import Folds, Split, by_class, mixed, without
from bvwidget.core.splitting.splitting import Splitting

FEWEST_ROWS = 5
#: By default: up to this many rows, 5 folds three times over; up to the next, once; then a holdout.
REPEATED_ROWS, FOLDED_ROWS = 1_000, 100_000

Pairs = list[tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True, eq=False)
class Pool:
    """The rows to share out."""

    target: Target
    groups: Groups
    rows: np.ndarray


@dataclass(frozen=True, eq=False)
class Unsealed(Pool):
    """Those outside the test set, or a sample of them."""

    test: np.ndarray
    #: How many there are in all, with the test rows.
    total: int
    rng: np.random.Generator
    seeds: tuple[int, ...]

    @property
    def share(self) -> float:
        return (self.total - len(self.test)) / self.total

    def leaders(self) -> np.ndarray:
        """A row for each group, if there are enough to split."""
        if len(self.rows) < FEWEST_ROWS:
            raise InputError(
                f"Too few rows: {len(self.rows)} with a target outside the test set, and "
                f"splitting needs {FEWEST_ROWS}. Add rows"
                + (", or use test_size=0." if len(self.test) else ".")
            )
        leaders = self.groups.leaders(self.rows)
        if len(leaders) < 2:
            raise InputError(
                "There is only one group outside the test set, so nothing is left to validate "
                "on. Use finer groups, or test_size=0."
            )
        return leaders

    def sides(self, train: np.ndarray, validation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From leaders to rows."""
        train, validation = (self.groups.members(side, self.rows) for side in (train, validation))
        return mixed(train, self.target, self.rng), np.sort(validation)

    def among(self, pairs: Pairs) -> Pairs:
        return [(a[np.isin(a, self.rows)], b[np.isin(b, self.rows)]) for a, b in pairs]

    def splitting(self, pairs: Pairs, description: str, ours: bool) -> Splitting:
        if not pairs or not all(len(train) and len(validation) for train, validation in pairs):
            raise InputError(
                "cv leaves a split with no training rows or no validation rows. "
                "Give each side at least one row that has a target."
            )
        for pair in () if ours else pairs:
            self.groups.require_apart(*pair, "cv", "Use a number of folds, or GroupKFold.")
        splits = tuple(Split(*pair, key=j) for j, pair in enumerate(pairs))
        return Splitting(splits, self.rows, self.target, self.seeds, description, ours)


class Scheme(ABC):
    #: Whether changing to it seals another test set.
    chooses_test_set: ClassVar[bool] = False
    #: Whether a slow family may use only some of its rows.
    may_be_sampled: ClassVar[bool] = True

    def test_set(self, pool: Pool, test_size: Any, test_rows: Any, seed: int) -> np.ndarray:
        rows, groups = pool.rows, pool.groups
        if test_rows is not None:
            given = read_positions(test_rows, len(pool.target.values), "test_rows")
            test = np.intersect1d(given, rows)
            groups.require_apart(test, without(rows, test), "test_rows", "Seal whole groups.")
            return test
        if not (is_number(test_size) and 0 <= test_size < 1):
            raise InputError(
                f"test_size must be a share from 0 up to 1, such as 0.2; got {test_size!r}."
            )
        return (
            self._seal(pool, max(1, round(test_size * len(rows))), seed) if test_size else rows[:0]
        )

    def split(
        self, pool: Pool, test: np.ndarray, max_rows: Any, seeds: tuple[int, ...]
    ) -> Splitting:
        """Split the rows that are not test rows, or a sample of `max_rows` of them."""
        rows, rng, sample = without(pool.rows, test), np.random.default_rng(seeds), None
        if max_rows is not None and len(rows) > whole(FEWEST_ROWS)("max_rows", max_rows):
            sample = int(max_rows)
            rows = np.sort(mixed(rows, pool.target, rng)[:sample])
        unsealed = Unsealed(pool.target, pool.groups, rows, test, len(pool.rows), rng, seeds)
        return replace(self._split(unsealed), sample=sample)

    def check(self, table: Table) -> None:  # noqa: B027
        """Refuse a table that cannot be split in this way."""

    def _seal(self, pool: Pool, size: int, seed: int) -> np.ndarray:
        order = mixed(pool.groups.leaders(pool.rows), pool.target, np.random.default_rng([seed, 0]))
        return pool.groups.tail(order, pool.rows, size)

    @abstractmethod
    def _split(self, pool: Unsealed) -> Splitting: ...


class BySize(Scheme):
    def _split(self, pool: Unsealed) -> Splitting:
        if len(pool.rows) > FOLDED_ROWS:
            # A sample of one split would be too small to judge by, so slow families take five.
            return replace(Holdout(HOLDOUT * min(1, pool.share / 0.75))._split(pool), draws=5)
        units = len(pool.leaders())
        repeats = 3 if len(pool.rows) <= REPEATED_ROWS and units > 5 else 1
        return Folded(Folds(min(5, units), repeats))._split(pool)


@dataclass(frozen=True)
class Folded(Scheme):
    cv: Folds

    def _split(self, pool: Unsealed) -> Splitting:
        leaders, folds, pairs = pool.leaders(), self.cv.folds, []
        if folds > len(leaders):
            units = count(len(leaders), "row" if leaders is pool.rows else "group")
            raise InputError(
                f"cv={folds} asks for more folds than the {units} outside the test set. "
                "Use fewer folds."
            )
        for _ in range(self.cv.repeats):
            order = pool.rng.permutation(leaders)
            if pool.target.has_classes:  # dealt out class by class, like cards
                order = by_class(order, pool.target)[0]
            hands = [slice(fold, None, folds) for fold in range(folds)]
            pairs += [pool.sides(np.delete(order, hand), order[hand]) for hand in hands]
        return pool.splitting(pairs, str(self.cv), ours=True)


@dataclass(frozen=True)
class Holdout(Scheme):
    #: Of all the rows.
    share: float

    def _split(self, pool: Unsealed) -> Splitting:
        leaders, size = pool.leaders(), max(1, round(self.share / pool.share * len(pool.rows)))
        if len(pool.rows) - size < 2:
            raise InputError(
                f"cv={self.share:g} and a test share of {1 - pool.share:.2g} leave too few rows "
                "to train on. Make cv or test_size smaller."
            )
        order = mixed(leaders, pool.target, pool.rng)
        last = pool.groups.last(order, pool.rows, size)
        name = share_name(self.share, len(pool.test), pool.total)
        return pool.splitting([pool.sides(order[:-last], order[-last:])], name, ours=True)


@dataclass(frozen=True)
class Listed(Scheme):
    pairs: Pairs

    chooses_test_set, may_be_sampled = True, False

    def _seal(self, pool: Pool, size: int, seed: int) -> np.ndarray:
        return pool.rows[:0]

    def _split(self, pool: Unsealed) -> Splitting:
        sealed = [side[np.isin(side, pool.test)] for pair in self.pairs for side in pair]
        if len(shared := np.concatenate(sealed)):
            raise InputError(
                f"Row {shared.min()} is in both cv and test_rows. Test rows must stay out of "
                "every split: take them out of cv."
            )
        pairs = pool.among(self.pairs)
        splitting = pool.splitting(pairs, f"{count(len(pairs), 'split')} as given", ours=False)
        if len(pairs) == 1:
            return replace(splitting, rows=pairs[0][0])
        trained = np.bincount(np.concatenate([train for train, _ in pairs]))
        return replace(splitting, rows=np.flatnonzero(trained))


@dataclass(frozen=True)
class BySplitter(Scheme):
    cv: Any

    def _split(self, pool: Unsealed) -> Splitting:
        pool.leaders()
        pairs = self._pairs(pool)
        name = f"{type(self.cv).__name__}, {count(len(pairs), 'split')}"
        return pool.splitting(pairs, name, ours=False)

    def _pairs(self, pool: Unsealed) -> Pairs:
        if isinstance(self.cv, PredefinedSplit):  # its positions refer to the whole of X
            return pool.among(list(self.cv.split()))
        cv, rows, codes = copy.deepcopy(self.cv), pool.rows, pool.groups.codes
        if getattr(cv, "random_state", 0) is None:
            cv.random_state = int(pool.rng.integers(2**31))
        grouped = {} if codes is None else {"groups": codes[rows]}
        try:
            made = cv.split(rows[:, None], pool.target.values[rows], **grouped)
            return [(rows[train], rows[validation]) for train, validation in made]
        except ValueError as error:
            raise InputError(f"cv={cv!r} cannot split these rows: {error} Change cv.") from None


class InTime(BySplitter):
    chooses_test_set = True

    def check(self, table: Table) -> None:
        dates = [column for column in table.columns if column.is_date and not column.left_out]
        steps = [np.diff(table.values[table.sample, table.positions[c.name]]) for c in dates]
        if dates and not any((step < 0).sum() <= 0.1 * (step > 0).sum() for step in steps):
            falling = [c.name for c, s in zip(dates, steps, strict=True) if not (s > 0).any()]
            if falling:
                raise InputError(
                    f"TimeSeriesSplit takes the first rows as the oldest, but {falling[0]!r} runs "
                    "from new to old. Sort the table by it."
                )

    def _seal(self, pool: Pool, size: int, seed: int) -> np.ndarray:
        return pool.groups.tail(pool.groups.leaders(pool.rows), pool.rows, size)

    def _split(self, pool: Unsealed) -> Splitting:
        if len(pool.test) and pool.test[0] < pool.rows[-1]:
            raise InputError(
                "With TimeSeriesSplit the test rows must be the last ones, or the model would "
                "be trained on their future. Leave out test_rows and groups, or sort the table."
            )
        return replace(super()._split(pool), in_time=True)


def scheme_of(cv: Any) -> Scheme:
    """For the `cv` option, as `read_cv` gives it."""
    match cv:
        case None:
            return BySize()
        case Folds():
            return Folded(cv)
        case float():
            return Holdout(cv)
        case list():
            return Listed(cv)
        case TimeSeriesSplit():
            return InTime(cv)
    return BySplitter(cv)
