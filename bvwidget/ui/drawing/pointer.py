"""Dragging, adding and removing the points of a chart."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import bqplot as bq
import numpy as np

from bvwidget.charts.actions import Action, EditPoint
from bvwidget.charts.plot import Plot
from bvwidget.ui.widget_tree import assign


class Pointer:
    def __init__(self, scales: Mapping[str, Any], dispatch: Callable[[Action], None]) -> None:
        self._scales, self._dispatch = scales, dispatch
        self._rows: dict[Any, Sequence[int]] = {}
        self._tool, self._adds = "", 0
        # Clicks on the background carry no position, but a Scatter can turn them into points.
        self.mark = bq.Scatter(x=[], y=[], scales=scales, opacities=[0], default_size=1)
        self.mark.observe(self._added, "x")

    def follow(self, plot: Plot, rows: Mapping[Any, Sequence[int]]) -> None:
        """`rows` are the table rows of each Scatter's points."""
        for mark in rows.keys() - self._rows.keys():
            mark.on_drag_end(self._dragged)
            mark.on_element_click(self._clicked)
        if plot.tool != self._tool:  # at no other time, or a click on its way would be wiped
            self._tool, self._adds = plot.tool, 0
            assign(self.mark, x=np.empty(0), y=np.empty(0))
        self._rows = dict(rows)
        for mark in rows:
            assign(mark, enable_move=plot.tool == "drag")
        assign(self.mark, interactions={"click": "add"} if plot.tool == "add" else {})

    def _place(self, x: float, y: float) -> tuple[float, ...]:
        sides = zip((x, y), self._scales.values(), strict=True)
        return tuple(float(np.clip(value, scale.min, scale.max)) for value, scale in sides)

    def _dragged(self, mark: Any, event: dict) -> None:
        if event["index"] < len(self._rows.get(mark, ())):
            place = self._place(event["point"]["x"], event["point"]["y"])
            self._dispatch(EditPoint(int(self._rows[mark][event["index"]]), place))

    def _clicked(self, mark: Any, event: dict) -> None:
        """By its place: the browser's index may be from before the last point was removed."""
        clicked = event["data"]
        if self._tool == "remove" and len(rows := self._rows.get(mark, ())):
            there = np.isclose(mark.x, clicked["x"], 1e-6, 0) & np.isclose(
                mark.y, clicked["y"], 1e-6, 0
            )
            if len(found := np.flatnonzero(there)):
                nearest = found[np.abs(found - clicked["index"]).argmin()]
                self._dispatch(EditPoint(int(rows[nearest]), None))

    def _added(self, _: Any) -> None:
        """Quick clicks arrive together."""
        new = list(zip(self.mark.x, self.mark.y, strict=False))[self._adds :]
        self._adds += len(new)
        for x, y in new if self._tool == "add" else ():
            self._dispatch(EditPoint(None, self._place(x, y)))
