"""Where fits run: on this thread, or wherever joblib is told to send them."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from joblib import Parallel, delayed, parallel_config
from joblib.parallel import get_active_backend

from bvwidget.core.cache import Cache
from bvwidget.core.family import Family
from bvwidget.core.progress import Cancelled, checkpoint
from bvwidget.core.solver import Solver
from bvwidget.core.splits import Split
from bvwidget.core.table import Features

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
        family = self._sent(client, "family", self._family.for_workers())
        splits = [self._sent(client, ("split", split.key), split) for split, _ in jobs]
        cancelled: list[Cancelled] = []
        # On cancelling, the jobs under way are seen out: to abort them, joblib kills its workers.
        calls = (
            delayed(_remote)(i, work, family, solver.inputs.features, splits[i], jobs[i][1])
            for i in range(len(jobs))
            if not cancelled
        )
        order = "generator_unordered" if backend.supports_return_generator else "list"
        results = Parallel(n_jobs=self._n_jobs, return_as=order, batch_size=1)(calls)
        for done, result in enumerate(results, 1):
            yield result
            try:
                checkpoint(done / len(jobs))
            except Cancelled as error:
                cancelled.append(error)
        if cancelled:
            raise cancelled[0]

    def forget(self) -> None:
        self._on_cluster.clear()

    def _sent(self, client: Any, key: Hashable, value: Any) -> Any:
        """On a Dask cluster, a handle to data that is sent only once."""
        if client is None:
            return value
        handle = self._on_cluster.get((client.id, key))
        if handle is None or handle.status != "finished":
            (handle,) = client.scatter([value], broadcast=True, hash=False)
            self._on_cluster[client.id, key] = handle
        return handle


def _remote(
    i: int, work: Callable, family: Family, features: Features, split: Split, arguments: tuple
) -> tuple[int, Any]:
    return i, work(family.solver(family.inputs(features, Cache(2**26))), split, *arguments)
