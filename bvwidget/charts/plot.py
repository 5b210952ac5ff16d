"""What a chart shows, as plain data. A drawer turns it into a widget or a picture.

All text here is plain text: each drawer escapes it as its medium needs. Sizes are in pixels at
normal scale, and every coordinate must be finite except for the gaps of a Line.
"""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from PIL import Image

from bvwidget.core.formatting import number

Shape = Literal["circle", "diamond", "triangle-up"]
Dash = Literal["solid", "dashed", "dotted"]
Numbers = Sequence[float] | np.ndarray


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: tuple[float, ...]
    #: Text for the ticks, which must then be whole numbers.
    names: tuple[str, ...] | None = None
    grid: bool = False


@dataclass(frozen=True)
class Line:
    """A line through points, broken at each NaN."""

    x: Numbers
    y: Numbers
    colour: str
    dash: Dash = "solid"
    width: float = 2.5
    opacity: float = 1.0


@dataclass(frozen=True)
class Band:
    x: Numbers
    low: Numbers
    high: Numbers
    colour: str
    opacity: float = 0.18


@dataclass(frozen=True)
class RowTips:
    """The data for each point's tooltip. The text is built only on hovering."""

    rows: Sequence[str]
    is_train: np.ndarray
    #: Numbers, or indices into `classes`.
    actual: np.ndarray
    predicted: np.ndarray
    classes: Sequence[str] = ()
    #: The probability of the predicted class.
    probability: np.ndarray | None = None

    def text(self, i: int) -> str:
        pair = self.actual[i], self.predicted[i]
        actual, predicted = (self.classes[v] if self.classes else number(v, 4) for v in pair)
        side = "train" if self.is_train[i] else "validation"
        share = "" if self.probability is None else f" ({self.probability[i]:.0%})"
        return f"row {self.rows[i]} ({side})\nactual {actual}\npredicted {predicted}{share}"


@dataclass(frozen=True)
class Points:
    x: Numbers
    y: Numbers
    #: One for all the points, or one for each.
    colour: str | Sequence[str]
    shape: Shape = "circle"
    size: float = 6
    outline: str | None = None
    opacity: float = 1.0
    tips: RowTips | None = None
    #: The table row of each point, where they can be edited.
    rows: Sequence[int] | None = None


@dataclass(frozen=True)
class Text:
    x: Numbers
    y: Numbers
    text: Sequence[str]
    colour: str | Sequence[str]
    align: Literal["start", "middle", "end"] = "middle"
    size: float = 12
    #: Pixels above the position.
    lift: float = 0


@dataclass(frozen=True)
class Raster:
    """RGBA bytes that fill the axes, top row first."""

    pixels: np.ndarray
    smooth: bool

    def png(self, compress_level: int = 6) -> bytes:
        data = io.BytesIO()
        Image.fromarray(self.pixels).save(data, format="png", compress_level=compress_level)
        return data.getvalue()


Layer = Line | Band | Points | Text | Raster


@dataclass(frozen=True)
class Cells:
    """An invisible grid of tooltips and click targets over a chart, row by row from the top."""

    rows: int
    tips: Sequence[str]
    #: The settings that a click on each cell changes.
    changes: Sequence[Mapping[str, Any]]
    #: Whether Undo takes a click back, as it does Apply.
    is_undoable: bool = False


@dataclass(frozen=True)
class Key:
    """One entry of a legend."""

    symbol: str
    text: str
    colour: str


@dataclass(frozen=True)
class Plot:
    title: str
    x: Axis
    y: Axis
    #: From back to front. A layer that keeps its name is updated in place.
    layers: Mapping[str, Layer]
    legend: Sequence[Key] = field(default=())
    cells: Cells | None = None
    #: What the symbols for unusual points mean.
    remarks: Sequence[Key] = ()
    #: What the pointer does to points that have rows: "drag", "add" or "remove".
    tool: str = ""
