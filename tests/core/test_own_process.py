"""The workers, and what background work may not do to the user's process."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from concurrent.futures import Future
from contextlib import contextmanager
from unittest.mock import Mock

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_info, threadpool_limits

from bvwidget import Evaluator
from bvwidget.core import quiet
from bvwidget.core.evaluation import runner, threads, workers
from bvwidget.core.evaluation.threads import one_blas_thread, one_openmp_thread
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
            pool._shut_down()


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
    assert all(helped.problem.engine._runner._uses_workers.values())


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


def wait_for_blas():
    for thread in threading.enumerate():
        if thread.name == "BLAS restorer":
            thread.join(60)
            assert not thread.is_alive()


@pytest.fixture
def two_blas_threads():
    before = max(blas())

    def put(count):
        setter = threading.Thread(target=threadpool_limits, args=(count, "blas"))
        setter.start()
        setter.join()

    put(2)
    yield
    wait_for_blas()
    put(before)


def test_blas_gets_its_threads_back_whichever_explorer_ends_first(two_blas_threads):
    for order in 1, -1:
        both = [Paused(one_blas_thread), Paused(one_blas_thread)]
        for thread in both[::order]:
            assert blas() == {1}
            thread.end()
        assert blas() == {2}


@pytest.mark.parametrize("theirs", [1, 3])
@pytest.mark.parametrize("outlasts", [False, True])
def test_a_fit_that_begins_in_a_users_block_keeps_their_counts(two_blas_threads, theirs, outlasts):
    with threadpool_limits(theirs, "blas"):
        ours = Paused(one_blas_thread)
        if not outlasts:
            ours.end()
        assert blas() == {theirs}
    ours.end()
    assert blas() == {2}


@pytest.mark.parametrize("theirs", [1, 2, 3])
def test_a_users_block_may_outlast_the_fit_that_it_began_in(two_blas_threads, theirs):
    ours = Paused(one_blas_thread)
    with threadpool_limits(theirs):
        assert blas() == {theirs}
        ours.end()
        time.sleep(2 * threads.RETRY)
        Paused(one_blas_thread).end()
        with one_blas_thread():
            pass
        assert blas() == {theirs}
    wait_for_blas()
    assert blas() == {2}


def test_a_fit_in_a_users_block_gives_back_their_count_beside_a_background_fit(two_blas_threads):
    with threadpool_limits(3, "blas"):
        with one_blas_thread():
            ours = Paused(one_blas_thread)
        assert blas() == {3}
    ours.end()
    assert blas() == {2}


def test_a_users_block_within_a_fit_changes_no_count(two_blas_threads):
    before, ours = threadpool_info(), Paused(one_blas_thread, one_openmp_thread)
    with threadpool_limits(3):
        pass
    ours.end()
    assert threadpool_info() == before


def test_openmp_is_limited_on_our_thread_alone():
    with threadpool_limits(3, "openmp"):
        before, ours = threadpool_info(), Paused(one_openmp_thread)
        during = threadpool_info()
        ours.end()
        assert before == during == threadpool_info()


def test_filters_that_the_user_sets_during_our_work_stay():
    before, work = list(warnings.filters), Paused(quietly)
    warnings.filterwarnings("error", "mine")
    assert type(warnings.filters) is list
    work.end()
    assert warnings.filters[1:] == before
    with pytest.raises(UserWarning):
        warnings.warn("mine", stacklevel=1)


@pytest.mark.parametrize("order", [1, -1])
def test_overlapping_fits_leave_the_users_filters(order):
    @contextmanager
    def as_in_a_forest():
        with warnings.catch_warnings():
            warnings.resetwarnings()
            yield

    before = list(warnings.filters)
    for fit in [Paused(quietly, as_in_a_forest), Paused(quietly, as_in_a_forest)][::order]:
        fit.end()
    assert warnings.filters == before and type(warnings.filters) is list


def test_a_users_catch_warnings_may_outlast_our_work():
    before, work = list(warnings.filters), Paused(quietly)
    with warnings.catch_warnings(action="error"):
        work.end()
        with pytest.raises(UserWarning):
            warnings.warn("mine", stacklevel=1)
    assert warnings.filters == before


def test_fits_stay_quiet_after_the_user_asks_for_every_warning(recwarn):
    with quietly():
        warnings.simplefilter("always")
        Evaluator(*wave(), model=Mean(fault="warn")).validation_curve("level", range(40))
    assert not recwarn


def test_context_aware_warnings_keep_a_filter_that_is_set_in_the_midst_of_a_fit():
    script = f"""
import runpy, threading, warnings
quietly, before = runpy.run_path({quiet.__file__!r})["quietly"], list(warnings.filters)
barrier = threading.Barrier(2)
def fit():
    with quietly(), warnings.catch_warnings():
        barrier.wait(), barrier.wait(), warnings.warn("ours")
(thread := threading.Thread(target=fit)).start()
barrier.wait(), warnings.simplefilter("always"), warnings.warn("mine"), barrier.wait()
thread.join()
assert warnings.filters[1:] == before
"""
    command = [sys.executable, "-X", "context_aware_warnings=1", "-c", script]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert shown.count("UserWarning") == 1 and "UserWarning: mine" in shown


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
