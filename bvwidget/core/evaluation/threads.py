"""Thread limits while our own families fit.

NumPy and SciPy each bring a thread pool, and on matrices of this size the two only get in each
other's way. The limit on BLAS holds for the whole process, and only the thread that set it can
lift it. So a thread that finds it set leaves it alone.
"""

import threading
from collections.abc import Generator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_holders: set[threading.Thread] = set()
#: Each library's threads before a background thread limited it.
_before: dict[Any, int] = {}


@cache
def _pools(kind: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=kind)


def one_openmp_thread() -> AbstractContextManager:
    """Unlike the BLAS limit, this one holds for the calling thread alone."""
    return _pools("openmp").limit(limits=1)


@contextmanager
def one_blas_thread() -> Generator[None]:
    me = threading.current_thread()
    with ExitStack() as stack:
        if me not in _holders:
            with _lock:
                now = {library: library.num_threads for library in _pools("blas").lib_controllers}
                if not _holders and max(now.values(), default=1) > 1:
                    _holders.add(me)
                    stack.callback(_holders.remove, me)
                    stack.enter_context(_pools("blas").limit(limits=1))
                    _before.update({} if me is threading.main_thread() else now)
        yield


def mend_blas_threads() -> None:
    """For when the user's code is at rest.

    A fit of theirs that began under our limit took it for the normal state, and has put it back.
    """
    with _lock:
        if not _holders and _before:
            stuck = [library for library, n in _before.items() if library.num_threads == 1 < n]
            for library in stuck:
                one = _pools("blas").select(filepath=library.filepath)
                # On a thread that ends, since no other could change what a live one has set.
                setter = threading.Thread(target=one.limit, kwargs={"limits": _before[library]})
                setter.start()
                setter.join()
            _before.clear()
