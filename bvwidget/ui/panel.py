"""A panel: a compute step that touches no widget, and a box that draws what it gives."""

import html
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import ipywidgets as widgets

from bvwidget.ui.chart import Chart
from bvwidget.ui.plot import Key, Plot
from bvwidget.ui.tree import assign, close_tree, flag, styled
from bvwidget.ui.view import View


@dataclass(frozen=True)
class Panel:
    name: str
    compute: Callable[[View], Plot]
    #: The top row stands beside the controls.
    row: Literal["model", "curves"]
    #: Whether it is worth drawing while some of its fits are still to come.
    fills_in: bool = False


class PanelBox(widgets.VBox):
    """The widget of one panel. Its figure is built when it is first drawn."""

    def __init__(
        self, name: str, change: Callable[[Mapping[str, Any]], None], scale: float
    ) -> None:
        self._heading = widgets.HTML()
        super().__init__([self._heading])
        styled(self, "bv-panel", f"bv-panel-{name}")
        self._change, self._scale = change, scale
        self._chart: Chart | None = None
        #: What is on show: a plot, a sentence, or nothing yet.
        self.content: Plot | str | None = None

    def show(self, content: Plot | str) -> None:
        if isinstance(content, str):
            self._heading.value = f'<div class="bv-sentence">{html.escape(content)}</div>'
        else:
            self._chart = self._chart or Chart(self._change, self._scale)
            self._chart.draw(content)
            self._heading.value = _heading(content)
            assign(self, children=(self._heading, self._chart.widget))
        self.content = content
        flag(self, "bv-failed", isinstance(content, str))
        self.mark_stale(False)

    def mark_stale(self, stale: bool) -> None:
        flag(self, "bv-stale", stale)

    def dispose(self) -> None:
        if self._chart is not None:
            self._chart.close()
        close_tree(self)


def _heading(plot: Plot) -> str:
    keys = (f"{key.symbol} {key.text}" for key in (*plot.legend, *plot.remarks))
    whole = html.escape("\n".join([plot.title, *keys]))
    return (
        f'<div class="bv-heading" title="{whole}"><div class="bv-line">'
        f'<b>{html.escape(plot.title)}</b> <span class="bv-legend">{_keys(plot.remarks)}</span>'
        f'</div><div class="bv-line bv-legend">{_keys(plot.legend)}</div></div>'
    )


def _keys(keys: Sequence[Key]) -> str:
    return "".join(
        f'<span><i style="color:{key.colour}">{key.symbol}</i> {html.escape(key.text)}</span>'
        for key in keys
    )
