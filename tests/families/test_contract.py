"""What every family must do."""

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor

from bvwidget import Evaluator, datasets
from bvwidget.charts.plot import Plot
from bvwidget.families import FAMILIES, svm
from tests.oracle import bands, expected, got, wave
from tests.tables import houses
from tests.ui.screen import content, find, pick

DATA = {
    "regression": wave(80, 2),
    "three classes": bands(90, classes=3),
    "tied rows": (bands(90)[0].round(), bands(90)[1]),
    "raw regression": (houses(), houses().price),
    "raw classes": (houses(classes=True), houses(classes=True).price),
}


@pytest.mark.parametrize("data", DATA.values(), ids=DATA)
@pytest.mark.parametrize("model", FAMILIES)
def test_errors_equal_scikit_learns(model, data):
    ev = Evaluator(*data, model=model, cv=2)
    for metric in {"mse", "error", "log_loss"} & set(
        ev.problem.scoring.offered_for(ev.space.family)
    ):
        ev = ev.with_options(metric=metric)
        for knob, values in ev.knobs.items():
            curve = ev.validation_curve(knob, values[1:6:2])
            for value in curve.index[[0, -1]]:
                theirs = expected(ev, *data, **{knob: value})
                np.testing.assert_allclose(curve.loc[value].iloc[:2], theirs, 1e-3, 1e-6)


@pytest.mark.parametrize("model", FAMILIES)
def test_flexibility_lowers_the_training_error(model):
    ev = Evaluator(*wave(80), model=model, cv=2)
    for name, knob in ev.space.knobs.items():
        train = ev.validation_curve(name, [knob.values[0], knob.values[-1]]).train
        assert (train.iloc[0] - train.iloc[1]) * (knob.flexibility or 1) > 0


@pytest.mark.parametrize("model", FAMILIES)
def test_a_default_learning_curve_does_not_fail_at_its_first_size(model):
    for data in wave(12), wave(80), bands(20), bands(80), bands(40, classes=3):
        ev = Evaluator(*data, model=model, cv=2)
        first = ev._candidate({}).knob("rows").values[0]
        assert np.isfinite(ev.learning_curve([first]).validation[first])


@pytest.mark.parametrize(
    ("model", "params", "fewest"),
    [("knn", {}, 7), ("knn", {"k": 20}, 20), (KNeighborsRegressor(12), {}, 12)],
)
def test_a_learning_curve_starts_where_there_are_enough_neighbours(model, params, fewest):
    curve = Evaluator(*wave(80), model=model).learning_curve(**params)
    assert fewest <= curve.index[0] < 1.5 * fewest and not curve.attrs["marks"]


@pytest.mark.parametrize("model", FAMILIES)
def test_units_do_not_matter(model):
    X, y = wave(80)
    plain, scaled = (Evaluator(X * unit, y * unit, model=model, cv=2) for unit in (1, 1024))
    np.testing.assert_allclose(got(scaled) / 1024**2, got(plain), rtol=1e-3)


@pytest.mark.parametrize("data", [wave(40), bands(50)], ids=["regression", "classes"])
def test_the_picker_gives_each_knob_its_slider_and_curve(explore, data):
    explorer = explore(*data, cv=2)
    for name, family in FAMILIES.items():
        pick(explorer, "model", family.label)
        assert explorer.evaluator.options.model == name
        for knob in explorer.evaluator.knobs:
            assert (
                len(find(explorer, f"bv-knob-{knob}"))
                == len(find(explorer, f"bv-panel-{knob}"))
                == 1
            )
        for panel in "fit", "learning", *explorer.evaluator.knobs:
            assert isinstance(content(explorer, panel), Plot)


@pytest.mark.parametrize("data", DATA.values(), ids=DATA)
def test_an_svm_whose_kernel_is_too_large_to_hold_equals_scikit_learns(data, monkeypatch):
    monkeypatch.setattr(svm, "KERNEL_ROWS", 10)
    ev = Evaluator(*data, model="svm", cv=2)
    np.testing.assert_allclose(got(ev, C=10), expected(ev, *data, C=10), 1e-3)


def test_an_svm_goes_from_underfit_to_overfit():
    ev = Evaluator(*make_moons(200, noise=0.3, random_state=0), model="svm")
    for curve in ev.validation_curve("C"), ev.validation_curve("sigma")[::-1]:
        best = curve.validation.min()
        assert curve.train.iloc[0] > 1.4 * best
        assert curve.validation.iloc[-1] > 1.3 * best > 1.5 * curve.train.iloc[-1]


def test_a_small_network_underfits_a_large_one_overfits_and_lambda_cures_it():
    ev = Evaluator(datasets.load("wave", 60, 0.4, 3), model="neural", cv=5)
    small, large, cured = (
        got(ev, width=w, lam=lam, depth=2, epochs=1_000) for w, lam in [(1, 0), (64, 0), (64, 0.1)]
    )
    assert small[0] > 1.5 * cured[1]
    assert large[1] > 1.5 * cured[1] > 2 * large[0]


def test_a_fit_that_fails_or_does_not_converge_is_marked():
    curve = Evaluator(*wave(30), model="knn").validation_curve("k", [1, 500, 3])
    assert curve.validation.isna().tolist() == [False, True, False]
    assert "needs more than" in curve.attrs["marks"][1]
    network = MLPRegressor(solver="lbfgs", max_iter=100, random_state=0)
    marks = Evaluator(*wave(200, 2), model=network, cv=2).grid(alpha=[0, 1e4]).attrs["marks"]
    assert marks == {0: "The fit did not converge."}
