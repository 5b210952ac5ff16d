"""Where fits run: on this thread, or wherever joblib is told to send them."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from joblib import Parallel, delayed, parallel_config
from joblib.parallel import get_active_backend

from bvwidget.core.data.table import Features
from bvwidget.core.errors import InputError, reason
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.evaluation.progress import Cancelled, checkpoint
from bvwidget.core.family import Family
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
    def __init__(self, family: Family, n_jobs: int | None) -> None:
        self._family, self._n_jobs = family, n_jobs
        self._on_cluster: dict[Hashable, Any] = {}

    def run(self, work: Callable, solver: Solver, jobs: Sequence[Job]) -> Iterator[tuple[int, Any]]:
        """Yield each job's position and `work(solver, split, *arguments)`, as they finish."""
        backend, configured = get_active_backend()
        client, n_jobs = getattr(backend, "client", None), self._n_jobs or configured
        alone = client is None and (n_jobs in (None, 1) or len(jobs) == 1)
        if not jobs or alone or solver.is_quick(max(len(split.train) for split, _ in jobs)):
            with solver.running():
                for i, (split, arguments) in enumerate(jobs):
                    checkpoint(i / len(jobs))
                    yield i, work(solver, split, *arguments)
            return

        checkpoint()
        features = solver.inputs.features
        try:
            if client is None:
                yield from self._by_joblib(work, features, jobs, backend.supports_return_generator)
            else:
                yield from self._by_dask(work, features, jobs, client)
        except Exception as error:
            self.forget()  # the data may have been lost with a worker
            raise InputError(
                f"The parallel fits failed, perhaps as a worker process died. {reason(error)}"
            ) from error

    def forget(self) -> None:
        self._on_cluster.clear()

    def _by_joblib(
        self, work: Callable, features: Features, jobs: Sequence[Job], streams: bool
    ) -> Iterator:
        family, cancelled = self._family.for_workers(), None
        # On cancelling, the jobs under way are seen out: to abort them, joblib kills its workers.
        calls = (
            delayed(_remote)(i, work, family, features, *job)
            for i, job in enumerate(jobs)
            if not cancelled
        )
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

    def _by_dask(
        self, work: Callable, features: Features, jobs: Sequence[Job], client: Any
    ) -> Iterator:
        """By the client itself: joblib's backend would send the data again with every curve."""
        from distributed import as_completed

        def sent(key: Hashable, value: Any) -> Any:
            handle = self._on_cluster.get((client.id, key))
            if handle is None or handle.status != "finished":
                (handle,) = client.scatter([value], broadcast=True, hash=False)
                self._on_cluster[client.id, key] = handle
            return handle

        family = sent("family", self._family.for_workers())
        futures = [
            client.submit(
                _remote,
                i,
                work,
                family,
                features,
                sent(("split", split.key), split),
                arguments,
                pure=False,
            )
            for i, (split, arguments) in enumerate(jobs)
        ]
        try:
            for done, future in enumerate(as_completed(futures), 1):
                yield future.result()
                checkpoint(done / len(jobs))
        finally:
            client.cancel(futures)


def _remote(
    i: int, work: Callable, family: Family, features: Features, split: Split, arguments: tuple
) -> tuple[int, Any]:
    return i, work(family.solver(family.inputs(features, Cache(2**26))), split, *arguments)
