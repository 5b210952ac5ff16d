import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from lightgbm import LGBMClassifier, LGBMRegressor
from scipy import sparse
from sklearn import ensemble, linear_model, neighbors, neural_network, svm, tree
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler, TargetEncoder
from xgboost import XGBClassifier, XGBRegressor

from bvwidget import Evaluator
from bvwidget.charts.plot import Plot
from bvwidget.families.own import OwnModel
from tests.oracle import bands, expected, got, wave
from tests.tables import houses
from tests.ui.screen import content, one, pick

COMMON = [
    (linear_model.Ridge(), ["alpha"]),
    (linear_model.LogisticRegression(), ["C"]),
    (linear_model.LogisticRegression(alpha=3), ["alpha"]),
    (make_pipeline(StandardScaler(), svm.SVC()), ["svc__C", "svc__gamma"]),
    (neighbors.KNeighborsClassifier(), ["n_neighbors"]),
    (tree.DecisionTreeRegressor(), ["max_depth", "min_samples_leaf"]),
    (ensemble.RandomForestClassifier(5), ["max_depth", "min_samples_leaf"]),
    (ensemble.HistGradientBoostingRegressor(), ["max_leaf_nodes", "max_iter", "learning_rate"]),
    (neural_network.MLPClassifier(4, max_iter=20), ["alpha", "learning_rate_init"]),
    (
        make_pipeline(StandardScaler(), linear_model.SGDRegressor()),
        ["sgdregressor__alpha", "sgdregressor__eta0"],
    ),
    (XGBClassifier(n_jobs=1), ["max_depth", "n_estimators", "learning_rate"]),
    (XGBRegressor(n_jobs=1), ["max_depth", "n_estimators", "learning_rate"]),
    (LGBMClassifier(n_jobs=1, verbose=-1), ["num_leaves", "n_estimators", "learning_rate"]),
    (LGBMRegressor(n_jobs=1, verbose=-1), ["num_leaves", "n_estimators", "learning_rate"]),
]


@pytest.mark.parametrize(("model", "knobs"), COMMON)
def test_common_estimators_get_knobs_and_take_a_raw_table(model, knobs):
    table = houses(classes=model.__sklearn_tags__().estimator_type == "classifier")
    before = pickle.dumps(model), table.copy()
    ev = Evaluator(table, "price", model=model, cv=2)
    assert list(ev.knobs) == knobs
    changed = {knobs[-1]: ev.knobs[knobs[-1]][1]}
    np.testing.assert_allclose(got(ev, **changed), expected(ev, table, table.price, **changed))
    assert pickle.dumps(model) == before[0] and table.equals(before[1])


@pytest.mark.parametrize(
    "parent",
    [ensemble.HistGradientBoostingRegressor, linear_model.Ridge, linear_model.Lasso, LGBMRegressor],
)
def test_a_subclass_gets_the_knobs_of_its_parent(parent):
    data = Evaluator(*wave(60, 3)).problem.data
    child = type("Mine", (parent,), {"__module__": __name__})
    ours, theirs = (OwnModel.of(kind()) for kind in (child, parent))
    assert ours.knobs(data, 40) == theirs.knobs(data, 40)
    assert ours.is_parametric == theirs.is_parametric


@pytest.mark.parametrize("unit", [1e-3, 1, 1e4])
@pytest.mark.parametrize("model", [linear_model.Ridge(), linear_model.Lasso()])
def test_default_ranges_suit_the_scale(model, unit):
    X, y = wave(60, 25)
    curve = Evaluator(X * unit, (y + X[:, 1]) / unit, model=model, cv=5).validation_curve("alpha")
    assert curve.validation.min() < 0.97 * min(curve.validation.iloc[[0, -1]])


def test_clean_numbers_reach_the_estimator_untouched():
    X, y = bands()
    ev = Evaluator(50 * X, y, model=svm.SVC(gamma=0.01), cv=3, metric="roc_auc")
    np.testing.assert_allclose(got(ev), expected(ev, 50 * X, y, model=svm.SVC(gamma=0.01)))
    with pytest.raises(ValueError, match="no predict_proba"):
        ev.with_options(metric="log_loss")


def test_the_estimator_sets_the_task_and_sees_the_users_labels():
    X, codes = bands(classes=3)
    assert Evaluator(X, codes, model=linear_model.Ridge()).task == "regression"
    y, model = np.array(["a", "b", "c"])[codes], svm.SVC(class_weight={"a": 1, "b": 50, "c": 1})
    ev = Evaluator(X, y, model=model, cv=3)
    np.testing.assert_allclose(got(ev), expected(ev, X, y, model=model))


def test_values_may_be_text_none_or_of_another_type(explore):
    X, y = wave(60, 4)
    knobs = {"max_features": ["sqrt", 1, 1.0], "max_depth": [None, 4, 1]}
    explorer = explore(X, y, model=tree.DecisionTreeRegressor(), knobs=knobs, cv=2)
    ev = explorer.evaluator
    curve = ev.validation_curve("max_features")
    assert ev.knobs == knobs and curve.index.tolist() == knobs["max_features"]
    for value, row in zip(knobs["max_features"], curve.to_numpy(), strict=True):
        np.testing.assert_allclose(row[:2], expected(ev, X, y, max_features=value))
    assert content(explorer, "max_depth").x.names == ("1", "4", "None")
    one(explorer, "bv-knob-max_features").label = "sqrt"
    assert explorer.params["max_features"] == "sqrt"


def test_a_parameter_that_shares_a_name_with_an_option():
    X, y = wave(60, 3)
    ev = Evaluator(X, y, model=neighbors.KNeighborsRegressor(), metric="mae", cv=2)
    theirs = expected(ev, X, y, model=neighbors.KNeighborsRegressor(metric="cosine"))
    np.testing.assert_allclose(got(ev, model__metric="cosine"), theirs)
    with pytest.raises(ValueError, match="Did you mean 'weights'"):
        ev.grid(weight="distance")


def test_with_no_knobs_the_other_panels_work(explore):
    explorer = explore(*wave(), model=DummyRegressor())
    assert explorer.evaluator.knobs == explorer.evaluator.best() == {}
    assert all(isinstance(content(explorer, name), Plot) for name in ("fit", "learning"))
    pick(explorer, "model", "polynomial")
    pick(explorer, "model", "DummyRegressor")
    assert isinstance(explorer.evaluator.estimator()[-1], DummyRegressor)


WORDS = np.random.default_rng(0).choice(["good", "bad", "film", "plot", "dull", "fun"], (80, 9))
TEXTS = [" ".join(row) for row in WORDS]
LIKED = (WORDS == "good").sum(axis=1) > (WORDS == "bad").sum(axis=1)


@pytest.mark.parametrize(
    "X", [TEXTS, np.array(TEXTS), pd.Series(TEXTS), pd.DataFrame({"t": TEXTS})]
)
def test_text_reaches_a_vectorizer(explore, X):
    model = make_pipeline(TfidfVectorizer(), linear_model.LogisticRegression())
    explorer = explore(X, LIKED, model=model, cv=2, metric="log_loss")
    ev = explorer.evaluator
    np.testing.assert_allclose(got(ev), expected(ev, TEXTS, LIKED, model=model))
    np.testing.assert_allclose(got(ev), expected(ev, X, LIKED))
    assert isinstance(content(explorer, "fit"), Plot)
    ours = Evaluator(X, LIKED, cv=2)
    np.testing.assert_allclose(got(ours), expected(ours, X, LIKED))


@pytest.mark.parametrize("columns", [30, 500_000])
def test_a_sparse_matrix_stays_sparse(explore, columns):
    def still_sparse(X):
        assert sparse.issparse(X) and X.shape[1] == columns
        return X

    X = sparse.hstack(
        [TfidfVectorizer().fit_transform(TEXTS), sparse.csr_matrix((80, columns - 6))]
    )
    model = make_pipeline(
        FunctionTransformer(still_sparse), tree.DecisionTreeClassifier(random_state=0)
    )
    ev = explore(X.tocoo(), LIKED, model=model, cv=2, knobs={}).evaluator
    np.testing.assert_allclose(got(ev), expected(ev, X.tocsr(), LIKED, model=model))


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.from_pandas])
def test_a_pipeline_that_names_its_columns_gets_the_table(kind):
    table = houses().fillna({"town": "Elm"})
    columns = make_column_transformer(
        (SimpleImputer(), ["age", "area"]), (OneHotEncoder(handle_unknown="ignore"), ["town"])
    )
    model = make_pipeline(columns, linear_model.Ridge())
    ev = Evaluator(kind(table), "price", model=model, cv=3)
    np.testing.assert_allclose(got(ev), expected(ev, table, table.price, model=model))
    without = {"features": ("age", "town")}
    np.testing.assert_allclose(
        got(ev, **without), expected(ev, kind(table), table.price, **without)
    )
    assert got(ev, **without)[1] > 3 * got(ev)[1]


@pytest.mark.parametrize("selection", [make_column_selector(dtype_include="number"), [1]])
def test_neither_the_target_nor_a_counter_reaches_a_pipeline(selection):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"n": range(99), "x": rng.normal(size=99), "y": np.sort(rng.normal(size=99))}
    )
    columns = make_column_transformer((StandardScaler(), selection), remainder="passthrough")
    ev = Evaluator(
        table, "y", model=make_pipeline(columns, linear_model.Ridge()), metric="mse", cv=3
    )
    assert got(ev)[1] > 0.7 * table.y.var()
    np.testing.assert_allclose(got(ev), expected(ev, table, table.y))


@pytest.mark.parametrize("model", [svm.SVC, StandardScaler(), 3])
def test_what_is_no_model_is_refused(model):
    with pytest.raises(ValueError, match="estimator with fit and predict"):
        Evaluator(*wave(), model=model)


def test_parameters_by_position_keep_their_columns():
    table = houses().assign(town=range(90), garden=np.arange(90) % 3)[
        ["town", "garden", "area", "price"]
    ]
    model = ensemble.HistGradientBoostingRegressor(categorical_features=[1], max_iter=3)
    fitted = Evaluator(table, "price", model=model).estimator().fit(table, table.price)
    assert fitted[-1].is_categorical_.tolist() == [False, True, False]
    assert fitted[-1].feature_names_in_.tolist() == ["town", "garden", "area"]


def test_a_vectorizer_gets_the_text_column_of_a_table_that_the_user_goes_on_changing():
    table = pd.DataFrame({"id": range(80), "text": TEXTS, "liked": LIKED})
    model = make_pipeline(TfidfVectorizer(), linear_model.LogisticRegression())
    ev = Evaluator(table, "liked", model=model, cv=2, metric="log_loss")
    table.sort_values("text", inplace=True)
    np.testing.assert_allclose(got(ev), expected(ev, TEXTS, LIKED, model=model))


def test_a_lambda_can_be_a_value_and_a_point_that_partly_failed_is_never_best():
    knobs = {"weights": ["uniform", lambda distances: 1 / (1 + distances)]}
    ev = Evaluator(*wave(), model=neighbors.KNeighborsRegressor(), knobs=knobs)
    assert ev.validation_curve("weights").validation.nunique() == 2
    X, y = wave(120)
    y[:60] += np.random.default_rng(0).normal(0, 5, 60)  # large k fails on the hard splits
    ev = Evaluator(X, y, model="knn", cv=TimeSeriesSplit())
    assert not ev.grid(**ev.best()).attrs["marks"]


@pytest.mark.parametrize(
    "last",
    [
        linear_model.Ridge(),
        GridSearchCV(linear_model.Ridge(), {"alpha": [1, 30]}, cv=KFold(2, shuffle=True)),
    ],
    ids=["ridge", "search"],
)
def test_shuffling_inside_a_pipeline_is_seeded(last):
    table = houses()
    encode = make_column_transformer((TargetEncoder(target_type="continuous"), ["town"]))
    model = make_pipeline(encode, last)
    before = repr(model)
    one, other = (Evaluator(table, "price", model=model, cv=3) for _ in range(2))
    assert one.grid().equals(other.grid()) and repr(model) == before
    np.testing.assert_allclose(got(one), expected(one, table, table.price))
    exported = {}
    exec(one.code(), exported)
    np.testing.assert_allclose(got(one), expected(one, table, table.price, model=exported["model"]))
