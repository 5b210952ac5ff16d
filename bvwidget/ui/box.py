"""The widget of one panel. It fits nothing, and builds its figure when first drawn."""

import ipywidgets as widgets

from bvwidget.charts.actions import Action
from bvwidget.charts.heading import heading_html
from bvwidget.charts.panel import CHECKS, VERDICT, Content, Panel
from bvwidget.charts.plot import Plot
from bvwidget.charts.sheet import Sheet
from bvwidget.ui.controls.bindings import Group
from bvwidget.ui.controls.tools import panel_controls
from bvwidget.ui.drawing.chart import Chart
from bvwidget.ui.drawing.sheet_view import SheetView
from bvwidget.ui.state import State
from bvwidget.ui.widget_tree import assign, close_tree, flag, styled


class PanelBox(widgets.VBox):
    def __init__(self, panel: Panel, state: State, scale: float) -> None:
        self._heading = widgets.HTML()
        super().__init__([self._heading])
        styled(self, "bv-panel", f"bv-panel-{panel.name}")
        flag(self, "bv-projector", scale > 1)
        self._enlarge = None
        if panel.place not in (CHECKS, VERDICT):
            self._enlarge = styled(
                widgets.Button(tooltip="Enlarge or shrink this panel."), "bv-enlarge"
            )
            self._enlarge.on_click(
                lambda _: state.attempt(
                    {"enlarged": "" if state.view.enlarged == panel.name else panel.name}
                )
            )
            self._add(self._enlarge)
        self._panel, self._state, self._scale = panel, state, scale
        self._chart: Chart | None = None
        self._sheet: SheetView | None = None
        self._controls: Group | None = None
        self.is_stale, self._retired, self._is_final = True, False, False
        self._was_shown = self._is_guessing = False
        #: What is on show, if anything yet.
        self.content: Content | None = None

    def follow(self, panel: Panel, was_guessing: bool = False) -> None:
        """Update the panel's own controls, and mark its content as stale."""
        self._panel, guess = panel, self._state.view.guess
        if guess and was_guessing and not self._is_guessing and self.content is not None:
            self.show("Computing…", False)  # it was drawn before Guess, and its tab was closed
        self._is_guessing = guess
        if self._retired or (self.content is None and (self._was_shown or panel.title)):
            self.content, self._heading.value = None, heading_html("Computing…", panel.title)
            flag(self, "bv-failed", False)
        if self._panel.spoils and self._state.view.guess:  # at once, not when its turn comes
            self.show(self._panel.content(self._state.view))
        self.is_stale = True
        if panel.controls and self._controls is None:
            self._controls = panel_controls(self._state)
            assign(self, children=(*self.children[:2], self._controls.widget, *self.children[2:]))
        if self._controls is not None:
            self._controls.follow(self._state.view, panel.controls)
        enlarged = self._state.view.enlarged == self._panel.name
        flag(self, "bv-enlarged", enlarged)
        if self._enlarge is not None:
            assign(self._enlarge, description="⤡" if enlarged else "⤢")

    def show(self, content: Content, is_final: bool = True) -> None:
        if isinstance(content, Plot):
            new, self._chart = (
                self._chart is None,
                self._chart or Chart(self._state.dispatch, self._scale),
            )
            self._chart.draw(content)
            for tool in "drag", "add", "remove":
                flag(self, f"bv-tool-{tool}", content.tool == tool)
            if new:
                self._add(self._chart.style)
                self._add(self._chart.widget)
        elif isinstance(content, Sheet):
            if self._sheet is None:
                self._sheet = SheetView(self._press)
                self._add(self._sheet.widget)
            self._sheet.draw(content)
        elif self._sheet is not None:
            self._sheet.draw(Sheet())
        self.content, self._heading.value = content, heading_html(content, self._panel.title)
        flag(self, "bv-failed", isinstance(content, str))
        self.is_stale = self._retired = False
        self._is_final, self._was_shown = is_final, True
        flag(self, "bv-retired", False)
        self.fade_if_stale()

    def stand_alone(self, page: widgets.Widget) -> None:
        """Add the page's styles and script, so that the panel can be shown without its explorer."""
        if page not in self.children:
            self._add(page)

    def abandon(self) -> None:
        """After Stop, fade unfinished content, and replace absent or old advice by a message."""
        is_old_advice = self.is_stale and self._panel.is_advice and not self._panel.draft
        if self.content is None or is_old_advice:
            self.show("Stopped before this was computed." if self._panel.cover else "", False)
            self.content = None
        self.is_stale |= not self._is_final
        self.fade_if_stale()

    def retire(self) -> None:
        """Show that the present model has no such panel, as another cell may still display it."""
        self.show("There is no such panel for the present settings.")
        self._retired = True
        flag(self, "bv-retired", True)

    def fade_if_stale(self) -> None:
        flag(self, "bv-stale", self.is_stale)

    def dispose(self) -> None:
        if self._chart is not None:
            self._chart.close()
        close_tree(self)

    def _add(self, widget: widgets.Widget) -> None:
        assign(self, children=(*self.children, widget))

    def _press(self, action: Action) -> None:
        with self._state.lock:
            if not self.is_stale:  # advice on an earlier setting does not hold for this one
                self._state.dispatch(action)
