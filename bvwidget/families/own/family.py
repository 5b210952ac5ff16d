"""A family made of one estimator, which is cloned and never changed."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import issparse

from bvwidget.core import config
from bvwidget.core.data.column import WITHHELD, Column, LeftOut
from bvwidget.core.data.prepared import Data
from bvwidget.core.data.table import Features, Table
from bvwidget.core.errors import InputError, foreign_code, reason, unknown
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.model.family import Family, Params
from bvwidget.core.model.inputs import Inputs, Steps, layout
from bvwidget.core.model.knob import Knob, freeze
from bvwidget.core.model.solver import Solver
from bvwidget.core.options import RESERVED
from bvwidget.families.own import inspection
from bvwidget.families.own.adapters import Adapter, Scales, adapter
from bvwidget.families.own.cloning import cloned, configured, give_seed
from bvwidget.families.own.intake import Intake, numeric_columns
from bvwidget.families.own.raw import RawInputs
from bvwidget.families.own.solver import OwnSolver
from bvwidget.families.own.typed import TypedInputs

MOST_KNOBS = 3
#: Parameters that read a whole number as a count, and a float as a share.
SHARES = "max_features", "max_samples", "min_samples_leaf", "min_samples_split", "min_df", "max_df"


@dataclass(frozen=True, eq=False)
class OwnModel(Family):
    #: scikit-learn's settings when the model was given, so that they outlast a config_context.
    opened_with: dict[str, Any] = field(default_factory=config.changed)

    is_ours = False
    is_quadratic = True

    @classmethod
    def of(cls, model: Any) -> OwnModel:
        if isinstance(model, type) or not all(
            hasattr(model, n) for n in ("fit", "predict", "get_params")
        ):
            raise InputError(
                "model must be a family's name, or a scikit-learn estimator with fit and predict, "
                f"such as Ridge(); got {model!r:.80}."
            )
        try:
            model = cloned(model)
        except Exception as error:
            raise InputError(f"scikit-learn cannot clone this model. {reason(error)}") from None
        if adapter(inspection.chain(model)[0]).accepts("pairwise"):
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
        return inspection.comes_from(self._last, "sklearn.linear_model")

    @property
    def response_method(self) -> str | None:  # type: ignore[override]
        methods = "predict_proba", "decision_function"
        return next((name for name in methods if hasattr(self.model, name)), None)

    def max_rows(self, data: Data) -> int | None:
        return None if adapter(self._last).bins_columns() else super().max_rows(data)

    def fewest_rows(self, params: Params) -> int:
        values = (self._parameters | dict(params)).items()
        counts = (v for name, v in values if name.endswith("n_neighbors") and isinstance(v, int))
        return max(counts, default=1)

    @cached_property
    def is_thread_safe(self) -> bool:
        return inspection.is_known(self.model)

    def config(self) -> dict[str, Any]:
        return self.opened_with | config.changed()

    def columns_read(self, table: Table) -> set[Hashable] | None:
        return inspection.picked_columns(self.model, set(table.positions))

    def takes_raw(self, table: Table) -> bool:
        X = table.given.X
        if X is None or issparse(X):
            return X is not None
        named = inspection.named_columns(self.model, set(table.positions))
        others = [c for c in table.columns if c.left_out not in WITHHELD]
        only_text = {c.is_text or c.left_out is LeftOut.IDS for c in others} == {True}
        may_read_text = only_text and not inspection.is_known(self.model)
        if not (named or may_read_text or inspection.prepares_columns(self.model)):
            return False
        is_flat = len(table.columns) == 1 and not isinstance(X, dict) and np.ndim(X[:1]) == 1
        # A flat list of numbers has to be made a column.
        return not (is_flat and (table.columns[0].is_number or numeric_columns(X)))

    def features(self, data: Data) -> Features:
        table, X = data.table, data.table.given.X
        if not self.takes_raw(table):
            return self._features_to_take(data)
        named = inspection.named_columns(self.model, set(table.positions))

        def is_given(column: Column) -> bool:
            if column.left_out is LeftOut.DECLARED:
                return False
            return issparse(X) or column.name in named or column.left_out not in WITHHELD

        columns = list(filter(is_given, table.columns))
        if inspection.starts_with_text(self.model) and not issparse(X):
            numeric = numeric_columns(X)
            texts = [c for c in columns if c.is_text or not (c.is_number or c.name in numeric)]
            columns = texts if len(texts) == 1 else columns
        return tuple(column.name for column in columns)

    def _features_to_take(self, data: Data) -> Features:
        """Return the default features, plus left-out columns that the estimator accepts as given.

        Even a constant column changes what a forest draws, so only those in WITHHELD stay out.
        """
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
        return Inputs(data, features, cache, fill=not intake.takes_missing)

    def solver(self, inputs: Inputs) -> Solver:
        return OwnSolver(self, inputs)

    def needs_codes(self, data: Data) -> bool:
        target = data.target
        return target.has_classes and (adapter(self._last).needs_codes or target.is_awkward)

    @cached_property
    def _adapters(self) -> dict[str, Adapter]:
        return {prefix: adapter(part) for prefix, part in inspection.parts(self.model).items()}

    @cached_property
    def _parameters(self) -> dict[str, Any]:
        inner = self._adapters.items()
        found = {prefix + n: v for prefix, part in inner for n, v in part.parameters().items()}
        return self.model.get_params(deep=True) | found

    def _resolve(self, name: str) -> tuple[str, Adapter, str]:
        """Return the full name that sets a parameter, its estimator's adapter, and its own name."""
        name = name if name in self._parameters else name.removeprefix("model__")
        path, mark, short = name.rpartition("__")
        owner = self._adapters.get(path + mark, self._adapters[""])
        short = owner.spelling(short)
        return path + mark + short, owner, short

    def other_names(self) -> list[str]:
        return [f"model__{name}" if name in RESERVED else name for name in self._parameters]

    def other_knob(self, name: str) -> Knob | None:
        parameter, owner, short = self._resolve(name)
        if parameter not in self._parameters:
            return None
        held = self._parameters[parameter]
        start = owner.defaults().get(short) if held is None else held
        name = f"model__{parameter}" if parameter in RESERVED else parameter
        flexibility, dilution = owner.flexibility(short), owner.dilution(short)
        return Knob(
            name,
            short,
            (start,),
            flexibility,
            start=start,
            dilution=dilution,
            takes_shares=short in SHARES,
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
        """Return values by parameter, for the last steps first."""
        if inspection.is_search(self.model):
            return {}  # it sets the parameters itself
        is_raw = self.takes_raw(data.table)
        features = self.features(data) if is_raw else data.features
        variances = data.variances(features, is_raw or inspection.scales_columns(self.model))
        spread = 1 if data.target.has_classes else data.target.values[data.table.sample].std()
        found = [
            (prefix + part.spelling(name), values)
            for prefix, part in reversed(self._adapters.items())
            for name, values in part.ranges(Scales(rows, variances, spread)).items()
        ]
        return dict([pair for pair in found if pair[0] in self._parameters][:MOST_KNOBS])

    def steps(self, params: Params, inputs: Inputs) -> Steps:
        values = {}
        for name, value in params.items():
            parameter, owner, short = self._resolve(name)
            # A slider that rests on the library's default leaves the parameter unset.
            is_unset = self._parameters.get(parameter) is None and short in owner.defaults()
            if not (is_unset and freeze(value) == freeze(owner.defaults()[short])):
                current, value = owner.as_set(short, value)
                # The value can be an estimator.
                values[parameter.removesuffix(short) + current] = cloned(value, safe=False)
        with foreign_code():
            model = configured(self.model, values)
        give_seed(model, inputs.data.seed, inputs.data.target.has_classes)
        return [*([] if inputs.is_raw else layout()), ("model", model)]
