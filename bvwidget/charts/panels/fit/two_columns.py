"""The model over the plane of its two columns."""

from dataclasses import replace

import numpy as np
from contourpy import contour_generator

from bvwidget.charts.axes import centres
from bvwidget.charts.panels.fit.common import answers, column, keys, on_top
from bvwidget.charts.plot import Axis, Key, Layer, Line, Plot, Raster
from bvwidget.charts.scatter import Shown, known_values
from bvwidget.charts.theme import GREY, INK, TRAIN, class_colours, rgb, shades

SIDE = 64


def _grid(x: Axis, y: Axis) -> np.ndarray:
    """The centres of the pixels, by row from the top, column and coordinate."""
    return np.dstack(np.meshgrid(centres(x, SIDE), centres(y, SIDE)[::-1]))


def regions(shown: Shown) -> Plot:
    (across, x), (up, y) = column(shown, 0), column(shown, 1)
    grid = _grid(x, y)
    found = list(answers(shown, grid.reshape(-1, 2)))
    lines: dict[str, Layer] = {}
    for answer in found:
        shares = answer.response.reshape(len(answer.response), SIDE, SIDE, -1)
        if answer.decision is not None:
            shares = answer.decision.margins(shares)
        ranked, winner = np.sort(shares, axis=3), shares.argmax(axis=3)
        lead = ranked[..., -1] - ranked[..., -2]
        edge = np.concatenate([_boundary(grid, *fit) for fit in zip(winner, lead, strict=True)])
        lines[answer.name] = Line(
            edge[:, 0], edge[:, 1], answer.colour, answer.dash, min(answer.width, 2), answer.opacity
        )
    palette = np.array([rgb(colour) for colour in class_colours(np.arange(shares.shape[3]))])
    pixels = np.dstack([palette[winner[0]], 15 + 55 * lead[0].clip(0, 1)]).astype(np.uint8)
    layers = {
        "regions": Raster(pixels, smooth=True),
        **on_top(lines, shown.layers(across, up, (x, y), by_class=True), found[-1]),
    }
    return Plot("Decision regions", x, y, layers, shown.legend(by_class=True), remarks=keys(found))


def _boundary(grid: np.ndarray, winner: np.ndarray, lead: np.ndarray) -> np.ndarray:
    """The outline of each class's region but the first, which the others enclose."""
    pieces = [np.empty((0, 2))]
    for code in np.unique(winner)[1:]:
        height = np.where(winner == code, lead + 1e-9, -lead - 1e-9)
        for piece in contour_generator(grid[..., 0], grid[..., 1], height).lines(0):
            pieces += [np.asarray(piece), np.array([[grid[0, 0, 0], np.nan]])]
    return np.concatenate(pieces)


def surface(shown: Shown) -> Plot:
    """A numeric target as shades, so that its points can be edited."""
    (across, x), (up, y) = column(shown, 0), column(shown, 1)
    known = known_values(shown.view, shown.view.problem.target.values)

    def shaded(values: np.ndarray) -> np.ndarray:
        return shades(np.clip((values - known.min()) / (np.ptp(known) or 1), 0, 1), TRAIN)

    *_, model = answers(shown, _grid(x, y).reshape(-1, 2))
    colours = ["#" + bytes(pixel[:3]).hex() for pixel in shaded(shown.predicted.y[None])[0]]
    points = shown.layers(across, up, (x, y), colours=colours)
    layers: dict[str, Layer] = {
        "surface": Raster(shaded(model.response.reshape(SIDE, SIDE)), smooth=True)
    }
    layers |= {name: replace(layer, outline=INK) for name, layer in points.items()}
    legend = [Key("●", "train", GREY), Key("◆", "validation", GREY), Key("■", "high values", TRAIN)]
    return Plot("Fitted surface", x, y, layers, legend)
