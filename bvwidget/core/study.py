"""A study: data, splits, a family and a metric. Every analysis starts from one."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bvwidget.core.data.dataset import Truth
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.errors import unknown
from bvwidget.core.evaluation.engine import Engine, Setting
from bvwidget.core.family import Family
from bvwidget.core.knob import Knob, anything, freeze, whole
from bvwidget.core.metrics import Metric
from bvwidget.core.scoring import Scoring
from bvwidget.core.solver import Solver
from bvwidget.core.splitting.groups import Groups
from bvwidget.core.splitting.splits import Splitting
from bvwidget.core.splitting.subsets import Plan, Subsets


@dataclass(frozen=True, eq=False)
class Study:
    engine: Engine
    splitting: Splitting
    subsets: Subsets
    test_rows: np.ndarray
    groups: Groups
    #: How many rows are used, if that is only a sample.
    sample: int | None
    knobs: dict[str, Knob]
    scoring: Scoring
    data_notes: tuple[str, ...]

    @property
    def notes(self) -> list[str]:
        return [*self.data_notes, *self.scoring.notes]

    @property
    def metric(self) -> Metric:
        return self.scoring.metric

    @property
    def truth(self) -> Truth | None:
        """The process behind the data, if it is known and still describes it."""
        dataset = self.table.given.dataset
        if dataset is None or self.target.has_classes != (dataset.y.dtype.kind == "i"):
            return None
        return dataset.truth

    @property
    def positive(self) -> int | None:
        return self.scoring.positive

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
        return Knob("rows", "training rows", self.subsets.sizes(), 0, whole(1, most), most)

    def knob(self, name: str, hints: Sequence[str] = ()) -> Knob:
        """A family's knob, or the one for training rows. `hints` are other names to suggest."""
        if name == "rows":
            return self.rows_knob
        knob = self.knobs.get(name) or self.family.other_knob(name)
        if knob is None:
            known = [*self.knobs, "rows", "features", *self.family.other_names(), *hints]
            raise unknown("param", name, dict.fromkeys(known))
        return self.knobs.get(knob.name, knob)

    def setting(self, params: Mapping[str, Any], hints: Sequence[str] = ()) -> Setting:
        """Check params, and fill in those left out."""
        defaults = {name: knob.default for name, knob in self.knobs.items()}
        start = Setting(defaults, self.family.features, self.subsets.most, None)
        return self.change(start, params, hints)

    def change(
        self, setting: Setting, changes: Mapping[str, Any], hints: Sequence[str] = ()
    ) -> Setting:
        """A setting with some params checked and replaced."""
        checked = dict(self._check(name, value, hints) for name, value in changes.items())
        setting = self.vary(setting, list(checked), [tuple(checked.values())])[0]
        self.solver(setting).check([setting.params], setting.rows)
        return setting

    def values(self, name: str, values: Iterable[Any] | None) -> tuple[Any, ...]:
        """Checked values to sweep: those given, or the knob's own."""
        if name == "features" and values is not None:
            return tuple(map(self.table.select, values))
        knob = self.knob(name)
        return knob.given or knob.values if values is None else knob.checked(values)

    def axes(self, params: Mapping[str, Any]) -> tuple[Setting, dict[str, tuple[Any, ...]]]:
        """Part params into a setting, and the values of those that were given as lists."""
        axes = {name: self.values(name, v) for name, v in params.items() if self._sweeps(name, v)}
        return self.setting({name: v for name, v in params.items() if name not in axes}), axes

    def _sweeps(self, name: str, value: Any) -> bool:
        if name == "features":  # a list of names is one choice of columns
            return isinstance(value, list) and {type(v) for v in value} in (
                {tuple},
                {list},
                {tuple, list},
            )
        if isinstance(value, tuple):  # one value to an estimator, such as a network's layers
            return self.knob(name).check is not anything
        return isinstance(value, list | range | np.ndarray | pd.Index | pd.Series)

    def _check(self, name: str, value: Any, hints: Sequence[str]) -> tuple[str, Any]:
        if name == "features":
            usual = value is None or value is self.family.features
            return name, self.family.features if usual else self.table.select(value)
        knob = self.knob(name, hints)
        return knob.name, knob.default if name == "rows" and value is None else knob.check(
            name, value
        )

    def vary(self, base: Setting, names: Sequence[str], points: Sequence[tuple]) -> list[Setting]:
        """A setting for each point: a tuple of checked values for `names`."""
        names = [name if name == "features" else self.knob(name).name for name in names]
        settings = []
        for point in points:
            params = {**base.params, **dict(zip(names, point, strict=True))}
            features, rows = params.pop("features", base.features), params.pop("rows", base.rows)
            key = tuple(params), tuple(map(freeze, params.values()))
            used = None if features == self.family.features else features
            settings.append(Setting(params, features, rows, (*key, used)))
        return settings

    def plan(self, setting: Setting) -> Plan:
        """The splits, cut to the setting's training rows."""
        return self.subsets.plan([setting.rows])

    def solver(self, setting: Setting) -> Solver:
        return self.engine.solver(setting.features)
