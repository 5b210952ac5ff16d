"""The words on a curve, each placed where it covers no other."""

from typing import Literal, NamedTuple

import numpy as np

from bvwidget.charts.plot import Axis, Text

#: Pixels between the axes of the smallest chart. Labels that are apart there are apart on any.
WIDTH, HEIGHT = 110, 115
#: The width of a character, as a share of its size.
CHARACTER = 0.52
SIZE = 11
ABOVE, BELOW = 7, -9
Align = Literal["start", "middle", "end"]
#: Where a label may stand along its line, as shares of the width.
ENDS: list[tuple[float, Align]] = [(0.02, "start"), (0.98, "end")]
BETWEEN: list[tuple[float, Align]] = [(share, "middle") for share in (0.5, 0.43, 0.57)]


class Box(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float

    def overlap(self, other: Box) -> float:
        across = min(self.right, other.right) - max(self.left, other.left)
        up = min(self.top, other.top) - max(self.bottom, other.bottom)
        return max(across, 0) * max(up, 0)


#: What lies under and over the chart, where a label is cut off.
OUTSIDE = Box(0, WIDTH, -np.inf, -2), Box(0, WIDTH, HEIGHT + 2, np.inf)


def level_label(
    text: str, height: float, colour: str, at_left: bool, x: Axis, y: Axis, others: list[Text]
) -> Text:
    """Return a level's label at the first place along its line that is free, or the most free."""
    choices = [
        Text([x.low + share * (x.high - x.low)], [height], [text], colour, side, SIZE, lift)
        for share, side in (*ENDS[:: 1 if at_left else -1], *BETWEEN)
        for lift in (ABOVE, BELOW)
    ]
    taken = [*OUTSIDE, *(box(other, x, y) for other in others if other.text)]
    return min(choices, key=lambda choice: sum(map(box(choice, x, y).overlap, taken)))


def box(label: Text, x: Axis, y: Axis) -> Box:
    """Return the box, in pixels, that spans a label and the gap to its line or point."""
    across = WIDTH * (label.x[0] - x.low) / (x.high - x.low)
    up = HEIGHT * (label.y[0] - y.low) / (y.high - y.low)
    width = CHARACTER * label.size * len(label.text[0])
    left = across - width * {"start": 0, "middle": 0.5, "end": 1}[label.align]
    edge = up + label.lift + np.sign(label.lift) * label.size / 2
    return Box(left, left + width, min(up, edge), max(up, edge))
