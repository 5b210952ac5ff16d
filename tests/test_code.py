from pkgutil import resolve_name

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import (
    TransformedTargetRegressor,
    make_column_selector,
    make_column_transformer,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from xgboost import XGBClassifier

from bvwidget import Evaluator
from bvwidget.families import FAMILIES
from tests.oracle import bands, expected, got, wave
from tests.tables import houses

NAMES = {"area": "a'r\"e\\a\n# $x$", "age": "'''); raise SystemExit #", "town": "<b>größe</b> {0}"}


def awkward(classes):
    table = houses(classes=classes).assign(sold=pd.date_range("2020-01-01", periods=90).astype(str))
    return table.assign(area=table.area.map("${:,.0f}".format), id=range(90)).rename(columns=NAMES)


def check(X, y, options, given=None, **params):
    ev = Evaluator(X, y, cv=2, **options)
    source, defined = ev.code(**params), dict(given or {})
    assert "bvwidget" not in source
    exec(source, defined)
    np.testing.assert_allclose(
        expected(ev, X, y, model=defined["model"]), got(ev, **params), rtol=1e-3
    )
    return source


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("model", FAMILIES)
def test_the_code_of_every_family_gives_the_same_errors(model, classes):
    table = awkward(classes)
    check(
        table,
        table.price,
        {"model": model},
        **({"degree": 2, "lam": 1} if model == "polynomial" else {}),
    )
    X, y = bands() if classes else wave(60, 2)
    source = check(pd.DataFrame(X, columns=list(NAMES.values())[:2]), y, {"model": model})
    assert "def prepare" not in source and len(source.splitlines()) <= 45


@pytest.mark.parametrize(
    ("data", "options", "params"),
    [
        (wave(60, 30), {}, {"degree": 3, "lam": 1}),
        (wave(), {"scaling": "none"}, {"degree": 5}),
        ((wave()[0][:, 0].astype("f4"), wave()[1]), {}, {"degree": 9}),
        (wave(60, 3), {}, {"features": (0, 2)}),
        ((pl.from_pandas(houses()), houses().price), {}, {}),
        (
            (houses(classes=True), houses(classes=True).price),
            {"model": XGBClassifier(n_jobs=1)},
            {"max_depth": 2},
        ),
    ],
)
def test_steps_of_ours_are_carried_along(data, options, params):
    check(*data, options, **params)


def test_labels_that_scikit_learn_refuses():
    X, y = bands()
    defined = {}
    exec(Evaluator(X, y / 2).code(lam=0), defined)
    assert set(defined["model"].fit(X, y / 2).predict(X)) == {0, 0.5}


def test_a_users_pipeline_is_printed_and_what_cannot_be_is_named():
    def double(X):
        return 2 * X

    numbers = make_pipeline(
        SimpleImputer(), FunctionTransformer(np.log1p), FunctionTransformer(double)
    )
    columns = make_column_transformer(
        (numbers, make_column_selector("^a", dtype_include=np.number))
    )
    model, table = make_pipeline(columns, Ridge()), houses()
    source = check(table, table.price, {"model": model}, {"double": double}, ridge__alpha=3)
    assert "Ridge(alpha=3, random_state=0)" in source and "#   double: as you defined it" in source


def test_a_function_that_is_not_the_first_argument_keeps_its_name():
    model = TransformedTargetRegressor(Ridge(), func=np.arcsinh, inverse_func=np.sinh)
    check(*wave(), {"model": model})


@pytest.mark.parametrize(
    "name",
    [
        "core.data.cleaning:clean",
        "core.steps:AnyLabels",
        "core.steps:AnyNames",
        "families.own.steps:keep_columns",
        "families.polynomial.steps:limited_terms",
        "families.polynomial.steps:UnscaledRidge",
    ],
)
def test_the_steps_that_pickled_pipelines_name_stay_in_place(name):
    assert callable(resolve_name(f"bvwidget.{name}"))
