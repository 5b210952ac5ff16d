"""Which panels there are for the present view, and where each one stands."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import ipywidgets as widgets

from bvwidget.charts.panel import CHECKS, FIXED, MODEL, VERDICT, Panel
from bvwidget.charts.panels import shown_panels, tabs_of
from bvwidget.ui.box import PanelBox
from bvwidget.ui.controls.bindings import Choice
from bvwidget.ui.state import State
from bvwidget.ui.widget_tree import assign, flag, styled


class Board:
    def __init__(
        self,
        state: State,
        controls: widgets.Widget,
        tools: widgets.Widget,
        page: widgets.Widget,
        scale: float,
    ) -> None:
        self._page = page
        self._state, self._controls, self._scale = state, controls, scale
        self._boxes: dict[str, PanelBox] = {}
        #: Panels that the user has asked for by name, and may be showing in another cell.
        self._held: set[str] = set()
        self.panels: dict[str, Panel] = {}
        self._tabs = Choice(state, styled(widgets.ToggleButtons(), "bv-tabs"))
        self._rows = {
            CHECKS: styled(widgets.HBox(), "bv-checks"),
            VERDICT: styled(widgets.HBox(), "bv-verdict"),
            MODEL: styled(widgets.HBox(), "bv-row"),
        }
        self._bar = styled(widgets.HBox([self._tabs.widget, tools]), "bv-bar")
        self._tab = ""
        self.widget = styled(widgets.VBox([*self._rows.values(), self._bar]), "bv-board")

    def arrange(self) -> None:
        """Lay out the panels and tabs for the present view."""
        view = self._state.view
        panels = shown_panels(view)
        self.panels = {panel.name: panel for panel in panels}
        for name in self._boxes.keys() - self.panels.keys():
            self._boxes[name].retire()
        tabs = tabs_of(panels)
        enlarged = self.panels.get(view.enlarged)
        wanted = enlarged.place if enlarged and enlarged.place in tabs else view.tab
        self._tab = wanted if wanted in tabs else next(iter(tabs), "")
        if tabs:
            self._tabs.show(
                tabs, ({"tab": tab, "enlarged": ""} for tab in tabs), tabs.index(self._tab)
            )
        flag(self._tabs.widget, "bv-hidden", len(tabs) < 2)
        flag(self.widget, "bv-one-row", not tabs)
        flag(self.widget, "bv-two-rows", bool(tabs))
        flag(self.widget, "bv-has-enlarged", enlarged is not None)
        flag(self.widget, "bv-no-controls", view.controls == ())
        if (
            tabs and self._tab not in self._rows
        ):  # rows stay once built: a figure must keep its size
            self._rows[self._tab] = styled(widgets.HBox(), "bv-row")
            self.widget.children = (*self.widget.children, self._rows[self._tab])
        for place, row in self._rows.items():
            flag(row, "bv-away", not self._is_shown(place))
            boxes = [self._box(name) for name, p in self.panels.items() if p.place == place]
            if not self._is_shown(place):  # it keeps what it has, unless that has moved or gone
                boxes = [box for box in boxes if box in row.children]
            assign(row, children=(self._controls, *boxes) if place == MODEL else tuple(boxes))

    def active(self) -> list[tuple[Panel, PanelBox]]:
        """Return the panels to keep up to date, in the order to compute them."""
        return [
            (panel, self._box(name))
            for name, panel in self.panels.items()
            if self._is_shown(panel.place) or name in self._held
        ]

    def by_name(self, refresh: Callable[[], None]) -> dict[str, PanelBox]:
        def hold(name: str) -> None:
            with self._state.lock:
                was_inactive = self._box(name) not in [box for _, box in self.active()]
                self._held.add(name)
                self._box(name).stand_alone(self._page)
                if was_inactive:
                    refresh()

        with self._state.lock:
            return _Panels({name: self._box(name) for name in self.panels}, hold)

    def dispose(self) -> None:
        for box in self._boxes.values():
            box.dispose()

    def _is_shown(self, place: str) -> bool:
        return place in (*FIXED, self._tab)

    def _box(self, name: str) -> PanelBox:
        if name not in self._boxes:
            self._boxes[name] = PanelBox(self.panels[name], self._state, self._scale)
        return self._boxes[name]


class _Panels(dict[str, PanelBox]):
    """Panels by name. One that is looked up is kept up to date, whichever tab is open."""

    def __init__(self, boxes: dict[str, PanelBox], hold: Callable[[str], None]) -> None:
        super().__init__(boxes)
        self._hold = hold

    def __getitem__(self, name: str) -> Any:
        box = super().__getitem__(name)
        self._hold(name)
        return box

    def __iter__(self) -> Iterator[str]:  # so that dict(panels) looks each one up
        return iter(self.keys())

    get, items, values = Mapping.get, Mapping.items, Mapping.values  # type: ignore[assignment]
