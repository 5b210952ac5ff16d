"""Generated tables and options."""

import numpy as np
import pandas as pd
from hypothesis import event, given, settings
from hypothesis import strategies as st

from bvwidget import Evaluator
from tests.oracle import expected, got

COLUMNS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "skewed": lambda rng, n: rng.lognormal(5, 1, n),
    "whole": lambda rng, n: rng.integers(3, size=n),
    "gappy": lambda rng, n: np.where(rng.random(n) < 0.3, np.nan, rng.normal(size=n)),
    "nearly constant": lambda rng, n: np.where(rng.random(n) < 0.05, 20, 14.62),
    "category": lambda rng, n: rng.choice(np.array(["a", "B", "b ", None]), n),
    "rare categories": lambda rng, n: [f"c{i}" for i in rng.geometric(0.4, n)],
    "text numbers": lambda rng, n: [f"{x:.2f}" if x > -1 else "?" for x in rng.normal(size=n)],
    "yes or no": lambda rng, n: rng.random(n) < 0.3,
    "dates": lambda rng, n: pd.to_datetime(rng.integers(9_000, size=n), unit="D"),
    "counter": lambda rng, n: np.arange(n),
    "empty": lambda rng, n: np.full(n, np.nan),
}


@st.composite
def tables(draw, fewest=3):
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    rows = draw(st.sampled_from([size for size in (3, 8, 25, 60) if size >= fewest]))
    kinds = draw(st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=4, unique=True))
    classes = draw(st.sampled_from([0, 0, 2, 3]))
    y = (
        np.array(["u", "v", "w"])[rng.permutation(rows) % classes]
        if classes
        else rng.normal(size=rows)
    )
    return pd.DataFrame({kind: COLUMNS[kind](rng, rows) for kind in kinds}), y


@settings(max_examples=80)
@given(
    data=tables(),
    model=st.sampled_from(["polynomial"] * 3 + ["svm", "knn", "tree"]),
    cv=st.sampled_from([2, 3, 0.3, "holdout"]),
    test_size=st.sampled_from([0, 0.2, 0.5]),
    scaling=st.sampled_from(["standard", "standard", "terms"]),
    degree=st.integers(1, 3),
)
def test_each_gives_a_clear_error_or_equals_scikit_learn(
    data, model, cv, test_size, scaling, degree
):
    params = {"degree": degree, "lam": 0.5} if model == "polynomial" else {}
    try:
        ev = Evaluator(*data, model=model, cv=cv, test_size=test_size, scaling=scaling)
        curve = ev.grid(**params)
    except ValueError as error:
        assert str(error).startswith(
            ("Too few rows", "No column of X", "cv=", "The target", "The fit failed")
        )
        event("refused")
        return
    if not curve.attrs["marks"]:
        promised = 1e-6 if params and ev.task == "regression" else 1e-3
        np.testing.assert_allclose(curve.iloc[0, :2], expected(ev, *data, **params), promised, 1e-9)


def opened(X, y, **options):
    return Evaluator(X.assign(x=np.sin(np.arange(len(X)))), y, cv=2, **options)


@settings(max_examples=25)
@given(data=tables(fewest=25), model=st.sampled_from(["polynomial", "svm", "tree"]))
def test_test_rows_change_nothing_but_the_test_error(data, model):
    (X, y), rows = data, np.arange(0, 24, 4)
    X2, y2 = X.copy(), y.copy()
    X2.iloc[rows], y2[rows] = X.iloc[rows + 1], y[rows[::-1]]
    one, two = (opened(*table, test_rows=rows, model=model) for table in ((X, y), (X2, y2)))
    assert one.knobs == two.knobs and one.diagnose() == two.diagnose()
    assert one.learning_curve().equals(two.learning_curve()) and one.remedies().equals(
        two.remedies()
    )


@settings(max_examples=25)
@given(data=tables(fewest=25), unit=st.sampled_from([1e-6, 1e3]), origin=st.sampled_from([0, 50]))
def test_units_order_and_class_names_change_no_polynomial_error(data, unit, origin):
    X, y = data
    moved = {name: (X[name] + origin) * unit for name in {"normal", "skewed", "gappy"} & set(X)}
    renamed = pd.Series(y).replace({"u": "zebra", "v": "ant"}) if y.dtype.kind == "U" else y
    metric = "log_loss" if y.dtype.kind == "U" else "mse"
    one, two = (
        opened(X, y, metric=metric),
        opened(X.assign(**moved).iloc[:, ::-1], renamed, metric=metric),
    )
    np.testing.assert_allclose(got(two, degree=2, lam=0.5), got(one, degree=2, lam=0.5), 1e-5)
