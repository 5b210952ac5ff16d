"""From the layers of a plot to the traits of bqplot's marks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count, groupby
from typing import Any, cast

import bqplot as bq
import numpy as np

from bvwidget.charts.plot import Band, Layer, Line, Numbers, Plot, Points, Raster, RowTips, Text
from bvwidget.ui.drawing.strokes import Stroke, strokes_of, traits_of

#: Moving a Scatter takes the browser 0.1 ms a point. Larger sets are drawn as the dots of one path.
MOST_SCATTERED = 160


@dataclass(frozen=True)
class Mark:
    kind: type
    traits: Mapping[str, Any]
    tips: RowTips | None = None
    rows: Sequence[int] | None = None
    strokes: Sequence[Stroke] = ()


def marks_of(plot: Plot, scale: float) -> dict[tuple[str, type], Mark]:
    """Return the marks from back to front, under keys that let the next plot reuse them."""
    marks, runs = {}, count()
    texts = {name: layer for name, layer in plot.layers.items() if isinstance(layer, Text)}
    others = (item for item in plot.layers.items() if item[0] not in texts)
    for is_stroked, layers in groupby(others, lambda item: _is_stroked(item[1])):
        if is_stroked:
            strokes = [stroke for _, layer in layers for stroke in strokes_of(cast(Line, layer))]
            if strokes:
                run = next(runs)
                marks[f"lines {run}"] = Mark(bq.Lines, traits_of(strokes, run), strokes=strokes)
        else:
            marks |= {name: _mark(layer, plot, scale) for name, layer in layers}
    labels = {name: _mark(layer, plot, scale) for name, layer in texts.items()}
    return {(name, mark.kind): mark for name, mark in (marks | labels).items()}


def _is_stroked(layer: Layer) -> bool:
    if not isinstance(layer, Points):
        return isinstance(layer, Line | Band)
    is_plain = layer.tips is None and layer.shape == "circle"
    return layer.rows is None and (is_plain or len(layer.x) > MOST_SCATTERED)


def _floats(values: Numbers) -> np.ndarray:
    # A new float64 array: bqplot misreads other types, and never sends one edited in place.
    return np.array(values, dtype=float)


def _colours(colour: str | Sequence[str]) -> list[str]:
    return [colour] if isinstance(colour, str) else list(colour) or ["black"]


def _mark(layer: Layer, plot: Plot, scale: float) -> Mark:
    match layer:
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
            return Mark(bq.Scatter, traits, tips, rows)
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
            return Mark(bq.Label, traits)
        case Raster(smooth=smooth):
            traits = {
                "x": _floats([plot.x.low, plot.x.high]),
                "y": _floats([plot.y.low, plot.y.high]),
                "pixelated": not smooth,
                "png": layer.png(compress_level=1),
            }
            return Mark(bq.Image, traits)
    raise TypeError(f"{layer} is drawn as strokes.")
