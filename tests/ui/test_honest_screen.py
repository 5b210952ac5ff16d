"""The screen shows nothing untrue, loses no work, and gives no answer away."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from bvwidget import Evaluator, datasets
from bvwidget.charts.actions import EditPoint
from bvwidget.charts.plot import Plot
from bvwidget.ui.page import typed_value
from bvwidget.ui.work import painter, refresh
from tests.estimators import Gate, Mean
from tests.oracle import bands, wave
from tests.ui.screen import click, content, find, one, pick, press, push, text


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("12", 12),
        ("0.037", 0.037),
        ("1e-3", 0.001),
        ("0,5", 0.5),
        ("1,200", 1_200),
        ("a lot", "a lot"),
    ],
)
def test_a_typed_value_is_read_as_people_write_it(explore, typed, value):
    assert typed_value(explore(panels=[])._state.view, "lam", typed) == value


def test_stop_leaves_nothing_unfinished_looking_final(explore, monkeypatch):
    monkeypatch.setattr(painter, "INTERVAL", 0)
    gate, explorer = Gate(), explore(*wave(), cv=2)
    explorer.update(model=Mean(gate=gate), knobs={"level": [0, 1, 2, 3]})
    assert gate.reached.wait(60)
    one(explorer, "bv-stop").click()
    curve = one(explorer, "bv-panel-level")
    assert "bv-stale" in curve._dom_classes and not len(curve.content.layers["best"].x)
    assert "Computing" not in text(explorer) and "degree →" not in text(one(explorer, "bv-verdict"))
    gate.open.set()
    press(explorer, "best")
    assert "Stopped" not in text(explorer)


@pytest.mark.parametrize("cv", [None, 5, "holdout"])
def test_one_setting_has_one_error(explore, cv):
    explorer = explore(degree=5, cv=cv)
    for column in 10, 18:
        tip = content(explorer, "learning").cells.tips[column]
        click(explorer, "learning", column)
        error = tip.partition("validation ")[2].split()[0]
        assert f"alidation {error}" in content(explorer, "verdict").lines[0]
        assert content(explorer, "degree").legend[1].text == f"validation {error}"


def test_the_users_values_are_shown_as_they_are_and_a_slice_holds_what_it_says(explore):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"id": 40_020_000.0 + rng.permutation(600), "x": 5e4 + rng.normal(size=600)}
    )
    table["small"] = np.float32(0.1)
    table["y"] = rng.normal(size=600) * np.where(table.x > 5e4 + 0.8, 6, 1)
    explorer = explore(table, "y", test_size=0, groups=None, time=None, tab="Errors")
    sheet = content(explorer, "mistakes")
    row = dict(zip(sheet.columns, sheet.rows[0], strict=True))
    assert row["id"] == f"{table.id[int(row['row'])]:.0f}" and row["small"] == "0.1"
    assert float(row["x"]) == table.x[int(row["row"])]
    found = explorer.evaluator.slices().iloc[0]
    assert found.rows == (table.x >= float(found.slice.removeprefix("x ≥ "))).sum()


def test_a_fit_without_noise_is_good_and_numbers_are_not_made_classes_of_one(explore):
    ev = Evaluator(datasets.load("wave", noise=0))
    assert ev.grid(degree=12).validation.iloc[0] < 1e-7 and ev.diagnose(degree=12).verdict == "good"
    assert not ev.remedies(degree=12).outcome.isin(["helps"]).any()
    explorer = explore()
    pick(explorer, "task", "classification")
    assert "most would have one row" in text(explorer) and explorer.evaluator.task == "regression"


def edit(explorer, row, place):
    explorer._state.dispatch(EditPoint(row, place))
    assert explorer.wait(60)


def test_edits_outlast_the_noise_slider_and_can_be_undone(explore):
    explorer = explore()
    row = int(explorer.evaluator.splits[0][0][0])
    for change in (None, (0.0, 1.0)), (row, None), (row, None):
        edit(explorer, *change)
    edits = explorer.evaluator.options.edits
    explorer.update(noise=0.35)
    assert explorer.evaluator.options.edits == edits and len(edits) == 2
    press(explorer, "new-sample")
    assert not explorer.evaluator.options.edits
    for left in edits, edits[:1], ():
        press(explorer, "undo-edit")
        assert explorer.evaluator.options.edits == left
    assert "bv-hidden" in one(explorer, "bv-button-undo-edit")._dom_classes


def test_undo_outlasts_other_changes_and_takes_back_only_the_remedy(explore):
    explorer = explore()
    push(explorer, "remedy", "Apply")
    explorer.update(metric="rmse", target_error=0.1)
    explorer.update(lam=0.5)
    push(explorer, "remedy", "Undo")
    assert (explorer.params["degree"], explorer.params["lam"]) == (1, 0.5)
    assert explorer.evaluator.metric == "rmse"
    explorer.update(lam=0, target_error=None)
    push(explorer, "remedy", "Apply")
    explorer.update(degree=8)
    assert "Undo" not in [button.label for button in content(explorer, "remedy").buttons]


def test_settings_keep_the_last_knob_and_the_cell_and_know_a_long_pipeline(explore, tmp_path):
    path, explorer = tmp_path / "saved.json", explore(*bands(), cell=(0, 1), panels=[])
    explorer.update(lam=2)
    explorer.save(path)
    view = explore(*bands(), state=path)._state.view
    assert (view.focus, view.cell) == ("lam", (0, 1))

    def long(middle):
        steps = [StandardScaler(with_mean=i != middle) for i in range(60)]
        return make_pipeline(*steps, Ridge())

    assert repr(long(40)) == repr(long(41))
    explore(*wave(), model=long(40), panels=[]).save(path)
    explore(*wave(), model=long(40), state=path)
    with pytest.raises(ValueError, match="another model"):
        explore(*wave(), model=long(41), state=path)


def test_play_goes_on_after_pause_and_a_new_sample_gives_other_fits(explore, monkeypatch):
    monkeypatch.setattr(refresh, "FRAME", 600)
    explorer = explore(many_fits=True)
    before = content(explorer, "fit").layers["20 fits"].y
    press(explorer, "new-sample")
    assert not np.array_equal(content(explorer, "fit").layers["20 fits"].y, before, equal_nan=True)
    monkeypatch.setattr(refresh.Refresher, "_play_on", lambda *_: None)
    explorer.update(playing=True)
    explorer._state.show(refresh.next_frame(explorer._state.view))
    for playing in False, True:
        explorer.update(playing=playing)
    assert explorer.params["degree"] == 2


@pytest.mark.parametrize(
    "data", [wave(60), wave(60, 3), bands(60)], ids=["curve", "wide", "classes"]
)
def test_a_guess_shows_nothing_that_depends_on_the_validation_rows(explore, data):
    def shown(explorer):
        plots = [
            box.content for box in dict.values(explorer.panels) if isinstance(box.content, Plot)
        ]
        tips = [
            layer.tips.text(i).partition("predicted")[2]
            for plot in plots
            for layer in plot.layers.values()
            for i in range(len(layer.x) if getattr(layer, "tips", None) else 0)
        ]
        return [(p.y, p.legend, p.remarks, p.cells and p.cells.tips) for p in plots[1:]], tips

    X, y = data
    cv, moved = [(np.arange(45), np.arange(45, 60))], X.copy()
    moved[45:] = X[45:][::-1]  # the same values, so the axes of the data stay
    one_way, other = (explore(x, y, cv=cv, degree=4, guess=True) for x in (X, moved))
    assert shown(one_way) == shown(other)
    assert not find(one_way, "bv-button-best")


def test_the_fitted_line_and_the_chosen_rows_lie_on_top(explore):
    plot = content(explore(*bands(), cell=(0, 1)), "fit")
    order = list(plot.layers)
    assert order.index("validation") < order.index("chosen") < order.index("model")
    assert "chosen cell" in [key.text for key in plot.legend]


def test_every_panel_that_is_handed_out_is_drawn_and_has_its_styles(explore):
    explorer = explore(*wave(), cv=2)
    boxes = dict(explorer.panels.items())
    assert explorer.wait(60) and all(box.content for name, box in boxes.items() if name != "checks")
    assert any(
        ".bv-table" in getattr(w, "value", "")
        for w in find(boxes["slices"], "bv-style")[0].children
    )


def test_chinese_names_give_no_warning_and_stay_text_in_a_report(explore, tmp_path):
    table = pd.read_csv(io.StringIO("面积,价格\n" + "".join(f"{i},{i % 7}.5\n" for i in range(40))))
    explorer = explore(table, "价格", time=None)
    with warnings.catch_warnings(action="error"):
        for form in "png", "svg":
            explorer.report(tmp_path / f"report.{form}")
    assert "价格" in (tmp_path / "report.svg").read_text(encoding="utf-8")


def test_the_learning_curve_marks_the_train_dev_error_where_there_is_a_mismatch(explore):
    rng = np.random.default_rng(0)
    X, noise = rng.normal(size=(2_000, 1)), rng.normal(size=2_000)
    y = X[:, 0] + noise + 2 * (np.arange(2_000) >= 1_600)
    cv = [(np.arange(1_600), np.arange(1_600, 2_000))]
    marks = []
    for settings in (
        {"cv": cv},
        {"cv": cv, "guess": True},
        {"cv": 2},
        {"cv": [np.split(np.arange(1_600), [1_200])]},
    ):
        explorer = explore(X, y, panels=["learning"], **settings)
        marks.append(list(content(explorer, "learning").layers["train-dev"].y))
    assert marks == [[pytest.approx(0.5, rel=0.15)], [], [], []]  # half of the noise's variance
