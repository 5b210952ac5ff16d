import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_digits
from sklearn.model_selection import KFold

from bvwidget import BiasVarianceExplorer, Evaluator
from tests.oracle import bands, expected, got, wave

X, y = wave(40, 2)
FRAME = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "price": y})


@pytest.mark.parametrize(
    "given",
    [
        (X.tolist(), y.tolist()),
        (X, y[:, None]),
        (X, y[:, None].tolist()),
        (np.asfortranarray(X), pd.Series(y)),
        (FRAME, "price"),
        (FRAME.set_index(FRAME.index[::-1] * 7), "price"),
        (FRAME[["a", "b"]], FRAME[["price"]]),
        (FRAME.to_dict("list"), "price"),
    ],
)
def test_every_container_gives_the_same_numbers(given):
    assert Evaluator(*given).grid(degree=[1, 3]).equals(Evaluator(X, y).grid(degree=[1, 3]))


def test_the_estimator_takes_the_raw_table():
    ev = Evaluator(FRAME, "price", cv=3)
    for table in FRAME, FRAME[["b", "a"]]:
        np.testing.assert_allclose(expected(ev, table, y, degree=2), got(ev, degree=2))
    np.testing.assert_allclose(expected(ev, FRAME, y, features=["b"]), got(ev, features=["b"]))
    assert got(ev, features=["b"]).tolist() == got(Evaluator(X[:, 1], y, cv=3)).tolist()


@pytest.mark.parametrize(
    "labels",
    [["no", "yes"], [False, True], [-1, 1], [0.5, 2.5], np.array([3, 7], dtype=object)],
)
def test_labels_of_any_type_are_shown_as_written(labels):
    X, codes = bands()
    matrix = Evaluator(X, np.asarray(labels)[codes]).confusion()
    assert list(map(repr, matrix.index.tolist())) == list(map(repr, labels))
    assert matrix.to_numpy().tolist() == Evaluator(X, codes).confusion().to_numpy().tolist()


def test_the_task_is_inferred():
    assert Evaluator(*load_diabetes(return_X_y=True)).task == "regression"
    assert Evaluator(*load_digits(return_X_y=True)).task == "classification"
    assert Evaluator(X, np.arange(40) % 8).task == "classification"
    assert Evaluator(X, np.arange(40) % 9).task == "regression"
    assert Evaluator(X, pd.Categorical(np.arange(40) % 9)).task == "classification"
    assert Evaluator(X, np.arange(40) % 3 / 2).task == "regression"


def test_the_users_data_is_neither_changed_nor_followed():
    mine, target = X.copy(), y.copy()
    ev = Evaluator(mine, target)
    ev.best()
    assert (mine == X).all() and (target == y).all()
    mine[:], target[:] = 0, 0
    assert ev.learning_curve().equals(Evaluator(X, y).learning_curve())


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ((X, y[:-1]), {}, "40 rows but y has 39"),
        ((X[:0], y[:0]), {}, "no rows"),
        ((X[:3], y[:3]), {}, "Too few rows"),
        ((X, ["a"] * 40), {}, "only one class"),
        ((X, np.ones(40)), {}, "constant"),
        ((np.ones((40, 2)), y), {}, "constant"),
        ((np.where(X > 1.9, np.inf, X), y), {}, "infinite"),
        ((X, np.r_[np.inf, y[1:]]), {}, "infinite in row 0"),
        ((X[..., None], y), {}, "3 dimensions"),
        (([[1, 2], [3]], [1, 2]), {}, "differ in length"),
        ((X, X), {}, "several targets"),
        ((X, None), {}, "y is missing"),
        (("data.csv", "y"), {}, "read_csv"),
        ((FRAME, "prize"), {}, "Did you mean 'price'"),
        ((FRAME[["a", "a", "price"]], "price"), {}, "several columns named 'a'"),
        ((FRAME[["a"]], FRAME.price[::-1]), {}, "different order"),
        ((X, ["a", "b"] * 20), {"task": "regression"}, "needs numbers"),
        ((X, y), {"metric": "f1"}, "f1 cannot score this regression target"),
        ((X, y), {"model": "polynomal"}, "Did you mean 'polynomial'"),
        ((X, y), {"scalling": "none"}, "Did you mean 'scaling'"),
        ((X, y), {"scaling": "minmax"}, "Unknown scaling"),
        ((X, y), {"cv": 1}, "cv must be"),
        ((X, y), {"cv": 50}, "more folds"),
        ((X, y), {"cv": KFold(50)}, "cannot split"),
        ((X, y), {"cv": 0.8}, "too few rows to train"),
        ((X, y), {"cv": [([0, 1], [40])]}, "names row 40"),
        ((X, y), {"cv": [([0, 1], [2])], "test_rows": [1]}, "both cv and test_rows"),
        ((X, y), {"test_size": 20}, "test_size must be a share"),
        ((X, y), {"knobs": {"degre": [1]}}, "Did you mean 'degree'"),
        ((X, y), {"knobs": {"lam": [-1]}}, "lam must be"),
        ((X, y > 0), {"positive": "yes"}, "Unknown positive class"),
    ],
)
@pytest.mark.parametrize("front", [Evaluator, BiasVarianceExplorer])
def test_bad_input_names_its_cause(front, data, options, message):
    with pytest.raises(ValueError, match=message):
        front(*data, **options)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"lamda": 1}, "Did you mean 'lam'"),
        ({"degree": 2.5}, "whole number"),
        ({"degree": 0}, "whole number"),
        ({"lam": np.nan}, "finite"),
        ({"rows": 1_000}, "from 1 to 26"),
        ({"features": ("c",)}, "Unknown column"),
        ({"features": ()}, "at least one"),
    ],
)
def test_bad_params_name_their_cause(params, message):
    with pytest.raises(ValueError, match=message):
        Evaluator(FRAME, "price").grid(**params)
