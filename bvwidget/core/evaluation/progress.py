"""How a caller watches, and cancels, the fits made on its thread."""

from collections.abc import Callable, Generator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[float | None], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


class Cancelled(BaseException):
    """Raised by a watcher. Not an Exception, so that it is never taken for a failed fit."""


def checkpoint(share_done: float | None = None) -> None:
    """Report progress to this thread's watcher, which may raise Cancelled. Call between fits."""
    watcher = _watcher.get()
    if watcher is not None:
        watcher(share_done)


@contextmanager
def watched(watcher: Watcher) -> Generator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
