"""The crew of workers, and what background work may not do to the user's process."""

import os
import threading
import warnings
from concurrent.futures import Future
from unittest.mock import Mock

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from threadpoolctl import threadpool_info, threadpool_limits

from bvwidget import Evaluator
from bvwidget.core.evaluation import crew
from bvwidget.core.evaluation.threads import mend_blas_threads, one_blas_thread
from bvwidget.core.quiet import quietly
from bvwidget.ui.work import cells
from tests.estimators import Gate, Mean
from tests.oracle import bands, wave
from tests.ui.screen import text


@pytest.fixture(scope="module")
def worker():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(crew.joblib, "cpu_count", lambda: 2)
        fresh = crew.Crew()
        patch.setattr("bvwidget.core.evaluation.runner.CREW", fresh)
        assert fresh.hands(0) == 0 and fresh._executor is None
        assert fresh.hands(crew.WORTH_STARTING) == 0  # nothing waits for it to start
        yield fresh._greetings[0].result(120)
        fresh._dismiss()


def fitted_in(tmp_path, **options):
    log = tmp_path / f"log{len(list(tmp_path.iterdir()))}"
    model = Mean(log=str(log), **options.pop("model", {"fault": "slow"}))
    curve = Evaluator(*wave(), model=model, **options).validation_curve("level", [0, 1, 2])
    return set(map(int, log.read_text().split())), curve


def test_slow_fits_are_shared_unless_n_jobs_is_1(worker, tmp_path):
    (shared, curve), (alone, same) = fitted_in(tmp_path), fitted_in(tmp_path, n_jobs=1)
    assert shared == {os.getpid(), worker} and alone == {os.getpid()} and curve.equals(same)


def test_a_model_that_cannot_be_sent_is_fitted_here(worker, tmp_path):
    processes, curve = fitted_in(tmp_path, model={"fault": "slow", "gate": Gate()})
    assert processes == {os.getpid()} and curve.equals(fitted_in(tmp_path, n_jobs=1)[1])


@pytest.mark.parametrize("model", ["boosting", "neural"])
def test_the_crew_changes_no_number_and_leaves_no_file(worker, model):
    helped, alone = (Evaluator(*bands(800), model=model, n_jobs=n) for n in (None, 1))
    np.testing.assert_allclose(helped.learning_curve(), alone.learning_curve(), 1e-9)
    (path,) = [parcel.path for parcel in helped.problem.engine._runner._parcels.values()]
    helped.problem.engine.clear()
    assert not os.path.exists(path)


def test_a_worker_that_is_stuck_in_an_unwanted_fit_is_not_waited_for(monkeypatch):
    monkeypatch.setattr(threading, "Timer", Mock())
    idle, hello, stuck = crew.Crew(), Future(), Future()
    hello.set_result(1)
    stuck.set_running_or_notify_cancel()
    idle._greetings = [hello]
    idle.call_off([stuck, Future()])
    assert idle.hands(0) == 0
    stuck.set_result(None)
    assert idle.hands(0) == 1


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
