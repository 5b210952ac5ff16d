import threading
import warnings

import ipywidgets as widgets
import numpy as np

from bvwidget.families.neural import adam
from bvwidget.families.polynomial.logistic import LogisticSolver
from bvwidget.ui.box import PanelBox
from bvwidget.ui.work import lookahead, painter, refresh
from tests.estimators import Gate, Mean
from tests.oracle import bands, wave
from tests.ui.screen import content, one, press, text

KNOBS = {"level": [0, 1, 2, 3, 4]}


def test_a_curve_fills_in_and_stop_ends_the_work(explore, monkeypatch):
    monkeypatch.setattr(painter, "INTERVAL", 0)
    gate = Gate()
    explorer = explore(*wave(), model=Mean(gate=gate), knobs=KNOBS, cv=2, wait=False)
    assert gate.reached.wait(60)
    drawn = explorer.panels["level"].content.layers["validation"].y
    assert np.isfinite(drawn).tolist() == [True, True, True, False, False]
    assert 0 < one(explorer, "bv-working").children[0].value < 1
    one(explorer, "bv-stop").click()
    assert explorer.wait(0) and "Stopped" in text(explorer)
    assert "bv-stale" in explorer.panels["learning"]._dom_classes
    gate.open.set()
    explorer._refresher._worker.join()
    assert 4 not in gate.levels
    explorer.update(level=1)
    assert explorer.wait(60) and "Stopped" not in text(explorer)
    assert np.isfinite(content(explorer, "level").layers["validation"].y).all()


def test_a_sample_is_stated_with_a_way_to_use_every_row(explore):
    explorer = explore(*wave(500), model="tree", max_rows=100, cv=2)
    assert "sample of 100 from 500 rows" in text(explorer)
    press(explorer, "use-all-rows")
    assert "sample" not in text(explorer) and explorer.params["rows"] == 200


def test_the_next_place_of_a_slider_is_computed_while_idle(explore, monkeypatch):
    monkeypatch.setattr(lookahead, "BUDGET", 60)
    explorer, fitted, fit = explore(*bands(), cv=2), [], LogisticSolver.fit
    explorer.update(degree=2)
    assert explorer._refresher.idle.wait(60)
    for thread in threading.enumerate():
        if thread.name == "bvwidget":
            thread.join(60)
    monkeypatch.setattr(lookahead, "BUDGET", -1)
    monkeypatch.setattr(LogisticSolver, "fit", lambda *given: fitted.append(1) or fit(*given))
    for near in {"degree": 3}, {"degree": 2, "lam": 2}, {"degree": 1, "lam": 1}:
        explorer.update(**near)
        assert explorer.wait(60) and not fitted
    explorer.update(degree=7)
    assert explorer.wait(60) and fitted


def test_the_fits_warnings_are_kept_off_the_screen_and_the_users_are_not(explore):
    gate = Gate()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        explorer = explore(*wave(), model=Mean(3, gate, fault="warn"), cv=2, wait=False)
        assert gate.reached.wait(60)
        warnings.warn("mine", UserWarning, stacklevel=1)
        gate.open.set()
        assert explorer.wait(60)
    assert [str(w.message) for w in caught if w.category is UserWarning] == ["mine"]


def test_stop_ends_play(explore):
    gate = Gate()
    explorer = explore(*wave(), model=Mean(gate=gate), knobs=KNOBS, cv=2, panels=["fit"])
    one(explorer, "bv-button-play").click()
    assert gate.reached.wait(60)
    one(explorer, "bv-stop").click()
    gate.open.set()
    assert (
        one(explorer, "bv-button-play").description == "Play level"
        and explorer.params["level"] == 3
    )


def test_a_panel_that_comes_back_is_not_said_to_be_missing(explore):
    gate = Gate()
    slow = {"model": Mean(3, gate), "knobs": {"level": [3]}}
    explorer = explore(*wave(), model=Mean(), knobs=KNOBS, cv=2)
    box = explorer.panels["level"]
    explorer.update(model="tree")
    assert explorer.wait(60) and "There is no such panel" in text(box)
    explorer.update(**slow)
    assert gate.reached.wait(60) and "Computing…" in text(box)
    gate.open.set()
    assert content(explorer, "level").title and "bv-retired" not in box._dom_classes


def test_looking_ahead_shows_no_warning(explore, monkeypatch):
    def noisy(actual, predicted):
        warnings.warn("undefined", UserWarning, stacklevel=1)
        return np.abs(actual - predicted).mean()

    monkeypatch.setattr(lookahead, "BUDGET", 60)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        explore(*wave(), metric=noisy, cv=2, wait=False)._refresher._worker.join(60)
    assert not [w for w in caught if w.category is UserWarning]


def test_waiting_ends_the_look_ahead(explore, monkeypatch):
    monkeypatch.setattr(lookahead, "PAUSE", 600)
    monkeypatch.setattr(refresh, "PATIENCE", 60)
    filters = list(warnings.filters)
    assert explore()._refresher._worker._thread is None and warnings.filters == filters


def test_play_runs_a_training_without_training_again(explore, monkeypatch):
    monkeypatch.setattr(refresh, "FILM_FRAME", 0)
    explorer = explore(model="neural", panels=["fit", "epochs"])
    frames, show = [], PanelBox.show
    monkeypatch.setattr(PanelBox, "show", lambda box, *a: frames.append(a[0]) or show(box, *a))
    monkeypatch.setattr(adam, "train", None)
    press(explorer, "play")
    fits = {tuple(plot.layers["model"].y) for plot in frames if "model" in plot.layers}
    assert len(fits) == len(explorer.evaluator.knobs["epochs"])
    assert explorer.params["epochs"] == 1_000


def test_a_slider_step_sends_few_messages(explore, monkeypatch):
    explorer, sent = explore(degree=3, lam=0.01), []
    monkeypatch.setattr(refresh, "FADE", 60)
    monkeypatch.setattr(widgets.Widget, "_send", lambda *_, **__: sent.append(1))
    explorer.update(lam=0.02)
    assert explorer.wait(60) and 5 < len(sent) <= 16
