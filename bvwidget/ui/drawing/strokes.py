"""Many lines as one bqplot mark, as each message to the browser costs it a millisecond or two.

bqplot gives all the lines of a mark one width and one dash, so a style sheet gives each its own.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bvwidget.charts.plot import Band, Dash, Line, Numbers, Points

DASHES = {"solid": "none", "dashed": "10, 10", "dotted": "2, 10"}


@dataclass(frozen=True)
class Stroke:
    x: Numbers
    y: Numbers
    colour: str
    width: float
    opacity: float = 1.0
    dash: Dash = "solid"
    #: The opacity of its fill.
    fill: float = 0.0


def strokes_of(layer: Line | Band | Points) -> Iterator[Stroke]:
    match layer:
        case Line(x, y, colour, dash, width, opacity):
            yield Stroke(x, y, colour, width, opacity, dash)
        case Band(x, low, high, colour, opacity):
            yield Stroke(np.r_[x, np.flip(x)], np.r_[low, np.flip(high)], colour, 0, fill=opacity)
        case Points(x, y, colour, _, size, outline, opacity):
            # A line that is all gaps shows a round cap at each point.
            apart = np.column_stack([x, y, x, np.full(len(x), np.nan)])
            if outline:
                dots = apart.reshape(-1, 2)
                yield Stroke(dots[:, 0], dots[:, 1], outline, 0.9 * size + 1)
            colours = np.broadcast_to(np.array(colour, dtype=str), len(x))
            for own in [colour] if isinstance(colour, str) else sorted(set(colour)):
                dots = apart[colours == own].reshape(-1, 2)
                yield Stroke(
                    dots[:, 0], dots[:, 1], own, 0.9 * size - (1 if outline else 0), opacity
                )


def traits_of(strokes: Sequence[Stroke], number: int) -> dict[str, Any]:
    """Return the traits of one bqplot Lines mark that draws all the strokes.

    Marks have no ID in the page, so `number` is encoded in the stroke width for the CSS to select
    on.
    """
    # bqplot logs an error for a line that ends in a gap, so gaps lead, and an empty line is hidden.
    ends = [int(np.flatnonzero(~np.isnan(stroke.y)).max(initial=-1)) + 1 for stroke in strokes]
    x, y = np.zeros((2, len(strokes), max(2, *ends)))
    y[:, :-1] = np.nan
    for i, (stroke, end) in enumerate(zip(strokes, ends, strict=True)):
        if end:
            x[i, :-end], x[i, -end:], y[i, -end:] = stroke.x[0], stroke.x[:end], stroke.y[:end]
    colours = [stroke.colour for stroke in strokes]
    return {
        "x": x,
        "y": y,
        "stroke_width": round(2.01 + number / 100, 2),
        "colors": colours,
        "opacities": [s.opacity if end else 0.0 for s, end in zip(strokes, ends, strict=True)],
        "fill": "inside" if any(stroke.fill for stroke in strokes) else "none",
        "fill_colors": colours,
        "fill_opacities": [stroke.fill for stroke in strokes],
    }


def style_of(strokes: Sequence[Stroke], traits: Mapping[str, Any], chart: str, scale: float) -> str:
    """Return CSS that sets each stroke's width and dash. `chart` is the figure's CSS class."""
    path = f'path.line[style*="stroke-width: {traits["stroke_width"]}"]'
    return "".join(
        f".{chart} .curve:nth-of-type({place}) {path} {{ stroke-dasharray: {DASHES[s.dash]} "
        f"!important; stroke-width: {s.width * scale:g}px !important }}"
        for place, s in enumerate(strokes, 1)
    )
