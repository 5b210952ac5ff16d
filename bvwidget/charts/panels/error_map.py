"""Validation error over two knobs."""

from dataclasses import replace
from functools import partial

import numpy as np

from bvwidget.analysis.baselines import without_rounding
from bvwidget.analysis.curves import sweep
from bvwidget.analysis.search.best import lowest
from bvwidget.charts.axes import knob_axis, short, upright
from bvwidget.charts.panel import Panel
from bvwidget.charts.plot import Cells, Key, Layer, Plot, Points, Raster
from bvwidget.charts.theme import INK, TRAIN, VALIDATION, shades
from bvwidget.charts.view import View
from bvwidget.core.evaluation.status import Fitting
from bvwidget.core.formatting import number, show

#: The shades run from the lowest error to at most this many times it.
MOST_SHADED = 6
TITLE = "Map of validation error"


def panels(view: View) -> list[Panel]:
    if len(view.candidate.knobs) < 2:
        return []
    pending = partial(plot, fit=Fitting.NONE)
    return [
        Panel("map", plot, "Bias and variance", pending, has_rough=True, spoils=True, title=TITLE)
    ]


def plot(view: View, fit: Fitting = Fitting.ALL) -> Plot:
    *firsts, last = view.candidate.knobs
    up, across = view.knob(view.focus if view.focus in firsts else firsts[0]), view.knob(last)
    curve = sweep(
        view.problem, view.candidate, {up.name: up.values, across.name: across.values}, fit
    )
    curve = replace(
        curve, numbers=without_rounding(view.problem, view.candidate.space, curve.numbers)
    )
    errors = curve.validation.reshape(len(up.values), -1)
    known = errors[np.isfinite(errors)]
    low, high = (known.min(), np.quantile(known, 0.9)) if len(known) else (np.nan, np.nan)
    high = min(high, MOST_SHADED * low) if low > 0 else high
    closeness = 1 - np.sqrt(np.clip((errors - low) / max(high - low, 1e-300), 0, 1))
    pixels = shades(np.nan_to_num(closeness), TRAIN)
    pixels[np.isnan(errors)] = 0
    best = lowest(curve, [up, across])
    row, column = np.divmod([] if best is None else [best], len(across.values))
    now = [across.position(view.params[across.name])], [up.position(view.params[up.name])]
    layers: dict[str, Layer] = {
        "errors": Raster(pixels[::-1].copy(), smooth=False),
        "best": Points(column, row, "#ffffff", size=13, outline="#000000"),
        "now": Points(*now, VALIDATION, size=8),
    }
    order = np.arange(errors.size).reshape(errors.shape)[::-1].ravel().tolist()
    tips = [
        f"{up.label} = {show(curve.points[i][0])}, {across.label} = {show(curve.points[i][1])}\n"
        f"train {number(curve.train[i])}\nvalidation {number(curve.validation[i])}\n"
        f"{curve.statuses[i].message}"
        for i in order
    ]
    changes = [dict(zip(curve.names, curve.points[i], strict=True)) for i in order]
    legend = [
        Key("■", f"lowest {number(low)}", TRAIN),
        Key("■", f"{number(high)} or more", "#d8d8d8"),
        Key("○", "best", INK),
        Key("●", "now", VALIDATION),
    ]
    x, y = knob_axis(across, room=1.5), upright(up.label, [short(value) for value in up.values])
    cells = Cells(len(up.values), tips, changes)
    return Plot(TITLE, x, y, layers, legend, cells)
