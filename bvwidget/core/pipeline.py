"""A candidate in scikit-learn's terms. It defines every number that we report."""

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline

from bvwidget.core.candidate import Candidate
from bvwidget.core.problem import Problem
from bvwidget.core.steps import AnyLabels, LogTarget


def make_pipeline(problem: Problem, candidate: Candidate) -> Pipeline:
    """The whole model, unfitted, from the raw X to the decision."""
    family, inputs = candidate.family, problem.solver(candidate).inputs
    *steps, (name, model) = *inputs.steps(), *family.steps(candidate.params, inputs)
    coded = family.needs_codes(problem.data)
    if candidate.setup.transform:
        model = TransformedTargetRegressor(model, transformer=LogTarget())
    if candidate.decision is not None:
        seen, classes = np.flatnonzero(problem.scoring.priors).tolist(), problem.target.classes
        labels = {code: rank if coded else classes[code] for rank, code in enumerate(seen)}
        model = candidate.decision.wrap(model, labels, family.has_probabilities)
    return Pipeline([*steps, (name, AnyLabels(model) if coded else model)])
