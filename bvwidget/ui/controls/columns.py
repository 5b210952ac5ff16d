"""The feature picker: two lists, and a button to move columns each way."""

import ipywidgets as widgets

from bvwidget.charts.view import View
from bvwidget.ui.controls.bindings import button
from bvwidget.ui.state import State
from bvwidget.ui.widget_tree import assign, styled


class ColumnPicker:
    def __init__(self, state: State) -> None:
        self._state = state
        self._used = styled(widgets.SelectMultiple(rows=7), "bv-columns-used")
        self._unused = styled(widgets.SelectMultiple(rows=7), "bv-columns-unused")
        take_out = button(
            "Take out", "Stop using the chosen columns.", lambda: self._move(self._used)
        )
        put_back = button("Put back", "Use the chosen columns.", lambda: self._move(self._unused))
        sides = [
            widgets.VBox([widgets.HTML(f"<b>{title}</b>"), columns, action])
            for title, columns, action in [
                ("Used", self._used, take_out),
                ("Left out", self._unused, put_back),
            ]
        ]
        self.widget = styled(widgets.HBox(sides), "bv-columns")

    def follow(self, view: View) -> None:
        used, columns = set(view.candidate.features), list(enumerate(view.problem.table.columns))
        assign(self._used, options=tuple((c.label, i) for i, c in columns if c.name in used))
        unused = [
            (f"{c.label} ({c.left_out})" if c.left_out else c.label, i)
            for i, c in columns
            if c.name not in used
        ]
        assign(self._unused, options=tuple(unused))

    def _move(self, side: widgets.SelectMultiple) -> None:
        view = self._state.view
        chosen = {view.problem.table.columns[i].name for i in side.value}
        self._state.attempt({"features": chosen ^ set(view.candidate.features)})
