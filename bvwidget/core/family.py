"""A family: a kind of model, and the knobs that it has."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from sklearn.pipeline import Pipeline

from bvwidget.core.cache import Cache
from bvwidget.core.inputs import Inputs, Steps
from bvwidget.core.knob import Knob
from bvwidget.core.solver import Solver
from bvwidget.core.table import Features, Table
from bvwidget.core.target import Target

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

    @abstractmethod
    def knobs(self, rows: int) -> list[Knob]:
        """The knobs, with ranges that suit this many training rows."""

    @abstractmethod
    def steps(self, params: Params, inputs: Inputs) -> Steps:
        """Unfitted scikit-learn steps that take `inputs`: numbers first, then categories."""

    def solver(self, inputs: Inputs) -> Solver:
        """The one place where a fast path enters."""
        return Solver(self, inputs)

    def inputs(self, features: Features, cache: Cache) -> Inputs:
        return Inputs(self.table, features, cache)

    def pipeline(self, params: Params, inputs: Inputs) -> Pipeline:
        """The whole model, from the raw X on. It defines every number that we report."""
        return Pipeline([*inputs.steps(), *self.steps(params, inputs)])

    def notes(self, knobs: Mapping[str, Knob], inputs: Inputs) -> list[str]:
        return []

    @property
    def max_rows(self) -> int | None:
        """The default of the `max_rows` option."""
        return 20_000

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
