"""Fitting a user's estimator as cross_val_score would."""

from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from bvwidget.core.errors import InputError, foreign_code
from bvwidget.core.model.family import Params
from bvwidget.core.model.inputs import Steps
from bvwidget.core.model.solver import Solver
from bvwidget.core.splitting.splits import Split
from bvwidget.core.steps import AnyLabels
from bvwidget.families.own.groups import given_groups
from bvwidget.families.own.typed import TypedInputs


class OwnSolver(Solver):
    @cached_property
    def y(self) -> np.ndarray:
        """The target in the user's own labels, which class_weight may name, or own float dtype."""
        values, labels = self.target.values, self.target.labels
        if labels is not None:
            return labels[values]
        return values.astype(self.inputs.data.target_dtype, copy=False)

    def codes(self, predicted: np.ndarray) -> np.ndarray:
        labels = self.target.labels
        assert labels is not None
        codes = np.searchsorted(labels, np.asarray(predicted).astype(labels.dtype)) % len(labels)
        if (labels[codes] != predicted).any():
            raise InputError("it predicted values that are not classes; try task='regression'.")
        return codes

    def fitting(self, model: Any, rows: np.ndarray) -> AbstractContextManager:
        groups = self.inputs.data.groups
        return nullcontext({}) if groups is None else given_groups(model, groups[rows])

    def steps(self, params: Params) -> Steps:
        _, model = super().steps(params)[-1]  # our rows have the right layout already
        inputs = self.inputs
        first = inputs.steps_to() if isinstance(inputs, TypedInputs) and not inputs.is_ready else []
        return [
            *first,
            ("model", AnyLabels(model) if self.family.needs_codes(inputs.data) else model),
        ]

    def fitted(self, split: Split, params: Params) -> Any:
        inputs = self.inputs
        if not (isinstance(inputs, TypedInputs) and inputs.may_need_array):
            return super().fitted(split, params)
        # The trial fits are left until a table fails, so that most estimators are spared them.
        try:
            model = super().fitted(split, params)
            with foreign_code():
                model.predict(inputs.encode(split, inputs.take(split.train[:2])))
        except InputError:
            if not inputs.needs_array:
                raise
            return self.trained(Pipeline([*inputs.steps(), self.steps(params)[-1]]), split)
        return model
