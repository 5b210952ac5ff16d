"""The live drawer of sheets."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets as widgets

from bvwidget.charts.sheet import Action, Sheet, table_html, words_html
from bvwidget.ui.widget_tree import assign, flag, styled

Change = Callable[[Mapping[str, Any]], None]


class Buttons:
    """A box of buttons that are made once and relabelled."""

    def __init__(self, box: widgets.Box, change: Change) -> None:
        self.widget, self._change = box, change
        self._actions: Sequence[Action | None] = ()

    def show(self, actions: Sequence[Action | None]) -> None:
        self._actions = actions
        while len(self.widget.children) < len(actions):
            button = widgets.Button()
            button.on_click(self._press)
            self.widget.children = (*self.widget.children, button)
        for i, button in enumerate(self.widget.children):
            action = actions[i] if i < len(actions) else None
            assign(button, description=action.label if action else "", disabled=action is None)
            assign(button, tooltip=action.tip if action else "")
            flag(button, "bv-hidden", i >= len(actions))

    def _press(self, button: widgets.Button) -> None:
        place = self.widget.children.index(button)
        if place < len(self._actions) and (action := self._actions[place]):
            self._change(action.changes)


class SheetView:
    def __init__(self, change: Change) -> None:
        self._words, self._table = widgets.HTML(), widgets.HTML()
        self._buttons = Buttons(styled(widgets.HBox(), "bv-actions"), change)
        self._row_buttons = Buttons(styled(widgets.VBox(), "bv-row-actions"), change)
        rows = styled(widgets.HBox([self._table, self._row_buttons.widget]), "bv-rows")
        self.widget = styled(
            widgets.VBox([self._words, self._buttons.widget, rows]), "bv-sheet", "bv-body"
        )

    def draw(self, sheet: Sheet) -> None:
        self._words.value, self._table.value = words_html(sheet), table_html(sheet)
        self._buttons.show(sheet.buttons)
        self._row_buttons.show(sheet.row_actions)
