"""Splits with fewer training rows, for the `rows` param and the learning curve."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from bvwidget.core.data.target import Target
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.splitting.splits import Split, Splitting, mixed

SIZES = 10
#: The smallest default size is this share of the largest.
SMALLEST_SHARE = 1 / 20


@dataclass(frozen=True, eq=False)
class Plan:
    """Splits that are scored together."""

    splits: tuple[Split, ...]
    key: Hashable
    #: Whether they all come from one split, so that uncertainty must come from the rows.
    single: bool


class Subsets:
    """A subset is the first rows of a seeded order, so the subsets of one draw are nested."""

    def __init__(self, splitting: Splitting, target: Target, seed: list[int], cache: Cache) -> None:
        self._splitting, self._target, self._seed, self._cache = splitting, target, seed, cache
        self.most = max(len(split.train) for split in splitting.splits)

    def sizes(self) -> tuple[int, ...]:
        """Default sizes: evenly spaced on a log scale, with room for each class twice."""
        fewest = max(2 * len(self._target.classes), min(5, self.most // 4), 2)
        low = min(max(fewest, self.most * SMALLEST_SHARE), self.most)
        steps = (low * (self.most / low) ** (i / (SIZES - 1)) for i in range(SIZES - 1))
        return tuple(sorted({int(float(f"{size:.2g}")) for size in steps} | {self.most}))

    def plan(self, sizes: Sequence[int], draws: int = 1, shuffle: bool = True) -> Plan:
        """For each size, each draw of each split, in that order."""
        key = tuple(sizes), draws, shuffle
        splits = self._splitting.splits
        plan = self._cache.get(("plan", key))
        if plan is None:
            needed = min(sizes) < self.most
            orders = [
                self._order(split, draw) if shuffle and needed else (split.train, None)
                for draw in range(draws)
                for split in splits
            ]
            subsets = tuple(
                split
                if size >= len(order)
                else Split(order[:size], split.validation, (split.key, draw, size), split.key, draw)
                for size in sizes
                for split, (order, draw) in zip(splits * draws, orders, strict=True)
            )
            held = sum(order.nbytes for order, draw in orders if draw is not None)
            plan = Plan(subsets, key, single=len(splits) == 1)
            self._cache.put(("plan", key), plan, size=held + 400 * len(subsets))
        return plan

    def _order(self, split: Split, draw: int) -> tuple[np.ndarray, int | None]:
        if draw == 0 and self._splitting.ours:
            return split.train, None
        rng = np.random.default_rng([*self._seed, self._splitting.splits.index(split), draw])
        return mixed(split.train, self._target, rng), draw
