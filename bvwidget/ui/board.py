"""Which panels there are for the present study, and where each one stands."""

import ipywidgets as widgets

from bvwidget.ui.panel import Panel, PanelBox
from bvwidget.ui.panels import panels_for
from bvwidget.ui.state import State
from bvwidget.ui.tree import assign, styled


class Board:
    def __init__(self, state: State, controls: widgets.Widget, scale: float) -> None:
        self._state, self._controls, self._scale = state, controls, scale
        self._boxes: dict[str, PanelBox] = {}
        self.panels: dict[str, Panel] = {}
        self.top, self.bottom = (styled(widgets.HBox(), "bv-row") for _ in range(2))

    def arrange(self) -> None:
        """Follow the state."""
        self.panels = {panel.name: panel for panel in panels_for(self._state.view)}
        for name in self._boxes.keys() - self.panels.keys():  # it may be on show in another cell
            self._boxes[name].show(f"The present model has no {name} chart.")
        assign(self.top, children=(self._controls, *self._row("model")))
        assign(self.bottom, children=self._row("curves"))

    def box(self, name: str) -> PanelBox:
        if name not in self._boxes:
            self._boxes[name] = PanelBox(name, self._state.attempt, self._scale)
        return self._boxes[name]

    def active(self) -> list[tuple[Panel, PanelBox]]:
        """The panels to keep up to date, in the order to compute them."""
        return [(panel, self.box(name)) for name, panel in self.panels.items()]

    def dispose(self) -> None:
        for box in self._boxes.values():
            box.dispose()

    def _row(self, row: str) -> tuple[PanelBox, ...]:
        return tuple(self.box(name) for name, panel in self.panels.items() if panel.row == row)
