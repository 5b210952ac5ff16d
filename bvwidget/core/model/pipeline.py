"""The scikit-learn pipeline of a candidate, which every reported number must agree with."""

from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline

from bvwidget.core.data.calendar import step_arguments
from bvwidget.core.data.cleaning import add_calendar
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.inputs import table_step
from bvwidget.core.model.transform import LOGS
from bvwidget.core.problem import Problem
from bvwidget.core.steps import AnyLabels, as_float64


def make_pipeline(problem: Problem, candidate: Candidate) -> Pipeline:
    """The whole model, unfitted, from the raw X to the decision."""
    family, inputs = candidate.family, problem.solver(candidate).inputs
    *steps, (name, model) = *inputs.steps(), *family.steps(candidate.params, inputs)
    if calendar := candidate.setup.calendar:
        arguments = step_arguments(problem.table, calendar)
        steps.insert(0, ("calendar", table_step(problem.table.given.X, add_calendar, arguments)))
    steps = [(label, with_plain_output(step)) for label, step in steps]
    if family.is_ours:
        with_plain_output(getattr(model, "transformer", None))  # the one that scales the target
    coded = family.needs_codes(problem.data)
    if candidate.setup.transform:
        model = TransformedTargetRegressor(
            model, transformer=LOGS[candidate.setup.transform].step()
        )
    narrow = problem.data.target_dtype.itemsize < 8
    if narrow and family.is_ours and isinstance(model, TransformedTargetRegressor):
        model = TransformedTargetRegressor(model, func=as_float64, inverse_func=as_float64)
    if candidate.decision is not None:
        seen, classes = np.flatnonzero(problem.scoring.priors).tolist(), problem.target.classes
        labels = {code: rank if coded else classes[code] for rank, code in enumerate(seen)}
        model = candidate.decision.wrap(model, labels, family.has_probabilities)
    return Pipeline([*steps, (name, AnyLabels(model) if coded else model)])


def with_plain_output(step: Any) -> Any:
    """Set a step's output to "default", whatever the global `transform_output` is."""
    return step.set_output(transform="default") if hasattr(step, "set_output") else step
