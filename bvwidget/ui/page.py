"""The style sheet and the script that an explorer, or a panel on its own, brings to the page."""

import ast
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib.resources import files
from typing import Any

import anywidget
import ipywidgets as widgets

from bvwidget.charts.view import View
from bvwidget.core.formatting import show
from bvwidget.ui.state import State
from bvwidget.ui.widget_tree import styled
from bvwidget.ui.work.worker import CancelToken

STYLE = files("bvwidget.ui.drawing").joinpath("style.css").read_text(encoding="utf-8")
#: Seconds after which a page that does not answer is taken to be closed.
REPLY_TIMEOUT = 5


class Script(anywidget.AnyWidget):
    _esm = files("bvwidget.ui").joinpath("page.js").read_text(encoding="utf-8")


class Page:
    def __init__(self, state: State) -> None:
        self._state, self._script, self._openings = state, Script(), 0
        self._is_listening, self._drawn, self._asked = False, threading.Event(), 0
        self._script.on_msg(self._on_message)
        #: Called when the page has been loaded again.
        self.on_reload: Callable[[], None] = lambda: None
        self.widget = styled(
            widgets.Box([widgets.HTML(f"<style>{STYLE}</style>"), self._script]), "bv-style"
        )

    def replace_output(self, name: str, bundle: dict[str, str]) -> None:
        """Replace an output in a reloaded page, which no longer follows `update_display`."""
        if self._openings > 1:
            self._script.send({"picture": {"name": name, "bundle": bundle}})

    def wait_until_drawn(self, token: CancelToken) -> None:
        """Block until the page shows all that it has been sent. With no page, return at once."""
        if not self._is_listening:
            return
        self._asked += 1
        self._drawn.clear()
        self._script.send({"frame": self._asked})
        end = time.monotonic() + REPLY_TIMEOUT
        while self._is_listening and not self._drawn.wait(0.05):
            token.check()
            self._is_listening = time.monotonic() < end

    def _on_message(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        self._is_listening, view = True, self._state.view
        match message:
            case {"drawn": frame} if frame == self._asked:
                self._drawn.set()
            case {"typed": text, "name": name}:
                self._state.attempt({name: typed_value(view, name, text)})
            case {"settings": {"playing": False}, "numbers": numbers} if view.moved in numbers:
                on_screen = typed_value(view, view.moved, numbers[view.moved])
                self._state.attempt({view.moved: on_screen, "playing": False})
            case {"settings": settings}:
                self._state.attempt(settings)
            case {"opened": True}:
                self._openings += 1
                if self._openings > 1:
                    self.on_reload()


def typed_value(view: View, name: str, text: str) -> Any:
    """Parse text typed for a setting. Unreadable text is left for the setting to reject."""
    knob = view.candidate.knobs.get(name)
    for value in knob.values if knob else ():
        if show(value) == text:
            return value
    with suppress(ValueError, SyntaxError, TypeError, RecursionError):
        if text[0] in "([":
            return ast.literal_eval(text)
        is_grouped = all(len(part) == 3 for part in text.split(",")[1:]) and text[0] != "0"
        return ast.literal_eval(text.replace(",", "" if is_grouped else "."))
    return text
