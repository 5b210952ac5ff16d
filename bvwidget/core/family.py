"""A family: a kind of model, and the knobs that it has."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from bvwidget.core.data.table import Features, Table
from bvwidget.core.data.target import Target
from bvwidget.core.data.validation import Given
from bvwidget.core.errors import unknown
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.inputs import Inputs, Steps
from bvwidget.core.knob import Knob
from bvwidget.core.solver import Solver
from bvwidget.core.steps import AnyLabels

Params = Mapping[str, Any]

SCALINGS = ("standard", "terms", "none")


@dataclass(frozen=True, eq=False)
class Family(ABC):
    """A subclass gives `label`, `knobs` and `steps`. Everything else has a default."""

    table: Table
    target: Target
    scaling: str
    seed: int

    label: ClassVar[str]
    #: Whether we know the model well enough to choose its number of threads.
    is_ours: ClassVar[bool] = True

    @cached_property
    def features(self) -> Features:
        """The columns that are used by default."""
        return tuple(column.name for column in self.table.columns if not column.left_out)

    @abstractmethod
    def knobs(self, rows: int) -> list[Knob]:
        """The knobs, with ranges that suit this many training rows."""

    @abstractmethod
    def steps(self, params: Params, inputs: Inputs) -> Steps:
        """Unfitted scikit-learn steps that take `inputs`: numbers first, then categories."""

    def other_knob(self, name: str) -> Knob | None:
        """A param that can be set, though it has no slider unless asked for."""
        return None

    def other_names(self) -> list[str]:
        return []

    def chosen_knobs(self, rows: int, chosen: Mapping[str, Any] | None) -> dict[str, Knob]:
        """The knobs, with the values of the `knobs` option."""
        knobs = {knob.name: knob for knob in self.knobs(rows)}
        for name, values in (chosen or {}).items():
            if name not in knobs:
                raise unknown("knob", name, knobs)
            knobs[name] = knobs[name].over(values)
        return knobs

    def for_workers(self) -> "Family":
        """This family with no more of the data than fitting needs."""
        nothing = Given(None, pd.DataFrame(), pd.Series())
        return replace(self, table=replace(self.table, given=nothing))

    def on(self, X: np.ndarray, y: np.ndarray) -> "Family":
        """This family for other rows of the same plain numeric columns."""
        frame = pd.DataFrame(X, columns=self.table.frame.columns, copy=False)
        sample = np.arange(len(self.table.sample)) % len(X)
        table = replace(
            self.table, given=Given(frame, frame, pd.Series(y)), values=X, sample=sample
        )
        return replace(self, table=table, target=replace(self.target, values=y))

    def scaler(self, inputs: Inputs) -> Steps:
        """A step that z-scores the numeric columns, unless the `scaling` option says not to."""
        if self.scaling == "none" or not inputs.numbers:
            return []
        if not inputs.categories:
            return [("scale", StandardScaler())]
        numbers = ("numbers", StandardScaler(), slice(0, len(inputs.numbers)))
        return [("scale", ColumnTransformer([numbers], remainder="passthrough"))]

    def layout(self) -> Steps:
        """A step that puts rows side by side in memory. Some fits magnify the rounding that
        comes with another layout."""
        return [("layout", FunctionTransformer(np.ascontiguousarray))]

    def variances(self, scaled: bool) -> np.ndarray:
        """About the variance that each default column brings to the model, for choosing ranges."""
        columns = [self.table.column(name) for name in self.features]
        found = np.array([1.0 if column.is_number else 0.5 for column in columns])
        for i, column in enumerate(() if scaled else columns):
            values = self.table.values[self.table.sample, self.table.positions[column.name]]
            if column.is_number and not np.isnan(values).all():
                found[i] = np.nanvar(values)
        return found

    def solver(self, inputs: Inputs) -> Solver:
        """The one place where a fast path enters."""
        return Solver(self, inputs)

    def inputs(self, features: Features, cache: Cache) -> Inputs:
        return Inputs(self.table, features, cache)

    def pipeline(self, params: Params, inputs: Inputs) -> Pipeline:
        """The whole model, from the raw X on. It defines every number that we report."""
        *steps, (name, model) = *inputs.steps(), *self.steps(params, inputs)
        return Pipeline([*steps, (name, AnyLabels(model) if self.target.is_awkward else model)])

    def notes(self, knobs: Mapping[str, Knob], inputs: Inputs) -> list[str]:
        return []

    @property
    def max_rows(self) -> int | None:
        """The default of the `max_rows` option."""
        return 20_000

    @property
    def is_parametric(self) -> bool:
        """Whether its size is fixed, so that its variance falls as 1/rows rather than slower."""
        return False

    @property
    def has_probabilities(self) -> bool:
        return True

    @property
    def y(self) -> np.ndarray:
        """What the steps are fitted to."""
        return self.target.values

    def codes(self, predicted: np.ndarray) -> np.ndarray:
        """Class codes from what the steps predict."""
        return predicted
