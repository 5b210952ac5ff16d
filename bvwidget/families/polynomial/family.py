"""The polynomial family's knobs, and its model in scikit-learn's terms."""

from typing import Any

from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import VarianceThreshold
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    PolynomialFeatures,
    StandardScaler,
)

from bvwidget.core import limits
from bvwidget.core.data.prepared import Data
from bvwidget.core.data.table import Features
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.model.family import Family, Grid, Params
from bvwidget.core.model.inputs import Inputs, Steps
from bvwidget.core.model.knob import Knob, not_negative, round_steps, whole
from bvwidget.core.model.solver import Solver
from bvwidget.families.polynomial.design import top_degree
from bvwidget.families.polynomial.logistic import LogisticSolver, logistic_regression
from bvwidget.families.polynomial.ridge import RidgeSolver
from bvwidget.families.polynomial.steps import UnscaledRidge, limited_terms
from bvwidget.families.polynomial.terms import BUDGET, count_terms, cross_degree
from bvwidget.families.polynomial.weights import cutoff

#: Past so many numeric columns, high degrees validate well and then blow up on new rows.
CURVED_COLUMNS = 5


class Polynomial(Family):
    label = "polynomial"
    is_parametric = True

    def knobs(self, data: Data, rows: int) -> list[Knob]:
        columns = len(data.table.numbers(data.features))
        degrees = tuple(range(1, top_degree(columns) + 1))
        # Terms are z-scored, so λ bites once it nears the number of rows.
        if data.target.has_classes:
            lams, lam = round_steps(max(rows, 1_000), 22), 1.0
        else:
            # With nearly as many columns as rows, least squares is at its wildest.
            width = Inputs(data, data.features, Cache(0)).width
            lams, lam = round_steps(10 * rows, 29), float(width > max(0.8 * rows, 20))
        return [
            Knob(
                "degree",
                "degree",
                degrees,
                +1,
                whole(1, limits.DEGREE),
                start=1,
                moves=("fewer polynomial terms", "more polynomial terms"),
            ),
            Knob("lam", "λ", (0.0, *lams), -1, not_negative, start=lam, dilution=+1),
        ]

    def steps(self, params: Params, inputs: Inputs) -> Steps:
        steps = self._expansion(inputs.data, params["degree"], len(inputs.numbers))
        if steps and inputs.width > len(inputs.numbers):
            numbers = ("numbers", Pipeline(steps), slice(len(inputs.numbers)))
            steps = [("expand", ColumnTransformer([numbers], remainder="passthrough"))]
        has_others = len(inputs.features) > 1
        if steps and inputs.filled and has_others and not inputs.data.target.has_classes:
            # A column with no value in training is filled with 0. The weights of its terms are
            # rounding dust, which the powers of its real values would blow up.
            steps.append(("drop_constant", VarianceThreshold()))
        if inputs.data.scaling != "none":
            steps.append(("scale_terms", StandardScaler()))
        return [*steps, ("model", self._model(inputs, params))]

    def _expansion(self, data: Data, degree: int, columns: int) -> Steps:
        if degree == 1 or not columns:
            return []
        steps: Steps = []
        if data.scaling == "standard":
            # StandardScaler leaves rounding dust in a column that is constant on the training
            # rows; its cross terms would be scaled up by 1e15. MinMaxScaler leaves exactly 0.
            steps += [("shift", MinMaxScaler())] if columns > 1 else []
            steps.append(("scale", StandardScaler()))
        cross = cross_degree(columns, degree)
        if cross == degree:
            return [*steps, ("terms", PolynomialFeatures(degree, include_bias=False))]
        arguments = {"cross_degree": cross, "degree": degree}
        return [*steps, ("terms", FunctionTransformer(limited_terms, kw_args=arguments))]

    def _model(self, inputs: Inputs, params: Params) -> Any:
        data, degree, lam = inputs.data, params["degree"], params["lam"]
        if data.target.has_classes:
            terms = count_terms(len(inputs.numbers), degree) + inputs.width
            return logistic_regression(lam, terms * len(data.target.classes))
        if data.scaling == "none":
            return UnscaledRidge(lam)
        if lam:
            return Ridge(alpha=lam, solver="svd")
        # The default drops singular values that least squares needs.
        return LinearRegression(tol=cutoff(inputs, degree).share)

    def inputs(self, data: Data, features: Features, cache: Cache) -> Inputs:
        return Inputs(data, features, cache, order="F")

    def solver(self, inputs: Inputs) -> Solver:
        return (LogisticSolver if inputs.data.target.has_classes else RidgeSolver)(self, inputs)

    def shortlist(self, knobs: dict[str, Knob], inputs: Inputs, rows: int) -> list[Grid]:
        columns, classes = len(inputs.numbers), len(inputs.data.target.classes)
        degrees = tuple(range(1, top_degree(columns) + 1))
        if columns > CURVED_COLUMNS:
            degrees = (1, 2) if 8 * count_terms(columns, 2) * max(1, classes) <= rows else (1,)
        if not classes:
            return [{"degree": degrees, "lam": knobs["lam"].values[::-2]}]
        degrees = tuple(d for d in degrees if d in (1, 2, 3, 4, 6, 8))
        degrees = tuple(d for d in degrees if d < 3 or count_terms(columns, d) * classes <= 150)
        return [{"degree": degrees, "lam": (500.0, 100.0, 20.0, 5.0, 1.0, 0.2, 0.02)}]

    def is_promising(self, inputs: Inputs, is_small: bool) -> bool:
        return True

    def is_affordable(self, inputs: Inputs) -> bool:
        return (
            min(len(inputs.data.target.rows), inputs.width)
            * max(1, len(inputs.data.target.classes) - 1)
            <= 2_000
        )

    def notes(self, params: Params, inputs: Inputs) -> list[str]:
        columns = len(inputs.numbers)
        cross = cross_degree(columns, params["degree"])
        if not columns or cross == params["degree"]:
            return []
        return [
            f"Above degree {cross}, {columns:,} numeric columns would make over {BUDGET} terms, "
            "so higher degrees add each column's own powers and no more cross terms."
        ]

    def max_rows(self, data: Data) -> int | None:
        has_text = any(data.table.column(name).is_text for name in data.features)
        return 20_000 if data.target.has_classes or has_text else None
