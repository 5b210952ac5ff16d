"""A study: data, splits, a family and a metric. Every analysis starts from one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bvwidget.core.engine import Engine, Setting
from bvwidget.core.family import Family
from bvwidget.core.knob import Knob, anything, freeze, whole
from bvwidget.core.metrics import Metric
from bvwidget.core.solver import Solver
from bvwidget.core.splits import Splitting
from bvwidget.core.subsets import Plan, Subsets
from bvwidget.core.table import Table
from bvwidget.core.target import Target
from bvwidget.core.words import unknown


@dataclass(frozen=True, eq=False)
class Study:
    engine: Engine
    splitting: Splitting
    subsets: Subsets
    test_rows: np.ndarray
    knobs: dict[str, Knob]
    metric: Metric
    #: The metrics on offer.
    metrics: dict[str, Metric]
    #: The code of the positive class, where there are two.
    positive: int | None
    target_error: float | None
    notes: tuple[str, ...]

    @property
    def family(self) -> Family:
        return self.engine.family

    @property
    def table(self) -> Table:
        return self.family.table

    @property
    def target(self) -> Target:
        return self.family.target

    @cached_property
    def rows_knob(self) -> Knob:
        most = self.subsets.most
        return Knob("rows", "training rows", self.subsets.sizes(), most, check=whole(1, most))

    def knob(self, name: str, hints: Sequence[str] = ()) -> Knob:
        """A family's knob, or the one for training rows. `hints` are other names to suggest."""
        if name == "rows":
            return self.rows_knob
        if name not in self.knobs:
            raise unknown("param", name, [*self.knobs, "rows", "features", *hints])
        return self.knobs[name]

    def setting(self, params: Mapping[str, Any], hints: Sequence[str] = ()) -> Setting:
        """Check params, and fill in those left out."""
        defaults = {name: knob.default for name, knob in self.knobs.items()}
        start = Setting(defaults, self.table.features, self.subsets.most, None)
        return self.change(start, params, hints)

    def change(
        self, setting: Setting, changes: Mapping[str, Any], hints: Sequence[str] = ()
    ) -> Setting:
        """A setting with some params checked and replaced."""
        checked = {name: self._check(name, value, hints) for name, value in changes.items()}
        setting = self.vary(setting, list(checked), [tuple(checked.values())])[0]
        self.solver(setting).check([setting.params], setting.rows)
        return setting

    def values(self, name: str, values: Iterable[Any] | None) -> tuple[Any, ...]:
        """Checked values to sweep: those given, or the knob's own."""
        if name == "features" and values is not None:
            return tuple(map(self.table.select, values))
        return self.knob(name).values if values is None else self.knob(name).checked(values)

    def axes(self, params: Mapping[str, Any]) -> tuple[Setting, dict[str, tuple[Any, ...]]]:
        """Part params into a setting, and the values of those that were given as lists."""
        axes = {name: self.values(name, v) for name, v in params.items() if self._sweeps(name, v)}
        return self.setting({name: v for name, v in params.items() if name not in axes}), axes

    def _sweeps(self, name: str, value: Any) -> bool:
        if name == "features":  # a list of names is one choice of columns
            return isinstance(value, list) and all(isinstance(v, tuple | list) for v in value)
        if isinstance(value, tuple):  # one value to an estimator, such as a network's layers
            return self.knob(name).check is not anything
        return isinstance(value, list | range | np.ndarray | pd.Index | pd.Series)

    def _check(self, name: str, value: Any, hints: Sequence[str]) -> Any:
        if name == "features":
            return self.table.select(value)
        knob = self.knob(name, hints)
        return knob.default if name == "rows" and value is None else knob.check(name, value)

    def vary(self, base: Setting, names: Sequence[str], points: Sequence[tuple]) -> list[Setting]:
        """A setting for each point: a tuple of checked values for `names`."""
        settings = []
        for point in points:
            params = {**base.params, **dict(zip(names, point, strict=True))}
            features, rows = params.pop("features", base.features), params.pop("rows", base.rows)
            key = tuple(params), tuple(map(freeze, params.values()))
            used = None if features == self.table.features else features
            settings.append(Setting(params, features, rows, (*key, used)))
        return settings

    def plan(self, setting: Setting) -> Plan:
        """The splits, cut to the setting's training rows."""
        return self.subsets.plan([setting.rows])

    def solver(self, setting: Setting) -> Solver:
        return self.engine.solver(setting.features)
