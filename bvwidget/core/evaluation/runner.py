"""Where fits run: on this thread and our workers, or wherever joblib is told to send them."""

import pickle
import time
import warnings
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache, partial
from typing import Any

from joblib import Parallel, delayed, parallel_config
from joblib.parallel import get_active_backend
from sklearn import config_context, get_config

from bvwidget.core.data.prepared import Data
from bvwidget.core.errors import InputError, reason
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.evaluation.progress import Cancelled, checkpoint
from bvwidget.core.evaluation.workers import PROCESSES, THREADS, WorkerPool
from bvwidget.core.model.candidate import Setup
from bvwidget.core.model.solver import Solver
from bvwidget.core.quiet import is_quiet, quietly
from bvwidget.core.splitting.splits import Split

#: A split, and the further arguments of the work function.
Job = tuple[Split, tuple[Any, ...]]
#: The shortest fit, in seconds, worth sending to another process, and to another thread.
SLOW_FIT, SLOW_THREADED_FIT = 0.002, 0.03
#: Tables of up to so many cells are sent to processes.
SMALL_CELLS = 100_000


def present_backend() -> Callable[[], AbstractContextManager] | None:
    """Return a function that applies this thread's joblib settings on another, or None."""
    backend, n_jobs = get_active_backend()
    client = getattr(backend, "client", None)

    def enter() -> AbstractContextManager:
        if client is None:
            return parallel_config(backend=backend, n_jobs=n_jobs)
        if client.status != "running":
            return nullcontext()
        return parallel_config(backend="dask", client=client, n_jobs=n_jobs or -1)

    return enter if client or n_jobs else None


class Runner:
    def __init__(self, data: Data, n_jobs: int | None) -> None:
        self._data, self._n_jobs = data, n_jobs
        self._on_cluster: dict[Hashable, Any] = {}
        self._pickled: bytes | None = None
        #: By family: True once its fits have proved slow, and False once a worker has failed at
        #: one.
        self._uses_workers: dict[Hashable, bool] = {}

    def run(
        self, work: Callable, setup: Setup, solver: Solver, jobs: Sequence[Job]
    ) -> Iterator[tuple[int, Any]]:
        """Yield each job's position and `work(setup, solver, split, *arguments)`, as they end."""
        backend, configured = get_active_backend()
        client, n_jobs = getattr(backend, "client", None), self._n_jobs or configured
        if not jobs:
            return
        is_local = solver.is_local(max(len(split.train) for split, _ in jobs))
        if is_local or (client is None and (n_jobs in (None, 1) or len(jobs) == 1)):
            use_workers = not is_local and n_jobs is None
            # Fits on several threads can leave one another's warning filters behind.
            restores = use_workers and not is_quiet()
            with solver.running(), warnings.catch_warnings() if restores else nullcontext():
                yield from self._run_locally(work, setup, solver, jobs, use_workers)
            return

        checkpoint()
        remote, raw = partial(_remote, get_config(), work, setup), solver.inputs.is_raw
        if client is None:
            results = self._by_joblib(remote, raw, jobs, backend.supports_return_generator)
        else:
            results = self._by_dask(remote, raw, jobs, client)
        for i, result in self._reporting_failure(results):
            if isinstance(result, Exception):
                raise result
            yield i, result

    def forget(self) -> None:
        self._on_cluster.clear()
        self._pickled = None

    def _run_locally(
        self, work: Callable, setup: Setup, solver: Solver, jobs: Sequence[Job], use_workers: bool
    ) -> Iterator[tuple[int, Any]]:
        """Run the jobs on this thread, sharing slow ones with whichever workers are ready."""
        family, is_small = setup.family, self._data.table.values.size <= SMALL_CELLS
        pool = PROCESSES if family.is_ours and is_small else THREADS
        slow = SLOW_FIT if pool.in_processes else SLOW_THREADED_FIT
        use_workers &= family.is_thread_safe
        waiting, sent = deque(range(len(jobs))), dict[Future, int]()
        ready = pool.n_ready(0) if use_workers and self._uses_workers.get(family) else 0
        try:
            while waiting or sent:
                checkpoint(1 - (len(waiting) + len(sent)) / len(jobs))
                # A worker has one job in reserve, as this thread is too busy to hand it the next.
                while len(sent) < min(2 * ready, ready * (len(waiting) - 1)):
                    i = waiting.popleft()
                    sent[self._send(pool, work, setup, solver, jobs[i])] = i
                if waiting:
                    i, began, used = waiting.popleft(), time.perf_counter(), time.process_time()
                    with quietly() if is_quiet() else nullcontext():  # ahead of newer filters
                        result = work(setup, solver, jobs[i][0], *jobs[i][1])
                    seconds, used = time.perf_counter() - began, time.process_time() - used
                    # A model that waits, or that has threads of its own, gains nothing.
                    if use_workers and slow <= used < 1.5 * seconds:
                        ready = (
                            pool.n_ready(used) if self._uses_workers.setdefault(family, True) else 0
                        )
                    yield i, result
                for future in wait(sent, 0 if waiting else 0.1, FIRST_COMPLETED).done:
                    if future.exception() is None:
                        yield sent.pop(future), future.result()
                    else:  # the fault may be the worker's, so it is met here or not at all
                        self._uses_workers[family], ready = False, 0
                        waiting.append(sent.pop(future))
        finally:
            pool.cancel(sent)

    def _send(
        self, pool: WorkerPool, work: Callable, setup: Setup, solver: Solver, job: Job
    ) -> Future:
        if not pool.in_processes:
            return pool.submit(_on_thread, get_config(), is_quiet(), work, setup, solver, *job)
        self._pickled = self._pickled or pickle.dumps(self._data.for_workers(raw=False))
        return pool.submit(_in_process, get_config(), work, setup, self._pickled, *job)

    def _reporting_failure(self, results: Iterator) -> Iterator:
        try:
            yield from results
        except Exception as error:
            self.forget()  # the data may have been lost with a worker
            raise InputError(
                f"The parallel fits failed, perhaps as a worker process died. {reason(error)}"
            ) from error

    def _by_joblib(
        self, remote: Callable, raw: bool, jobs: Sequence[Job], streams: bool
    ) -> Iterator:
        data, cancelled = self._data.for_workers(raw), None
        # On cancelling, the jobs under way are seen out: to abort them, joblib kills its workers.
        calls = (delayed(remote)(i, data, *job) for i, job in enumerate(jobs) if not cancelled)
        parallel = Parallel(
            self._n_jobs, return_as="generator_unordered" if streams else "list", batch_size=1
        )
        for done, result in enumerate(parallel(calls), 1):
            yield result
            try:
                checkpoint(done / len(jobs))
            except Cancelled as error:
                cancelled = error
        if cancelled:
            raise cancelled

    def _by_dask(self, remote: Callable, raw: bool, jobs: Sequence[Job], client: Any) -> Iterator:
        """Run the jobs through the Dask client: joblib would resend the data for every curve."""
        from distributed import as_completed

        def sent(key: Hashable, value: Any) -> Any:
            handle = self._on_cluster.get((client.id, key))
            if handle is None or handle.status != "finished":
                (handle,) = client.scatter([value], broadcast=True, hash=False)
                self._on_cluster[client.id, key] = handle
            return handle

        data = sent(("data", raw), self._data.for_workers(raw))
        futures = [
            client.submit(remote, i, data, sent(("split", split.key), split), arguments, pure=False)
            for i, (split, arguments) in enumerate(jobs)
        ]
        try:
            for done, future in enumerate(as_completed(futures), 1):
                yield future.result()
                checkpoint(done / len(jobs))
        finally:
            client.cancel(futures)


def _on_thread(
    config: dict[str, Any],
    quiet: bool,
    work: Callable,
    setup: Setup,
    solver: Solver,
    split: Split,
    arguments: tuple,
) -> Any:
    with config_context(**config), quietly() if quiet else nullcontext():
        return work(setup, solver, split, *arguments)


def _in_process(
    config: dict[str, Any],
    work: Callable,
    setup: Setup,
    data: bytes,
    split: Split,
    arguments: tuple,
) -> Any:
    with config_context(**config):
        return work(setup, _solver(pickle.dumps(setup), data), split, *arguments)


@lru_cache(maxsize=2)
def _solver(setup: bytes, data: bytes) -> Solver:
    """Return a worker's solver, cached so that later jobs reuse its per-split results."""
    return pickle.loads(setup).solver(pickle.loads(data), Cache(2**26))


def _remote(
    config: dict[str, Any],
    work: Callable,
    setup: Setup,
    i: int,
    data: Data,
    split: Split,
    arguments: tuple,
) -> tuple[int, Any]:
    """Run one job on a worker. Exceptions are returned, to tell them from a worker's death."""
    try:
        with config_context(**config):
            return i, work(setup, setup.solver(data, Cache(2**26)), split, *arguments)
    except Exception as error:
        return i, error
