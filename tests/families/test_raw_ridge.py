"""Ridge on tables with gaps and categories, where splits share their work."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.model_selection import KFold, TimeSeriesSplit

from bvwidget import Evaluator
from bvwidget.core.model.solver import Solver
from bvwidget.families.polynomial import qr
from bvwidget.params import start
from tests.oracle import expected, got

COLUMNS = {
    "whole": lambda rng, n: rng.normal(3, 1, n),
    "few gaps": lambda rng, n: np.where(rng.random(n) < 0.05, np.nan, rng.lognormal(0, 0.5, n)),
    "late gaps": lambda rng, n: np.where(np.arange(n) < n / 2, rng.normal(size=n), np.nan),
    "early gaps": lambda rng, n: np.where(np.arange(n) < n / 2, np.nan, rng.normal(2, 1, n)),
    "category": lambda rng, n: rng.choice(np.array(["a", "b", "c", None]), n),
    "rare": lambda rng, n: [f"c{i}" for i in rng.geometric(0.4, n)],
    "many": lambda rng, n: [f"m{i}" for i in rng.geometric(0.08, n)],
    "sorted": lambda rng, n: np.sort(rng.choice(["p", "q", "r"], n)),
}


def table(rows, kinds, extra=0, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({kind: COLUMNS[kind](rng, rows) for kind in kinds})
    X = X.join(pd.DataFrame(rng.normal(size=(rows, extra))).add_prefix("x"))
    signal = sum(np.sin(X[name].rank().fillna(0) * 3 / rows) for name in X)
    return X, signal + rng.normal(0, 0.3, rows)


@settings(max_examples=40)
@given(
    rows=st.sampled_from([200, 1_500, 1_500]),
    kinds=st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=5, unique=True),
    extra=st.sampled_from([0, 0, 20]),
    scaling=st.sampled_from(["standard", "standard", "terms", "none"]),
    cv=st.sampled_from([3, 0.3, KFold(3), TimeSeriesSplit(2)]),
    lam=st.sampled_from([0, 0.1, 30]),
    degrees=st.permutations([1, 2, 3]),
)
def test_errors_equal_scikit_learns(rows, kinds, extra, scaling, cv, lam, degrees):
    X, y = table(rows, kinds, extra, seed=len(kinds))
    ev = Evaluator(X, y, scaling=scaling, cv=cv)
    for degree in degrees[:2]:
        ours = ev.grid(degree=degree, lam=lam).iloc[0, :2]
        np.testing.assert_allclose(ours, expected(ev, X, y, degree=degree, lam=lam), rtol=1e-6)
    sizes = [rows // 10, rows // 6]
    curve = ev.learning_curve(sizes, shuffle=False, degree=degree, lam=1)
    for size in sizes:
        theirs = expected(ev, X, y, first=size, degree=degree, lam=1)
        np.testing.assert_allclose(curve.loc[size].iloc[:2], theirs, rtol=1e-6)


@pytest.mark.parametrize("kinds", [list(COLUMNS), ["few gaps"], ["many", "rare"]], ids=str)
def test_rows_are_encoded_as_the_pipeline_does(kinds):
    X, y = table(900, kinds)
    ev = Evaluator(X, y, model="tree", cv=KFold(3))
    inputs = ev.problem.solver(start(ev.problem, ev.space, {})).inputs
    for split in ev.problem.splitting.plan([3, 100, 480], shuffle=False).splits:
        steps = ev.estimator()[:-1]
        fitted = steps.fit_transform(X.iloc[split.train], y.iloc[split.train])
        np.testing.assert_array_equal(inputs.encoded(split, "train"), fitted)
        theirs = steps.transform(X.iloc[split.validation])
        np.testing.assert_array_equal(inputs.encoded(split, "validation"), theirs)


@pytest.mark.parametrize(("extra", "most"), [(0, 1.5), (20, 1.2)], ids=["cross terms", "powers"])
def test_folds_share_their_rows(monkeypatch, extra, most):
    reduced, extend = [], qr.extended
    monkeypatch.setattr(qr, "extended", lambda R, A: reduced.append(len(A)) or extend(R, A))
    X, y = table(4_000, ["whole", "few gaps", "category"], extra)
    Evaluator(X, y, cv=5, test_size=0).validation_curve("degree", [1, 2, 3])
    assert 4_000 <= sum(reduced) <= most * 4_000


@pytest.mark.parametrize("lam", [0, 1])
def test_a_column_that_starts_after_the_training_rows_takes_no_part(lam):
    X, y = table(300, ["early gaps", "whole", "category"], extra=1)
    X["early gaps"] *= 1e4
    ev = Evaluator(X, y, cv=TimeSeriesSplit(2))
    ours = ev.grid(degree=4, lam=lam).iloc[0, :2]
    np.testing.assert_allclose(ours, expected(ev, X, y, degree=4, lam=lam), rtol=1e-6)


@pytest.fixture
def plain_fits(monkeypatch):
    """The params of each fit that is left to scikit-learn."""
    fits, fitted = [], Solver.fitted
    monkeypatch.setattr(Solver, "fitted", lambda *given: fits.append(given[2]) or fitted(*given))
    return fits


def collinear(rows, kinds):
    """A day and its decimal year, which agree up to rounding; a sum; and a 0/1 column."""
    X, y = table(rows, ["whole", *kinds])
    day = np.random.default_rng(1).integers(0, 90, rows)
    X = X.assign(day=day, year=2016 + day / 366, total=X.whole + day, flag=day % 2)
    return X, y + np.sin(day / 30)


@pytest.mark.parametrize("rows", [300, 2_000])
@pytest.mark.parametrize("kinds", [["category"], ["few gaps", "many"]], ids=str)
def test_collinear_columns_stay_on_the_fast_path(plain_fits, rows, kinds):
    X, y = collinear(rows, kinds)
    ev = Evaluator(X, y, cv=KFold(2))
    curve = ev.validation_curve("degree", [1, 2, 3], lam=0)
    ev.learning_curve([rows // 4], degree=2, lam=0)
    assert not plain_fits
    for degree, errors in curve.iterrows():
        np.testing.assert_allclose(errors[:2], expected(ev, X, y, degree=degree, lam=0), rtol=1e-6)


def test_collinear_columns_stay_on_the_logistic_path(plain_fits):
    X, y = collinear(1_000, ["category", "many"])
    y = y > y.median()
    ev = Evaluator(X, y, cv=KFold(2), metric="log_loss")
    np.testing.assert_allclose(got(ev, lam=0), expected(ev, X, y, lam=0), rtol=1e-5)
    assert not plain_fits


def test_a_copy_up_to_rounding_shares_its_weight_equally():
    X, y = collinear(300, [])
    X = X[["day", "year"]]
    weights = Evaluator(X, y).estimator(degree=2, lam=0).fit(X, y)[-1].coef_
    np.testing.assert_allclose(weights, weights[[0, 0, 2, 2, 2]], rtol=1e-6)


def test_scored_columns_need_one_reduction_of_the_rows_for_every_curve(monkeypatch):
    reduced, extend = [], qr.extended
    monkeypatch.setattr(qr, "extended", lambda R, A: reduced.append(len(A)) or extend(R, A))
    X, y = table(2_000, ["whole", "many", "rare"])
    ev = Evaluator(X, y, cv=0.3, test_size=0)
    ev.validation_curve("degree", [1, 2, 3])
    ev.validation_curve("lam", degree=2)
    assert 2_000 <= sum(reduced) <= 2_100
    by_rows = Evaluator(X, y, cv=0.3, test_size=0, metric="mse").grid(degree=2).iloc[0]
    train = ev.splits[0][0]
    model = ev.estimator(degree=2).fit(X.iloc[train], y.iloc[train])
    losses = (model.predict(X.iloc[train]) - y.iloc[train]) ** 2
    np.testing.assert_allclose(by_rows[["train", "train_se"]], [losses.mean(), losses.sem()])
