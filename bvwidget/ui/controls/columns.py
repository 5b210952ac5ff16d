"""The column picker: how each column is read, whether it is used, and a way to change both."""

import html

import ipywidgets as widgets

from bvwidget.charts.view import View
from bvwidget.core.data.column import TYPES, Column, LeftOut
from bvwidget.core.formatting import abridged
from bvwidget.ui.controls.bindings import Choice, button
from bvwidget.ui.state import State
from bvwidget.ui.widget_tree import assign, styled


class ColumnPicker:
    def __init__(self, state: State) -> None:
        self._state = state
        self._used = styled(widgets.SelectMultiple(rows=7), "bv-columns-used")
        self._unused = styled(widgets.SelectMultiple(rows=7), "bv-columns-unused")
        #: The positions of the chosen columns. They stay chosen when they change sides.
        self._chosen: tuple[int, ...] = ()
        self._is_following = False
        for side in self._used, self._unused:
            side.observe(self._choose, "value")
        take_out = button("Take out", "Stop using the chosen columns.", self._take_out)
        put_back = button("Put back", "Use the chosen columns.", self._put_back)
        sides = [
            widgets.VBox([widgets.HTML(f"<b>{title}</b>"), columns, action])
            for title, columns, action in [
                ("Used", self._used, take_out),
                ("Left out", self._unused, put_back),
            ]
        ]
        self._type = Choice(state, styled(widgets.Dropdown(description="Read as"), "bv-pick-type"))
        self._reason = styled(widgets.HTML(), "bv-columns-reason")
        lists = styled(widgets.HBox(sides), "bv-column-lists")
        about = widgets.HBox([self._type.widget, self._reason])
        self.widget = styled(widgets.VBox([lists, about]), "bv-columns")

    def follow(self, view: View) -> None:
        used, columns = set(view.candidate.features), view.problem.table.columns
        self._chosen = tuple(i for i in self._chosen if i < len(columns))
        self._is_following = True
        try:
            for side in self._used, self._unused:
                own = [i for i, c in enumerate(columns) if (c.name in used) == (side is self._used)]
                assign(side, options=tuple((_entry(columns[i]), i) for i in own))
                assign(side, value=tuple(i for i in self._chosen if i in own))
        finally:
            self._is_following = False
        chosen, types = [columns[i] for i in self._chosen], view.evaluator.options.types or {}
        found = {column.type for column in chosen}
        offered: list[tuple[str, dict]] = [] if len(found) == 1 else [("…", {})]
        for kind in TYPES if chosen else ():
            offered.append((kind, {"types": {**types, **{c.name: kind for c in chosen}}}))
        labels, changes = zip(*offered, strict=True)
        self._type.show(labels, changes, labels.index(min(found)) if len(found) == 1 else 0)
        reason = "Choose a column to see why it is read so, or to change that."
        if chosen:
            reason = f"{abridged(chosen[0].label, 40)}: {chosen[0].reason}" * (len(chosen) == 1)
        self._reason.value = html.escape(reason)

    def _choose(self, change: dict) -> None:
        with self._state.lock:
            if not self._is_following:
                self._chosen = change["new"]
                self.follow(self._state.view)

    def _take_out(self) -> None:
        view = self._state.view
        names = {view.problem.table.columns[i].name for i in self._used.value}
        self._state.attempt({"features": set(view.candidate.features) - names})

    def _put_back(self) -> None:
        view = self._state.view
        columns = [view.problem.table.columns[i] for i in self._unused.value]
        changes: dict = {"features": {*view.candidate.features, *(c.name for c in columns)}}
        if ignored := {c.name: c.read_as for c in columns if c.left_out is LeftOut.DECLARED}:
            changes["types"] = {**(view.evaluator.options.types or {}), **ignored}
        self._state.attempt(changes)


def _entry(column: Column) -> str:
    return f"{column.label} ({column.left_out or column.type})"
