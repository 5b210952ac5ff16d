"""The drawer for hand-outs: a plot as pieces of SVG, which many plots can share.

Every chart has the same shape and is scaled whole, so its type grows with the screen. It is
painted by attributes, which still hold where a site's content policy blocks styles.
"""

import base64
import html
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from bvwidget.charts.axes import tick_names
from bvwidget.charts.plot import Axis, Band, Layer, Line, Numbers, Plot, Points, Raster, Text
from bvwidget.charts.theme import INK, PAPER, TRAIN
from bvwidget.core.formatting import printable

#: SVG units per pixel on a phone. Coordinates are rounded to whole units.
FINE = 3
WIDTH, HEIGHT, TOP, RIGHT, BOTTOM = (FINE * size for size in (360, 250, 6, 12, 38))
#: The colours that follow the page's theme, and their CSS variables.
_THEMED = {INK: "--ink", PAPER: "--paper", TRAIN: "--train"}
_DEFAULTS = (
    f'font-size="{12 * FINE}" text-anchor="middle" fill="none" '
    'stroke-linecap="round" stroke-linejoin="round"'
)
_DASHES = {"solid": (), "dashed": (8, 7), "dotted": (1, 7)}
#: The corners of each marker, at a size of 2.
_CORNERS = {
    "diamond": np.array([[0, -1.15], [0.8, 0], [0, 1.15], [-0.8, 0]]),
    "triangle-up": np.array([[0, -1], [1, 0.8], [-1, 0.8]]),
}


@dataclass(frozen=True)
class Frame:
    x: Axis
    y: Axis

    @property
    def box(self) -> tuple[int, int, int, int]:
        """The left, top, width and height of the plotting area."""
        left = _left_margin(self.y)
        return left, TOP, WIDTH - left - RIGHT, HEIGHT - TOP - BOTTOM

    def place(self, x: Numbers, y: Numbers) -> np.ndarray:
        left, top, width, height = self.box
        across = (np.asarray(x, float) - self.x.low) / (self.x.high - self.x.low)
        down = (self.y.high - np.asarray(y, float)) / (self.y.high - self.y.low)
        return np.column_stack([left + width * across, top + height * down]).round()


def pieces(plot: Plot) -> list[str]:
    frame = Frame(plot.x, plot.y)
    drawn = [(isinstance(layer, Text), _layer(frame, layer)) for layer in plot.layers.values()]
    shapes, texts = (
        [svg for is_text, svg in drawn if svg and is_text is kind] for kind in (False, True)
    )
    return [_opening(frame, plot.title), *shapes, "</svg>", *texts, "</svg>"]


def paint(colour: str) -> str:
    return f"var({_THEMED[colour]},{colour})" if colour in _THEMED else colour


@lru_cache(maxsize=256)
def _left_margin(y: Axis) -> int:
    return round(FINE * (24 + 8.6 * max(3, *map(len, tick_names(y)), 0)))


@lru_cache(maxsize=256)
def _opening(frame: Frame, title: str) -> str:
    """Return the SVG of the axes, up to the opening tag of the clipped plotting area."""
    (left, top, width, height), x, y = frame.box, frame.x, frame.y
    label = html.escape(printable(title))
    parts = [f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{label}" {_DEFAULTS}>']
    for (across, _), name in zip(frame.place(x.ticks, x.ticks), tick_names(x), strict=True):
        parts.append(_text(across, top + height + 11 * FINE, name, 'class="tick"'))
        parts += [f'<path class="grid" d="M{across:g} {top}v{height}"/>'] if x.grid else []
    for (_, down), name in zip(frame.place(y.ticks, y.ticks), tick_names(y), strict=True):
        parts.append(_text(left - 5 * FINE, down, name, 'class="tick" text-anchor="end"'))
        parts += [f'<path class="grid" d="M{left} {down:g}h{width}"/>'] if y.grid else []
    parts.append(_text(left + width / 2, HEIGHT - 9 * FINE, x.label))
    parts.append(_text(-top - height / 2, 8 * FINE, y.label, 'transform="rotate(-90)"'))
    box = left - FINE * 4, 0, width + FINE * 8, top + height + FINE * 4
    area = 'x="{}" y="{}" width="{}" height="{}" viewBox="{} {} {} {}"'.format(*box, *box)
    return "".join([*parts, f"<svg {area}>"])


def _text(x: float, y: float, text: str, more: str = "", colour: str = INK) -> str:
    words = html.escape(printable(text))
    return f'<text x="{x:g}" y="{y:g}" fill="{paint(colour)}" {more}>{words}</text>'


def _layer(frame: Frame, layer: Layer) -> str:
    if not isinstance(layer, Raster) and not len(layer.x):
        return ""
    match layer:
        case Line(x, y, colour, dash, width, opacity):
            dashes = " ".join(str(FINE * size) for size in _DASHES[dash]) or "none"
            pen = f'stroke="{paint(colour)}" stroke-width="{FINE * width:g}" opacity="{opacity:g}"'
            path = _path(frame.place(x, y), is_faint=width < 1.5)
            return f'<path class="line" {pen} stroke-dasharray="{dashes}" d="{path}"/>'
        case Band(x, low, high, colour, opacity):
            path = _path(frame.place(np.r_[x, np.flip(x)], np.r_[low, np.flip(high)]))
            return f'<path fill="{paint(colour)}" opacity="{opacity:g}" d="{path}"/>'
        case Points():
            return "".join(_points(frame, layer))
        case Text(x, y, texts, colour, align, size, lift):
            inks = np.broadcast_to(colour, len(texts))
            style = f'text-anchor="{align}" class="label" font-size="{size / 12:.3g}em"'
            return "".join(
                _text(across, down - FINE * lift, text, style, ink)
                for (across, down), text, ink in zip(frame.place(x, y), texts, inks, strict=True)
            )
        case Raster(smooth=smooth):
            area = 'x="{}" y="{}" width="{}" height="{}"'.format(*frame.box)
            link = f"data:image/png;base64,{base64.b64encode(layer.png()).decode()}"
            style = "" if smooth else ' style="image-rendering:pixelated"'
            return f'<image {area} preserveAspectRatio="none" href="{link}"{style}/>'


def _path(places: np.ndarray, is_faint: bool = False) -> str:
    """Return SVG path data in relative coordinates, which are shorter. NaN breaks the line."""
    is_known = ~np.isnan(places).any(axis=1)
    starts = is_known & ~np.r_[False, is_known[:-1]]
    ends = is_known & ~np.r_[is_known[1:], False]
    # Points that are under a few pixels apart add nothing that can be seen.
    is_dense = len(places) > 150 and np.nanmedian(np.abs(np.diff(places[:, 0]))) < 2 * FINE
    every = (5 if is_faint else 2) if is_dense else 1
    kept = starts | ends | (is_known & (np.arange(len(places)) % every == 0))
    steps = np.diff(places[kept].astype(int), axis=0, prepend=0).tolist()
    moves = zip(starts[kept].tolist(), steps, strict=True)
    return "".join([f"{'m' if start else ' '}{x} {y}" for start, (x, y) in moves])


def _points(frame: Frame, points: Points) -> Iterator[str]:
    places, radius = frame.place(points.x, points.y).astype(int), FINE * points.size / 2
    colours = np.broadcast_to(points.colour, len(places))
    if points.shape == "circle":
        first, shape = np.zeros(2, int), "h0"
    else:
        corners = (1.2 * radius * _CORNERS[points.shape]).round().astype(int)
        first, shape = corners[0], "l" + " ".join(map(str, np.diff(corners, axis=0).ravel())) + "z"
    for colour in sorted(set(colours.tolist())):
        steps = np.diff(places[colours == colour] + first, axis=0, prepend=0).tolist()
        path = "".join([f"m{x} {y}{shape}" for x, y in steps])
        ink, edge = paint(colour), paint(points.outline or "none")
        styles = [f'fill="{ink}" stroke="{edge}" stroke-width="{FINE}"']
        if points.shape == "circle":  # the round cap of a line of no length
            rings = [(edge, 2 * radius + FINE)] if points.outline else []
            rings.append((ink, 2 * radius - FINE * len(rings)))
            styles = [f'stroke="{own}" stroke-width="{width:g}"' for own, width in rings]
        for style in styles:
            yield f'<path {style} opacity="{points.opacity:g}" d="{path}"/>'
