"""A curve as a plot: its lines and bands, its marks, its legend and its tips."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bvwidget.analysis.baselines import without_rounding
from bvwidget.analysis.curves import Curve
from bvwidget.charts.curve.labels import Align
from bvwidget.charts.curve.levels import level_layers, levels_of
from bvwidget.charts.curve.overlays import NO_FORECAST, ForecastLine, PinnedCurve
from bvwidget.charts.error_scale import ErrorScale, error_scale
from bvwidget.charts.plot import Axis, Band, Cells, Key, Layer, Line, Plot, Points, Text
from bvwidget.charts.theme import GHOST, GREY, INK, MISMATCH, PAPER, TRAIN, VALIDATION
from bvwidget.charts.view import View
from bvwidget.core.evaluation.status import OK, PENDING
from bvwidget.core.formatting import number, show

SIDES = np.array([TRAIN, VALIDATION])


def error_plot(
    view: View,
    title: str,
    curve: Curve,
    x: Axis,
    places: np.ndarray,
    best: int | None,
    cell_points: Sequence[int],
    ghost: PinnedCurve | None,
    with_floor: bool,
    forecast: ForecastLine = NO_FORECAST,
    train_dev: float = np.nan,
) -> Plot:
    """Draw a curve of one knob with its points at `places`.

    `cell_points` says which point each equal column of the chart stands for.
    """
    knob = view.knob(curve.names[0])
    drawn = replace(knob, values=tuple(value for (value,) in curve.points))
    now = drawn.position(view.params[knob.name])
    levels = levels_of(view, with_floor)
    best = None if view.final else best
    curve = replace(
        curve, numbers=without_rounding(view.problem, view.candidate.space, curve.numbers)
    )
    if view.guess:
        curve, best = replace(curve, numbers=curve.numbers * [1, np.nan, 1, np.nan]), None
        ghost = ghost and replace(ghost, errors=ghost.errors * [1, np.nan])
    held = without_rounding(view.problem, view.candidate.space, [train_dev])
    held = held[np.isfinite(held)]
    # A mystery's axis starts at 0, as a zoomed one would make any gap look wide.
    included = [*levels.values(), *held, *[0.0] * view.is_mystery]
    scale = _scale(view.problem.metric.label, curve, included, ghost, forecast)

    y, shown = scale.axis, scale.place(curve.numbers[:, :2])
    ordered = np.array([knob.is_ordered(point[0]) for point in curve.points])
    over = scale.off_scale(np.fmax(curve.train, curve.validation))
    marked = np.array([status not in (OK, PENDING) for status in curve.statuses])
    heights = np.where(np.isnan(shown[:, 1]), (y.low + scale.top) / 2, shown[:, 1])
    here = np.isfinite(shown[now])
    ring, label = _best(places, heights, best)
    layers: dict[str, Layer] = {
        "now": Line([places[now]] * 2, [y.low, y.high], GREY, width=1.5),
        **(forecast.layers(scale) if knob.name == "rows" else {}),
        **_bands(curve, places, ordered, scale),
        **(ghost.layers(scale) if ghost else {}),
        **_lines(places, shown, ordered),
        **level_layers(levels, x, scale, knob.flexibility < 0 or knob.name == "rows", label),
        "best": ring,
        "best label": label,
        "marked": Text(places[marked], heights[marked], ["✕"] * marked.sum(), INK, size=13),
        "here": Points([places[now]] * here.sum(), shown[now, here], SIDES[here].tolist(), size=9),
        "train-dev": Points([places[now]] * len(held), scale.place(held), MISMATCH, "diamond", 10),
        "off scale": Points(places[over], [scale.top] * over.sum(), VALIDATION, "triangle-up", 7),
    }

    errors = list(map(number, curve.numbers[now, :2]))
    if curve.statuses[now] is PENDING:
        errors = ["…", "…"]
    legend = [
        Key("╍", f"train {errors[0]}", TRAIN),
        Key("━", f"validation {'?' if view.guess else errors[1]}", VALIDATION),
    ]
    remarks = [Key("◆", f"train-dev {number(error)}", MISMATCH) for error in held]
    if over.any():
        remarks.append(Key("▲", "off scale", VALIDATION))
    if marked.any():
        worst = max(
            s.code for s, is_marked in zip(curve.statuses, marked, strict=True) if is_marked
        )
        remarks.append(Key("✕", worst.name.lower().replace("_", " "), INK))
    if ghost is not None and view.is_mystery:
        legend.append(Key("━", "before", GHOST))
    elif ghost is not None:
        remarks.append(Key("━", "pinned", GHOST))
    tips = [_tip(knob.label, curve, i) for i in range(len(places))]
    tips += forecast.tips
    changes = [{knob.name: curve.points[min(i, len(places) - 1)][0]} for i in cell_points]
    cells = Cells(
        1, [tips[i] for i in cell_points], [{}] * len(changes) if view.is_mystery else changes
    )
    return Plot(title, x, y, layers, legend, cells, remarks)


def _scale(
    label: str, curve: Curve, levels: list[float], ghost: PinnedCurve | None, forecast: ForecastLine
) -> ErrorScale:
    typical_se = float(np.median(np.nan_to_num(curve.numbers[:, 3], posinf=0)))
    highest = np.nanmax(curve.numbers[:, :2], initial=0)
    is_blind = np.isnan(curve.validation).all()  # then the levels leave room for a guess
    near = [level for level in levels if level < 1.5 * highest or is_blind]
    pinned = [] if ghost is None else ghost.errors[-1][np.isfinite(ghost.errors[-1])]
    also = [*near, *forecast.error, *pinned]
    return error_scale(label, curve.train, curve.validation, typical_se, also)


def _bands(
    curve: Curve, places: np.ndarray, ordered: np.ndarray, scale: ErrorScale
) -> dict[str, Layer]:
    layers: dict[str, Layer] = {}
    for side, (name, colour) in enumerate([("train", TRAIN), ("validation", VALIDATION)]):
        error, se = curve.numbers[:, side], np.nan_to_num(curve.numbers[:, 2 + side])
        known = np.isfinite(error) & ordered
        se = np.where(scale.off_scale(error), 0, se)
        # A log axis has no room for error − se where that nears 0: there the band is symmetric.
        under = error**2 / (error + se + 1e-300) if scale.log else error - se
        low, high = scale.place(np.array([under, error + se])[:, known])
        layers[f"{name} band"] = Band(places[known], low, high, colour)
    return layers


def _lines(places: np.ndarray, shown: np.ndarray, ordered: np.ndarray) -> dict[str, Layer]:
    joined = np.where(ordered[:, None], shown, np.nan)
    # A point with no neighbour on its line would not show.
    gap = np.pad(np.isnan(joined), ((1, 1), (0, 0)), constant_values=True)
    point, sides = np.nonzero((gap[1:-1] | (gap[:-2] & gap[2:])) & ~np.isnan(shown))
    return {
        "train": Line(places, joined[:, 0], TRAIN, "dashed"),
        "validation": Line(places, joined[:, 1], VALIDATION),
        "lone": Points(places[point], shown[point, sides], SIDES[sides].tolist(), size=6),
    }


def _best(places: np.ndarray, heights: np.ndarray, best: int | None) -> tuple[Points, Text]:
    chosen = [] if best is None else [best]
    align: Align = "middle"
    if best is not None and min(best, len(places) - 1 - best) < len(places) / 12:
        align = "end" if 2 * best > len(places) else "start"
    x, y = places[chosen], heights[chosen]
    label = Text(x, y, ["best"] * len(chosen), INK, align, lift=16)
    return Points(x, y, PAPER, size=14, outline=INK), label


def _tip(label: str, curve: Curve, i: int) -> str:
    lines = [f"{label} = {show(curve.points[i][0])}"]
    for name, error, se in zip(
        ("train", "validation"), *curve.numbers[i].reshape(2, 2), strict=True
    ):
        if not np.isnan(error):
            lines.append(
                f"{name} {number(error)}" + ("" if np.isnan(se) else f" ± {number(se, 2)}")
            )
    return "\n".join([*lines, curve.statuses[i].message]).strip()
