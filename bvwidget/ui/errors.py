"""The chart of train and validation error that every curve shares."""

from collections.abc import Sequence

import numpy as np

from bvwidget.analysis.curves import Curve
from bvwidget.core.engine import PENDING
from bvwidget.core.words import number, show
from bvwidget.ui.axes import error_scale
from bvwidget.ui.plot import Axis, Band, Cells, Key, Layer, Line, Plot, Points, Text
from bvwidget.ui.theme import GREY, INK, PAPER, TRAIN, VALIDATION
from bvwidget.ui.view import View

SIDES = np.array([TRAIN, VALIDATION])


def error_plot(
    view: View,
    title: str,
    curve: Curve,
    x: Axis,
    places: np.ndarray,
    best: int | None,
    cell_points: Sequence[int],
) -> Plot:
    """Draw a curve of one knob with its points at `places`.

    `cell_points` says which point each equal column of the chart stands for.
    """
    knob = view.knob(curve.names[0])
    now = knob.position(view.params[knob.name])
    typical_se = float(np.median(np.nan_to_num(curve.numbers[:, 3], posinf=0)))
    scale = error_scale(view.study.metric.label, curve.train, curve.validation, typical_se)
    y, top, shown = scale.axis, scale.top, scale.place(curve.numbers[:, :2])
    ordered = np.array([knob.is_ordered(point[0]) for point in curve.points])
    layers: dict[str, Layer] = {"now": Line([places[now]] * 2, [y.low, y.high], GREY, width=1.5)}
    for side, (name, colour) in enumerate([("train", TRAIN), ("validation", VALIDATION)]):
        error, se = curve.numbers[:, side], np.nan_to_num(curve.numbers[:, 2 + side])
        known = np.isfinite(error) & ordered
        se = np.where(scale.off_scale(error), 0, se)
        # A log axis has no room for error − se where that nears 0: there the band is symmetric.
        under = error**2 / (error + se + 1e-300) if scale.log else error - se
        low, high = scale.place(np.array([under, error + se])[:, known])
        layers[f"{name} band"] = Band(places[known], low, high, colour)
    joined = np.where(ordered[:, None], shown, np.nan)
    layers["train"] = Line(places, joined[:, 0], TRAIN, "dashed")
    layers["validation"] = Line(places, joined[:, 1], VALIDATION)
    # A point with no neighbour on its line would not show.
    gap = np.pad(np.isnan(joined), ((1, 1), (0, 0)), constant_values=True)
    point, sides = np.nonzero((gap[1:-1] | (gap[:-2] & gap[2:])) & ~np.isnan(shown))
    layers["lone"] = Points(places[point], shown[point, sides], SIDES[sides].tolist(), size=6)

    over = scale.off_scale(np.fmax(curve.train, curve.validation))
    marked = np.array([mark not in ("", PENDING) for mark in curve.marks])
    heights = np.where(np.isnan(shown[:, 1]), (y.low + top) / 2, shown[:, 1])
    layers["off scale"] = Points(places[over], [top] * over.sum(), VALIDATION, "triangle-up", 7)
    layers["marked"] = Text(places[marked], heights[marked], ["✕"] * marked.sum(), INK, size=13)
    chosen = [] if best is None else [best]
    layers["best"] = Points(places[chosen], heights[chosen], PAPER, size=14, outline=INK)
    near_edge = bool(chosen) and min(chosen[0], len(places) - 1 - chosen[0]) < len(places) / 12
    layers["best label"] = Text(
        places[chosen],
        heights[chosen],
        ["best"] * len(chosen),
        INK,
        ("end" if 2 * chosen[0] > len(places) else "start") if near_edge else "middle",
        lift=16,
    )
    here = np.isfinite(shown[now])
    colours = SIDES[here].tolist()
    layers["here"] = Points([places[now]] * here.sum(), shown[now, here], colours, size=9)

    pending = curve.marks[now] == PENDING
    legend = [
        Key("╍", f"train {'…' if pending else number(curve.train[now])}", TRAIN),
        Key("━", f"validation {'…' if pending else number(curve.validation[now])}", VALIDATION),
    ]
    remarks = [Key("▲", "off scale", VALIDATION)] if over.any() else []
    remarks += [Key("✕", _brief(curve, marked), INK)] if marked.any() else []
    tips = [_tip(knob.label, curve, i) for i in range(len(places))]
    changes = [{knob.name: curve.points[i][0]} for i in cell_points]
    return Plot(
        title, x, y, layers, legend, Cells(1, [tips[i] for i in cell_points], changes), remarks
    )


def _brief(curve: Curve, marked: np.ndarray) -> str:
    mark = curve.marks[marked.argmax()]
    words = ("failed", "separable", "undefined")
    return next((word for word in words if word in mark), "not converged")


def _tip(label: str, curve: Curve, i: int) -> str:
    lines = [f"{label} = {show(curve.points[i][0])}"]
    for name, error, se in zip(
        ("train", "validation"), *curve.numbers[i].reshape(2, 2), strict=True
    ):
        if not np.isnan(error):
            lines.append(
                f"{name} {number(error)}" + ("" if np.isnan(se) else f" ± {number(se, 2)}")
            )
    return "\n".join([*lines, curve.marks[i]]).strip()
