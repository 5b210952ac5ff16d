"""Thread and process pools that automatically share slow fits with the calling thread.

Fits to a small table spend their time in Python, so only processes speed them up. Those get the
table with each job, and only our own families, whose code cannot go stale in them.
"""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import joblib
from joblib.externals.loky import ProcessPoolExecutor

#: The most cores in use, the caller's included: a class may share one server.
MOST_CORES = 4
#: Seconds after which an idle process exits.
IDLE = 120
#: Processes are slow to start, so none is started until slow fits have taken this many seconds.
WORTH_STARTING = 0.5


class WorkerPool:
    """A lazily started pool. Callers never wait for start-up, nor for a cancelled job."""

    def __init__(self, in_processes: bool) -> None:
        self.in_processes = in_processes
        self._reset()
        if hasattr(os, "register_at_fork"):  # a child has none of its parent's workers
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self._lock = threading.Lock()
        self._executor: Any = None
        self._startups: list[Future] = []
        self._unwanted: list[Future] = []
        self._last_used, self._seconds_alone, self._is_broken = -float("inf"), 0.0, False

    def n_ready(self, seconds: float) -> int:
        """Add `seconds` of slow fitting, start workers if due, and return how many are free."""
        with self._lock:
            if self._executor is not None and time.monotonic() - self._last_used > 0.9 * IDLE:
                self._shut_down()
            self._seconds_alone += seconds
            is_due = self._seconds_alone >= WORTH_STARTING * self.in_processes
            if self._executor is None and is_due and not self._is_broken:
                self._start()
            self._unwanted = [future for future in self._unwanted if not future.done()]
            ready = sum(started.done() and not started.exception() for started in self._startups)
            return max(0, ready - len(self._unwanted))

    def submit(self, function: Callable, *arguments: Any) -> Future:
        with self._lock:
            self._last_used = time.monotonic()
            try:
                return self._executor.submit(function, *arguments)
            except Exception as error:  # a worker has died
                self._shut_down()
                failed: Future = Future()
                failed.set_exception(error)
                return failed

    def cancel(self, futures: Iterable[Future]) -> None:
        """Cancel pending jobs. Running ones finish, and their workers count as busy until then."""
        with self._lock:
            self._unwanted += [future for future in futures if not future.cancel()]

    def _start(self) -> None:
        self._last_used, self._is_broken = time.monotonic(), True
        # Some platforms, and some processes, cannot start another.
        with suppress(OSError, ImportError, RuntimeError, AssertionError):
            if size := min(joblib.cpu_count(), MOST_CORES) - 1:  # it heeds a container's limits
                self._executor = (
                    ProcessPoolExecutor(size, timeout=IDLE, initializer=_silence)
                    if self.in_processes
                    else ThreadPoolExecutor(size, "bvwidget-fit")
                )
                self._startups = [self._executor.submit(os.getpid) for _ in range(size)]
                self._is_broken = False

    def _shut_down(self) -> None:
        if self._executor is not None:
            self._executor.shutdown(wait=False)
        self._executor, self._seconds_alone = None, 0.0
        self._startups, self._unwanted = [], []


PROCESSES, THREADS = WorkerPool(in_processes=True), WorkerPool(in_processes=False)


def _silence() -> None:
    """Initialise a worker: ignore warnings, which would appear in some later notebook cell.

    Unpickling this function also makes the process import the package before its first job.
    """
    warnings.simplefilter("ignore")
