"""A user's estimator scores what cross_val_score gives for it, on the same table and splits."""

import pickle
import warnings
from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from distributed import Client, LocalCluster
from imblearn import pipeline as imbalanced
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import RandomUnderSampler
from lightgbm import LGBMClassifier, LGBMRegressor
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import make_scorer, mean_squared_error
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_score
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier, XGBRegressor

from bvwidget import Evaluator, datasets
from bvwidget.charts.plot import Plot
from bvwidget.core.data.cells import Reading
from bvwidget.core.data.column import LeftOut
from bvwidget.core.data.readers import read_numbered_category
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.model.inputs import Inputs
from bvwidget.families import FAMILIES
from bvwidget.families.own import OwnModel
from tests.oracle import bands, got, take, wave
from tests.tables import houses
from tests.ui.screen import content

SCORERS = {"mse": "neg_mean_squared_error", "log_loss": "neg_log_loss", "error": "accuracy"}
XGB = XGBRegressor(n_estimators=8, n_jobs=1, enable_categorical=True, random_state=0)
LGBM = LGBMRegressor(n_estimators=8, n_jobs=1, min_data_per_group=2, verbose=-1, random_state=0)
HIST = HistGradientBoostingRegressor(max_iter=4, random_state=0)
CAT = {"iterations": 8, "thread_count": 1}
QUIET = {"verbose": False, "allow_writing_files": False}


def evaluator(X, y, model, **options):
    return Evaluator(X, y, model=model, **{"cv": 2, "metric": "mse"} | options)


def in_float64(y, predicted):
    """scikit-learn rounds the target to the type of the predictions, and XGBoost's are float32."""
    return -mean_squared_error(y, np.asarray(predicted, dtype=float))


def theirs(ev, model, X, y, **how):
    scoring = make_scorer(in_float64) if ev.metric == "mse" else SCORERS[ev.metric]
    scores = cross_val_score(model, X, y, cv=ev.splits, scoring=scoring, error_score="raise", **how)
    return (ev.metric == "error") - scores.mean()


def exported(ev, **params):
    exec(ev.code(**params), defined := {})
    return defined["model"]


def assert_agree(ev, model, X, y, rtol=1e-9, **params):
    """The scores, estimator(), the exported code and fit() all give what `model` does."""
    right = theirs(ev, model, X, y)
    assert got(ev, **params)[1] == pytest.approx(right, rel=rtol)
    for ours in ev.estimator(**params), exported(ev, **params):
        assert theirs(ev, ours, X, y) == pytest.approx(right, rel=rtol)
    rows = np.setdiff1d(np.arange(len(y)), ev.test_rows)
    fitted = pickle.loads(pickle.dumps(ev.fit(**params)))
    alone = clone(model).fit(take(X, rows), take(y, rows))
    np.testing.assert_allclose(fitted.predict(X), alone.predict(X), rtol=rtol)


def shops(rows=900, levels=120):
    """A column of categories that each matter, in an order of their own."""
    rng = np.random.default_rng(0)
    codes, names = rng.integers(0, levels, rows), [f"Shop {i}" for i in range(levels)]
    X = pd.DataFrame({"shop": pd.Categorical.from_codes(codes, names), "x": rng.normal(size=rows)})
    X["open"] = rng.random(rows) < 0.5
    return X, pd.Series(rng.normal(size=levels)[codes] + X.x + X.open)


@pytest.mark.parametrize(
    "model",
    [XGB, LGBM, HIST, make_pipeline(LGBM), GridSearchCV(LGBM, {"num_leaves": [2, 8]}, cv=2)],
    ids=["xgboost", "lightgbm", "hist", "pipeline", "search"],
)
def test_categories_reach_an_estimator_that_takes_them(model):
    X, y = shops()
    X.loc[::50, "shop"], X.loc[::40, "x"] = np.nan, np.nan
    ev = evaluator(X, y, model)
    assert_agree(ev, model, X, y)
    assert "not encoded: 'shop'" in " ".join(ev.notes)


def test_polars_categories_reach_it_too():
    X, y = shops()
    table = pl.from_pandas(X)
    assert_agree(evaluator(table, y.to_numpy(), HIST), HIST, table, y.to_numpy())


@pytest.mark.parametrize("model", [XGB, LGBM], ids=["xgboost", "lightgbm"])
def test_only_what_it_could_not_take_is_cleaned(model):
    X, y = shops()
    X = X.assign(x=X.x.round(2), open=pd.Categorical(np.where(X.open, "yes", "no")))
    raw = X.assign(x=X.x.map("${:.2f}".format), open=X.open.astype(str).str.upper())
    raw = raw.rename(columns={"x": "x [$]"})
    ev = evaluator(raw, y, model)
    for ours in ev.estimator(), exported(ev):
        assert theirs(ev, ours, raw, y) == pytest.approx(theirs(ev, model, X, y))
    assert got(ev)[1] == pytest.approx(theirs(ev, model, X, y))


@pytest.mark.parametrize("model", [Ridge(), HIST], ids=["ridge", "too many levels"])
def test_categories_are_encoded_for_one_that_does_not_take_them(model):
    X, y = shops(1_500, 300)
    ev = evaluator(X, y, model)
    assert got(ev)[1] == pytest.approx(theirs(ev, ev.estimator(), X, y))
    assert ev.fit()[:-1].transform(X).dtype == float


@pytest.mark.parametrize("source", ["fit", "code"])
def test_new_rows_are_read_as_the_training_rows_were(source):
    def fitted(X, y, model):
        ev = evaluator(X, y, model)
        return ev.fit() if source == "fit" else exported(ev).fit(X, y)

    X, y = shops()
    model, rows = fitted(X, y, XGB), X.head(4).copy()
    text = rows.astype(str).assign(shop=rows.shop.astype(str).str.upper())
    for new in text, rows.assign(shop=rows.shop.cat.remove_unused_categories()):
        np.testing.assert_array_equal(model.predict(new), model.predict(X)[:4])
    odd = [{"shop": "new", "x": "?", "open": True}]
    gaps = rows.head(1).assign(shop=pd.Categorical([None], X.shop.cat.categories), x=np.nan)
    assert model.predict(odd) == model.predict(gaps.assign(open=True))

    X, y = pd.DataFrame({"x": [1, 2, 3, 7, 9] * 9}, dtype="float32"), np.array([1, 2, 3, 7, 9] * 9)
    model = fitted(X, y, Ridge(alpha=0))
    np.testing.assert_allclose(model.predict(pd.DataFrame({"x": ["?", 2.5]})), [3, 2.5], rtol=1e-5)


@pytest.mark.parametrize("model", [Ridge(), RandomForestRegressor(3, random_state=0)])
def test_booleans_and_constant_columns_are_given_as_they_are(model):
    X, y = shops(80)
    X = X.drop(columns="shop").assign(same=1.0, count=pd.array(np.arange(80) % 7, dtype="Int64"))
    assert_agree(evaluator(X, y, model), model, X, y)


def test_a_column_of_one_value_and_gaps_is_given_as_it_is():
    X, y = wave(80, 2)
    X[:, 1] = np.where(X[:, 1] > 0, 1, np.nan)
    model = RandomForestRegressor(3, max_features=1, random_state=0)
    assert_agree(evaluator(X, y, model), model, X, y)


class ByName(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.slope_ = np.polyfit(self.column(X), y, 1)
        return self

    def predict(self, X):
        return np.polyval(self.slope_, self.column(X))

    def column(self, X):
        return X["x"].to_numpy()


class ByPosition(ByName):
    def column(self, X):
        return X[:, 0]


@pytest.mark.parametrize("model", [ByName(), ByPosition()])
def test_a_class_of_the_users_gets_the_table_or_else_an_array(model, explore):
    data = datasets.load("wave")
    explorer = explore(data, model=model, cv=2, metric="mse", many_fits=True)
    ev = explorer.evaluator
    right = theirs(ev, ByName(), data.X, data.y)
    assert got(ev)[1] == pytest.approx(right)
    assert theirs(ev, ev.estimator(), data.X, data.y) == pytest.approx(right)
    assert isinstance(content(explorer, "fit"), Plot) and ev.decompose().bias2 > 0


@pytest.mark.parametrize("kind", [np.asarray, lambda X: pd.DataFrame(X).add_prefix("x")])
@pytest.mark.parametrize("types", [("f4", "f4"), ("f4", "f8"), ("f8", "f4")], ids="-".join)
def test_float32_reaches_the_estimator(kind, types):
    X, y = (part.astype(dtype) for part, dtype in zip(wave(80, 3), types, strict=True))
    model = MLPRegressor(hidden_layer_sizes=8, solver="lbfgs", max_iter=60, random_state=0)
    ev = evaluator(X := kind(X), y, model)
    assert_agree(ev, model, X, y, rtol=1e-6)  # scikit-learn sums the errors in float32 too


@pytest.mark.parametrize("transform", [None, "log"])
@pytest.mark.parametrize("family", FAMILIES)
def test_our_families_equal_their_estimator_on_float32(family, transform):
    X, y = wave(80, 2)
    X, y = X.astype("f4"), (y + 3).astype("f4")
    ev = evaluator(X, y, family)
    for ours in ev.estimator(transform=transform), exported(ev, transform=transform):
        assert got(ev, transform=transform)[1] == pytest.approx(theirs(ev, ours, X, y), rel=1e-6)


def picking_by_name(**output):
    """Its second step finds its columns only if the first one passes a table on."""
    fill = SimpleImputer().set_output(**output)
    return make_pipeline(fill, make_column_transformer((StandardScaler(), ["age"])), Ridge())


HOUSES = houses()[["area", "age"]], houses().price


@pytest.fixture(
    params=["here", *(pytest.param(p, marks=pytest.mark.slow) for p in ("joblib", "dask"))]
)
def n_jobs(request):
    if request.param != "dask":
        yield 2 if request.param == "joblib" else None
        return
    settings = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with (
        LocalCluster(host="127.0.0.1", **settings) as cluster,
        Client(cluster),
        joblib.parallel_config(backend="dask"),
    ):
        yield None


def test_the_config_and_the_types_reach_every_place_where_fits_run(n_jobs):
    model = picking_by_name()
    before = evaluator(*HOUSES, model, n_jobs=n_jobs)
    with config_context(transform_output="pandas"):
        inside, right = evaluator(*HOUSES, model, n_jobs=n_jobs), theirs(before, model, *HOUSES)
        assert got(before)[1] == pytest.approx(right)
    assert got(inside)[1] == pytest.approx(right)
    X, y = shops()
    ev = evaluator(X, y := y.astype("f4"), LGBM, n_jobs=n_jobs)
    assert got(ev)[1] == pytest.approx(theirs(ev, LGBM, X, y))


def test_the_config_reaches_the_explorers_thread(explore):
    model = picking_by_name()
    settings = {"model": model, "cv": 2, "metric": "mse", "panels": ["fit"]}
    before = explore(*HOUSES, **settings)
    assert not isinstance(content(before, "fit"), Plot)
    with config_context(transform_output="pandas"):
        inside = explore(*HOUSES, **settings)
        assert_agree(inside.evaluator, model, *HOUSES)
        before.update(ridge__alpha=30)
    inside.update(ridge__alpha=30)
    assert all(isinstance(content(explorer, "fit"), Plot) for explorer in (before, inside))


@pytest.mark.parametrize("globally", [False, True])
def test_exported_code_keeps_the_output_that_was_asked_for(globally):
    with config_context(transform_output="pandas" if globally else "default"):
        model = picking_by_name(transform=None if globally else "pandas")
        ev = evaluator(*HOUSES, model)
        right = theirs(ev, model, *HOUSES)
    with config_context():
        assert theirs(ev, exported(ev), *HOUSES) == pytest.approx(right)


@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize("family", FAMILIES)
def test_our_families_give_their_usual_numbers_under_any_config(family, classes):
    def opened():
        return evaluator(table, "price", family, metric=metric)

    table = houses(60, classes=classes)
    metric = "mse" if not classes else "error" if family == "svm" else "log_loss"
    params = {"degree": 2} if family == "polynomial" else {}
    usual = got(opened(), **params)
    with config_context(transform_output="pandas", enable_metadata_routing=True):
        ev = opened()
        np.testing.assert_allclose(got(ev, **params), usual)
        for ours in ev.estimator(**params), exported(ev, **params):
            assert theirs(ev, ours, table, table.price) == pytest.approx(usual[1])
        with warnings.catch_warnings(action="error", category=UserWarning):
            assert len(ev.fit(**params).predict(table)) == len(table)


def test_a_scaled_target_takes_polars_output():
    with config_context(transform_output="polars"):
        ev = evaluator(*HOUSES, "svm")
        assert theirs(ev, ev.estimator(), *HOUSES) == pytest.approx(got(ev)[1])


def test_our_analyses_give_their_usual_numbers_under_any_config():
    def analyses():
        ev = Evaluator(houses(), "price", cv=2)
        return ev.diagnose(), ev.decompose(), *(t.to_csv() for t in (ev.remedies(), ev.slices()))

    usual = repr(analyses())
    with config_context(transform_output="pandas", enable_metadata_routing=True):
        assert repr(analyses()) == usual


@pytest.mark.parametrize("kind", ["array", "table", "dict", "rows"])
def test_edits_after_opening_change_nothing(kind):
    def opened():
        X, y = wave(60, 2)
        X = {
            "array": X,
            "table": pd.DataFrame(X),
            "dict": {"a": X[:, 0], "b": X[:, 1]},
            "rows": X.tolist(),
        }[kind]
        options = {"groups": np.arange(60) // 3, "test_rows": np.arange(12), "cv": GroupKFold(2)}
        options |= {"model": make_pipeline(Ridge()), "knobs": {"ridge__alpha": [1, 10]}}
        return Evaluator(X, y, **options), X, y, options

    ev, X, y, options = opened()
    if kind == "table":
        X.iloc[:, 0] = 0.0
    else:
        for part in X.values() if kind == "dict" else X:
            part[:1] = [99]
    y[:30], options["groups"][:], options["test_rows"][:] = 0, np.arange(60) % 5, np.arange(48, 60)
    options["cv"].n_splits, options["model"][-1].fit_intercept = 3, False
    options["knobs"]["ridge__alpha"].append(100)
    ours, untouched = (e.with_options(random_state=1) for e in (ev, opened()[0]))
    assert ours.validation_curve("ridge__alpha").equals(untouched.validation_curve("ridge__alpha"))
    assert ours.test_error() == untouched.test_error()
    np.testing.assert_array_equal(ours.fit()[-1][-1].coef_, untouched.fit()[-1][-1].coef_)


@pytest.mark.parametrize("columns", [["shop"], [0]])
def test_catboost_takes_cat_features_and_any_parameter(columns):
    X, y = shops(300, 20)
    ev = evaluator(X, y, CatBoostRegressor(cat_features=columns, **CAT))
    assert list(ev.knobs) == ["depth", "iterations", "learning_rate"]
    for params in {}, {"depth": 2, "l2_leaf_reg": 9}:
        model = CatBoostRegressor(cat_features=tuple(columns), **CAT, **QUIET, **params)
        assert_agree(ev, model, X, y, **params)


def test_settings_saved_for_catboost_open_again(explore, tmp_path):
    model = CatBoostRegressor(cat_features=["shop"], **CAT)
    explore(*shops(90, 5), model=model, cv=2, panels=["fit"], depth=3).save(tmp_path / "a.json")
    assert explore(*shops(90, 5), model=model, state=tmp_path / "a.json").params["depth"] == 3


def test_catboost_in_a_pipeline_with_a_dict_and_other_names_for_its_parameters():
    X, y = bands(classes=3)
    settings = {"n_estimators": 8, "thread_count": 1}
    last = CatBoostClassifier(max_depth=5, class_weights={0: 1, 1: 4, 2: 1}, **settings)
    ev = evaluator(X, y, make_pipeline(StandardScaler(), last), metric="log_loss")
    assert list(ev.knobs)[:2] == [f"catboostclassifier__{n}" for n in ("max_depth", "n_estimators")]
    last = CatBoostClassifier(depth=2, class_weights=(1, 4, 1), **settings, **QUIET)
    assert_agree(ev, make_pipeline(StandardScaler(), last), X, y, catboostclassifier__depth=2)


@pytest.mark.parametrize(
    ("model", "loud"),
    [
        (LGBMClassifier(n_estimators=3, n_jobs=1), {"verbosity": 1}),
        (XGBClassifier(n_estimators=3, n_jobs=1, unknown=1), {"verbosity": 1}),
        (CatBoostClassifier(**CAT), {"logging_level": "Verbose"}),
    ],
    ids=["lightgbm", "xgboost", "catboost"],
)
def test_boosters_are_silent_unless_asked(model, loud, capfd, recwarn, tmp_path, monkeypatch):
    def output(model):
        ev = Evaluator(*bands(), model=model, cv=2)
        assert np.isfinite([*got(ev), ev.test_error(), *ev.fit().predict(bands()[0])]).all()
        return [*filter(None, capfd.readouterr()), *recwarn]

    monkeypatch.chdir(tmp_path)
    assert not output(model)
    assert output(clone(model).set_params(**loud))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("in_pipeline", [False, True])
def test_an_inner_splitter_gets_the_groups(in_pipeline, routing):
    rng = np.random.default_rng(1)
    groups = np.repeat(rng.permutation(30), 4).astype(str)  # not met in their sorted order
    X, y = (np.repeat(part, 4, axis=0) for part in wave(30, 8))
    y = y + rng.normal(0, 0.1, 120)
    search = GridSearchCV(Ridge(), {"alpha": np.geomspace(1, 1_000, 7)}, cv=GroupKFold(2))
    model = make_pipeline(StandardScaler(), search) if in_pipeline else search
    name = "gridsearchcv__groups" if in_pipeline and not routing else "groups"
    with config_context(enable_metadata_routing=routing):
        ev = evaluator(X, y, model, groups=groups)
        assert got(ev)[1] == pytest.approx(theirs(ev, model, X, y, params={name: groups}))
        rows, test = np.setdiff1d(np.arange(120), ev.test_rows), ev.test_rows
        alone, fitted = clone(model).fit(X[rows], y[rows], **{name: groups[rows]}), ev.fit()
        assert ev.test_error() == pytest.approx(np.mean((alone.predict(X[test]) - y[test]) ** 2))
    ours, right = (m[-1] if in_pipeline else m for m in (fitted[-1], alone))
    np.testing.assert_allclose(*(m.cv_results_["split0_test_score"] for m in (ours, right)))
    assert type(ours.cv) is GroupKFold


def test_metadata_routing_takes_the_groups_to_a_search_within_a_search():
    (X, y), groups = wave(80, 3), np.arange(80) // 4
    inner = GridSearchCV(Ridge(), {"alpha": [1, 100]}, cv=GroupKFold(2))
    model = GridSearchCV(inner, {"estimator__fit_intercept": [True, False]}, cv=GroupKFold(2))
    with config_context(enable_metadata_routing=True):
        ev = evaluator(X, y, model, groups=groups)
        assert got(ev)[1] == pytest.approx(theirs(ev, model, X, y, params={"groups": groups}))


def test_an_inner_splitter_that_takes_no_groups_gets_none(recwarn):
    X, y = wave()
    model = GridSearchCV(Ridge(), {"alpha": [1, 100]}, cv=KFold(2))
    ev = evaluator(X, y, model, groups=np.arange(60) // 3)
    assert got(ev)[1] == pytest.approx(theirs(ev, model, X, y)) and not recwarn


@pytest.mark.parametrize(
    "steps",
    [
        (StandardScaler(), SMOTE(random_state=0), LogisticRegression()),
        (RandomUnderSampler(random_state=0), LGBMClassifier(**LGBM.get_params())),
    ],
    ids=["smote", "categories"],
)
def test_a_pipeline_of_imbalanced_learn(steps):
    X, y = shops(400, 10)
    X, y = X[["x"]] if len(steps) == 3 else X, 1 * (y > y.quantile(0.75))
    model = imbalanced.make_pipeline(*steps)
    assert_agree(evaluator(X, y, model, metric="log_loss"), model, X, y)


@pytest.mark.parametrize(
    ("settings", "starts"),
    [
        ({}, {"max_depth": 6, "n_estimators": 8, "learning_rate": 0.3}),
        ({"eta": 0.01}, {"max_depth": 6, "n_estimators": 8, "eta": 0.01}),
        ({"booster": "gblinear"}, {"reg_lambda": 0.0, "n_estimators": 8, "learning_rate": 0.5}),
    ],
)
def test_xgboost_gets_only_what_was_set(settings, starts):
    X, y = wave(80, 3)
    model = XGBRegressor(n_estimators=8, n_jobs=1, seed=1, verbosity=0, **settings)
    ev = evaluator(X, y, model)
    assert list(ev.knobs) == list(starts)
    assert_agree(ev, model, X, y)
    assert repr(ev.estimator(**starts)[-1].get_params()) == repr(model.get_params())
    assert theirs(ev, clone(model).set_params(**starts), X, y) == theirs(ev, model, X, y)
    for name in "eta", "learning_rate":
        assert_agree(ev, clone(model).set_params(learning_rate=0.1), X, y, **{name: 0.1})


def lightgbm_synonyms():
    from lightgbm.basic import _ConfigAliases

    slid = {"n_estimators": (3, 9), "min_child_samples": (2, 15), "reg_lambda": (0.5, 50.0)}
    slid |= {"num_leaves": (2, 3), "learning_rate": (0.01, 0.5), "min_child_weight": (1.0, 25.0)}
    for names in _ConfigAliases._get_all_param_aliases().values():
        for usual in sorted(slid.keys() & names):
            yield from ((usual, name, *slid[usual]) for name in names)


@pytest.mark.parametrize(("usual", "name", "own", "other"), list(lightgbm_synonyms()))
def test_lightgbm_sliders_work_under_any_name(usual, name, own, other):
    X, y = wave(120, 2)
    settings = {"n_estimators": 5, "min_child_samples": 5, "n_jobs": 1, "verbose": -1}
    model = LGBMRegressor(**settings | {name: own})
    ev = evaluator(X, y, model)
    assert got(ev)[1] == pytest.approx(theirs(ev, model, X, y), rel=1e-9)
    right = theirs(ev, LGBMRegressor(**settings | {usual: other}), X, y)
    assert right != pytest.approx(got(ev)[1])
    for spelling in usual, name:
        assert got(ev, **{spelling: other})[1] == pytest.approx(right, rel=1e-9)


@pytest.mark.parametrize("booster", [XGB, LGBM], ids=["xgboost", "lightgbm"])
def test_a_parameter_called_lambda_is_exported_as_valid_python(booster):
    X, y = wave(80, 2)
    model, slid = (clone(booster).set_params(**{"lambda": value}) for value in (2.0, 30.0))
    assert_agree(evaluator(X, y, model), model, X, y)
    assert_agree(evaluator(X, y, model), slid, X, y, **{"lambda": 30.0})


def test_a_subclass_has_the_knobs_of_its_parent():
    class Mine(HistGradientBoostingRegressor):
        pass

    mine, parent = (evaluator(*wave(), kind()) for kind in (Mine, HistGradientBoostingRegressor))
    assert list(mine.knobs) == list(parent.knobs)


def test_catboost_takes_a_synonym_of_a_suggested_knob():
    X, y = wave(80, 2)
    ev = evaluator(X, y, CatBoostRegressor(**CAT))
    assert_agree(ev, CatBoostRegressor(depth=2, **CAT, **QUIET), X, y, max_depth=2)


@pytest.mark.parametrize(
    "model",
    [XGB, make_pipeline(make_column_transformer((StandardScaler(), ["x"])), Ridge())],
    ids=["typed", "raw"],
)
def test_a_new_row_that_lacks_a_column_is_refused_by_its_name(model):
    X, y = shops(90, 5)
    ev = evaluator(X.assign(y=y), "y", model)
    for fitted in ev.fit(), exported(ev).fit(X, y):
        with pytest.raises(ValueError, match=r"lacks columns .* \['x'\]"):
            fitted.predict(X.drop(columns="x"))


def zips():
    X, y = shops(300, 12)
    return pd.DataFrame({"zip": 90_000 + 7 * X.shop.cat.codes.astype(int), "x": X.x}), y


def inputs_of(model, X, y, name, as_codes=False, **fields):
    """The model's inputs, when one column has these fields and is perhaps read as codes."""
    data = evaluator(X, y, Ridge()).problem.data
    table, values = data.table, data.table.values.copy()
    if as_codes:
        cells = read_numbered_category(table.frame[name])
        levels, values[:, table.positions[name]] = np.unique(cells, return_inverse=True)
        fields |= {"reading": Reading("numbered category"), "levels": levels}
        fields |= {"occurs": np.ones(len(levels), dtype=bool)}
    columns = tuple(replace(c, **fields) if c.name == name else c for c in table.columns)
    data = replace(data, table=replace(table, columns=columns, values=values))
    family = OwnModel.of(model)
    return family.inputs(data, family.features(data), Cache(10**6))


def received(inputs, X):
    """What the model gets of X."""
    for _, step in inputs.steps():
        X = step.fit_transform(X)
    return X


def by_type():
    numbers = StandardScaler(), make_column_selector(dtype_include="number")
    return make_pipeline(make_column_transformer(numbers, remainder=OneHotEncoder()), Ridge())


@pytest.mark.parametrize("model", [Ridge(), LGBM, by_type()], ids=["ridge", "lightgbm", "raw"])
def test_integer_codes_are_given_as_they_are(model):
    X, y = zips()
    inputs = inputs_of(model, X, y, "zip", as_codes=True)
    pd.testing.assert_frame_equal(received(inputs, X), X)
    pd.testing.assert_frame_equal(inputs.take(np.arange(len(X))), X)


@pytest.mark.parametrize("model", [LGBM, by_type()], ids=["lightgbm", "raw"])
def test_declared_codes_arrive_as_categories(model):
    X, y = zips()
    inputs = inputs_of(model, X, y, "zip", as_codes=True, is_declared=True)
    given = received(inputs, X)
    assert given.zip.dtype == "category" and given.zip.astype(int).equals(X.zip)


def test_declared_codes_arrive_as_strings_from_polars():
    X, y = zips()
    X, model = pl.from_pandas(X), make_pipeline(OneHotEncoder(), Ridge())
    inputs = inputs_of(model, X, y, "zip", as_codes=True, is_declared=True)
    assert received(inputs, X).schema == {"zip": pl.String, "x": pl.Float64}


@pytest.mark.parametrize(
    ("model", "kind", "is_text"),
    [(Ridge(), pd.DataFrame, False), (LGBM, np.asarray, False), (LGBM, pd.DataFrame, True)],
)
def test_declared_codes_are_encoded_where_they_cannot_be_categories(model, kind, is_text):
    X, y = zips()
    name = "zip" if kind is pd.DataFrame else 0
    inputs = inputs_of(model, kind(X), y, name, as_codes=True, is_declared=True, is_text=is_text)
    assert type(inputs) is Inputs and name in inputs.features


REVIEWS = [f"review number {i} of this shop" for i in range(300)]


def test_free_text_is_encoded_and_never_made_categories():
    X, y = shops(300, 12)
    X = X.assign(review=REVIEWS)
    for table, model in (X, LGBM), (X[["review"]], Ridge()):
        inputs = inputs_of(model, table, y, "review")
        assert type(inputs) is Inputs and inputs.features == tuple(table)


def test_a_vectorizer_gets_the_text_beside_integer_codes():
    X, y = zips()
    X, model = X.assign(review=REVIEWS), make_pipeline(TfidfVectorizer(), Ridge())
    assert received(inputs_of(model, X, y, "zip", as_codes=True), X).tolist() == REVIEWS


@pytest.mark.parametrize(("name", "constant"), [("zip", 0), ("review", "constant")])
def test_an_ignored_column_is_made_constant_if_the_pipeline_names_it(name, constant):
    X, y = zips()
    X = X.assign(review=REVIEWS)
    columns = make_column_transformer((StandardScaler(), ["zip"]), (TfidfVectorizer(), "review"))
    model = make_pipeline(columns, Ridge())
    inputs = inputs_of(model, X, y, name, as_codes=name == "zip", left_out=LeftOut.DECLARED)
    given = received(inputs, X)
    pd.testing.assert_frame_equal(given, X.assign(**{name: constant}))
    assert np.isfinite(model.fit(given, y).predict(given)).all()
