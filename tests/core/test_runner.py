import os

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster

from bvwidget import Evaluator
from bvwidget.charts.plot import Plot
from bvwidget.core.data.prepared import Data
from tests.estimators import Mean
from tests.oracle import bands, wave
from tests.tables import houses
from tests.ui.screen import content, coordinates, one

pytestmark = pytest.mark.slow
KNOBS = {"level": [0, 1, 2]}


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster) as client:
        yield client


def processes(log):
    return set(map(int, log.read_text().split()))


def test_n_jobs_fits_in_other_processes_with_equal_results(tmp_path):
    ev = Evaluator(*wave(), model=Mean(log=str(tmp_path / "log")), knobs=KNOBS, n_jobs=2)
    curve = ev.validation_curve("level")
    assert os.getpid() not in processes(tmp_path / "log")
    assert curve.equals(ev.with_options(n_jobs=None).validation_curve("level"))


@pytest.mark.parametrize("model", ["svm", "tree"])
def test_dask_gives_equal_results_and_gets_the_data_once(client, monkeypatch, model):
    sent, scatter = [], client.scatter
    monkeypatch.setattr(
        client, "scatter", lambda data, **k: sent.extend(data) or scatter(data, **k)
    )
    for data in (houses(), "price"), bands():
        here, there = (Evaluator(*data, model=model, cv=3) for _ in range(2))
        with joblib.parallel_config(backend="dask"):
            curves = [there.validation_curve(knob) for knob in there.knobs]
        for knob, curve in zip(here.knobs, curves, strict=True):
            np.testing.assert_allclose(curve, here.validation_curve(knob))
    assert sum(isinstance(item, Data) for item in sent) == 2


def test_the_widget_keeps_using_the_cluster_it_was_made_on(client, explore, tmp_path):
    model = Mean(log=str(tmp_path / "log"))
    with joblib.parallel_config(backend="dask"):
        explorer = explore(*wave(), model=model, knobs=KNOBS, cv=2, wait=False)
    one(explorer, "bv-knob-level").index = 2
    assert explorer.wait(60)
    assert processes(tmp_path / "log") <= set(client.run(os.getpid).values())
    local = explore(*wave(), model=Mean(), knobs=KNOBS, cv=2, level=2)
    np.testing.assert_allclose(coordinates(explorer), coordinates(local))


def test_a_killed_dask_worker_leaves_a_sentence_and_a_usable_explorer(explore):
    settings = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster):
        with joblib.parallel_config(backend="dask"):
            explorer = explore(*wave(), model=Mean(), knobs=KNOBS, cv=2, panels=["fit"])
        explorer.update(fault="die")
        assert "worker" in content(explorer, "fit").lower()
        explorer.update(fault=None, level=1)
        assert isinstance(found := content(explorer, "fit"), Plot), found
