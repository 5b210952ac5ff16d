"""A problem's splits; samples of them for slow families; and subsets for the learning curve."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from bvwidget.core.data.target import Target
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.splitting.splits import Folds, Split, mixed

#: The smallest default size is this share of the largest.
SMALLEST_SHARE = 1 / 20
#: A sample of a single split keeps this many validation rows, so that families' errors are
#: comparable.
SINGLE_VALIDATION_ROWS = 10_000


@dataclass(frozen=True, eq=False)
class Plan:
    """Splits that are scored together."""

    splits: tuple[Split, ...]
    #: Whether they all come from one split, so that uncertainty must come from the rows.
    single: bool

    @cached_property
    def key(self) -> Hashable:
        return self.single, *(split.key for split in self.splits)


@dataclass(frozen=True, eq=False)
class Splitting:
    splits: tuple[Split, ...]
    #: The rows that are split, which the model for the test set is fitted on.
    rows: np.ndarray
    target: Target
    seeds: tuple[int, ...]
    description: str
    #: Whether we shuffled the splits, in which case each one's training rows are in `mixed` order.
    ours: bool
    #: Whether each split is validated on later rows than it is trained on.
    in_time: bool = False
    #: Whether the validation rows are a random draw, and so like the training rows.
    is_random: bool = False
    #: How many rows are used, if that is only a sample.
    sample: int | None = None
    #: The number of folds, if they are repeated by default rather than by request.
    folds: int | None = None
    cache: Cache = field(default_factory=lambda: Cache(0))

    @cached_property
    def most(self) -> int:
        """The most training rows that a split has."""
        return max(len(split.train) for split in self.splits)

    @cached_property
    def unrepeated(self) -> Splitting:
        """The splitting with only the first repeat, if the repeats were our default."""
        if self.folds is None:
            return self
        repeated = Folds(self.folds, len(self.splits) // self.folds)
        description = self.description.replace(str(repeated), str(Folds(self.folds)), 1)
        return replace(self, splits=self.splits[: self.folds], description=description, folds=None)

    def sampled(self, max_rows: int | None) -> Splitting:
        """Subsample both sides of each split to `max_rows` in all. No row changes sides."""
        if max_rows is None or len(self.rows) <= max_rows:
            return self
        size = 8 * max_rows * (1 + len(self.splits))
        return self.cache.remember(
            ("sample", max_rows, len(self.splits)), lambda: self._sampled(max_rows), size
        )

    def _sampled(self, max_rows: int) -> Splitting:
        rng, share = np.random.default_rng([*self.seeds, max_rows]), max_rows / len(self.rows)

        splits, fewest = [], SINGLE_VALIDATION_ROWS if len(self.splits) == 1 else 1
        for split in self.splits:
            train = self._train(split, max(1, round(share * len(split.train))), rng)
            size = max(fewest, round(share * len(split.validation)))
            validation = self._validation(split, size, rng)
            splits.append(Split(train, validation, (max_rows, split.key, "of")))
        rows = np.sort(mixed(self.rows, self.target, rng)[:max_rows])
        return replace(self, splits=tuple(splits), rows=rows, sample=max_rows)

    def rough(self, rows: int | None) -> Splitting:
        """Return the first split alone, or `rows` of each side (of the last split, in time)."""
        one = replace(self, splits=self.splits[:1], folds=None)
        if rows is None:  # a split keeps its key only in its own place, which seeds its subsets
            return one
        split = self.splits[-1 if self.in_time else 0]

        def sample() -> Splitting:
            rng = np.random.default_rng([*self.seeds, rows])
            sides = (self._train(split, rows, rng), self._validation(split, rows, rng))
            splits = (Split(*sides, (rows, split.key, "rough")),)
            return replace(one, splits=splits, rows=np.union1d(*sides), sample=sum(map(len, sides)))

        return self.cache.remember(("rough", rows, split.key), sample, 32 * rows)

    def _train(self, split: Split, rows: int, rng: np.random.Generator) -> np.ndarray:
        """Return a sample of the training rows, in the split's own order."""
        if self.ours:
            return split.train[:rows].copy()
        return split.train[np.isin(split.train, mixed(split.train, self.target, rng)[:rows])]

    def _validation(self, split: Split, rows: int, rng: np.random.Generator) -> np.ndarray:
        return np.sort(mixed(split.validation, self.target, rng)[:rows])

    def sizes(self, count: int) -> tuple[int, ...]:
        """Return default training sizes, log-spaced from at least twice the number of classes."""
        fewest = max(2 * len(self.target.classes), min(5, self.most // 4), 2)
        low = min(max(fewest, self.most * SMALLEST_SHARE), self.most)
        steps = (low * (self.most / low) ** (i / (count - 1)) for i in range(count - 1))
        return tuple(sorted({int(float(f"{size:.2g}")) for size in steps} | {self.most}))

    def plan(self, sizes: Sequence[int], draws: int = 1, shuffle: bool = True) -> Plan:
        """Return the training subsets, ordered by size, then by draw, then by split.

        A subset is the first rows of a seeded order, so the subsets of one draw are nested.
        """
        key = "plan", self.splits[0].key, len(self.splits), tuple(sizes), draws, shuffle
        plan = self.cache.get(key)
        if plan is None:
            needed = min(sizes) < self.most
            orders = [
                self._order(j, draw) if shuffle and needed else (split.train, None)
                for draw in range(draws)
                for j, split in enumerate(self.splits)
            ]
            subsets = tuple(
                split
                if size >= len(order)
                else Split(order[:size], split.validation, (split.key, draw, size), split.key, draw)
                for size in sizes
                for split, (order, draw) in zip(self.splits * draws, orders, strict=True)
            )
            held = sum(order.nbytes for order, draw in orders if draw is not None)
            plan = Plan(subsets, single=len(self.splits) == 1)
            self.cache.put(key, plan, size=held + 400 * len(subsets))
        return plan

    def _order(self, j: int, draw: int) -> tuple[np.ndarray, int | None]:
        train = self.splits[j].train
        if draw == 0 and self.ours:
            return train, None
        return mixed(train, self.target, np.random.default_rng([*self.seeds, j, draw])), draw
