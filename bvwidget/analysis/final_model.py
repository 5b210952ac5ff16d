"""The final model, and its error on the test set. No other module reads test targets."""

import numpy as np
from sklearn.pipeline import Pipeline

from bvwidget.analysis.best_constant import best_constants, repeated
from bvwidget.analysis.last_value import as_prediction, has_last_value, last_values
from bvwidget.core.data.validation import take_rows
from bvwidget.core.errors import InputError
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.pipeline import make_pipeline
from bvwidget.core.model.prediction import Prediction
from bvwidget.core.problem import Problem
from bvwidget.core.splitting.splits import Split, mixed


def final_rows(problem: Problem, candidate: Candidate) -> np.ndarray:
    """Return the rows to fit the final model on, which may be more than the curves sample."""
    rows = problem.splitting.rows
    most = candidate.family.max_final_rows if problem.families_sample else None
    most = most if candidate.has_all_rows else candidate.rows
    if most is None or (candidate.has_all_rows and most >= len(rows)):
        return rows
    return mixed(rows, problem.target, np.random.default_rng(problem.data.seed))[:most]


def fit(problem: Problem, candidate: Candidate) -> Pipeline:
    rows, target = final_rows(problem, candidate), problem.target
    y = target.values[rows]
    y = y.astype(problem.data.target_dtype) if target.labels is None else target.labels[y]
    solver = problem.solver(candidate)
    solver.check([candidate.params], len(rows))
    pipeline = make_pipeline(problem, candidate)
    with solver.running(), solver.fitting(pipeline, rows) as arguments:
        return pipeline.fit(take_rows(problem.table.given.X, rows), y, **arguments)


def error_on_test(problem: Problem, candidate: Candidate) -> tuple[float, float]:
    """Return the test error and its standard error."""
    test = problem.test_rows
    if not len(test):
        raise InputError(
            "There is no test set. Give test_size above 0 or, with a list as cv, test_rows."
        )
    rows = final_rows(problem, candidate)
    problem.solver(candidate).check([candidate.params], len(rows))
    split = Split(rows, test, ("test", len(rows), candidate.has_all_rows))
    return _scored_on_test(problem, problem.engine.predict_at([split], candidate, test))


def baselines_on_test(problem: Problem, candidate: Candidate) -> dict[str, tuple[float, float]]:
    """Return each of the `baselines`' error on the test rows, and its standard error.

    The constant is chosen on the rows that the final model is fitted on.
    """
    test = problem.test_rows
    (constant,) = best_constants(problem.target, [final_rows(problem, candidate)], problem.metric)
    predictions = {"constant": repeated(constant, len(test))}
    if has_last_value(problem):
        values = last_values(problem, np.union1d(problem.non_test_rows, test))
        predictions["last value"] = as_prediction(problem, values[test])
    return {name: _scored_on_test(problem, each) for name, each in predictions.items()}


def _scored_on_test(problem: Problem, prediction: Prediction) -> tuple[float, float]:
    y, metric = problem.target.values[problem.test_rows], problem.metric
    return float(metric.error(y, prediction)[0]), float(metric.standard_error(y, prediction)[0])


def how_tested(problem: Problem, candidate: Candidate) -> list[str]:
    """Return notes for exported code: how the rows were split, and why its errors may differ."""
    rows, available = len(final_rows(problem, candidate)), len(problem.non_test_rows)
    test = f"{len(problem.test_rows):,} test rows" if len(problem.test_rows) else "no test set"
    lines = [f"How the rows were split: {problem.splitting_of(candidate).description}; {test}."]
    if rows < available:
        lines.append(f"Its test error is of a fit to {rows:,} of the {available:,} other rows.")
    if problem.options.edits:
        lines.append("The points that were edited by hand are not part of this program.")
    return lines
