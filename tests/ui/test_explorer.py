import threading

import ipywidgets
import numpy as np
import pytest
from sklearn import datasets

from bvwidget import BiasVarianceExplorer
from bvwidget.charts.plot import Line, Plot, Raster
from bvwidget.ui.widget_tree import walk
from tests.oracle import bands, wave
from tests.ui.screen import click, content, coordinates, one, pick, press, text

DATA = {
    "one column": wave(),
    "many columns": datasets.load_diabetes(return_X_y=True, as_frame=True),
    "one column, two classes": bands(columns=1),
    "one column, three classes": bands(columns=1, classes=3),
    "two columns, three classes": bands(classes=3),
    "many columns, two classes": datasets.load_breast_cancer(return_X_y=True),
    "many rows": bands(3_000),
    "very few rows": wave(7),
}


@pytest.mark.parametrize("data", DATA.values(), ids=DATA)
def test_every_panel_draws_finite_data_and_follows_the_knobs(explore, data):
    explorer = explore(*data)
    before = {
        name: coordinates(explorer.panels[name]) for name in ("fit", "degree", "lam", "learning")
    }
    explorer.update(degree=3, lam=0.037)
    assert explorer.wait(60)
    for name, old in before.items():
        assert not np.array_equal(coordinates(explorer.panels[name]), old, equal_nan=True)
    for name in explorer.panels:
        plot = content(explorer, name)
        assert explorer.panels[name]._dom_classes == ("bv-panel", f"bv-panel-{name}"), plot
        if isinstance(plot, Plot):
            assert plot.x.low < plot.x.high and plot.y.low < plot.y.high
            for layer in plot.layers.values():
                if not isinstance(layer, Line | Raster):
                    assert np.isfinite([*layer.x, *getattr(layer, "y", [])]).all()


def test_the_demo_underfits_at_degree_one_and_overfits_at_twelve(explore):
    explorer = explore()
    curve = explorer.evaluator.validation_curve("degree")
    assert explorer.params["degree"] == 1
    assert curve.train[1] > 4 * curve.validation.min()
    assert curve.validation[12] > 10 * max(curve.train[12], curve.validation.min())


def test_the_charts_show_the_evaluators_numbers(explore):
    explorer = explore(*bands(), degree=2)
    ev = explorer.evaluator
    curves = {name: ev.validation_curve(name, degree=2) for name in ("degree", "lam")}
    for name, curve in {**curves, "learning": ev.learning_curve(degree=2)}.items():
        layers = content(explorer, name).layers
        np.testing.assert_allclose(layers["train"].y, curve.train)
        np.testing.assert_allclose(layers["validation"].y, curve.validation)
    assert content(explorer, "degree").layers["best"].y == curves["degree"].validation.min()
    counts = content(explorer, "confusion").layers["counts"].text
    assert counts == [str(n) for n in ev.confusion(degree=2).to_numpy().ravel()]


def test_one_huge_error_does_not_flatten_a_chart(explore):
    explorer = explore(*wave(30))
    curve, plot = explorer.evaluator.validation_curve("degree"), content(explorer, "degree")
    assert curve.validation.max() > 1e3 * curve.validation.min()
    line = plot.layers["validation"].y
    assert (line[0] - line.min()) / (plot.y.high - plot.y.low) > 0.1
    assert len(plot.layers["off scale"].x)


def test_controls_clicks_and_update_all_move_one_state(explore):
    explorer, other = explore(), explore()
    slider = one(explorer, "bv-knob-degree")
    slider.index = 4
    assert explorer.params["degree"] == 5
    explorer.wait()
    click(explorer, "degree", 7)
    assert (explorer.params["degree"], slider.label) == (8, "8")
    click(explorer, "learning", 0)
    assert explorer.params["rows"] == explorer.evaluator.learning_curve().index[0]
    explorer.update(lam=0.037, rows=None)
    assert one(explorer, "bv-knob-lam").label == "0.037"
    press(explorer, "best")
    assert explorer.params.items() >= explorer.evaluator.best().items()
    assert other.params["degree"] == 1
    press(explorer, "reset")
    assert explorer.params == other.params
    np.testing.assert_allclose(coordinates(explorer), coordinates(other), atol=1e-9)


def test_pickers_and_reshuffle_keep_the_knobs_and_the_test_set(explore):
    explorer = explore(*wave(100), degree=4)
    first = explorer.evaluator
    pick(explorer, "metric", "mean absolute error")
    assert explorer.evaluator.metric == "mae"
    assert content(explorer, "lam").y.label.startswith("mean absolute error")
    for label, validated in ("60/20/20 split", 20), ("70/30 beside the test set", 24):
        pick(explorer, "cv", label)
        assert [len(rows) for _, rows in explorer.evaluator.splits] == [validated]
        assert explorer.params["rows"] == 80 - validated
    before = explorer.evaluator.splits[0][1]
    press(explorer, "reshuffle")
    assert explorer.evaluator.splits[0][1].tolist() != before.tolist()
    assert explorer.evaluator.test_rows.tolist() == first.test_rows.tolist()
    assert explorer.params["degree"] == 4


def test_a_bad_change_changes_nothing(explore):
    explorer = explore(*wave(9))
    with pytest.raises(ValueError, match="Did you mean 'degree'"):
        explorer.update(lam=1, degre=3)
    assert explorer.params["lam"] == 0
    pick(explorer, "cv", "10 folds")
    assert "more folds than the 7 rows" in text(explorer)
    assert one(explorer, "bv-pick-cv").label == "5 folds × 3"


def test_a_failure_is_a_sentence_in_its_panel_and_the_others_go_on(explore):
    def broken(y_true, y_pred):
        raise RuntimeError("no <luck>")

    explorer = explore(*wave(), metric=broken)
    assert "RuntimeError: no &lt;luck&gt;" in text(explorer.panels["degree"])
    assert isinstance(content(explorer, "fit"), Plot)
    pick(explorer, "metric", "mean squared error")
    assert isinstance(content(explorer, "degree"), Plot)


def test_stuck_work_neither_blocks_nor_is_shown_as_current(explore):
    entered, release = threading.Event(), threading.Event()

    def stuck(y_true, y_pred):
        entered.set()
        release.wait(60)
        return 123.0

    explorer = explore(*wave())
    explorer.update(metric=stuck)
    assert entered.wait(60)
    assert "bv-busy" in explorer._dom_classes
    faded, box = threading.Event(), explorer.panels["degree"]
    box.observe(lambda _: faded.set(), "_dom_classes")
    assert ("bv-stale" in box._dom_classes or faded.wait(60)) and "bv-stale" in box._dom_classes
    explorer.update(metric="mse", degree=2)
    assert explorer.wait(60)
    release.set()
    for thread in threading.enumerate():
        if thread.name == "bvwidget":
            thread.join(60)
    assert "bv-busy" not in explorer._dom_classes
    fresh = explore(*wave(), metric="mse", degree=2, background=False)
    np.testing.assert_allclose(coordinates(explorer), coordinates(fresh), atol=1e-9)


def test_close_frees_every_widget(monkeypatch):
    made = []
    monkeypatch.setattr(ipywidgets.Widget, "_widget_construction_callback", made.append)
    explorer = BiasVarianceExplorer(*bands(), background=False)
    explorer.update(features=(0,), task="regression")
    assert len(made) >= len(list(walk(explorer))) > 50
    explorer.close()
    assert [widget for widget in made if widget.comm is not None] == []
