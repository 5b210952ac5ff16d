"""What the model uses."""

from unittest.mock import Mock

import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib import parallel_config
from scipy.sparse import csr_matrix
from sklearn.compose import make_column_transformer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import LeaveOneOut
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from bvwidget import BiasVarianceExplorer, Evaluator
from bvwidget.analysis import importance
from bvwidget.core.evaluation.progress import Cancelled, watched
from bvwidget.core.evaluation.swapping import Swaps, with_column
from tests.tables import houses


def own(*columns):
    encode = OneHotEncoder(handle_unknown="ignore"), [columns[1]]
    return make_pipeline(make_column_transformer(("passthrough", [columns[0]]), encode), Ridge())


def linear(rows=200, columns=3):
    X = np.random.default_rng(0).normal(size=(rows, columns))
    return X, 3 * X[:, 1] + X[:, 2] + np.random.default_rng(1).normal(0, 0.1, rows)


@pytest.mark.parametrize(
    ("classes", "options", "params", "scoring"),
    [
        (False, {"metric": "rmse"}, {}, "neg_root_mean_squared_error"),
        (False, {"metric": "mae"}, {"transform": "log"}, "neg_mean_absolute_error"),
        (False, {"metric": "mae", "model": own("area", "town")}, {}, "neg_mean_absolute_error"),
        (True, {"metric": "error"}, {"threshold": 0.97}, "accuracy"),
    ],
)
def test_it_is_what_scikit_learn_measures(classes, options, params, scoring):
    X = houses(1_500, classes=classes)
    y = X.pop("price") if classes else np.exp(X.pop("price") / 100)
    ev = Evaluator(X, y, cv=2, **options)
    rises = [
        permutation_importance(
            ev.estimator(**params).fit(X.iloc[train], y[train]),
            *(X.iloc[rows], y[rows]),
            scoring=scoring,
            random_state=0,
        ).importances_mean
        for train, rows in ev.splits
    ]
    wanted = pd.Series(np.mean(rises, axis=0), X.columns).sort_values(ascending=False)
    found = ev.importance(**params)
    assert list(found) == ["importance", "importance_se"]
    assert found.importance.is_monotonic_decreasing
    # The two draw other shuffles.
    np.testing.assert_allclose(found.importance[wanted.index], wanted, atol=0.05 * wanted.max())


KINDS = {
    "array": lambda X: (X, Ridge()),
    "float32": lambda X: (X.astype("f4"), Ridge()),
    "sparse": lambda X: (csr_matrix(X), Ridge()),
    "lists": lambda X: (X.tolist(), make_pipeline(by_position(), Ridge())),
    "polars": lambda X: (pl.DataFrame(X), make_pipeline(by_position(), Ridge())),
}


def by_position():
    return make_column_transformer((StandardScaler(), [0, 1, 2]))


@pytest.mark.parametrize("kind", KINDS)
def test_every_container_gives_the_same(kind):
    X, y = linear()
    wanted = Evaluator(X, y, cv=2).importance(lam=1)
    X, model = KINDS[kind](X)
    found = Evaluator(X, y, model=model, cv=2).importance()
    np.testing.assert_allclose(found.importance, wanted.importance, rtol=0.01, atol=1e-3)


@pytest.mark.parametrize(
    ("cv", "metric", "wanted"),
    [("holdout", "mse", 18), (LeaveOneOut(), "mse", 18), (LeaveOneOut(), "r2", 1.8)],
)
def test_one_split_and_splits_of_one_row_give_twice_the_variance_explained(cv, metric, wanted):
    top = Evaluator(*linear(300), cv=cv, metric=metric).importance().iloc[0]
    assert top.name == 1 and abs(top.importance - wanted) < 3 * top.importance_se < wanted


def test_records_swap_a_key_that_some_of_them_lack():
    one, other = [{"a": 1, "b": 2}, {"a": 3}], [{"a": 5}, {"a": 6, "b": 7}]
    assert with_column(one, other, "b") == [{"a": 1}, {"a": 3, "b": 7}]


def test_test_rows_change_nothing():
    X, y = linear()
    other, sealed = X.copy(), np.arange(40)
    other[sealed] *= 5
    one, two = (Evaluator(x, y, test_rows=sealed, cv=2).importance() for x in (X, other))
    assert one.equals(two)


class Counted(LinearRegression):
    fits = rows = 0

    def fit(self, X, y):
        Counted.fits += 1
        return super().fit(X, y)

    def predict(self, X):
        Counted.rows += len(X)
        return super().predict(X)


def test_a_long_table_takes_one_fit_a_split_and_a_bounded_number_of_predictions():
    ev = Evaluator(*linear(200_000), model=Counted(), cv=2, max_rows=None)
    Counted.fits = Counted.rows = 0
    assert ev.importance().index.tolist() == [1, 2, 0]
    ev.importance()
    assert Counted.fits == 2 and Counted.rows <= 1.4 * importance.MOST_ROWS


@pytest.mark.parametrize("given", [np.asarray, csr_matrix])
def test_a_wide_table_is_screened(given, monkeypatch):
    monkeypatch.setattr(importance, "MOST_COLUMNS", 5)
    X, y = linear(columns=30)
    found = Evaluator(given(X), y, model=Ridge(), cv=2).importance().importance
    assert found.index[:2].tolist() == [1, 2] and (len(found), found.count()) == (30, 5)


def test_a_sparse_matrix_too_wide_to_read_is_shuffled_whole():
    X, y = linear()
    X = csr_matrix(X)
    X.resize(len(y), 30_000)
    found = Evaluator(X, y, model=Ridge(), cv=2, metric="mse").importance().importance
    assert found.tolist() == pytest.approx([2 * y.var()], rel=0.2)


def test_it_can_be_cancelled_between_columns_and_gives_the_same_on_workers():
    ev, calls = Evaluator(*linear(), model=Counted(), cv=2), []

    def watch(_):
        calls.append(Counted.rows)
        if len(set(calls)) > 2:
            raise Cancelled

    Counted.fits = 0
    with watched(watch), pytest.raises(Cancelled):
        ev.importance()
    assert Counted.fits == 1
    with parallel_config(backend="threading"):
        apart = Evaluator(*linear(), model=Counted(), cv=2, n_jobs=2).importance()
    assert apart.equals(ev.importance())


def weather(rows=120):
    rng = np.random.default_rng(0)
    celsius, (driver, other, noise) = rng.normal(15, 8, rows), rng.normal(size=(3, rows))
    columns = {"celsius": celsius, "fahrenheit": (1.8 * celsius + 32).round(1)}
    return pd.DataFrame(columns | {"driver": driver, "other": other}), noise


@pytest.mark.parametrize("cv", [None, "holdout"])
def test_one_quantity_in_two_units_does_not_outrank_the_driver(cv):
    X, noise = weather()
    ev = Evaluator(X, 2 * X.driver + X.celsius / 8 + noise, cv=cv, metric="mse")
    found, single = ev.importance(), ev.importance(features=["celsius", "driver", "other"])
    assert found.index.tolist()[::3] == ["driver", "other"]
    assert found.attrs["together"] == [["celsius", "fahrenheit"]]
    assert found.loc["celsius"].equals(found.loc["fahrenheit"])
    assert found.importance["celsius"] == pytest.approx(single.importance["celsius"], rel=0.1)


def test_a_rounded_total_and_its_parts_do_not_outrank_the_driver():
    X, noise = weather()
    X["other"] *= 8
    X = X.drop(columns="fahrenheit").assign(total=(X.celsius + X.other).round(1))
    found = Evaluator(X, 2 * X.driver + noise).importance()
    assert found.index[0] == "driver"
    assert found.attrs["together"] == [["celsius", "other", "total"]]


def test_copies_that_share_their_weight_get_all_of_it():
    X, noise = weather(600)
    found = Evaluator(X, X.celsius / 4 + 1.5 * X.driver + noise, metric="mse").importance(lam=10)
    assert set(found.index[:2]) == {"celsius", "fahrenheit"}
    assert found.importance.tolist()[:3] == pytest.approx([8, 8, 4.5], rel=0.2)


def test_a_close_proxy_that_the_model_ignores_stays_apart():
    X, noise = weather(600)
    X["other"] = X.driver + X.other / 10
    found = Evaluator(X[["driver", "other"]], 3 * X.driver + noise / 10).importance()
    assert found.attrs["together"] == [] and abs(found.importance["other"]) < 0.01


def test_one_far_row_does_not_make_two_drivers_copies():
    X, noise = weather(600)
    X = X[["driver", "other"]].copy()
    X.iloc[::50] = 500
    assert Evaluator(X, X.driver + X.other + noise / 10).importance().attrs["together"] == []


def test_screening_does_not_part_a_column_from_its_copy(monkeypatch):
    monkeypatch.setattr(importance, "MOST_COLUMNS", 2)
    X, noise = weather()
    found = Evaluator(X, 2 * X.driver + X.celsius / 8 + noise).importance()
    assert found.index[0] == "driver" and found.importance.count() == 3
    assert found.attrs["together"] == [["celsius", "fahrenheit"]]


def test_the_chart_says_which_columns_were_shuffled_together():
    X, noise = weather()
    explorer = BiasVarianceExplorer(
        X, 2 * X.driver + noise, panels=["importance"], background=False
    )
    plot = explorer.panels["importance"].content
    assert "shuffled together" in repr(plot.remarks) and "celsius *" in repr(plot.y)
    assert sum("Shuffled together with" in tip for tip in plot.cells.tips) == 2


def test_a_swapped_row_is_predicted_once_however_often_it_is_drawn(monkeypatch):
    X = np.random.default_rng(0).integers(0, 2, (400, 3)).astype(float)
    ev = Evaluator(X, X @ [1, 2, 3], cv="holdout", groups=None)
    problem, candidate = ev.problem, ev._candidate({"lam": 0})
    (split,), inputs = problem.plan(candidate).splits, problem.solver(candidate).inputs
    rows, encode = split.validation, Mock(wraps=inputs.encode)
    donors = np.array([np.roll(rows, shift) for shift in range(1, 6)])
    monkeypatch.setattr(inputs, "encode", encode)
    (said,) = problem.engine.predict_swapped([split], candidate, [Swaps((1,), rows, donors)])
    wanted = X[rows] @ [1, 0, 3] + 2 * X[np.vstack([rows, donors]), 1]
    np.testing.assert_allclose(said.values, wanted, atol=1e-9)
    changed = (X[donors, 1] != X[rows, 1]).any(axis=0).sum()
    assert [len(call.args[1]) for call in encode.call_args_list[-2:]] == [len(rows), changed]
