"""Helpers to style, update and close widgets."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import ipywidgets as widgets
import numpy as np


def styled[W: widgets.DOMWidget](widget: W, *classes: str) -> W:
    for name in classes:
        widget.add_class("_".join(name.split()))
    return widget


def flag(widget: widgets.DOMWidget, name: str, on: bool) -> None:
    """Add or remove a CSS class."""
    (widget.add_class if on else widget.remove_class)(name)


def assign(widget: widgets.Widget, **traits: Any) -> None:
    """Set the traits that differ, in one message."""
    changed = {name: new for name, new in traits.items() if not _same(getattr(widget, name), new)}
    if changed:
        with widget.hold_sync():
            for name, value in changed.items():
                setattr(widget, name, value)


def _same(old: Any, new: Any) -> bool:
    if isinstance(old, np.ndarray):
        new = np.asarray(new)
        return (
            old.size == new.size
            and old.shape[1:] == new.shape[1:]
            and old.tobytes() == new.tobytes()
        )
    return not isinstance(new, np.ndarray) and old == new


def walk(root: Any, seen: set[int] | None = None) -> Iterator[widgets.Widget]:
    """Yield every widget that can be reached from a widget, or from a list or dict of them."""
    seen = set() if seen is None else seen
    if isinstance(root, widgets.Widget):
        if id(root) not in seen:
            seen.add(id(root))
            yield root
            yield from walk([getattr(root, name) for name in root.keys], seen)
    elif isinstance(root, list | tuple | Mapping):
        for child in root.values() if isinstance(root, Mapping) else root:
            yield from walk(child, seen)


def close_tree(root: Any, keep: Iterable[widgets.Widget] = ()) -> None:
    """Close widgets with their layouts, styles and children, which Widget.close leaves open."""
    for widget in list(walk(root, set(map(id, keep)))):
        widgets.Widget.close(widget)
