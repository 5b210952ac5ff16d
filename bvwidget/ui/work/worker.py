"""One background thread on which the newest job wins."""

import atexit
import threading
from collections.abc import Callable
from contextlib import suppress
from weakref import WeakSet

from bvwidget.core.evaluation.progress import Cancelled

#: Seconds that a new job waits for a fit to end before it gets a thread of its own.
PATIENCE = 0.25


class CancelToken:
    """A flag by which a job learns that it has been cancelled or replaced."""

    def __init__(self) -> None:
        self.cancelled = threading.Event()

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    def sleep(self, seconds: float) -> None:
        self.cancelled.wait(max(seconds, 0))
        self.check()


Job = Callable[[CancelToken], None]


class Worker:
    """Runs one job at a time, on a thread that ends when idle, or inline without `background`."""

    def __init__(self, background: bool) -> None:
        self.background = background
        self._lock = threading.Lock()
        self._token = CancelToken()
        self._waiting: tuple[Job, CancelToken] | None = None
        self._thread: threading.Thread | None = None
        self._timer: threading.Timer | None = None
        self._abandoned: list[threading.Thread] = []
        _workers.add(self)

    def submit(self, job: Job) -> None:
        """Cancel the present job, and run this one as soon as it has stopped."""
        with self._lock:
            self._token.cancelled.set()
            self._token = token = CancelToken()
            if self.background:
                self._waiting = job, token
                if self._thread is None:
                    self._start()
                elif self._timer is None:
                    # Each thread that is still stuck doubles the wait, so they cannot pile up.
                    self._abandoned = [thread for thread in self._abandoned if thread.is_alive()]
                    self._timer = threading.Timer(
                        PATIENCE * 2 ** len(self._abandoned), self._replace
                    )
                    self._timer.daemon = True
                    self._timer.start()
                return
        with suppress(Cancelled):
            job(token)

    def cancel(self) -> None:
        with self._lock:
            self._token.cancelled.set()
            self._take()

    def join(self, seconds: float = 4 * PATIENCE) -> None:
        """Give the thread a moment to end. One that is stuck in a fit ends after it."""
        thread = self._thread
        if thread is not None and thread is not threading.current_thread():
            thread.join(seconds)

    def _start(self) -> None:
        self._thread = threading.Thread(target=self._run, name="bvwidget", daemon=True)
        self._thread.start()

    def _take(self) -> tuple[Job, CancelToken] | None:
        if self._timer is not None:
            self._timer.cancel()
        waiting, self._waiting, self._timer = self._waiting, None, None
        return waiting

    def _replace(self) -> None:
        with self._lock:
            if self._timer is threading.current_thread() and self._thread is not None:
                self._abandoned.append(self._thread)
                self._timer = None
                self._start()

    def _run(self) -> None:
        while True:
            with self._lock:
                if self._thread is not threading.current_thread():
                    return
                waiting = self._take()
                if waiting is None:
                    self._thread = None
                    return
            with suppress(Cancelled):
                waiting[0](waiting[1])


_workers: WeakSet[Worker] = WeakSet()


@atexit.register
def _stop_all() -> None:
    """Stop all workers at exit: Python aborts if it ends while a thread is inside C++ code."""
    for worker in (workers := list(_workers)):
        worker.cancel()
    for worker in workers:
        worker.join()
