"""Worker processes that help with slow fits unasked, beside the thread that wants them.

They are ours alone, so that the user's own joblib work neither waits for them nor resizes them.
Nothing waits for them to start, and they exit when idle.
"""

import os
import tempfile
import threading
import time
import warnings
import weakref
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import suppress
from functools import lru_cache
from typing import Any

import joblib
from joblib.externals.loky import ProcessPoolExecutor

from bvwidget.core.data.prepared import Data

#: The most cores in use, the caller's included: a class may share one server.
MOST_CORES = 4
#: Seconds after which an idle worker exits.
IDLE = 120
#: A worker takes seconds to start, so none does until slow fits have taken this many.
WORTH_STARTING = 0.5
#: Seconds that a worker may spend on a fit that nobody wants any more.
GRACE = 3.0


class Crew:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._executor: Any = None
        self._greetings: list[Future] = []
        self._unwanted: list[Future] = []
        self._used, self._unhelped, self._is_broken = -float("inf"), 0.0, False

    def hands(self, seconds: float) -> int:
        """How many workers are ready, now that the caller has spent so long on a slow fit."""
        with self._lock:
            if self._executor is not None and time.monotonic() - self._used > 0.9 * IDLE:
                self._dismiss(kill=False)  # a long fit may still be wanted
            self._unhelped += seconds
            if self._executor is None and self._unhelped >= WORTH_STARTING and not self._is_broken:
                self._start()
            self._unwanted = [future for future in self._unwanted if not future.done()]
            ready = sum(hello.done() and not hello.exception() for hello in self._greetings)
            return max(0, ready - len(self._unwanted))

    def submit(self, function: Callable, *arguments: Any) -> Future:
        with self._lock:
            self._used = time.monotonic()
            try:
                return self._executor.submit(function, *arguments)
            except Exception as error:  # a worker has died
                self._dismiss()
                failed: Future = Future()
                failed.set_exception(error)
                return failed

    def call_off(self, futures: Iterable[Future]) -> None:
        """Jobs that have begun get a moment to end. Then their workers are killed."""
        if begun := [future for future in futures if not future.cancel() and not future.done()]:
            with self._lock:
                self._unwanted += begun
            timer = threading.Timer(GRACE, self._dismiss_unless_done, [begun])
            timer.daemon = True
            timer.start()

    def _dismiss_unless_done(self, futures: list[Future]) -> None:
        with self._lock:
            if not all(future.done() for future in futures):
                self._dismiss()

    def _start(self) -> None:
        self._used, self._is_broken = time.monotonic(), True
        # Some platforms, and some processes, cannot start another.
        with suppress(OSError, ImportError, NotImplementedError, AssertionError):
            if size := min(joblib.cpu_count(), MOST_CORES) - 1:  # it heeds a container's limits
                self._executor = ProcessPoolExecutor(size, timeout=IDLE, initializer=_arrive)
                self._greetings = [self._executor.submit(os.getpid) for _ in range(size)]
                self._is_broken = False

    def _dismiss(self, kill: bool = True) -> None:
        if self._executor is not None:
            self._executor.shutdown(wait=False, kill_workers=kill)
        self._executor, self._unhelped = None, 0.0
        self._greetings, self._unwanted = [], []


CREW = Crew()


class Parcel:
    """Data in a private file, which each worker reads once. The file goes with this object."""

    def __init__(self, data: Data) -> None:
        handle, self.path = tempfile.mkstemp(prefix="bvwidget-")
        os.close(handle)
        weakref.finalize(self, _remove, self.path)
        joblib.dump(data, self.path)


@lru_cache(maxsize=2)
def unpacked(path: str) -> Data:
    return joblib.load(path)


def _remove(path: str) -> None:
    with suppress(OSError):
        os.remove(path)


def _arrive() -> None:
    """Finding this imports the package. A worker's warnings would land in some later cell."""
    warnings.simplefilter("ignore")
