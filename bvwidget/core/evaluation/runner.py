"""Where fits run: on this thread, or wherever joblib is told to send them."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

from joblib import Parallel, delayed, parallel_config
from joblib.parallel import get_active_backend
from sklearn import config_context, get_config

from bvwidget.core.candidate import Setup
from bvwidget.core.data.prepared import Data
from bvwidget.core.errors import InputError, reason
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.evaluation.progress import Cancelled, checkpoint
from bvwidget.core.solver import Solver
from bvwidget.core.splitting.splits import Split

#: A split, and the arguments that follow it.
Job = tuple[Split, tuple[Any, ...]]


def present_backend() -> Callable[[], AbstractContextManager] | None:
    """This thread's joblib settings, if any, to enter on another: joblib keeps them per thread."""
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

    def run(
        self, work: Callable, setup: Setup, solver: Solver, jobs: Sequence[Job]
    ) -> Iterator[tuple[int, Any]]:
        """Yield each job's position and `work(setup, solver, split, *arguments)`, as they end."""
        backend, configured = get_active_backend()
        client, n_jobs = getattr(backend, "client", None), self._n_jobs or configured
        alone = client is None and (n_jobs in (None, 1) or len(jobs) == 1)
        if not jobs or alone or solver.is_quick(max(len(split.train) for split, _ in jobs)):
            with solver.running():
                for i, (split, arguments) in enumerate(jobs):
                    checkpoint(i / len(jobs))
                    yield i, work(setup, solver, split, *arguments)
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
        """By the client itself: joblib's backend would send the data again with every curve."""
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


def _remote(
    config: dict[str, Any],
    work: Callable,
    setup: Setup,
    i: int,
    data: Data,
    split: Split,
    arguments: tuple,
) -> tuple[int, Any]:
    """What the work raises is returned, so that it is not taken for a worker's death."""
    try:
        with config_context(**config):
            return i, work(setup, setup.solver(data, Cache(2**26)), split, *arguments)
    except Exception as error:
        return i, error
