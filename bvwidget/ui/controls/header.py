"""The line about the data, which expands to the notes and the choice of columns."""

import html

import ipywidgets as widgets

from bvwidget.charts.summary import about_data
from bvwidget.charts.view import View
from bvwidget.core.formatting import count
from bvwidget.ui.controls import choices
from bvwidget.ui.controls.bindings import Picker, button
from bvwidget.ui.controls.columns import ColumnPicker
from bvwidget.ui.state import State
from bvwidget.ui.widget_tree import assign, flag, styled


class Header:
    def __init__(self, state: State) -> None:
        self._state = state
        self._summary = styled(widgets.HTML(), "bv-summary")
        self._all_rows = button(
            "Use all rows", "Slower, but no sample.", lambda: state.attempt({"max_rows": None})
        )
        self._task = Picker(state, "task", "", choices.tasks)
        self._toggle = styled(widgets.ToggleButton(), "bv-notes-toggle")
        self._toggle.observe(lambda _: self.follow(state.view), "value")
        self._notes = styled(widgets.HTML(), "bv-notes")
        self._columns: ColumnPicker | None = None
        self._details = styled(widgets.HBox([self._notes]), "bv-details")
        line = [self._summary, self._all_rows, self._task.widget, self._toggle]
        self.widget = widgets.VBox([styled(widgets.HBox(line), "bv-header"), self._details])

    def follow(self, view: View) -> None:
        with self._state.lock:
            expanded = self._toggle.value and view.shows("notes")
            line, notes = html.escape(about_data(view)), view.problem.notes(view.candidate)
            self._summary.value = f'<div class="bv-line" title="{line}">{line}</div>'
            self._task.follow(view)
            label = f"{count(len(notes), 'note')}, columns" if notes else "Columns"
            assign(self._toggle, description=f"{'▾' if expanded else '▸'} {label}")
            items = "".join(f"<li>{html.escape(note)}</li>" for note in notes)
            self._notes.value = f"<ul>{items or '<li>The data is used as it was given.</li>'}</ul>"
            flag(self.widget, "bv-hidden", view.is_mystery)  # its table has rows in reserve
            flag(self._all_rows, "bv-hidden", not view.sample)
            flag(self._task.widget, "bv-hidden", not view.shows("task"))
            flag(self._toggle, "bv-hidden", not view.shows("notes"))
            flag(self._details, "bv-hidden", not expanded)
            if expanded:
                self._columns = self._columns or ColumnPicker(self._state)
                self._columns.follow(view)
                assign(self._details, children=(self._notes, self._columns.widget))
