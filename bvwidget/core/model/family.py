"""A family: a kind of model, and the knobs that it has. It holds no data."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from bvwidget.core.data.prepared import Data
from bvwidget.core.data.table import Features, Table
from bvwidget.core.errors import unknown
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.model.inputs import Inputs, Steps
from bvwidget.core.model.knob import Knob
from bvwidget.core.model.solver import Solver

Params = Mapping[str, Any]
#: Values by knob, to be tried in every combination.
Grid = Mapping[str, Sequence[Any]]


@dataclass(frozen=True, eq=False)
class Family(ABC):
    """A subclass gives `label`, `knobs` and `steps`. Everything else has a default."""

    #: What the `model` param is for this family: its name, or an estimator.
    model: Any

    label: ClassVar[str]
    #: Whether we know the model well enough to choose its threads and its decision.
    is_ours: ClassVar[bool] = True
    #: Whether its size is fixed, so that its variance falls as 1/rows rather than slower.
    is_parametric: ClassVar[bool] = False
    #: Whether fits are slow, so that the default folds are not repeated.
    is_slow: ClassVar[bool] = False
    #: Whether the time of a fit may grow as the square of its rows.
    is_quadratic: ClassVar[bool] = False
    #: The method that a threshold is applied to, if it has one.
    response_method: ClassVar[str | None] = "predict_proba"
    #: The most rows for the final fit, where fit time grows much faster than the rows.
    max_final_rows: ClassVar[int | None] = None

    @property
    def is_thread_safe(self) -> bool:
        """Whether several of its models can be fitted at once."""
        return True

    @property
    def has_probabilities(self) -> bool:
        return self.response_method == "predict_proba"

    @property
    def has_scores(self) -> bool:
        """Whether it ranks rows, by probabilities or by a decision function."""
        return self.response_method is not None

    @property
    def response_name(self) -> str:
        """The name of its output for a class: "probability", "score" or "prediction"."""
        if self.has_probabilities:
            return "probability"
        return "score" if self.has_scores else "prediction"

    @abstractmethod
    def knobs(self, data: Data, rows: int) -> list[Knob]:
        """The knobs, with ranges that suit this many training rows."""

    @abstractmethod
    def steps(self, params: Params, inputs: Inputs) -> Steps:
        """Unfitted scikit-learn steps that take `inputs`: numbers first, then categories."""

    def chosen_knobs(self, data: Data, rows: int, chosen: Params | None) -> dict[str, Knob]:
        """The knobs, with the values of the `knobs` option."""
        knobs = {knob.name: knob for knob in self.knobs(data, rows)}
        for name, values in (chosen or {}).items():
            if (knob := knobs.get(name) or self.other_knob(name)) is None:
                raise unknown("knob", name, [*knobs, *self.other_names()])
            knobs[name] = knob.over(values)
        return knobs

    def other_knob(self, name: str) -> Knob | None:
        """Return the knob for a param that has no slider by default, or None if it is unknown."""
        return None

    def other_names(self) -> list[str]:
        return []

    def config(self) -> dict[str, Any]:
        """Return the `sklearn.set_config` settings that its model needs."""
        return {}

    def features(self, data: Data) -> Features:
        """The columns that are used by default."""
        return data.features

    def columns_read(self, table: Table) -> set[Hashable] | None:
        """Return the columns that the model selects by itself, or None if it uses them all."""
        return None

    def takes_raw(self, table: Table) -> bool:
        """Whether it gets X as it was given, and prepares the columns itself."""
        return False

    def max_rows(self, data: Data) -> int | None:
        """Return the default number of rows to subsample for five folds, or None for all."""
        return 20_000

    def fewest_rows(self, params: Params) -> int:
        """The fewest training rows that these params can be fitted on."""
        return 1

    def inputs(self, data: Data, features: Features, cache: Cache) -> Inputs:
        return Inputs(data, features, cache)

    def solver(self, inputs: Inputs) -> Solver:
        """Return the solver that fits this family. Override it to add a fast path."""
        return Solver(self, inputs)

    def shortlist(self, knobs: dict[str, Knob], inputs: Inputs, rows: int) -> list[Grid]:
        """The settings that the search tries, the simplest first."""
        return [{name: knob.values[:: knob.flexibility or 1] for name, knob in knobs.items()}]

    def is_affordable(self, inputs: Inputs) -> bool:
        """Whether the search can try it on so many columns and classes."""
        return True

    def quick_shortlist(self, knobs: dict[str, Knob], inputs: Inputs, rows: int) -> list[Grid]:
        """Return the shorter list of settings that the automatic search tries for a slow family."""
        return self.shortlist(knobs, inputs, rows)

    def is_promising(self, inputs: Inputs, is_small: bool) -> bool:
        """Whether the automatic search should try this family, given its odds and its cost."""
        return False

    def needs_codes(self, data: Data) -> bool:
        """Whether class labels must be encoded as 0, 1, 2, … for its estimator."""
        return data.target.is_awkward

    def notes(self, params: Params, inputs: Inputs) -> list[str]:
        return []
