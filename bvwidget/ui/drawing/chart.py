"""The live drawer: one bqplot figure, built once, whose marks are updated in place."""

import html
from collections.abc import Callable
from typing import Any

import bqplot as bq
import ipywidgets as widgets
import numpy as np

from bvwidget.charts.actions import Action, Apply, Update
from bvwidget.charts.axes import tick_format, tick_names, tick_words
from bvwidget.charts.plot import Axis, Cells, Plot, RowTips
from bvwidget.charts.theme import GREY
from bvwidget.ui.drawing.marks import Mark, marks_of
from bvwidget.ui.drawing.pointer import Pointer
from bvwidget.ui.drawing.strokes import style_of
from bvwidget.ui.widget_tree import assign, close_tree, styled

#: The width of a character of a tick label.
CHARACTER = 6.6


class Chart:
    def __init__(self, dispatch: Callable[[Action], None], scale: float) -> None:
        self._dispatch, self._scale = dispatch, scale
        self._scales = {side: bq.LinearScale(allow_padding=False) for side in "xy"}
        self._x = bq.Axis(scale=self._scales["x"], label_offset=f"{round(31 * scale)}px")
        self._y = bq.Axis(scale=self._scales["y"], side="left")
        self._y.orientation = "vertical"  # bqplot 0.12 does not take it from the side
        self._tip = widgets.HTML()
        self._marks: dict[tuple[str, type], Any] = {}
        self._tips: dict[Any, RowTips | None] = {}
        self._spare_image: widgets.Image | None = None
        self._cells: Cells | None = None
        self._grid: Any = None
        self._pointer: Pointer | None = None
        layout = widgets.Layout(width="auto", min_width="0", height="var(--bv-chart, 200px)")
        self.widget = styled(
            bq.Figure(axes=[self._x, self._y], layout=layout, padding_y=0, min_aspect_ratio=0.01),
            "bv-chart",
            "bv-body",
        )
        self._name = f"bv-chart-{self.widget.model_id}"
        self.widget.add_class(self._name)
        #: The CSS of the figure's lines. It must be on the page for as long as the figure is.
        self.style = styled(widgets.HTML(), "bv-style")
        if self.widget.has_trait("display_toolbar"):  # it covers the title, and blocks clicks
            self.widget.display_toolbar = False

    def draw(self, plot: Plot) -> None:
        self._draw_axes(plot.x, plot.y)
        wanted, before = marks_of(plot, self._scale), self._marks
        stroked = (mark for mark in wanted.values() if mark.strokes)
        rules = (style_of(m.strokes, m.traits, self._name, self._scale) for m in stroked)
        self.style.value = f"<style>{''.join(rules)}</style>"
        self._marks = {key: self._mark(before.get(key), mark) for key, mark in wanted.items()}
        self._tips = {self._marks[key]: mark.tips for key, mark in wanted.items()}
        self._cells = plot.cells
        grid = [self._draw_cells(plot.cells)] if plot.cells else []
        if plot.tool or self._pointer:
            self._pointer = self._pointer or Pointer(self._scales, self._dispatch)
            rows = {self._marks[key]: m.rows for key, m in wanted.items() if m.rows is not None}
            self._pointer.follow(plot, rows)
            grid.append(self._pointer.mark)
        assign(self.widget, marks=[*self._marks.values(), *grid])
        for key in before.keys() - wanted.keys():
            close_tree(before[key], keep=[*self._scales.values(), self._tip])

    def close(self) -> None:
        close_tree([self.widget, self.style, self._tip, self._grid, self._spare_image])

    def _draw_axes(self, x: Axis, y: Axis) -> None:
        longest = max(map(len, tick_names(y)), default=0)
        room = 29 + CHARACTER * max(longest, 4) if y.label else 18 + CHARACTER * longest
        left = round(room * self._scale)
        margin = {"top": 6, "right": 12, "bottom": 37}
        margin = {side: round(size * self._scale) for side, size in margin.items()}
        assign(self.widget, fig_margin={**margin, "left": left})
        assign(self._y, label_offset=f"{left - round(14 * self._scale)}px")
        for side, drawn, axis in ("x", self._x, x), ("y", self._y, y):
            texts = tick_words(axis)
            names = texts and dict(zip(map(int, axis.ticks), texts, strict=True))
            words = {"tick_labels": names or None, "tick_format": tick_format(axis)}
            ticks = np.array(axis.ticks, dtype=float)
            # bqplot writes moved ticks a frame later, in the words that they had when they moved.
            # So after new words the ticks must move, if only from their own reverse order.
            if any(getattr(drawn, name) != value for name, value in words.items()):
                assign(drawn, **words, tick_values=ticks[::-1].copy())
            assign(self._scales[side], min=float(axis.low), max=float(axis.high))
            grid = "solid" if axis.grid else "none"
            assign(drawn, label=axis.label, tick_values=ticks, grid_lines=grid)

    def _mark(self, drawn: Any, mark: Mark) -> Any:
        traits = dict(mark.traits)
        png = traits.pop("png", None)
        if drawn is None:
            if png is not None:
                traits["image"] = widgets.Image(value=png, format="png")
            drawn = mark.kind(scales=self._scales, **traits)
        assign(drawn, **traits)
        if png is not None and png != drawn.image.value:
            # bqplot looks only when it gets another widget, so two take turns.
            image = self._spare_image or widgets.Image(format="png")
            image.value = png
            drawn.image, self._spare_image = image, drawn.image
        if mark.tips and drawn.tooltip is None:
            drawn.tooltip = self._tip
            drawn.on_hover(self._on_point)
        return drawn

    def _draw_cells(self, cells: Cells) -> Any:
        """Return invisible bars that take clicks, as those on the background carry no position."""
        columns = len(cells.tips) // cells.rows
        shape = {
            "x": np.arange(float(columns)),
            "y": np.full((cells.rows, columns), 1 / cells.rows),
        }
        if self._grid is None:
            scales = {
                "x": bq.OrdinalScale(),
                "y": bq.LinearScale(min=0, max=1, allow_padding=False),
            }
            self._grid = bq.Bars(
                scales=scales, padding=0, colors=[GREY], opacities=[0], tooltip=self._tip, **shape
            )
            self._grid.on_hover(self._on_hover)
            self._grid.on_element_click(self._on_click)
        assign(self._grid, **shape)
        return self._grid

    def _cell(self, event: dict) -> int:
        assert self._cells is not None
        row = self._cells.rows - 1 - event["data"].get("subIndex", 0)
        return row * len(self._cells.tips) // self._cells.rows + event["data"]["index"]

    def _on_point(self, mark: Any, event: dict) -> None:
        tips, index = self._tips.get(mark), event["data"]["index"]
        if tips and 0 <= index < len(tips.rows):
            self._show(tips.text(index))

    def _on_hover(self, _: Any, event: dict) -> None:
        if self._cells and 0 <= self._cell(event) < len(self._cells.tips):
            self._show(self._cells.tips[self._cell(event)])

    def _on_click(self, _: Any, event: dict) -> None:
        if self._cells and 0 <= self._cell(event) < len(self._cells.changes):
            action = Apply if self._cells.is_undoable else Update
            self._dispatch(action(self._cells.changes[self._cell(event)]))

    def _show(self, tip: str) -> None:
        size = f"font-size:{13 * self._scale:g}px"
        self._tip.value = f'<div class="bv-tip" style="{size}">{html.escape(tip)}</div>'
