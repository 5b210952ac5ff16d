"""Thread limits while our own families fit.

NumPy and SciPy each bring a thread pool, and on matrices of this size the two only get in each
other's way. The limit is process-wide, so the last thread to leave restores it.
"""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_inside: list[None] = []
_limit = ExitStack()


@cache
def _pools(kind: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=kind)


def one_openmp_thread() -> AbstractContextManager:
    """Unlike the BLAS limit, this one holds for the calling thread alone."""
    return _pools("openmp").limit(limits=1)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _lock:
        if not _inside:
            _limit.enter_context(_pools("blas").limit(limits=1))
        _inside.append(None)
    try:
        yield
    finally:
        with _lock:
            _inside.pop()
            if not _inside:
                _limit.close()
