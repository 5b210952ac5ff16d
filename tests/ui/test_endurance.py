"""The explorer survives whatever a term of classes does to it."""

import gc
import logging
import os
import random
import subprocess
import sys
import threading
import types
import warnings
import weakref

import bqplot as bq
import ipywidgets as widgets
import matplotlib
import numpy as np
import pytest
from sklearn.svm import SVR
from threadpoolctl import threadpool_info

from bvwidget import BiasVarianceExplorer, Evaluator
from bvwidget.charts.actions import EditPoint
from bvwidget.charts.plot import Plot
from bvwidget.families import svm
from bvwidget.ui.widget_tree import walk
from bvwidget.ui.work import refresh
from tests.estimators import Mean
from tests.oracle import bands, wave
from tests.tables import houses
from tests.ui.screen import content, coordinates, text


def act(explorer, rng):
    """Use one control, button or chart cell that is on screen."""
    with explorer._state.lock:
        kinds = widgets.SelectionSlider, widgets.Dropdown, widgets.ToggleButtons, widgets.Button
        kinds += (
            widgets.ToggleButton,
            widgets.Text,
            widgets.SelectMultiple,
            bq.Bars,
        )
        usable = [
            w for w in walk(explorer) if isinstance(w, kinds) and not getattr(w, "disabled", False)
        ]
        widget = rng.choice(
            [w for w in usable if "bv-hidden" not in getattr(w, "_dom_classes", ())]
        )
    classes = getattr(widget, "_dom_classes", ())
    if isinstance(widget, bq.Bars):
        data = {"index": rng.randrange(len(widget.x)), "subIndex": 0}
        widget._handle_custom_msg(
            {"event": rng.choice(["element_click", "hover"]), "data": data}, []
        )
    elif isinstance(widget, widgets.Button):
        widget.click()
    elif isinstance(widget, widgets.ToggleButton):
        widget.value = not widget.value
    elif isinstance(widget, widgets.Text):
        widget.value = rng.choice(["", "0.1", "5%", "-1", "abc"])
    elif isinstance(widget, widgets.SelectMultiple):
        widget.index = tuple(range(len(widget.options)))[: rng.randrange(2)]
    else:  # the largest datasets would only make the test slow
        most = {"bv-knob-dataset_rows": 4, "bv-pick-dataset": 11}
        widget.index = rng.randrange(
            min([len(widget.options), *(most[c] for c in classes if c in most)])
        )


@pytest.mark.parametrize("data", [(), (houses(40, classes=True), "price")], ids=["demo", "table"])
@pytest.mark.slow
def test_a_thousand_random_actions(explore, data, tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(refresh, "FRAME", 0)
    explorer, rng, faults = explore(*data, cv=2), random.Random(len(data)), set()
    with caplog.at_level(logging.WARNING):  # ipywidgets logs what a callback raises
        for _ in range(500):
            act(explorer, rng)
            if explorer._state.view.tool and rng.random() < 0.3:
                place = rng.random(), rng.random()
                explorer._state.dispatch(EditPoint(rng.choice([None, 3]), place))
            explorer.wait(rng.choice([0, 0, 0.01, 0.1]))
            said = [explorer._state.message, *(box.content for box in dict.values(explorer.panels))]
            faults |= {words for words in said if isinstance(words, str) and "Error" in words}
    assert not faults and not [r for r in caplog.records if r.name != "distributed"]
    explorer._state.attempt({"cell": None, "tool": ""})  # a file does not keep these two
    explorer.update(playing=False, revealed=False, model="polynomial")
    assert explorer.wait(120)
    explorer.save(tmp_path / "state.json")
    fresh = explore(*data, state=tmp_path / "state.json")
    for name in "fit", "degree", "lam", "learning", "verdict":
        ours, theirs = content(explorer, name), content(fresh, name)
        assert explorer.panels[name].children[0].value == fresh.panels[name].children[0].value
        assert getattr(ours, "lines", None) == getattr(theirs, "lines", None)
        if isinstance(ours, Plot):
            assert (ours.x, ours.y) == (theirs.x, theirs.y)
            drawn = (np.sort(coordinates(e.panels[name])) for e in (explorer, fresh))
            np.testing.assert_allclose(*drawn, rtol=1e-4, atol=1e-6)


def our_threads():
    return [
        t for t in threading.enumerate() if t.name == "bvwidget" or isinstance(t, threading.Timer)
    ]


def test_fifty_runs_with_close_leave_nothing_behind(monkeypatch):
    made, engines = [], []
    monkeypatch.setattr(
        widgets.Widget, "_widget_construction_callback", lambda w: made.append(weakref.ref(w))
    )
    for run in range(50):
        explorer = BiasVarianceExplorer()
        explorer.update(degree=3, tab="Advice")
        explorer.wait(60 * (run % 5 == 0))
        engines.append(weakref.ref(explorer.evaluator.problem.engine))
        explorer.close()
    del explorer
    for thread in our_threads():
        thread.join(60)
    gc.collect()
    assert (
        not our_threads() and not any(ref() for ref in engines) and not any(ref() for ref in made)
    )


def test_an_explorer_at_rest_has_no_thread(explore):
    explorer = explore()
    explorer.update(degree=2)
    assert explorer.wait(60)
    for thread in our_threads():
        thread.join(60)
    assert not our_threads()


@pytest.mark.parametrize(
    ("fault", "options", "sentence"),
    [
        ("raise", {}, "RuntimeError: out of &lt;luck&gt;"),
        ("nan", {}, "predicted NaN"),
        ("interrupt", {"background": False}, "Interrupted"),
        ("interrupt", {}, "Interrupted"),
        ("die", {"n_jobs": 2}, "worker process"),
    ],
)
def test_a_broken_model_leaves_a_sentence_and_a_usable_explorer(explore, fault, options, sentence):
    settings = {"knobs": {"level": [0, 1]}, "cv": 2, "panels": ["level"]}
    explorer = explore(*wave(), model=Mean(), **settings, **options)
    explorer.update(fault=fault)
    assert explorer.wait(60) and sentence in text(explorer)
    explorer.update(fault=None, level=0.5)
    assert isinstance(content(explorer, "level"), Plot) and sentence not in text(explorer)


def test_on_colab_work_is_inline_and_the_widget_manager_is_on(explore, monkeypatch):
    switched = []
    output = types.SimpleNamespace(enable_custom_widget_manager=lambda: switched.append(True))
    monkeypatch.setitem(sys.modules, "google.colab", types.SimpleNamespace(output=output))
    monkeypatch.setattr(threading.Thread, "start", lambda _: pytest.fail("a thread was started"))
    explorer = explore(wait=False)
    assert switched and explorer.wait(0) and "High bias" in text(explorer)


def test_no_global_state_is_changed(explore, tmp_path, monkeypatch):
    def state():
        seeds = random.getstate(), repr(np.random.get_state())  # noqa: NPY002
        threads = sorted((pool["filepath"], pool["num_threads"]) for pool in threadpool_info())
        style = repr(
            {key: matplotlib.rcParams[key] for key in matplotlib.rcParams if key != "backend"}
        )
        return *seeds, list(warnings.filters), np.geterr(), threads, style, dict(os.environ)

    import bvwidget.charts.picture  # noqa: F401

    before = state()
    explorer = explore(*bands(), cv=2)
    for model in "svm", "boosting":
        explorer.update(model=model)
        explorer.wait()
    explorer.report(tmp_path / "report.png")
    explorer.close()
    monkeypatch.setattr(svm, "KERNEL_ROWS", 10)
    for model in "svm", SVR():
        Evaluator(*wave(), model=model, cv=2).grid()
    assert [
        i for i, (now, then) in enumerate(zip(state(), before, strict=True)) if now != then
    ] == []


NASTY = '<img src=x onerror=alert(1)> "it\'s" $5 to $10\n&amp; {0} \\'


@pytest.mark.parametrize("classes", [False, True])
def test_users_text_stays_text(explore, tmp_path, classes):
    table = houses(classes=classes).replace({"Ash": NASTY + "A", "dear": NASTY + "D"})
    table = table.rename(columns={"area": NASTY, "price": NASTY + "y"}).set_axis(
        [f"{NASTY}{i}" for i in range(90)]
    )
    for features in None, [NASTY]:
        explorer = explore(table, NASTY + "y", features=features, cv=2)
        boxes = [explorer.panels[name] for name in explorer.panels]
        assert explorer.wait(60) and not [
            box.content for box in boxes if isinstance(box.content, str)
        ]
        for mark in walk(boxes):
            if getattr(mark, "tooltip", None) and isinstance(mark, bq.Mark):
                mark._handle_custom_msg({"event": "hover", "data": {"index": 0}}, [])
        explorer.report(tmp_path / "report.html")
        for page in text([explorer, *boxes]), (tmp_path / "report.html").read_text():
            assert "&lt;img src=x" in page and "<img src=x" not in page
        assert not [w for w in walk([explorer, *boxes]) if "$5" in getattr(w, "description", "")]
    explorer.report(tmp_path / "report.svg")
    assert "DejaVuSans-Oblique" not in (tmp_path / "report.svg").read_text()  # the font of maths


def test_work_is_stopped_before_python_ends():
    program = """
import atexit, threading
atexit.register(lambda: print([t.name for t in threading.enumerate()].count("bvwidget")))
from bvwidget import BiasVarianceExplorer
explorer = BiasVarianceExplorer(dataset="moons", model="svm", cv=100)
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ended.returncode, ended.stdout) == (0, "0\n")
