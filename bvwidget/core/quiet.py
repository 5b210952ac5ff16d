"""Keeping the warnings of hundreds of fits off the screen. The charts mark what matters.

`warnings.catch_warnings` holds for every thread: it would swallow the user's warnings too, and on
leaving it drops any filter that they set meanwhile. scikit-learn enters it in every fit. So our
filter matches only on a thread that is inside `quietly`, and the user's changes to the list of
filters are passed back to the lists that it was copied from.
"""

import threading
import warnings
from collections.abc import Callable, Generator
from contextlib import contextmanager, suppress
from typing import Any

_inside: list[threading.Thread] = []
_lock = threading.Lock()


class _OnQuietThread(type):
    def __subclasscheck__(cls, category: type) -> bool:
        return threading.current_thread() in _inside


class _Quiet(Warning, metaclass=_OnQuietThread):
    pass


_IGNORE = "ignore", None, _Quiet, None, 0


def _passed_back(name: str) -> Callable:
    def change(self: _Copy, *arguments: Any) -> None:
        if threading.current_thread() in _inside:
            getattr(list, name)(self, *arguments)
            return
        with suppress(ValueError):
            getattr(self.source, name)(*arguments)
        getattr(list, name)(self, *arguments)
        self.put_ours_first()

    return change


class _Copy(list):
    """Filters as our threads see them. `catch_warnings` copies them by slicing."""

    def __init__(self, source: list) -> None:
        super().__init__(source)
        self.source = source

    def __getitem__(self, place: Any) -> Any:
        is_copied = place == slice(None) and threading.current_thread() in _inside
        return _Copy(self) if is_copied else super().__getitem__(place)

    def put_ours_first(self) -> None:
        list.__setitem__(self, slice(None), [_IGNORE, *(f for f in self if f != _IGNORE)])

    insert, append, remove, clear, __setitem__ = map(
        _passed_back, ("insert", "append", "remove", "clear", "__setitem__")
    )


def _original(filters: Any) -> list:
    return _original(filters.source) if isinstance(filters, _Copy) else filters


def is_quiet() -> bool:
    return threading.current_thread() in _inside


@contextmanager
def quietly() -> Generator[None]:
    with _lock:
        _inside.append(threading.current_thread())
        if not isinstance(warnings.filters, _Copy):
            ours = warnings.filters = _Copy(_original(warnings.filters))
            ours.put_ours_first()
    try:
        yield
    finally:
        with _lock:
            _inside.remove(threading.current_thread())
            if not _inside:
                warnings.filters = _original(warnings.filters)
