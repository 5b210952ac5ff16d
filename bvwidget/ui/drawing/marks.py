"""From the layers of a plot to the traits of bqplot's marks."""

import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import bqplot as bq
import numpy as np
from PIL import Image

from bvwidget.charts.plot import Band, Layer, Line, Numbers, Plot, Points, Raster, RowTips, Text

#: Moving a Scatter takes the browser 0.1 ms a point. Larger sets are drawn as the dots of one path.
MOST_SCATTERED = 160


@dataclass(frozen=True)
class Mark:
    kind: type
    traits: Mapping[str, Any]
    tips: RowTips | None = None
    rows: Sequence[int] | None = None


def marks_of(plot: Plot, scale: float) -> dict[tuple[str, type], Mark]:
    """From back to front. A key keeps its bqplot mark from one plot to the next."""
    return {
        (f"{name} {part}", mark.kind): mark
        for name, layer in plot.layers.items()
        for part, mark in _marks(layer, plot, scale)
    }


def _floats(values: Numbers) -> np.ndarray:
    # A new float64 array: bqplot misreads other types, and never sends one edited in place.
    return np.array(values, dtype=float)


def _colours(colour: str | Sequence[str]) -> list[str]:
    return [colour] if isinstance(colour, str) else list(colour) or ["black"]


def _marks(layer: Layer, plot: Plot, scale: float) -> Iterator[tuple[str, Mark]]:
    match layer:
        case Line(x, y, colour, dash, width, opacity):
            yield "line", _line(x, y, colour, width * scale, opacity, line_style=dash)
        case Band(x, low, high, colour, opacity):
            around, edge = np.r_[x, np.flip(x)], np.r_[low, np.flip(high)]
            fill = {"fill": "inside", "fill_colors": [colour], "fill_opacities": [opacity]}
            yield "band", _line(around, edge, colour, 0, 1, **fill)
        case Points() if len(layer.x) > MOST_SCATTERED and layer.rows is None:
            yield from _dots(layer, scale)
        case Points(x, y, colour, shape, size, outline_colour, opacity, tips, rows):
            traits = {
                "x": _floats(x),
                "y": _floats(y),
                "colors": _colours(colour),
                "marker": shape,
                "default_size": round(0.8 * (size * scale) ** 2),
                "stroke": outline_colour,
                "stroke_width": scale if outline_colour else 0.0,
                "opacities": [opacity],
            }
            yield "points", Mark(bq.Scatter, traits, tips, rows)
        case Text(x, y, text, colour, align, size, lift):
            traits = {
                "x": _floats(x),
                "y": _floats(y),
                "text": np.array(text, dtype=str),
                "colors": _colours(colour),
                "align": align,
                "default_size": size * scale,
                "y_offset": -round(lift * scale),
                "font_weight": "normal",
            }
            yield "text", Mark(bq.Label, traits)
        case Raster(pixels, smooth):
            png = io.BytesIO()
            Image.fromarray(pixels).save(png, format="png", compress_level=1)
            traits = {
                "x": _floats([plot.x.low, plot.x.high]),
                "y": _floats([plot.y.low, plot.y.high]),
                "pixelated": not smooth,
                "png": png.getvalue(),
            }
            yield "raster", Mark(bq.Image, traits)


def _line(x: Numbers, y: Numbers, colour: str, width: float, opacity: float, **more: Any) -> Mark:
    style = {"colors": [colour], "stroke_width": width, "opacities": [opacity], **more}
    # bqplot logs an error for a line that ends in a gap.
    end = np.flatnonzero(~np.isnan(y)).max(initial=-1) + 1
    return Mark(bq.Lines, {"x": _floats(x[:end]), "y": _floats(y[:end]), **style})


def _dots(points: Points, scale: float) -> Iterator[tuple[str, Mark]]:
    """A line that is all gaps shows a round cap at each point."""
    size = 0.8 * points.size * scale
    colours = np.broadcast_to(_colours(points.colour), len(points.x))
    apart = np.column_stack([points.x, points.y, points.x, np.full(len(points.x), np.nan)])
    if points.outline:
        x, y = apart.reshape(-1, 2).T
        yield "outline", _line(x, y, points.outline, size + scale, 1)
    for colour in np.unique(colours).tolist():
        x, y = apart[colours == colour].reshape(-1, 2).T
        yield colour, _line(x, y, colour, size - (scale if points.outline else 0), points.opacity)
