"""Keeping the warnings of hundreds of fits off the screen. The charts mark what matters.

`warnings.catch_warnings` holds for every thread, and so would swallow the user's warnings too.
This filter matches only on a thread that is inside `quietly`.
"""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_inside: list[threading.Thread] = []
_lock = threading.Lock()


class _OnQuietThread(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return threading.current_thread() in _inside


class _Quiet(Warning, metaclass=_OnQuietThread):
    pass


@contextmanager
def quietly() -> Iterator[None]:
    with _lock:
        _inside.append(threading.current_thread())
        warnings.simplefilter("ignore", _Quiet)
    try:
        yield
    finally:
        with _lock, suppress(ValueError):
            _inside.remove(threading.current_thread())
            if not _inside:
                warnings.filters.remove(("ignore", None, _Quiet, None, 0))  # type: ignore[attr-defined]
