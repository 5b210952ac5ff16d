"""Dragging, adding and removing the points of a chart."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import bqplot as bq
import numpy as np
from cachetools import TTLCache

from bvwidget.charts.actions import Action, EditPoint
from bvwidget.charts.plot import Plot
from bvwidget.ui.widget_tree import assign

#: A second click at the same position within this many seconds is ignored.
DUPLICATE_SECONDS = 2


class Pointer:
    def __init__(self, scales: Mapping[str, Any], dispatch: Callable[[Action], None]) -> None:
        self._scales, self._dispatch = scales, dispatch
        self._rows: dict[Any, Sequence[int]] = {}
        self._tool = ""
        #: Recent clicks. The browser sends one again if the next comes before the mark is cleared.
        self._added_lately: TTLCache = TTLCache(1_000, DUPLICATE_SECONDS)
        # Clicks on the background carry no position, but a Scatter can turn them into points.
        self.mark = bq.Scatter(x=[], y=[], scales=scales, opacities=[0], default_size=1)
        self.mark.observe(self._added, "x")

    def follow(self, plot: Plot, rows: Mapping[Any, Sequence[int]]) -> None:
        """Enable the plot's editing tool. `rows` maps each Scatter to its points' table rows."""
        for mark in rows.keys() - self._rows.keys():
            mark.on_drag_end(self._dragged)
            mark.on_element_click(self._clicked)
        self._rows, self._tool = dict(rows), plot.tool
        assign(self.mark, x=np.empty(0), y=np.empty(0))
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
        """Remove the clicked point, found by position: the browser's index may be out of date."""
        clicked = event["data"]
        if self._tool == "remove" and len(rows := self._rows.get(mark, ())):
            there = np.isclose(mark.x, clicked["x"], 1e-6, 0) & np.isclose(
                mark.y, clicked["y"], 1e-6, 0
            )
            if len(found := np.flatnonzero(there)):
                nearest = found[np.abs(found - clicked["index"]).argmin()]
                self._dispatch(EditPoint(int(rows[nearest]), None))

    def _added(self, _: Any) -> None:
        """Add a point for each new click. Quick clicks arrive in one message."""
        for x, y in list(zip(self.mark.x, self.mark.y, strict=False)):
            place = np.float32(x), np.float32(y)
            if self._tool == "add" and place not in self._added_lately:
                self._added_lately[place] = True
                self._dispatch(EditPoint(None, self._place(x, y)))
