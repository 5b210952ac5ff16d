"""A candidate: everything that decides a prediction. It is hashable, and holds no data."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from bvwidget.core.data.calendar import Calendar, with_calendar
from bvwidget.core.data.prepared import Data
from bvwidget.core.data.table import Features
from bvwidget.core.errors import unknown
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.model.decision import OWN, Decision, Threshold
from bvwidget.core.model.family import Family
from bvwidget.core.model.knob import Knob, freeze
from bvwidget.core.model.solver import Solver
from bvwidget.core.model.transform import LOGS

#: The params that every family has, besides its knobs.
COMMON = "rows", "features", "model", "threshold", "transform", "calendar"


@dataclass(frozen=True, eq=False)
class SearchSpace:
    """A family, with the ranges and defaults that it has on one problem."""

    family: Family
    knobs: dict[str, Knob]
    rows: Knob
    features: Features
    #: The number of rows that the family is subsampled to, if any.
    max_rows: int | None
    #: Whether its model prepares its own columns, so that we can add none.
    takes_raw: bool = False

    def find(self, name: str) -> Knob | None:
        """Return the knob with this name, including "rows", or None."""
        if name == "rows":
            return self.rows
        knob = self.knobs.get(name) or self.family.other_knob(name)
        return knob and self.knobs.get(knob.name, knob)

    def knob(self, name: str, hints: Iterable[str] = ()) -> Knob:
        """Return the knob with this name, or raise. `hints` are more names to suggest."""
        if (knob := self.find(name)) is None:
            known = [*self.knobs, *COMMON, *self.family.other_names(), *hints]
            raise unknown("param", name, dict.fromkeys(known))
        return knob


@dataclass(frozen=True)
class Setup:
    """The family, columns and target transform to fit, without knob values. Each has one solver."""

    family: Family
    features: Features
    transform: str | None = None
    is_balanced: bool = False
    calendar: Calendar = ()

    def __hash__(self) -> int:
        return self._hash

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_hash"}

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(vars(self).values()))  # there may be thousands of features

    @property
    def columns(self) -> Features:
        """The user's columns that a prediction depends on."""
        return tuple(dict.fromkeys([*self.features, *(part.source for part in self.calendar)]))

    def made_from(self, column: Hashable) -> list[Hashable]:
        """Return the model's inputs that derive from a column: itself and its calendar parts."""
        own = [column] if column in self.features else []
        return [*own, *(part.name for part in self.calendar if part.source == column)]

    def solver(self, data: Data, cache: Cache) -> Solver:
        if self.transform:
            step = LOGS[self.transform].step()
            with np.errstate(all="ignore"):  # rows that never train may be 0 or less
                target = replace(data.target, values=step.transform(data.target.values))
            data = replace(data, target=target, transform=self.transform)
        if self.is_balanced:
            data = replace(data, is_balanced=True)
        if self.calendar:
            data = replace(data, table=with_calendar(data.table, self.calendar))
        features = *self.features, *(part.name for part in self.calendar)
        return self.family.solver(self.family.inputs(data, features, cache.scoped(self)))


@dataclass(unsafe_hash=True, slots=True)
class Candidate:
    """A setup with knob values. Never mutate it: it is unfrozen only because that is faster."""

    space: SearchSpace
    setup: Setup
    #: A checked value for every knob.
    params: dict[str, Any] = field(compare=False)
    #: The number of training rows. It is part of the split's cache key, not of `fit_key`.
    rows: int
    decision: Decision = None
    #: The threshold that was asked for; None if it follows the metric.
    asked_threshold: float | None = None
    #: Equal for candidates that can share their fits.
    fit_key: Hashable = field(init=False)

    def __post_init__(self) -> None:
        self.fit_key = self.setup, tuple(self.params), tuple(map(freeze, self.params.values()))

    @property
    def family(self) -> Family:
        return self.setup.family

    @property
    def features(self) -> Features:
        return self.setup.features

    @property
    def knobs(self) -> dict[str, Knob]:
        return self.space.knobs

    @property
    def threshold(self) -> float:
        return self.decision.threshold if isinstance(self.decision, Threshold) else OWN

    @property
    def has_all_rows(self) -> bool:
        return self.rows >= self.space.rows.default

    def knob(self, name: str) -> Knob:
        """Return a knob. That of "rows" omits sizes below the family's `fewest_rows`.

        A slider needs its range before anything is fitted. Sizes that fail for other reasons are
        trimmed from a curve afterwards, by `Curve.from_first_fit`.
        """
        knob = self.space.knob(name)
        if knob is not self.space.rows:
            return knob
        fewest = min(self.family.fewest_rows(self.params), knob.default)
        return replace(knob, values=tuple(size for size in knob.values if size >= fewest))

    def vary(self, names: Sequence[str], points: Iterable[tuple]) -> list[Candidate]:
        """Return a candidate for each point, a tuple of checked values for these names."""
        names, varied = [self.space.knob(name).name for name in names], []
        for point in points:
            params = {**self.params, **dict(zip(names, point, strict=True))}
            rows = params.pop("rows", self.rows)
            varied.append(
                Candidate(self.space, self.setup, params, rows, self.decision, self.asked_threshold)
            )
        return varied

    def along(self, knob: Knob) -> list[Candidate]:
        """Return a copy of this candidate for each of the knob's values."""
        return self.vary([knob.name], zip(knob.values))
