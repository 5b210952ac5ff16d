"""Thread limits while our own families fit.

NumPy and SciPy each bring a thread pool, and on matrices of this size the two only get in each
other's way. OpenBLAS has one limit for the whole process, and threadpoolctl lets only the thread
that set it change it. So a thread that finds it set leaves it alone.
"""

import threading
from collections.abc import Generator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()


@cache
def _pools(kind: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=kind)


def one_openmp_thread() -> AbstractContextManager:
    """Unlike the BLAS limit, this one holds for the calling thread alone."""
    return _pools("openmp").limit(limits=1)


def _is_blas_threaded() -> bool:
    return any(library.num_threads > 1 for library in _pools("blas").lib_controllers)


@contextmanager
def one_blas_thread() -> Generator[None]:
    limit = ExitStack()
    try:
        with _lock:
            if _is_blas_threaded():
                limit.enter_context(_pools("blas").limit(limits=1))
                # Refused, within a block of the user's: its count is not ours to put back later.
                if _is_blas_threaded():
                    limit.close()
        yield
    finally:
        with _lock:
            limit.close()
