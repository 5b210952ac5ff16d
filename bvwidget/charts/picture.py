"""Plots drawn as static pictures with matplotlib, whose global settings are left unchanged."""

import io
import textwrap
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import matplotlib.text
import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bvwidget.charts.axes import tick_names
from bvwidget.charts.fonts import families_for
from bvwidget.charts.plot import Band, Key, Layer, Line, Plot, Points, Raster, Text
from bvwidget.charts.theme import CREATOR, INK
from bvwidget.core.evaluation.progress import checkpoint
from bvwidget.core.formatting import printable
from bvwidget.core.quiet import quietly

#: Users' text is never typeset as maths.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
MARKERS = {"circle": "o", "diamond": "d", "triangle-up": "^"}
#: Inches: a chart, the room for its labels and heading, and a line of text.
WIDTH, HEIGHT, LEFT, RIGHT, BOTTOM, TOP, LINE = 3.8, 3.0, 0.7, 0.15, 0.5, 0.55, 0.21
POINTS_PER_PIXEL = 0.8


class _CancellableAxes(Axes):
    """Axes that check for cancellation before they are drawn."""

    def draw(self, renderer: Any) -> None:
        checkpoint()
        super().draw(renderer)


def picture(plots: Sequence[Plot], lines: Sequence[str], form: str, dpi: int = 150) -> bytes:
    """Return a PNG, SVG or PDF of lines of text above a grid of charts."""
    columns = max(1, min(len(plots), 2 if len(plots) == 4 else 3))
    rows, width = -(-len(plots) // columns), WIDTH * max(columns, 2 * bool(lines))
    wrapped = [part for line in lines for part in textwrap.wrap(line, int(12.5 * width))]
    height = HEIGHT * rows + LINE * len(wrapped) + 0.15
    figure = Figure((width, height), facecolor="white")
    for i, line in enumerate(wrapped):
        figure.text(0.15 / width, 1 - LINE * (i + 1) / height, line, size=10, color=INK, **PLAIN)
    for i, plot in enumerate(plots):
        row, column = divmod(i, columns)
        left = LEFT + 0.07 * max(0, max(map(len, tick_names(plot.y)), default=0) - 4)
        corner = (
            (column * width / columns + left) / width,
            ((rows - 1 - row) * HEIGHT + BOTTOM) / height,
        )
        size = (width / columns - left - RIGHT) / width, (HEIGHT - BOTTOM - TOP) / height
        _draw(
            figure.add_axes((*corner, *size), facecolor="white", axes_class=_CancellableAxes), plot
        )
    texts = figure.findobj(matplotlib.text.Text)
    families, is_whole = families_for("".join(text.get_text() for text in texts))
    for text in texts if len(families) > 1 else ():
        text.set_fontfamily(families)
    data, as_text = io.BytesIO(), form == "svg" and not is_whole
    # Where no font here has the letters, an SVG leaves them to its reader's.
    with quietly(), rc_context({"svg.fonttype": "none"}) if as_text else nullcontext():
        figure.savefig(data, format=form, dpi=dpi, facecolor="white", metadata={"Creator": CREATOR})
    return printable(data.getvalue().decode()).encode() if form == "svg" else data.getvalue()


def _draw(axes: Axes, plot: Plot) -> None:
    checkpoint()
    for order, layer in enumerate(plot.layers.values(), 2):
        if isinstance(layer, Raster) or len(layer.x):
            _layer(axes, plot, layer, order)
    for drawn, axis in (axes.xaxis, plot.x), (axes.yaxis, plot.y):
        drawn.set_ticks(axis.ticks, tick_names(axis), size=9, color=INK, **PLAIN)
        drawn.set_label_text(axis.label, size=9, color=INK, **PLAIN)
        drawn.set_tick_params(gridOn=axis.grid, grid_color="#e0e0e0")
    axes.set(
        xlim=(plot.x.low, plot.x.high),
        ylim=(plot.y.low, plot.y.high),
        axisbelow=True,
        frame_on=False,
    )
    axes.tick_params(length=0)
    above: dict[str, Any] = {
        "xycoords": "axes fraction",
        "textcoords": "offset points",
        "color": INK,
        **PLAIN,
    }
    title = axes.annotate(plot.title, (0, 1), (-30, 20), weight="bold", size=10, **above)
    _keys(axes, title, plot.remarks)
    _keys(axes, axes.annotate(" ", (0, 1), (-39, 6), size=9, **above), plot.legend[:8])


def _keys(axes: Axes, after: Any, keys: Sequence[Key]) -> None:
    for key in keys:
        for text, colour, gap in (key.symbol or " ", key.colour, 6), (key.text, INK, 2):
            beside: dict[str, Any] = {
                "xycoords": after,
                "textcoords": "offset points",
                "va": "center",
                **PLAIN,
            }
            after = axes.annotate(text, (1, 0.5), (gap, 0), color=colour, size=9, **beside)


def _layer(axes: Axes, plot: Plot, layer: Layer, order: int) -> None:
    match layer:
        case Line(x, y, colour, dash, width, opacity):
            style = {"ls": dash, "lw": width * POINTS_PER_PIXEL, "alpha": opacity}
            axes.plot(x, y, color=colour, zorder=order, **style)  # type: ignore[arg-type]
        case Band(x, low, high, colour, opacity):
            axes.fill_between(x, low, high, color=colour, alpha=opacity, lw=0, zorder=order)
        case Points(x, y, colour, shape, size, outline, opacity):
            edge = outline if outline else "none"
            area = (size * POINTS_PER_PIXEL) ** 2
            axes.scatter(
                x,
                y,
                area,
                colour,
                marker=MARKERS[shape],
                edgecolors=edge,
                linewidths=0.7,
                alpha=opacity,
                zorder=order,
            )
        case Text(x, y, texts, colour, align, size, lift):
            side = {"start": "left", "middle": "center", "end": "right"}[align]
            colours = np.broadcast_to(colour, len(texts)).tolist()
            for across, up, text, ink in zip(x, y, texts, colours, strict=True):
                font: dict[str, Any] = {
                    "color": ink,
                    "size": size * POINTS_PER_PIXEL,
                    "ha": side,
                    "va": "center",
                    **PLAIN,
                }
                offset = 0, lift * POINTS_PER_PIXEL
                axes.annotate(
                    text, (across, up), offset, textcoords="offset points", zorder=order, **font
                )
        case Raster(pixels, smooth):
            extent = plot.x.low, plot.x.high, plot.y.low, plot.y.high
            how = "bilinear" if smooth else "nearest"
            axes.imshow(
                pixels,
                extent=extent,
                origin="upper",
                aspect="auto",
                interpolation=how,
                zorder=order,
            )
