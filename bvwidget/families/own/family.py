"""A family made of one estimator, which is cloned and never changed."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.utils import get_tags

from bvwidget.core.data.column import LeftOut
from bvwidget.core.data.prepared import Data
from bvwidget.core.data.roles import LEAKS
from bvwidget.core.data.table import Features, Table
from bvwidget.core.errors import InputError, foreign_code, reason, unknown
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.family import Family, Params
from bvwidget.core.inputs import Inputs, Steps, layout
from bvwidget.core.knob import Knob
from bvwidget.core.options import RESERVED
from bvwidget.core.solver import Solver
from bvwidget.core.steps import AnyLabels
from bvwidget.families.own import inspection, knobs
from bvwidget.families.own.raw import RawInputs
from bvwidget.families.own.seeding import give_seed


class OwnModel(Family):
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
            model = clone(model)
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

    def _takes_raw(self, table: Table) -> bool:
        """Whether it gets X as it was given, and prepares the columns itself."""
        X = table.given.X
        if X is None or issparse(X):
            return X is not None
        named = inspection.named_columns(self.model, set(table.positions))
        only_text = {c.left_out for c in table.columns} - {LeftOut.COUNTER} == {LeftOut.TEXT}
        if not (named or only_text or inspection.prepares_columns(self.model)):
            return False
        # A flat list of numbers has to be made a column.
        return isinstance(X, dict) or np.ndim(X[:1]) > 1 or not table.columns[0].is_number

    def features(self, data: Data) -> Features:
        table = data.table
        if not self._takes_raw(table):
            return data.features
        texts = tuple(column.name for column in table.columns if not column.is_number)
        if inspection.starts_with_text(self.model) and len(texts) == 1:
            return texts
        wanted = inspection.named_columns(self.model, set(table.positions))
        spared = () if issparse(table.given.X) else LEAKS
        return tuple(c.name for c in table.columns if c.left_out not in spared or c.name in wanted)

    def inputs(self, data: Data, features: Features, cache: Cache) -> Inputs:
        if self._takes_raw(data.table):
            return RawInputs(data, features, cache, self.model)
        return Inputs(data, features, cache, fill=not inspection.takes_gaps(self.model))

    def solver(self, inputs: Inputs) -> Solver:
        return LabelSolver(self, inputs)

    def needs_codes(self, data: Data) -> bool:
        return data.target.has_classes and (
            inspection.is_xgboost(self._last) or data.target.is_awkward
        )

    @cached_property
    def _parameters(self) -> dict[str, Any]:
        return self.model.get_params(deep=True)

    def _parameter(self, name: str) -> str:
        return name if name in self._parameters else name.removeprefix("model__")

    def other_names(self) -> list[str]:
        return [f"model__{name}" if name in RESERVED else name for name in self._parameters]

    def other_knob(self, name: str) -> Knob | None:
        parameter = self._parameter(name)
        if parameter not in self._parameters:
            return None
        path, _, short = parameter.rpartition("__")
        owner = self._parameters.get(path, self.model)
        start = knobs.own_value(owner, short, self._parameters[parameter])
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
        scaled = self._takes_raw(data.table) or any(
            kind.endswith(("Scaler", "Normalizer")) for kind in kinds
        )
        spread = 1 if data.target.has_classes else data.target.values[data.table.sample].std()
        scales = knobs.Scales(rows, data.variances(self.features(data), scaled), spread)
        return knobs.suggested(self.model, scales)

    def steps(self, params: Params, inputs: Inputs) -> Steps:
        # Values can be estimators too, so they are cloned with the rest.
        values = {self._parameter(name): clone(value, safe=False) for name, value in params.items()}
        with foreign_code():
            model = clone(self.model).set_params(**values)
        give_seed(model, inputs.data.seed, inputs.data.target.has_classes)
        return [*([] if inputs.is_raw else layout()), ("model", model)]


class LabelSolver(Solver):
    """Fits to the user's own labels, which a parameter such as class_weight may name."""

    @cached_property
    def y(self) -> np.ndarray:
        labels = self.target.labels
        return self.target.values if labels is None else labels[self.target.values]

    def codes(self, predicted: np.ndarray) -> np.ndarray:
        labels = self.target.labels
        assert labels is not None
        codes = np.searchsorted(labels, np.asarray(predicted).astype(labels.dtype)) % len(labels)
        if (labels[codes] != predicted).any():
            raise InputError("it predicted values that are not classes; try task='regression'.")
        return codes

    def steps(self, params: Params) -> Steps:
        _, model = super().steps(params)[-1]  # our rows have the right layout already
        return [("model", AnyLabels(model) if self.family.needs_codes(self.inputs.data) else model)]
