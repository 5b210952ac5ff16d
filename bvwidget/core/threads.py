"""One BLAS thread while our own solvers run.

NumPy and SciPy each bring a thread pool, and on matrices of this size the two only get in each
other's way. The limit is process-wide, so the last thread to leave restores it.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_inside: list[None] = []
_limit = ExitStack()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with _lock:
        if not _inside:
            _limit.enter_context(_blas().limit(limits=1))
        _inside.append(None)
    try:
        yield
    finally:
        with _lock:
            _inside.pop()
            if not _inside:
                _limit.close()
