"""Stopping background work when the notebook cell that started it is run again."""

from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakKeyDictionary

from IPython.core.getipython import get_ipython

#: For each owner of work: the cell that made it, and how to stop it.
_made: WeakKeyDictionary[Any, tuple[Hashable, Callable[[Any], None]]] = WeakKeyDictionary()


def stop_on_rerun(owner: Any, stop: Callable[[Any], None]) -> None:
    """Call `stop(owner)` if the present cell is run again, which removes its Stop button."""
    shell = get_ipython()
    if shell is None:
        return
    if _before not in shell.events.callbacks["pre_run_cell"]:
        shell.events.register("pre_run_cell", _before)
    if (cell := _running(shell)) is not None:
        _made[owner] = cell, stop


def _running(shell: Any) -> Hashable:
    """Return the running cell's ID or, if the front end sends none, its code."""
    request = shell.kernel.get_parent() if hasattr(shell, "kernel") else {}
    return request.get("metadata", {}).get("cellId") or request.get("content", {}).get("code")


def _before(*_: Any) -> None:
    again = _running(get_ipython())
    for owner, (cell, stop) in list(_made.items()):
        if cell == again:
            del _made[owner]
            stop(owner)
