"""The ways to choose a test set and to split the other rows, behind one interface."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import PredefinedSplit, TimeSeriesSplit

from bvwidget.core import limits
from bvwidget.core.data.target import Target
from bvwidget.core.errors import InputError
from bvwidget.core.formatting import count
from bvwidget.core.model.knob import is_number, whole
from bvwidget.core.splitting.cv import HOLDOUT, read_positions, share_name
from bvwidget.core.splitting.groups import Groups
from bvwidget.core.splitting.splits import Folds, Split, by_class, mixed, without
from bvwidget.core.splitting.splitting import Splitting

FEWEST_ROWS = 5
#: The default cv is 5 folds × 3 up to REPEATED_ROWS rows, 5 folds up to FOLDED_ROWS, and then a
#: holdout.
REPEATED_ROWS, FOLDED_ROWS = 1_000, 100_000
#: A holdout is already used above SINGLE_ROWS rows, given SINGLE_UNITS groups and as many rows in
#: each of two classes.
SINGLE_ROWS, SINGLE_UNITS = 10_000, 400
REPEATED = Folds(5, 3)

Pairs = list[tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True, eq=False)
class Pool:
    """The rows to divide into training, validation and test sets."""

    target: Target
    groups: Groups
    rows: np.ndarray
    #: If the rows have an order in time: each one's rank in it.
    times: Groups | None = field(default=None, kw_only=True)

    def by_time(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows in time order, and their times. Without times, the table's order."""
        if self.times is None or self.times.codes is None:
            return self.rows, self.rows
        rows = self.rows[np.argsort(self.times.codes[self.rows], kind="stable")]
        return rows, self.times.codes[rows]


@dataclass(frozen=True, eq=False)
class NonTestPool(Pool):
    """The rows outside the test set, or a sample of them."""

    test: np.ndarray
    #: The number of rows before sampling, test rows included.
    total: int
    rng: np.random.Generator
    seeds: tuple[int, ...]

    @property
    def share(self) -> float:
        return (self.total - len(self.test)) / self.total

    def leaders(self) -> np.ndarray:
        """Return one row for each group, or raise if there are too few to split."""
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
        """Expand each side's group leaders to all their rows, with the training rows shuffled."""
        train, validation = (self.groups.members(side, self.rows) for side in (train, validation))
        return mixed(train, self.target, self.rng), np.sort(validation)

    def among(self, pairs: Pairs) -> Pairs:
        if len(self.rows) == len(self.target.values):
            return pairs
        is_in = np.zeros(len(self.target.values), dtype=bool)
        is_in[self.rows] = True
        return [(a[is_in[a]], b[is_in[b]]) for a, b in pairs]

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
    #: Whether switching to this scheme draws a new test set.
    chooses_test_set: ClassVar[bool] = False
    #: Whether a slow family may use only some of its rows.
    may_be_sampled: ClassVar[bool] = True
    #: Whether we assign the rows, rather than the user's splitter or list.
    is_ours: ClassVar[bool] = True
    goes_forward: ClassVar[bool] = False

    @property
    def needs_groups(self) -> bool:
        return False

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
        size = max(1, round(test_size * len(rows)))
        return self._choose_test_rows(pool, size, seed) if test_size else rows[:0]

    def split(
        self, pool: Pool, test: np.ndarray, max_rows: Any, seeds: tuple[int, ...]
    ) -> Splitting:
        """Split the rows that are not test rows, or a sample of `max_rows` of them."""
        rows, rng, sample = without(pool.rows, test), np.random.default_rng(seeds), None
        if max_rows is not None and len(rows) > whole(FEWEST_ROWS)("max_rows", max_rows):
            sample = int(max_rows)
            rows = np.sort(mixed(rows, pool.target, rng)[:sample])
        non_test = NonTestPool(
            pool.target, pool.groups, rows, test, len(pool.rows), rng, seeds, times=pool.times
        )
        splitting = self._split(non_test)
        by = "" if pool.groups.codes is None else f" by {pool.groups.name}"
        is_random, description = splitting.ours or splitting.is_random, splitting.description + by
        return replace(splitting, sample=sample, description=description, is_random=is_random)

    def _choose_test_rows(self, pool: Pool, size: int, seed: int) -> np.ndarray:
        order = mixed(pool.groups.leaders(pool.rows), pool.target, np.random.default_rng([seed, 0]))
        return pool.groups.tail(order, pool.rows, size)

    @abstractmethod
    def _split(self, pool: NonTestPool) -> Splitting: ...


class BySize(Scheme):
    def _split(self, pool: NonTestPool) -> Splitting:
        units = len(pool.leaders())
        rarer = np.sort(pool.target.counts(pool.rows))[-2] if pool.target.has_classes else units
        if len(pool.rows) > (SINGLE_ROWS if min(units, rarer) >= SINGLE_UNITS else FOLDED_ROWS):
            return Holdout(HOLDOUT * min(1, pool.share / 0.75))._split(pool)
        if len(pool.rows) <= REPEATED_ROWS and units > 5:
            return replace(Folded(REPEATED)._split(pool), folds=REPEATED.folds)
        return Folded(Folds(min(5, units)))._split(pool)


@dataclass(frozen=True)
class Folded(Scheme):
    cv: Folds

    def _split(self, pool: NonTestPool) -> Splitting:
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
            held_out = [slice(fold, None, folds) for fold in range(folds)]
            pairs += [pool.sides(np.delete(order, held), order[held]) for held in held_out]
        return pool.splitting(pairs, str(self.cv), ours=True)


@dataclass(frozen=True)
class Holdout(Scheme):
    #: The validation share of all rows, test rows included.
    share: float

    def _split(self, pool: NonTestPool) -> Splitting:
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

    chooses_test_set, may_be_sampled, is_ours = True, False, False

    def _choose_test_rows(self, pool: Pool, size: int, seed: int) -> np.ndarray:
        return pool.rows[:0]

    def _split(self, pool: NonTestPool) -> Splitting:
        sides = [side for pair in self.pairs for side in pair] if len(pool.test) else [pool.test]
        if len(shared := np.concatenate([side[np.isin(side, pool.test)] for side in sides])):
            raise InputError(
                f"Row {shared.min()} is in both cv and test_rows. Test rows must stay out of "
                "every split: take them out of cv."
            )
        pairs = pool.among(self.pairs)
        splitting = pool.splitting(pairs, f"{count(len(pairs), 'split')} as given", ours=False)
        if len(pairs) == 1:
            return replace(splitting, rows=pairs[0][0])
        trained = np.zeros(len(pool.target.values), dtype=bool)
        for train, _ in pairs:
            trained[train] = True
        return replace(splitting, rows=np.flatnonzero(trained))


@dataclass(frozen=True)
class BySplitter(Scheme):
    cv: Any

    is_ours = False

    @property
    def needs_groups(self) -> bool:
        return "Group" in type(self.cv).__name__

    def _split(self, pool: NonTestPool) -> Splitting:
        pool.leaders()
        pairs = self._pairs(pool)
        name = f"{type(self.cv).__name__}, {count(len(pairs), 'split')}"
        shuffles = hasattr(self.cv, "random_state") and getattr(self.cv, "shuffle", True)
        return replace(pool.splitting(pairs, name, ours=False), is_random=shuffles)

    def _pairs(self, pool: NonTestPool) -> Pairs:
        cv = copy.deepcopy(self.cv)
        if getattr(cv, "random_state", 0) is None:
            cv.random_state = int(pool.rng.integers(2**31))
        most, pairs = max(limits.SPLITS, limits.SPLIT_ROWS // len(pool.rows)), []
        try:
            for pair in _splits_of(cv, pool):
                pairs.append(pair)
                if len(pairs) == 1 and hasattr(cv, "get_n_splits") and "Leave" in type(cv).__name__:
                    total = cv.get_n_splits(pool.rows, None, **_groups_of(pool, pool.rows))
                    limits.require(total, most, "splits of these rows", "Use a number of folds.")
                limits.require(len(pairs), most, "splits of these rows", "Use fewer.")
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"cv={cv!r} cannot split these rows: {error} Change cv.") from None
        return pairs


class Predefined(BySplitter):
    """A PredefinedSplit. Its positions cover the whole of X, so no test set is drawn."""

    chooses_test_set, may_be_sampled = True, False

    def _choose_test_rows(self, pool: Pool, size: int, seed: int) -> np.ndarray:
        return pool.rows[:0]

    def _pairs(self, pool: NonTestPool) -> Pairs:
        return pool.among(list(self.cv.split()))


class InTime(Scheme):
    """Splits that validate on later rows than they train on. Equal times stay on one side."""

    chooses_test_set, goes_forward = True, True

    def _choose_test_rows(self, pool: Pool, size: int, seed: int) -> np.ndarray:
        if pool.times is None:
            return pool.groups.tail(pool.groups.leaders(pool.rows), pool.rows, size)
        rows, times = pool.by_time()
        return pool.times.tail(rows[np.unique(times, return_index=True)[1]], pool.rows, size)

    def _split(self, pool: NonTestPool) -> Splitting:
        pool.leaders()
        times = np.arange(len(pool.target.values)) if pool.times is None else pool.times.codes
        assert times is not None
        if len(pool.test) and times[pool.test].min() < times[pool.rows].max():
            raise InputError(
                "The test rows must be the last ones in time, or the model would be trained on "
                "their future. Leave out test_rows and groups, or sort the table."
            )
        pairs, name = self._forward(pool)
        if pool.times is not None:  # rows without a time are only trained on
            pairs = [(train, held[times[held] > 0]) for train, held in pairs if times[held].any()]
        pairs = [(train[times[train] < times[held].min()], held) for train, held in pairs]
        name += "" if pool.times is None else f" in {pool.times.name}"
        pool.groups.require_apart(pool.rows, pool.test, "time", "Give groups or time, not both.")
        return replace(pool.splitting(pairs, name, ours=False), in_time=True)

    @abstractmethod
    def _forward(self, pool: NonTestPool) -> tuple[Pairs, str]: ...


@dataclass(frozen=True)
class Forward(InTime):
    """Expanding-window splits. By default there are four, each validated on a fifth of the rows."""

    cv: Folds | float | None

    def _forward(self, pool: NonTestPool) -> tuple[Pairs, str]:
        rows, times = pool.by_time()
        if isinstance(self.cv, float):
            folds, size = 1, round(self.cv / pool.share * len(rows))
        else:
            folds = 4 if self.cv is None else self.cv.folds
            size = int(np.count_nonzero(times)) // (folds + 1)
        starts = np.clip(len(rows) - size * np.arange(1, folds + 1), 0, len(rows) - 1)
        cuts = [*sorted(set(np.searchsorted(times, times[starts]).tolist()) - {0}), len(rows)]
        pairs = [(rows[:start], rows[start:end]) for start, end in pairwise(cuts)]
        return pairs, f"{count(len(pairs), 'split')} forward"


class ForwardSplitter(InTime, BySplitter):
    def _forward(self, pool: NonTestPool) -> tuple[Pairs, str]:
        pairs = self._pairs(pool)
        return pairs, f"{type(self.cv).__name__}, {count(len(pairs), 'split')}"


def scheme_of(cv: Any, pool: Pool | None = None) -> Scheme:
    """Return the scheme for a `cv` from `read_cv`. A pool with times makes it go forward."""
    in_time = pool is not None and pool.times is not None
    if cv is None or isinstance(cv, Folds | float):
        if in_time:
            return Forward(cv)
        return BySize() if cv is None else Folded(cv) if isinstance(cv, Folds) else Holdout(cv)
    is_fixed = isinstance(cv, list | PredefinedSplit)
    if isinstance(cv, TimeSeriesSplit) or (pool and not is_fixed and _goes_forward(cv, pool)):
        return ForwardSplitter(cv)
    if in_time:
        raise InputError(
            "time= needs splits that go forward, and this cv is not such. Use a number of folds "
            "or TimeSeriesSplit, or leave out time."
        )
    return Listed(cv) if isinstance(cv, list) else Predefined(cv) if is_fixed else BySplitter(cv)


def _groups_of(pool: Pool, rows: np.ndarray) -> dict[str, np.ndarray]:
    return {} if pool.groups.codes is None else {"groups": pool.groups.codes[rows]}


def _splits_of(cv: Any, pool: Pool) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    rows = pool.by_time()[0]
    made = cv.split(rows[:, None], pool.target.values[rows], **_groups_of(pool, rows))
    return ((rows[train], rows[validation]) for train, validation in made)


def _goes_forward(cv: Any, pool: Pool) -> bool:
    """Whether a custom splitter always validates on later rows than it trains on."""
    if type(cv).__module__.startswith("sklearn."):
        return False
    try:
        pairs = islice(_splits_of(copy.deepcopy(cv), replace(pool, times=None)), limits.SPLITS)
        return all(train.max() < validation.min() for train, validation in pairs)
    except ValueError:  # it is reported when the rows are split
        return False
