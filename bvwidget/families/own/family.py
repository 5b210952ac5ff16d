"""A family made of one estimator, which is cloned and never changed."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from bvwidget.core.data import roles
from bvwidget.core.data.table import Features, Table
from bvwidget.core.data.target import Target
from bvwidget.core.errors import InputError, reason, unknown
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.family import Family, Params
from bvwidget.core.inputs import Inputs, Steps
from bvwidget.core.knob import Knob
from bvwidget.core.options import RESERVED
from bvwidget.core.steps import AnyLabels
from bvwidget.families.own import inspection, knobs
from bvwidget.families.own.raw import RawInputs
from bvwidget.families.own.seeding import give_seed


@dataclass(frozen=True, eq=False)
class OwnModel(Family):
    model: Any
    #: X as it was given, if the model prepares its own columns.
    raw: Any

    is_ours = False

    @classmethod
    def of(cls, model: Any, table: Table, target: Target, scaling: str, seed: int) -> "OwnModel":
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
        give_seed(model, seed, target.has_classes)
        first = inspection.chain(model)[0]
        if hasattr(first, "__sklearn_tags__") and get_tags(first).input_tags.pairwise:
            raise InputError(
                "This model takes a precomputed kernel or distances, which cannot be split by "
                "rows. Pass the rows themselves, and a model that computes its own."
            )
        X = table.given.X
        named = inspection.named_columns(model, set(table.positions))
        only_text = {column.left_out for column in table.columns} - {roles.COUNTER} == {roles.TEXT}
        if issparse(X):
            X = X.copy() if X.format in ("csr", "csc") else X.tocsr()
        elif not (named or only_text or inspection.prepares_columns(model)):
            X = None
        elif isinstance(X, dict):
            X = table.frame
        elif np.ndim(X[:1]) == 1 and table.columns[0].is_number:
            X = None  # a flat list of numbers has to be made a column
        return cls(table, target, scaling, seed, model, X.copy() if hasattr(X, "iloc") else X)

    @property
    def _last(self) -> Any:
        return inspection.chain(self.model)[-1]

    @property
    def label(self) -> str:  # type: ignore[override]
        return type(self._last).__name__

    @cached_property
    def features(self) -> Features:
        columns = self.table.columns
        if self.raw is None:
            return super().features
        texts = tuple(column.name for column in columns if not column.is_number)
        if inspection.starts_with_text(self.model) and len(texts) == 1:
            return texts
        wanted = inspection.named_columns(self.model, set(self.table.positions))
        spared = () if issparse(self.raw) else roles.LEAKS
        return tuple(c.name for c in columns if c.left_out not in spared or c.name in wanted)

    def inputs(self, features: Features, cache: Cache) -> Inputs:
        if self.raw is not None:
            return RawInputs(self.table, features, cache, self.raw, self.model)
        return Inputs(self.table, features, cache, fill=not inspection.takes_gaps(self.model))

    def on(self, X: np.ndarray, y: np.ndarray) -> Family:
        family = super().on(X, y)
        assert isinstance(family, OwnModel)
        return family if self.raw is None else replace(family, raw=family.table.frame)

    def for_workers(self) -> Family:
        family = super().for_workers()
        if self.raw is None:
            return family
        return replace(family, table=replace(family.table, values=self.table.values[:0]))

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

    def knobs(self, rows: int) -> list[Knob]:
        return list(self.chosen_knobs(rows, None).values())

    def chosen_knobs(self, rows: int, chosen: Mapping[str, Any] | None) -> dict[str, Knob]:
        found = {}
        for name, values in (self._suggested(rows) if chosen is None else chosen).items():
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

    def _suggested(self, rows: int) -> dict[str, tuple[Any, ...]]:
        kinds = [type(part).__name__ for part in inspection.parts(self.model).values()]
        scaled = self.raw is not None or any(
            kind.endswith(("Scaler", "Normalizer")) for kind in kinds
        )
        spread = 1 if self.target.has_classes else self.target.values[self.table.sample].std()
        scales = knobs.Scales(rows, self.variances(scaled), spread)
        return knobs.suggested(self.model, scales)

    def steps(self, params: Params, inputs: Inputs) -> Steps:
        # Values can be estimators too, so they are cloned with the rest.
        values = {self._parameter(name): clone(value, safe=False) for name, value in params.items()}
        model = clone(self.model).set_params(**values)
        last = inspection.chain(model)[-1]
        if vars(last).get("random_state", 0) is None:  # SVR's is no parameter, and is not cloned
            last.random_state = self.seed
        if self._needs_codes:
            model = AnyLabels(model)
        return [*([] if inputs.plain else self.layout()), ("model", model)]

    def pipeline(self, params: Params, inputs: Inputs) -> Pipeline:
        return Pipeline([*inputs.steps(), *self.steps(params, inputs)])

    @cached_property
    def _needs_codes(self) -> bool:
        xgboost = inspection.is_xgboost(self._last)
        return self.target.has_classes and (xgboost or self.target.is_awkward)

    @property
    def is_parametric(self) -> bool:
        return ".linear_model." in type(self._last).__module__

    @property
    def has_probabilities(self) -> bool:
        return hasattr(self.model, "predict_proba")

    @cached_property
    def y(self) -> np.ndarray:
        """The user's own labels, which a parameter such as class_weight may name."""
        labels = self.target.labels
        return self.target.values if labels is None else labels[self.target.values]

    def codes(self, predicted: np.ndarray) -> np.ndarray:
        labels = self.target.labels
        assert labels is not None
        codes = np.searchsorted(labels, np.asarray(predicted).astype(labels.dtype)) % len(labels)
        if (labels[codes] != predicted).any():
            raise InputError("it predicted values that are not classes; try task='regression'.")
        return codes
