import numpy as np
import pytest

from bvwidget import datasets
from bvwidget.charts.actions import EditPoint
from bvwidget.ui.work import refresh
from tests.oracle import bands, wave
from tests.ui.screen import content, find, one, pick, press, text


def test_the_demo_has_a_picker_sliders_and_new_samples(explore):
    explorer = explore(degree=3)
    before = explorer.evaluator.given.y
    press(explorer, "new-sample")
    assert not explorer.evaluator.given.y.equals(before) and explorer.params["degree"] == 3
    one(explorer, "bv-knob-noise").value = 0.8
    one(explorer, "bv-knob-dataset_rows").label = "200"
    assert explorer.evaluator.given.y.equals(datasets.load("wave", 200, 0.8, random_state=1).y)
    assert content(explorer, "degree").layers["noise"].y[0] == pytest.approx(0.32)
    truth = content(explorer, "fit").layers["truth"]
    np.testing.assert_allclose(truth.y[:-1], np.sin(1.3 * truth.x[:-1]))
    pick(explorer, "dataset", "iris")
    assert explorer.evaluator.task == "classification"
    assert "bv-hidden" in one(explorer, "bv-knob-noise")._dom_classes
    assert not find(explore(*wave()), "bv-pick-dataset")


@pytest.mark.parametrize("data", [(datasets.load("wave"),), wave()], ids=["fresh", "resampled"])
def test_many_fits_are_a_bundle_for_bias_and_a_spray_for_variance(explore, data):
    explorer, spreads = explore(*data), []
    press(explorer, "many-fits")
    for degree in 1, 12:
        explorer.update(degree=degree)
        layers = content(explorer, "fit").layers
        fits = layers["20 fits"].y.reshape(20, -1)[:, :-1]
        np.testing.assert_allclose(layers["mean"].y[50:150], fits.mean(axis=0)[50:150])
        spreads.append(fits.std(axis=0).mean())
    assert 0 < 1.5 * spreads[0] < spreads[1]


@pytest.mark.parametrize("name", ["moons", "blobs", "irrelevant_columns", "wine"])
def test_many_fits_and_pins_work_on_every_kind_of_chart(explore, name):
    explorer = explore(dataset=name, pinned=True, many_fits=True, cv=2)
    assert {"20 fits", "fits"} & set(content(explorer, "fit").layers)


def test_pin_keeps_the_curves_across_settings_and_families(explore):
    explorer = explore(degree=2, cv=3)
    before = explorer.evaluator.with_options(metric="mae")
    press(explorer, "pin")
    explorer.update(degree=4, metric="mae")
    ghost = content(explorer, "lam").layers["pinned validation"].y
    np.testing.assert_allclose(ghost, before.validation_curve("lam", degree=2).validation)
    pick(explorer, "model", "decision tree")
    ghost = content(explorer, "learning").layers["pinned train"].y
    np.testing.assert_allclose(ghost, before.learning_curve(degree=2).train)
    assert content(explorer, "depth").layers["pinned validation"].y[0] == pytest.approx(
        before.grid(degree=2).validation[0]
    )
    assert "pinned" in content(explorer, "fit").layers
    press(explorer, "pin")
    assert "pinned" not in content(explorer, "fit").layers


@pytest.mark.parametrize("background", [True, False])
def test_play_sweeps_the_knob_that_was_moved_last(explore, monkeypatch, background):
    monkeypatch.setattr(refresh, "FRAME", 0)
    explorer, seen = explore(knobs={"lam": [0, 1, 2, 3]}, background=background), []
    explorer.update(lam=2)
    one(explorer, "bv-knob-lam").observe(lambda change: seen.append(change["new"]), "label")
    press(explorer, "play")
    assert seen == ["0", "1", "2", "3"] and one(explorer, "bv-button-play").description == "Play λ"


def test_play_trains_a_network_that_was_picked_after_a_knob_was_moved(explore):
    explorer = explore(panels=[])
    explorer.update(lam=2)
    pick(explorer, "model", "neural network")
    assert one(explorer, "bv-button-play").description == "Play epochs"


def test_guessing_hides_every_validation_error_until_revealed(explore):
    explorer = explore()
    press(explorer, "guess")
    error = f"{explorer.evaluator.grid().validation[0]:.3g}"
    for name in "degree", "lam", "learning":
        plot = content(explorer, name)
        assert np.isnan(plot.layers["validation"].y).all() and not len(plot.layers["best"].x)
        assert not any("validation" in tip for tip in plot.cells.tips)
    assert error not in text(explorer) and "High bias" not in text(explorer)
    assert not len(content(explorer, "fit").layers["validation"].x)
    press(explorer, "reset")
    assert all(isinstance(content(explorer, n), str) for n in ("mistakes", "slices", "map", "test"))
    press(explorer, "guess")
    assert error in text(explorer) and "High bias" in text(explorer)


def test_only_the_named_panels_and_controls_are_built(explore):
    explorer = explore(panels=["fit", "map"], controls=["lam"], projector=True)
    assert list(explorer.panels) == ["fit", "map"] and len(find(explorer, "bv-panel")) == 2
    assert find(explorer, "bv-knob-lam") and not find(explorer, "bv-knob-degree")
    assert not find(explorer, "bv-pick-model") and "bv-projector" in explorer._dom_classes
    one(explorer.panels["map"], "bv-enlarge").click()
    assert "bv-enlarged" in explorer.panels["map"]._dom_classes
    for settings in {"panels": ["learnin"]}, {"controls": ["lambda"]}, {"tab": "Advise"}:
        with pytest.raises(ValueError, match="Did you mean"):
            explore(**settings)


@pytest.mark.parametrize("data", [wave(40), wave(40, 2), bands(40), bands(40, 1)])
def test_points_are_edited_on_a_copy_and_no_other_row_changes_sides(explore, data):
    X, y = (part.copy() for part in data)
    explorer = explore(X, y, cv=2)
    first, state = explorer.evaluator, explorer._state
    (train, validation), _ = first.splits
    one(explorer, "bv-pick-points").index = 2
    for pointer in (int(train[0]), (1.5, 0.25)), (None, (-1.0, 0.5)), (int(validation[0]), None):
        before = content(explorer, "degree").legend
        state.dispatch(EditPoint(*pointer))
        assert state.message == ""
        assert content(explorer, "fit").tool == "add"
        assert first.task == "classification" or content(explorer, "degree").legend != before
    ev = explorer.evaluator
    assert sorted(ev.splits[0][0]) == sorted([40, *train])
    assert ev.splits[0][1].tolist() == list(validation[1:])
    assert ev.test_rows.tolist() == first.test_rows.tolist()
    assert ev.problem.table.values[[train[0], 40], 0].tolist() == [1.5, -1]
    assert (data[0] == X).all() and (y == data[1]).all()
    press(explorer, "reset")
    assert explorer.evaluator is first
