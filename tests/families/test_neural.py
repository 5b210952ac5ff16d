import numpy as np
import pytest
from sklearn.neural_network import MLPRegressor

from bvwidget import Evaluator, datasets
from bvwidget.families.neural import adam
from tests.oracle import bands, expected, got, wave
from tests.tables import houses

SETTINGS = [
    {},
    {"epochs": 7, "lam": 10},
    {"width": 16, "depth": 3, "epochs": 60, "lam": 0},
    {"width": 1, "activation": "relu", "learning_rate": 0.05},
    {"activation": "logistic", "epochs": 33},
]


@pytest.mark.parametrize("data", [wave(60, 2), bands(60), bands(60, classes=3), wave(900)])
def test_errors_equal_scikit_learns(data):
    metric = "mse" if data[1].dtype.kind == "f" else "log_loss"
    ev = Evaluator(*data, model="neural", cv=2, metric=metric)
    for params in SETTINGS:
        np.testing.assert_allclose(got(ev, **params), expected(ev, *data, **params), 1e-6)


def test_networks_on_other_rows_and_categories_do_not_disturb_one_another():
    table = houses()
    ev = Evaluator(table, "price", model="neural", cv=3, metric="mse")
    curve = ev.learning_curve([6, 20, 40], shuffle=False, epochs=50)
    X, y = table.drop(columns="price"), table.price
    for size, error in curve.validation.items():
        fits = [
            (ev.estimator(epochs=50).fit(X.iloc[a[:size]], y.iloc[a[:size]]), b)
            for a, b in ev.splits
        ]
        theirs = [np.mean((fit.predict(X.iloc[b]) - y.iloc[b]) ** 2) for fit, b in fits]
        assert error == pytest.approx(np.mean(theirs), rel=1e-6)


def test_a_curve_is_one_training_and_earlier_epochs_are_free(monkeypatch):
    batches, train = [], adam.train
    monkeypatch.setattr(
        adam, "train", lambda sets, *a: batches.append(len(sets)) or train(sets, *a)
    )
    ev = Evaluator(datasets.load("wave"), model="neural")
    ev.validation_curve("lam")
    assert batches == [5 * len(ev.knobs["lam"])]
    ev.validation_curve("lam", epochs=40)
    assert len(batches) == 1


def test_a_large_network_trained_too_long_overfits():
    ev = Evaluator(datasets.load("wave", 60, 0.4, 7), model="neural")
    curve = ev.validation_curve("epochs", width=32, depth=2, lam=0)
    assert curve.validation.iloc[-1] > 1.3 * curve.validation.min()
    assert curve.train.iloc[-1] < curve.train[curve.validation.idxmin()]


def test_the_activation_and_the_rate_can_be_set_or_given_sliders():
    ev = Evaluator(*wave(), model="neural", knobs={"activation": ["tanh", "relu"]})
    network = ev.estimator(activation="relu", learning_rate=0.1)[-1].regressor
    assert type(network) is MLPRegressor
    assert (network.activation, network.learning_rate_init) == ("relu", 0.1)
    assert len(ev.validation_curve("activation")) == 2
    assert len(ev.grid(model="knn", learning_rate=0.1)) == 1
    with pytest.raises(ValueError, match="'tanh'"):
        ev.grid(activation="tahn")
