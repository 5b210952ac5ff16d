import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_digits, load_iris, load_wine

from bvwidget import Evaluator
from tests.oracle import bands, expected, got

METRICS = [
    "error",
    "log_loss",
    "brier",
    "f1",
    "precision",
    "recall",
    "balanced_accuracy",
    "roc_auc",
]


@settings(max_examples=25)
@given(
    rows=st.sampled_from([40, 200]),
    columns=st.sampled_from([1, 2, 6]),
    classes=st.sampled_from([2, 3, 5]),
    degree=st.integers(1, 4),
    scaling=st.sampled_from(["standard", "terms", "none"]),
)
def test_the_path_equals_scikit_learn(rows, columns, classes, degree, scaling):
    X, y = bands(rows, columns, classes, seed=degree)
    ev = Evaluator(X, y, cv=2, metric="log_loss", scaling=scaling)
    curve = ev.validation_curve("lam", degree=degree)
    for lam in 0.001, 0.5, 100:
        theirs = expected(ev, X, y, degree=degree, lam=lam)
        np.testing.assert_allclose(curve.loc[lam].iloc[:2], theirs, atol=1e-3)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("metric", METRICS)
def test_every_metric_equals_scikit_learns(metric, classes):
    X, y = bands(classes=classes)
    y = np.array(["d", "a", "c", "b"])[y]
    positive = "a" if classes == 2 else None
    ev = Evaluator(X, y, cv=3, metric=metric, positive=positive)
    for lam in 0.1, 1e4:
        theirs = expected(ev, X, y, positive=positive, degree=2, lam=lam)
        np.testing.assert_allclose(got(ev, degree=2, lam=lam), theirs, atol=1e-6)


def test_many_classes_and_columns():
    X, y = (part[:500] for part in load_digits(return_X_y=True))
    ev = Evaluator(X, y, cv=2, metric="log_loss")
    np.testing.assert_allclose(got(ev, lam=0.1), expected(ev, X, y, lam=0.1), atol=1e-4)


@pytest.mark.parametrize("classes", [2, 3])
def test_no_penalty_on_overlapping_classes_has_an_optimum(classes):
    X, y = bands(300, classes=classes)
    X[:, 1] = X[:, 1] > 0  # dependent terms too
    ev = Evaluator(X, y, cv=2, metric="log_loss")
    assert not ev.grid(degree=2, lam=0).attrs["marks"]
    theirs = expected(ev, X, y, degree=2, lam=1e-7)
    np.testing.assert_allclose(got(ev, degree=2, lam=0), theirs, atol=1e-4)


@pytest.mark.parametrize("kept", [100, 150])
def test_no_penalty_on_separable_classes_is_marked(kept):
    X, y = (part[:kept] for part in load_iris(return_X_y=True))
    ev = Evaluator(X[:, 2:], y, cv=3)
    marks = ev.validation_curve("lam", [0, 1]).attrs["marks"]
    assert list(marks) == [0]
    assert "separable" in marks[0]
    alone = Evaluator(X[:, 2:], y, cv=3, metric="log_loss").grid(lam=0)
    on_path = ev.with_options(metric="log_loss").validation_curve("lam")
    np.testing.assert_allclose(alone.iloc[0], on_path.loc[0])


@pytest.mark.parametrize(("load", "degree"), [(load_iris, 5), (load_wine, 3)])
def test_no_penalty_on_separable_classes_predicts_well_and_as_exported(load, degree):
    X, y = load(return_X_y=True)
    ev, params = Evaluator(X, y, cv=3), {"degree": degree, "lam": 0}
    assert got(ev, **params)[1] < 0.1
    ev = ev.with_options(metric="log_loss")
    np.testing.assert_allclose(got(ev, **params), expected(ev, X, y, **params), atol=1e-3)


def test_a_path_that_goes_astray_changes_no_answer():
    X = np.random.default_rng(5).lognormal(size=(150, 2))
    y = np.digitize(X.sum(axis=1), [1.8, 3.2])
    used, fresh = (Evaluator(X, y, metric="log_loss", cv=2, scaling="none") for _ in range(2))
    on_path = used.validation_curve("lam", degree=8).train[1]
    assert on_path == pytest.approx(fresh.grid(degree=8, lam=1).train[0], abs=1e-3)


@pytest.mark.parametrize("classes", [2, 3, 6])
def test_starting_from_earlier_fits_changes_no_answer(classes):
    X, y = bands(200, classes=classes)
    used = Evaluator(X, y, metric="log_loss", cv=2)
    for lam in 1, 0.5, 0.2, 0.5001:
        curve = used.validation_curve("degree", lam=lam)
    for degree in 2, 5, 8:
        fresh = Evaluator(X, y, metric="log_loss", cv=2).grid(degree=degree, lam=lam)
        np.testing.assert_allclose(curve.loc[degree].iloc[:2], fresh.iloc[0, :2], atol=1e-5)


@pytest.mark.parametrize(("classes", "lam"), [(2, 1e-3), (2, 1), (4, 1e-3), (8, 0.1)])
def test_a_rough_hessian_changes_no_answer(classes, lam):
    X, y = bands(2_000, classes=classes)
    X = np.exp(X)  # skewed, so that the terms are nearly dependent
    ev = Evaluator(X, y, metric="log_loss", cv=0.3)
    params = {"degree": 6, "lam": lam}
    np.testing.assert_allclose(got(ev, **params), expected(ev, X, y, **params), atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_heavy_tails_do_not_stop_a_fit_short(seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_t(2, size=(800, 4))
    y = np.digitize(np.sin(X.sum(axis=1)), [-0.5, 0.5])
    ev, params = Evaluator(X, y, metric="log_loss", cv=2), {"degree": 5, "lam": 4e-4}
    np.testing.assert_allclose(got(ev, **params), expected(ev, X, y, **params), atol=1e-3)
