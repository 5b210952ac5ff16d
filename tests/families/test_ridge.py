import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, ShuffleSplit, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from bvwidget import Evaluator
from bvwidget.families.polynomial import shared_qr
from bvwidget.families.polynomial.steps import limited_terms
from bvwidget.families.polynomial.terms import count_terms, cross_degree, expand, rebasing
from tests.oracle import expected, got, wave


def close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-6, atol=1e-12)


@settings(max_examples=50)
@given(
    rows=st.sampled_from([12, 40, 150, 1_400]),
    columns=st.sampled_from([1, 2, 3, 9]),
    degree=st.integers(1, 7),
    lam=st.sampled_from([0, 1e-6, 0.1, 300]),
    scaling=st.sampled_from(["standard", "terms", "none"]),
    origin=st.sampled_from([0, 3]),
    cv=st.sampled_from([3, 0.3, KFold(3), ShuffleSplit(2), TimeSeriesSplit(2)]),
    metric=st.sampled_from(["half_mse", "mse", "rmse", "mae"]),
)
def test_errors_equal_scikit_learns(rows, columns, degree, lam, scaling, origin, cv, metric):
    X, y = wave(rows, columns, seed=degree)
    ev = Evaluator(X + origin, y, scaling=scaling, cv=cv, metric=metric)
    close(got(ev, degree=degree, lam=lam), expected(ev, X + origin, y, degree=degree, lam=lam))


def test_the_estimator_is_the_textbook_pipeline():
    X, y = wave(80, 3)
    ev = Evaluator(X, y, cv=4)
    terms = PolynomialFeatures(3, include_bias=False)
    textbook = make_pipeline(StandardScaler(), terms, StandardScaler(), Ridge(0.7))
    close(got(ev, degree=3, lam=0.7), expected(ev, X, y, model=textbook))


@pytest.mark.parametrize("scaling", ["standard", "terms", "none"])
@pytest.mark.parametrize("lam", [0, 0.01])
def test_x_in_the_thousands(scaling, lam):
    X, y = wave(50)
    X = 2_500 + 400 * X
    ev = Evaluator(X, y, scaling=scaling, cv=3)
    curve = ev.validation_curve("degree", lam=lam)
    for degree in curve.index:
        close(curve.loc[degree].iloc[:2], expected(ev, X, y, degree=degree, lam=lam))
    # Unless x is centred first, float64 cannot hold its 12th power apart from the lower ones.
    exact = curve.train if scaling == "standard" else curve.train.loc[:11]
    assert lam or (np.diff(exact) <= 1e-9).all()


@pytest.mark.parametrize("scaling", ["terms", "none"])
def test_more_terms_than_rows_gives_the_minimum_norm_fit(scaling):
    X, y = wave(20, 3)
    train, validation = np.arange(10), np.arange(10, 20)
    terms = PolynomialFeatures(3, include_bias=False).fit_transform(X)
    terms = (terms - terms[train].mean(0)) / (terms[train].std(0) if scaling == "terms" else 1)
    weights = np.linalg.pinv(terms[train], rcond=1e-12) @ (y[train] - y[train].mean())
    error = np.mean((terms[validation] @ weights + y[train].mean() - y[validation]) ** 2)
    ev = Evaluator(X, y, cv=[(train, validation)], scaling=scaling, metric="mse")
    close(got(ev, degree=3, lam=0), [0, error])


@pytest.mark.parametrize("rows", [60, 3_000])
@pytest.mark.parametrize("lam", [0, 1])
def test_a_column_that_is_constant_in_training_takes_no_part(rows, lam):
    X, y = wave(rows, 2)
    X[:, 1] = 14.62
    X[0, 1] = 20
    splits = [(np.arange(rows // 4, rows), np.arange(rows // 4))]
    ev = Evaluator(X, y, cv=splits)
    without = got(Evaluator(X[:, :1], y, cv=splits), degree=3, lam=lam)
    close(got(ev, degree=3, lam=lam), without)
    close(expected(ev, X, y, degree=3, lam=lam), without)


@pytest.mark.parametrize("rows", [80, 2_000])
def test_a_zero_one_column_makes_dependent_terms_harmlessly(rows):
    X, y = wave(rows, 2)
    X[:, 1] = X[:, 1] > 0
    ev = Evaluator(X, y, cv=3)
    close(got(ev, degree=5, lam=0), expected(ev, X, y, degree=5, lam=0))
    assert got(ev, degree=5, lam=0)[1] < 1


@pytest.mark.parametrize("rows", [90, 4_000])
@pytest.mark.parametrize("ordered", [False, True])
def test_learning_curves_equal_scikit_learns(rows, ordered):
    X, y = wave(rows, 2)
    if ordered:  # the first rows then have a scale far from that of the rest
        X, y = X[X[:, 0].argsort()], y[X[:, 0].argsort()]
    ev = Evaluator(X, y, cv=KFold(3))
    sizes = [rows // 2, 4, rows // 10, rows // 4]
    for degree in 6, 2:  # the lower degree is then read from the higher one's reductions
        curve = ev.learning_curve(sizes, shuffle=False, degree=degree, lam=0.1)
        for size in sizes:
            close(curve.loc[size].iloc[:2], expected(ev, X, y, first=size, degree=degree, lam=0.1))


def test_an_outlier_in_validation_does_not_disturb_the_fit():
    X, y = wave(3_000, 2)
    X[:5] *= 1e5
    ev = Evaluator(X, y, cv=KFold(3), test_size=0)
    close(got(ev, degree=6, lam=0.1), expected(ev, X, y, degree=6, lam=0.1))


def test_unit_origin_and_number_type_change_nothing():
    rng = np.random.default_rng(0)
    years, y = rng.integers(1950, 2025, (70, 1)), rng.normal(size=70)
    clean = Evaluator((years - 1980) / 30, y).validation_curve("degree", range(1, 10))
    for X in years, years.astype(np.float32), years * 1e-9, years[:, 0].tolist():
        ev = Evaluator(X, y)
        pd.testing.assert_frame_equal(ev.validation_curve("degree", range(1, 10)), clean, rtol=1e-6)
        close(expected(ev, X, y, degree=9), clean.loc[9].iloc[:2])


def test_folds_are_reduced_once_for_the_whole_grid(monkeypatch):
    rows, add = [], shared_qr._CommonBasis._add
    monkeypatch.setattr(
        shared_qr._CommonBasis,
        "_add",
        lambda self, R, new: rows.append(len(new)) or add(self, R, new),
    )
    ev = Evaluator(*wave(5_000, 2))
    ev.best()
    ev.validation_curve("lam", degree=2)
    assert sum(rows) == 4_000


@pytest.mark.parametrize(("columns", "degree"), [(1, 5), (3, 4), (9, 5), (30, 3)])
def test_terms_and_their_change_of_basis(columns, degree):
    rng = np.random.default_rng(0)
    Z, (a, b) = rng.normal(size=(7, columns)), rng.normal(size=(2, columns, 1))

    def terms(Z):
        out = np.ones((1 + count_terms(columns, degree), len(Z)))
        expand(Z.T, degree, out[1:])
        return out.T

    close(terms(Z)[:, 1:], limited_terms(Z, cross_degree(columns, degree), degree))
    close(terms(Z) @ rebasing(a, b, degree)[0], terms(Z * a.T + b.T))


def test_wide_data_keeps_to_the_budget_of_terms():
    X, y = wave(60, 500)
    ev = Evaluator(X, y, cv=2)
    assert ev.estimator(degree=2)[:-1].fit_transform(X).shape[1] == 1_000
    assert len(ev.knobs["degree"]) < len(Evaluator(X[:, :1], y).knobs["degree"])
    close(got(ev, degree=2, lam=1), expected(ev, X, y, degree=2, lam=1))
    assert Evaluator(X[:, :8], y).estimator(degree=3)[:-1].fit_transform(X[:, :8]).shape[1] == 164


@pytest.mark.parametrize(
    ("rows", "columns", "cv"), [(850, 100, None), (1_500, 1, TimeSeriesSplit())]
)
def test_what_was_computed_before_changes_no_answer(rows, columns, cv):
    X, y = wave(rows, columns)
    X, y = X[X[:, 0].argsort()], y[X[:, 0].argsort()] + 5
    warm = Evaluator(X, y, cv=cv)
    for knob in "lam", "degree", "lam":
        cold = Evaluator(X, y, cv=cv)
        close(warm.validation_curve(knob), cold.validation_curve(knob))
    close(warm.validation_curve("lam", [7]), cold.validation_curve("lam", [7]))
