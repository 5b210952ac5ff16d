"""The chart of train and validation error that every curve shares."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bvwidget.analysis.curves import Curve
from bvwidget.analysis.reference import constant_error
from bvwidget.analysis.refits import noise_floor
from bvwidget.core.engine import PENDING
from bvwidget.core.words import number, show
from bvwidget.ui.axes import ErrorScale, error_scale
from bvwidget.ui.plot import Axis, Band, Cells, Key, Layer, Line, Plot, Points, Text
from bvwidget.ui.theme import GHOST, GREY, INK, PAPER, TRAIN, TRUTH, VALIDATION
from bvwidget.ui.view import View

LEVEL_COLOURS = {"constant": GREY, "target": "#AA4499", "noise": TRUTH}
SIDES = np.array([TRAIN, VALIDATION])


@dataclass(frozen=True)
class Ahead:
    """How a learning curve goes on, from its last point."""

    places: np.ndarray
    error: np.ndarray
    low: np.ndarray
    high: np.ndarray
    #: One for each point after the first.
    tips: Sequence[str]


@dataclass(frozen=True)
class Ghost:
    """The pinned train and validation errors."""

    places: np.ndarray
    errors: np.ndarray


def pinned_view(view: View) -> View | None:
    """The pinned view in the present metric, if its model can give that."""
    pinned, metric = view.pinned, view.evaluator.metric
    if pinned is None or pinned.study.metric == view.study.metric:
        return pinned
    if not callable(metric) and metric not in pinned.study.scoring.offered:
        return None
    options = {"metric": metric, "positive": view.evaluator.options.positive}
    return replace(pinned, evaluator=pinned.evaluator.with_options(**options))


NO_FORECAST = Ahead(np.empty(0), np.empty(0), np.empty(0), np.empty(0), ())


def error_plot(
    view: View,
    title: str,
    curve: Curve,
    x: Axis,
    places: np.ndarray,
    best: int | None,
    cell_points: Sequence[int],
    ghost: Ghost | None,
    forecast: Ahead = NO_FORECAST,
) -> Plot:
    """Draw a curve of one knob with its points at `places`.

    `cell_points` says which point each equal column of the chart stands for.
    """
    knob = view.knob(curve.names[0])
    now = knob.position(view.params[knob.name])
    typical_se = float(np.median(np.nan_to_num(curve.numbers[:, 3], posinf=0)))
    levels = _levels(view)
    highest = np.nanmax(curve.numbers[:, :2], initial=0)
    near = [level for level in levels.values() if level < 1.5 * highest]
    scale = error_scale(
        view.study.metric.label,
        curve.train,
        curve.validation,
        typical_se,
        [
            *near,
            *forecast.error,
            *([] if ghost is None else ghost.errors[-1][np.isfinite(ghost.errors[-1])]),
        ],
    )
    if view.guess:  # the scale stays, so that revealing moves nothing
        curve, best = replace(curve, numbers=curve.numbers * [1, np.nan, 1, np.nan]), None
        ghost = ghost and replace(ghost, errors=ghost.errors * [1, np.nan])
    y, top, shown = scale.axis, scale.top, scale.place(curve.numbers[:, :2])
    ordered = np.array([knob.is_ordered(point[0]) for point in curve.points])
    layers: dict[str, Layer] = {"now": Line([places[now]] * 2, [y.low, y.high], GREY, width=1.5)}
    layers |= _level_layers(levels, x, scale, at_left=knob.flexibility < 0 or knob.name == "rows")
    if knob.name == "rows":
        low, high = scale.place(np.array([forecast.low, forecast.high]))
        layers["range"] = Band(forecast.places, low, high, VALIDATION, 0.12)
        layers["forecast"] = Line(
            forecast.places, scale.place(forecast.error), VALIDATION, "dashed", 2
        )
    for side, (name, colour) in enumerate([("train", TRAIN), ("validation", VALIDATION)]):
        error, se = curve.numbers[:, side], np.nan_to_num(curve.numbers[:, 2 + side])
        known = np.isfinite(error) & ordered
        se = np.where(scale.off_scale(error), 0, se)
        # A log axis has no room for error − se where that nears 0: there the band is symmetric.
        under = error**2 / (error + se + 1e-300) if scale.log else error - se
        low, high = scale.place(np.array([under, error + se])[:, known])
        layers[f"{name} band"] = Band(places[known], low, high, colour)
    if ghost is not None:
        layers["pinned train"] = Line(
            ghost.places, scale.place(ghost.errors[:, 0]), GHOST, "dashed"
        )
        layers["pinned validation"] = Line(
            ghost.places, scale.place(ghost.errors[:, 1]), GHOST, width=3.5
        )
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

    errors = (
        ["…", "…"] if curve.marks[now] == PENDING else list(map(number, curve.numbers[now, :2]))
    )
    legend = [
        Key("╍", f"train {errors[0]}", TRAIN),
        Key("━", f"validation {'?' if view.guess else errors[1]}", VALIDATION),
    ]
    remarks = [Key("▲", "off scale", VALIDATION)] if over.any() else []
    remarks += [Key("✕", _brief(curve, marked), INK)] if marked.any() else []
    remarks += [Key("━", "pinned", GHOST)] * (ghost is not None)
    tips = [_tip(knob.label, curve, i) for i in range(len(places))]
    tips += forecast.tips
    changes = [{knob.name: curve.points[min(i, len(places) - 1)][0]} for i in cell_points]
    return Plot(
        title, x, y, layers, legend, Cells(1, [tips[i] for i in cell_points], changes), remarks
    )


def _levels(view: View) -> dict[str, float]:
    """Errors to compare with."""
    levels = {"constant": constant_error(view.study, view.study.metric)}
    if view.study.truth is not None:
        levels["noise"] = noise_floor(view.study, view.study.truth, view.study.metric)
    if view.study.scoring.target_error is not None:
        levels["target"] = view.study.scoring.target_error
    return {name: level for name, level in levels.items() if np.isfinite(level)}


def _level_layers(
    levels: dict[str, float], x: Axis, scale: ErrorScale, at_left: bool
) -> dict[str, Layer]:
    layers: dict[str, Layer] = {}
    for name, level in levels.items():
        colour, height = LEVEL_COLOURS[name], float(scale.place(np.array(level)))
        above = bool(scale.off_scale(np.array(level)))
        layers[name] = Line(
            [x.low, x.high], [np.nan if above else height] * 2, colour, "dotted", 1.5
        )
        on_left = at_left == (name != "noise")
        near_top = height > scale.top - 0.08 * (scale.top - scale.axis.low)
        layers[f"{name} label"] = Text(
            [x.low + (0.02 if on_left else 0.98) * (x.high - x.low)],
            [height],
            [f"{name} {number(level)} ↑" if above else name],
            colour,
            "start" if on_left else "end",
            size=11,
            lift=-11 if near_top else 7,
        )
    return layers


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
