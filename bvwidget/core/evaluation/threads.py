"""Thread limits while our own families fit.

NumPy and SciPy each bring a thread pool, and on matrices of this size the two only get in each
other's way. OpenBLAS has one limit for the whole process. So a user's `threadpool_limits` block
that begins during a background fit takes our 1 for the count to put back, however much later it
ends. Meanwhile threadpoolctl ignores other threads' limits, which is how we can tell, and wait.
"""

import threading
import time
from collections.abc import Generator
from contextlib import AbstractContextManager, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

#: Seconds between attempts to give BLAS its threads back.
RETRY = 0.05


@cache
def _pools(kind: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=kind)


def one_openmp_thread() -> AbstractContextManager:
    """Limit OpenMP to one thread. Unlike the BLAS limit, it affects only the calling thread."""
    return _pools("openmp").limit(limits=1)


def _blas_counts() -> list[int]:
    return [library.num_threads for library in _pools("blas").lib_controllers]


def _set_blas_counts(counts: list[int]) -> bool:
    """Set the BLAS thread counts. Return False if another thread's limit prevents it."""
    for library, count in zip(_pools("blas").lib_controllers, counts, strict=True):
        library.set_num_threads(count)
        if library.num_threads != count:
            return False
    with _pools("blas").limit():  # leaving a block lets other threads set limits again
        return True


class _BlasLimit:
    """A context manager that limits BLAS to one thread while any fit is running."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._n_fits = 0
        #: The thread counts from before the limit; empty once they are known to be restored.
        self._original: list[int] = []
        self._is_restored = False
        self._is_watched = False

    @contextmanager
    def __call__(self) -> Generator[None]:
        with self._lock:
            found, earlier = _blas_counts(), self._original
            has_limited = max(found, default=1) > 1 and _set_blas_counts([1] * len(found))
            if has_limited:
                self._original, self._is_restored = found, False
            self._n_fits += 1
        try:
            yield
        finally:
            with self._lock:
                self._n_fits -= 1
                # The user's code waited for a fit on the main thread, and goes on from here.
                is_main = threading.current_thread() is threading.main_thread()
                if has_limited and is_main and _set_blas_counts(found):
                    self._original = earlier
                if self._original and not self._n_fits:
                    if not is_main:  # which may be inside the block, and so is never refused
                        self._restore()
                    self._start_watching()

    def _restore(self) -> None:
        """Restore the original thread counts, unless the user has set others meanwhile."""
        changed = {
            now for now, was in zip(_blas_counts(), self._original, strict=True) if now != was
        }
        if changed == {1}:
            self._is_restored = _set_blas_counts(self._original)

    def _start_watching(self) -> None:
        if not self._is_watched:
            threading.Thread(target=self._watch, name="BLAS restorer", daemon=True).start()
            self._is_watched = True

    def _watch(self) -> None:
        """Keep restoring until it holds: a user's block may have saved our 1, and put it back."""
        while True:
            time.sleep(RETRY)
            with self._lock:
                if self._is_restored and _blas_counts() == self._original:
                    self._original = []
                if self._n_fits or not self._original:
                    self._is_watched = False
                    return
                self._restore()


one_blas_thread = _BlasLimit()
