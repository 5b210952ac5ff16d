"""A family made of one estimator, which is cloned and never changed."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.utils import get_tags

from bvwidget.core import config
from bvwidget.core.data.column import WITHHELD, LeftOut
from bvwidget.core.data.prepared import Data
from bvwidget.core.data.table import Features, Table
from bvwidget.core.errors import InputError, foreign_code, reason, unknown
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.family import Family, Grid, Params
from bvwidget.core.inputs import Inputs, Steps, layout
from bvwidget.core.knob import Knob
from bvwidget.core.options import RESERVED
from bvwidget.core.solver import Solver
from bvwidget.families.own import inspection, knobs, libraries
from bvwidget.families.own.intake import Intake
from bvwidget.families.own.raw import RawInputs
from bvwidget.families.own.seeding import give_seed
from bvwidget.families.own.solver import OwnSolver
from bvwidget.families.own.typed import TypedInputs


@dataclass(frozen=True, eq=False)
class OwnModel(Family):
    #: scikit-learn's settings when the model was given, so that they outlast a config_context.
    opened_with: dict[str, Any] = field(default_factory=config.changed)

    is_ours = False

    @classmethod
    def of(cls, model: Any) -> "OwnModel":
        if isinstance(model, type) or not all(
            hasattr(model, n) for n in ("fit", "predict", "get_params")
        ):
            raise InputError(
                "model must be a family's name, or a scikit-learn estimator with fit and predict, "
                f"such as Ridge(); got {model!r:.80}."
            )
        try:
            model = libraries.cloned(model)
        except Exception as error:
            raise InputError(f"scikit-learn cannot clone this model. {reason(error)}") from None
        first = inspection.chain(model)[0]
        if hasattr(first, "__sklearn_tags__") and get_tags(first).input_tags.pairwise:
            raise InputError(
                "This model takes a precomputed kernel or distances, which cannot be split by "
                "rows. Pass the rows themselves, and a model that computes its own."
            )
        return cls(model)

    @property
    def _last(self) -> Any:
        return inspection.chain(self.model)[-1]

    @property
    def label(self) -> str:  # type: ignore[override]
        return type(self._last).__name__

    @property
    def is_parametric(self) -> bool:  # type: ignore[override]
        return ".linear_model." in type(self._last).__module__

    @property
    def response_method(self) -> str | None:  # type: ignore[override]
        methods = "predict_proba", "decision_function"
        return next((name for name in methods if hasattr(self.model, name)), None)

    def shortlist(self, knobs: dict[str, Knob], inputs: Inputs, rows: int) -> list[Grid]:
        return [{}]  # as it was given

    def config(self) -> dict[str, Any]:
        return self.opened_with | config.changed()

    def takes_raw(self, table: Table) -> bool:
        X = table.given.X
        if X is None or issparse(X):
            return X is not None
        named = inspection.named_columns(self.model, set(table.positions))
        others = [c for c in table.columns if c.left_out is not LeftOut.COUNTER]
        only_text = {c.is_text or c.left_out is LeftOut.IDS for c in others} == {True}
        if not (named or only_text or inspection.prepares_columns(self.model)):
            return False
        # A flat list of numbers has to be made a column.
        return isinstance(X, dict) or np.ndim(X[:1]) > 1 or not table.columns[0].is_number

    def features(self, data: Data) -> Features:
        table = data.table
        if not self.takes_raw(table):
            return self._features_to_take(data)
        texts = tuple(column.name for column in table.columns if not column.is_number)
        if inspection.starts_with_text(self.model) and len(texts) == 1:
            return texts
        wanted = inspection.named_columns(self.model, set(table.positions))
        spared = () if issparse(table.given.X) else WITHHELD
        return tuple(c.name for c in table.columns if c.left_out not in spared or c.name in wanted)

    def _features_to_take(self, data: Data) -> Features:
        """Even a constant column changes what a forest draws, so only leaks stay out."""
        columns = [column for column in data.table.columns if column.left_out not in WITHHELD]
        if len(columns) == len(data.features) or not data.features:
            return data.features
        intake = Intake(self.model, data.table)
        if not all(intake.takes(column) for column in columns if not column.left_out):
            return data.features
        return tuple(column.name for column in columns if intake.takes(column))

    def inputs(self, data: Data, features: Features, cache: Cache) -> Inputs:
        if self.takes_raw(data.table):
            return RawInputs(data, features, cache, self.model)
        intake = Intake(self.model, data.table)
        if intake.wants_types(features):
            return TypedInputs(data, features, cache, intake)
        return Inputs(data, features, cache, fill=not intake.takes_gaps)

    def solver(self, inputs: Inputs) -> Solver:
        return OwnSolver(self, inputs)

    def needs_codes(self, data: Data) -> bool:
        return data.target.has_classes and (
            inspection.library(self._last) == "xgboost" or data.target.is_awkward
        )

    @cached_property
    def _parameters(self) -> dict[str, Any]:
        return libraries.parameters(self.model)

    def _parameter(self, name: str) -> str:
        name = name if name in self._parameters else name.removeprefix("model__")
        path, mark, short = name.rpartition("__")
        return path + mark + libraries.spelling(self._parameters.get(path, self.model), short)

    def other_names(self) -> list[str]:
        return [f"model__{name}" if name in RESERVED else name for name in self._parameters]

    def other_knob(self, name: str) -> Knob | None:
        parameter = self._parameter(name)
        if parameter not in self._parameters:
            return None
        path, _, short = parameter.rpartition("__")
        owner = self._parameters.get(path, self.model)
        start = libraries.own_value(owner, short, self._parameters[parameter])
        name = f"model__{parameter}" if parameter in RESERVED else parameter
        return Knob(
            name,
            short,
            (start,),
            knobs.flexibility(owner, short),
            start=start,
            dilution=knobs.dilution(owner, short),
        )

    def knobs(self, data: Data, rows: int) -> list[Knob]:
        return list(self.chosen_knobs(data, rows, None).values())

    def chosen_knobs(self, data: Data, rows: int, chosen: Params | None) -> dict[str, Knob]:
        found = {}
        for name, values in (self._suggested(data, rows) if chosen is None else chosen).items():
            knob = self.other_knob(name) if isinstance(name, str) else None
            if knob is None:
                raise unknown(
                    f"parameter of {type(self.model).__name__}:", name, self.other_names()
                )
            knob = knob.over(values)
            found[knob.name] = knob if chosen else replace(knob.including(knob.default), given=())
        labels = [knob.label for knob in found.values()]
        return {
            n: k if labels.count(k.label) == 1 else replace(k, label=n) for n, k in found.items()
        }

    def _suggested(self, data: Data, rows: int) -> dict[str, tuple[Any, ...]]:
        kinds = [type(part).__name__ for part in inspection.parts(self.model).values()]
        scaled = self.takes_raw(data.table) or any(
            kind.endswith(("Scaler", "Normalizer")) for kind in kinds
        )
        spread = 1 if data.target.has_classes else data.target.values[data.table.sample].std()
        features = self.features(data) if self.takes_raw(data.table) else data.features
        scales = knobs.Scales(rows, data.variances(features, scaled), spread)
        return knobs.suggested(self.model, scales)

    def steps(self, params: Params, inputs: Inputs) -> Steps:
        # Values can be estimators too, so they are cloned with the rest.
        values = {self._parameter(n): libraries.cloned(v, safe=False) for n, v in params.items()}
        with foreign_code():
            model = libraries.configured(self.model, values)
        give_seed(model, inputs.data.seed, inputs.data.target.has_classes)
        return [*([] if inputs.is_raw else layout()), ("model", model)]
