"""Keeping the warnings of hundreds of fits off the screen. The charts mark what matters.

Unless Python runs with `-X context_aware_warnings=1`, all threads share one list of filters, and
`catch_warnings` would swallow the user's warnings too. So we add one ordinary filter, whose
category matches only on a thread that is inside `quietly`.
"""

import sys
import threading
import warnings
from collections.abc import Generator
from contextlib import contextmanager

_lock = threading.Lock()
_inside: list[threading.Thread] = []
#: The values that `warnings.filters` had while no fit was running, the latest last.
_lists: list = []
_overlapped = False


def is_quiet() -> bool:
    return threading.current_thread() in _inside


class _OnQuietThread(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return is_quiet()


class _Quiet(Warning, metaclass=_OnQuietThread):
    pass


@contextmanager
def quietly() -> Generator[None]:
    """Ignore this thread's warnings. Entering again puts our filter ahead of any newer one."""
    with _lock:
        _undo_overlap()
        _inside.append(threading.current_thread())
    try:
        if sys.flags.context_aware_warnings:
            with warnings.catch_warnings(action="ignore"):
                yield
        else:
            warnings.simplefilter("ignore", _Quiet)
            yield
    finally:
        with _lock:
            _inside.remove(threading.current_thread())
            _undo_overlap()
            while _lists and not _inside:
                filters = _lists.pop()
                filters[:] = [entry for entry in filters if entry[2] is not _Quiet]


def _undo_overlap() -> None:
    """Restore `warnings.filters`, which overlapping `catch_warnings` blocks can leave stale."""
    global _overlapped
    if any(thread is not threading.current_thread() for thread in _inside):
        _overlapped = True
    elif _overlapped:
        warnings.filters, _overlapped = _lists[-1], False
    elif not _lists or _lists[-1] is not warnings.filters:
        _lists.append(warnings.filters)
