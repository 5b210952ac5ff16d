"""The live drawer of sheets."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import ipywidgets as widgets

from bvwidget.charts.actions import Action
from bvwidget.charts.sheet import Button, Sheet, table_html, words_html
from bvwidget.ui.widget_tree import assign, flag, styled

Dispatch = Callable[[Action], None]


class Buttons:
    """A box of buttons that are made once and relabelled."""

    def __init__(self, box: widgets.Box, dispatch: Dispatch) -> None:
        self.widget, self._dispatch = box, dispatch
        self._wanted: Sequence[Button | None] = ()

    def show(self, buttons: Sequence[Button | None]) -> None:
        self._wanted = buttons
        while len(self.widget.children) < len(buttons):
            button = widgets.Button()
            button.on_click(self._press)
            self.widget.children = (*self.widget.children, button)
        for i, button in enumerate(self.widget.children):
            wanted = buttons[i] if i < len(buttons) else None
            assign(button, description=wanted.label if wanted else "", disabled=wanted is None)
            assign(button, tooltip=wanted.tip if wanted else "")
            flag(button, "bv-hidden", i >= len(buttons))

    def _press(self, button: widgets.Button) -> None:
        place = self.widget.children.index(button)
        if place < len(self._wanted) and (wanted := self._wanted[place]):
            self._dispatch(wanted.action)


class SheetView:
    def __init__(self, dispatch: Dispatch) -> None:
        self._dispatch, self._words, self._table = dispatch, widgets.HTML(), widgets.HTML()
        self._buttons = Buttons(styled(widgets.HBox(), "bv-actions"), dispatch)
        self._row_buttons = Buttons(styled(widgets.VBox(), "bv-row-actions"), dispatch)
        self._lines: list[SheetView] = []
        rows = styled(widgets.HBox([self._table, self._row_buttons.widget]), "bv-rows")
        self.widget = styled(
            widgets.VBox([self._words, self._buttons.widget, rows]), "bv-sheet", "bv-body"
        )

    def draw(self, sheet: Sheet) -> None:
        """Draw the sheet. A line with buttons of its own is drawn as a nested sheet."""
        while len(self._lines) < len(sheet.line_buttons):
            self._lines.append(line := SheetView(self._dispatch))
            *above, words, buttons, rows = self.widget.children
            self.widget.children = (
                *above,
                styled(line.widget, "bv-sheet-line"),
                words,
                buttons,
                rows,
            )
        for i, line in enumerate(self._lines):
            lines, buttons = sheet.lines[i : i + 1], sheet.line_buttons[i : i + 1]
            badge = None if i else sheet.badge
            line.draw(Sheet(lines=lines, buttons=buttons[0], badge=badge) if buttons else Sheet())
        if sheet.line_buttons:
            sheet = replace(sheet, lines=sheet.lines[len(sheet.line_buttons) :], badge=None)
        self._words.value, self._table.value = words_html(sheet), table_html(sheet)
        self._buttons.show(sheet.buttons)
        self._row_buttons.show(sheet.row_buttons)
