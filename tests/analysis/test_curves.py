import numpy as np
import pytest
from sklearn.metrics import confusion_matrix, max_error, mean_squared_error

from bvwidget import Evaluator
from tests.oracle import bands, by_split, expected, got, wave


def test_a_curve_is_indexed_by_its_knob():
    curve = Evaluator(*wave()).validation_curve("lam", [3, 0, 0.123], degree=4)
    assert curve.index.tolist() == [3, 0, 0.123]
    assert curve.columns.tolist() == ["train", "validation", "train_se", "validation_se"]


def test_in_a_grid_the_first_given_varies_slowest():
    ev = Evaluator(*wave())
    grid = ev.grid(lam=[1, 0], rows=20, degree=range(2, 4))
    assert grid.index.tolist() == [(1, 2), (1, 3), (0, 2), (0, 3)]
    np.testing.assert_allclose(grid.loc[(0, 2)].iloc[:2], got(ev, lam=0, degree=2, rows=20))


def test_rows_are_the_first_of_each_split():
    X, y = wave()
    ev = Evaluator(X, y, cv=3)
    np.testing.assert_allclose(got(ev, rows=9), expected(ev, X, y, first=9))


def test_the_standard_error_is_nadeau_and_bengios():
    X, y = wave(100)
    ev = Evaluator(X, y, cv=4)
    se = by_split(ev, X, y, degree=3).std(axis=0, ddof=1) * np.sqrt(1 / 4 + 20 / 60)
    np.testing.assert_allclose(ev.grid(degree=3).iloc[0, 2:], se)


@pytest.mark.parametrize(("metric", "loss"), [("half_mse", lambda r: r**2 / 2), ("mae", abs)])
def test_with_one_split_it_comes_from_the_rows(metric, loss):
    X, y = wave(100)
    ev = Evaluator(X, y, cv="holdout", metric=metric)
    ((train, validation),) = ev.splits
    losses = loss(ev.estimator().fit(X[train], y[train]).predict(X[validation]) - y[validation])
    assert ev.grid().validation_se[0] == pytest.approx(losses.std(ddof=1) / np.sqrt(20))


def test_the_jackknife_agrees_with_the_rows_own_spread():
    def mse(y_true, y_pred):
        return mean_squared_error(y_true, y_pred)

    own, named = (Evaluator(*wave(100), cv="holdout", metric=m).grid() for m in (mse, "mse"))
    assert own.validation_se[0] == pytest.approx(named.validation_se[0])


def test_a_function_as_the_metric_gets_the_users_labels():
    X, codes = bands()
    y = np.array(["ham", "spam"])[codes]
    ev = Evaluator(X, y, metric=lambda true, said: np.mean(said[true == "spam"] == "ham"))
    np.testing.assert_allclose(got(ev), got(Evaluator(X, y, metric="recall", positive="spam")))
    assert got(Evaluator(*wave(), metric=max_error))[0] > 1


def test_an_undefined_split_is_left_out_and_marked():
    X, y = np.arange(12.0), np.array([0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 1, 1])
    everything = np.arange(12)
    ev = Evaluator(X, y, cv=[(everything, [0, 1]), (everything, [3, 11])], metric="recall")
    assert ev.grid().validation[0] == 0.5
    assert "undefined" in ev.grid().attrs["marks"][0]


def test_the_learning_curve_averages_subsets_and_ends_at_the_whole_split():
    ev = Evaluator(*wave(200), cv="holdout")
    curve, once = ev.learning_curve(degree=3, repeats=50), ev.learning_curve(degree=3)
    np.testing.assert_allclose(once, ev.validation_curve("rows", degree=3))
    assert len(curve) == 10 and curve.index[-1] == 120
    assert np.diff(curve.train, 2).std() < np.diff(once.train, 2).std() / 2  # smoother
    np.testing.assert_allclose(curve.iloc[-1], ev.grid(degree=3).iloc[0])


@pytest.mark.parametrize("data", [wave, bands])
def test_best_is_the_lowest_of_the_grid(data):
    ev = Evaluator(*data(), cv=3)
    assert got(ev, **ev.best())[1] == pytest.approx(ev.grid(**ev.knobs).validation.min())


def test_of_equals_best_is_the_least_flexible():
    x = np.r_[-20:-10, 10:20] * 1.5
    assert Evaluator(x, x > 0, knobs={"lam": [0.1, 1]}).best() == {"degree": 1, "lam": 1}


def test_the_confusion_matrix_is_the_sum_over_all_the_splits():
    X, y = bands(classes=3)
    ev = Evaluator(X, y)
    counts = sum(
        confusion_matrix(y[b], ev.estimator(degree=2).fit(X[a], y[a]).predict(X[b]))
        for a, b in ev.splits
    )
    assert ev.confusion(degree=2).to_numpy().tolist() == counts.tolist()


def test_a_threshold_moves_rows_to_the_positive_class():
    X, y = bands()
    ev = Evaluator(X, y, cv="holdout", positive=0)
    ((a, b),) = ev.splits
    chosen = np.where(ev.estimator().fit(X[a], y[a]).predict_proba(X[b])[:, 0] >= 0.3, 0, 1)
    assert ev.confusion(0.3).to_numpy().tolist() == confusion_matrix(y[b], chosen).tolist()
    assert ev.confusion(0).shape == (2, 2) and ev.confusion(0)[1].sum() == 0


@pytest.mark.parametrize("listed", [False, True])
def test_the_test_error_is_of_a_model_fitted_on_the_other_rows(listed):
    X, y = wave(100)
    cv = [(np.arange(20, 70), np.arange(70, 100))] if listed else None
    ev = Evaluator(X, y, cv=cv, test_rows=range(20))
    rows = slice(20, 70 if listed else 100)
    predicted = ev.estimator(degree=4).fit(X[rows], y[rows]).predict(X[:20])
    assert ev.test_error(degree=4) == pytest.approx(mean_squared_error(y[:20], predicted) / 2)
    with pytest.raises(ValueError, match="no test set"):
        Evaluator(X, y, test_size=0).test_error()
