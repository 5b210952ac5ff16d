"""The style sheet and the script that an explorer, or a panel on its own, brings to the page."""

import ast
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

STYLE = files("bvwidget.ui.drawing").joinpath("style.css").read_text(encoding="utf-8")


class Script(anywidget.AnyWidget):
    _esm = files("bvwidget.ui").joinpath("page.js").read_text(encoding="utf-8")


class Page:
    def __init__(self, state: State) -> None:
        self._state, self._script, self._openings = state, Script(), 0
        self._script.on_msg(self._hear)
        #: Called when the page has been loaded again.
        self.on_reload: Callable[[], None] = lambda: None
        self.widget = styled(
            widgets.Box([widgets.HTML(f"<style>{STYLE}</style>"), self._script]), "bv-style"
        )

    def replace_output(self, name: str, bundle: dict[str, str]) -> None:
        """Only a page that has been reloaded needs this: any other follows `update_display`."""
        if self._openings > 1:
            self._script.send({"name": name, "bundle": bundle})

    def _hear(self, _: Any, message: dict[str, Any], buffers: Any) -> None:
        if "typed" in message:
            name = message["name"]
            self._state.attempt({name: typed_value(self._state.view, name, message["typed"])})
            return
        self._openings += 1
        if self._openings > 1:
            self.on_reload()


def typed_value(view: View, name: str, text: str) -> Any:
    """What cannot be read stays text, for the setting's own check to explain."""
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
