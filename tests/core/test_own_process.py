"""The workers, and what background work may not do to the user's process."""

import multiprocessing
import os
import tempfile
import threading
import warnings
from concurrent.futures import Future
from unittest.mock import Mock

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_info, threadpool_limits

from bvwidget import Evaluator
from bvwidget.core.evaluation import runner, workers
from bvwidget.core.evaluation.threads import mend_blas_threads, one_blas_thread
from bvwidget.core.quiet import quietly
from bvwidget.ui.work import cells
from tests.estimators import Gate, Mean
from tests.oracle import bands, wave
from tests.ui.screen import text


@pytest.fixture(scope="module")
def pools():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(workers.joblib, "cpu_count", lambda **_: 2)
        fresh = {"PROCESSES": workers.WorkerPool(True), "THREADS": workers.WorkerPool(False)}
        assert fresh["PROCESSES"].n_ready(0) == 0 and fresh["PROCESSES"]._executor is None
        for name, pool in fresh.items():
            patch.setattr(runner, name, pool)
            pool.n_ready(workers.WORTH_STARTING)
            pool._startups[0].result(120)
        yield fresh
        for pool in fresh.values():
            pool._dismiss()


@pytest.mark.parametrize(
    ("model", "rows", "used"),
    [
        ("boosting", 800, "PROCESSES"),
        ("neural", 800, "PROCESSES"),
        ("tree", 60_000, "THREADS"),
        (RandomForestClassifier(30), 800, "THREADS"),
    ],
    ids=str,
)
def test_sharing_fits_changes_no_number_and_writes_no_file(pools, monkeypatch, model, rows, used):
    monkeypatch.setattr(tempfile, "mkstemp", None)
    monkeypatch.setattr(runner, "SLOW_THREADED_FIT", 0)
    for pool in pools.values():
        monkeypatch.setattr(pool, "submit", Mock(wraps=pool.submit))
    helped, alone = (Evaluator(*bands(rows, 2), model=model, n_jobs=n) for n in (None, 1))
    same = alone.learning_curve()
    assert not any(pool.submit.called for pool in pools.values())
    np.testing.assert_allclose(helped.learning_curve(), same, 1e-9)
    assert [name for name, pool in pools.items() if pool.submit.called] == [used]
    assert all(helped.problem.engine._runner._is_shared.values())


def test_a_class_of_the_users_is_fitted_in_the_kernel(pools, tmp_path):
    model = Mean(log=str(tmp_path / "log"), fault="slow")
    Evaluator(*wave(), model=model).validation_curve("level", [0, 1, 2])
    assert set(map(int, (tmp_path / "log").read_text().split())) == {os.getpid()}


def svm_curve():
    return Evaluator(*bands(600), model="svm").learning_curve().validation.tolist()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif(not hasattr(os, "fork"), reason="this platform cannot fork")
def test_a_forked_child_does_not_wait_for_its_parents_workers(pools):
    here, queue = svm_curve(), (fork := multiprocessing.get_context("fork")).Queue()
    child = fork.Process(target=lambda: queue.put(svm_curve()), daemon=True)
    child.start()
    assert queue.get(timeout=60) == pytest.approx(here)
    child.join(60)
    assert child.exitcode == 0


def test_a_worker_that_is_busy_with_an_unwanted_fit_is_not_waited_for():
    pool, started, stuck = workers.WorkerPool(True), Future(), Future()
    started.set_result(1)
    stuck.set_running_or_notify_cancel()
    pool._startups = [started]
    pool.cancel([stuck, Future()])
    assert pool.n_ready(0) == 0
    stuck.set_result(None)
    assert pool.n_ready(0) == 1


class Paused:
    """A thread that waits inside some context managers."""

    def __init__(self, outer, inner=None):
        inside, self._go = threading.Event(), threading.Event()

        def run():
            with outer(), (inner or outer)():
                inside.set()
                self._go.wait(60)

        self._thread = threading.Thread(target=run)
        self._thread.start()
        assert inside.wait(60)

    def end(self):
        self._go.set()
        self._thread.join()


def blas():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture
def two_blas_threads():
    before = max(blas())

    def put(threads):
        setter = threading.Thread(target=threadpool_limits, args=(threads, "blas"))
        setter.start()
        setter.join()

    put(2)
    yield
    put(before)


def test_blas_gets_its_threads_back_whichever_explorer_ends_first(two_blas_threads):
    for order in 1, -1:
        both = [Paused(one_blas_thread), Paused(one_blas_thread)]
        assert blas() == {1}
        for thread in both[::order]:
            thread.end()
        assert blas() == {2}


def test_a_users_fit_that_began_under_our_limit_does_not_keep_it(two_blas_threads):
    ours = Paused(one_blas_thread)
    with threadpool_limits(1, "blas"):
        ours.end()
    mend_blas_threads()
    assert blas() == {2}


def test_filters_that_the_user_sets_during_a_fit_stay():
    with warnings.catch_warnings():
        before = list(warnings.filters)
        fit = Paused(quietly, warnings.catch_warnings)
        warnings.filterwarnings("error", "mine")
        fit.end()
        assert warnings.filters[1:] == before and type(warnings.filters) is list
        with pytest.raises(UserWarning):
            warnings.warn("mine", stacklevel=1)


def test_running_its_cell_again_stops_a_busy_explorer(explore, monkeypatch):
    shell, gate, cell = InteractiveShell(), Gate(), ["first"]
    monkeypatch.setattr(cells, "get_ipython", lambda: shell)
    monkeypatch.setattr(cells, "_running", lambda _: cell[0])
    explorer = explore(*wave(), model=Mean(3, gate), cv=2, wait=False)
    assert gate.reached.wait(60)
    for cell[0], is_stopped in ("other", False), ("first", True):
        shell.events.trigger("pre_run_cell", None)
        assert explorer.wait(0) == is_stopped == ("Stopped." in text(explorer))
    gate.open.set()
