"""The learning curve: error against training rows."""

from dataclasses import replace
from functools import partial

import numpy as np

from bvwidget.analysis.curves import Curve, learning_curve
from bvwidget.analysis.forecast import FACTORS, forecast
from bvwidget.analysis.mismatch import train_dev
from bvwidget.analysis.parts import is_floor_ready
from bvwidget.charts.axes import centres, short
from bvwidget.charts.curve.overlays import NO_FORECAST, ForecastLine, PinnedCurve, pinned_view
from bvwidget.charts.curve.plot import error_plot
from bvwidget.charts.panel import Panel
from bvwidget.charts.plot import Axis, Plot
from bvwidget.charts.view import View
from bvwidget.core.evaluation.status import Fitting
from bvwidget.core.formatting import number
from bvwidget.params import change

COLUMNS = 40
TITLE = "Learning curve"
#: The sizes on a mystery model's curve: all of the training rows, divided by these.
MYSTERY_SHARES = 20, 14, 10, 6, 4, 2


def panels(view: View) -> list[Panel]:
    pending = partial(plot, with_forecast=False, fit=Fitting.NONE)
    return [
        Panel(
            "learning",
            plot,
            "Curves",
            pending,
            has_rough=True,
            is_advice=True,
            draft=_draft,
            title=TITLE,
        )
    ]


def _draft(view: View) -> Plot:
    """Return the first drawing, which has the forecast only if that is cheap."""
    problem, candidate = view.problem, view.candidate
    is_free = is_floor_ready(problem, candidate) and problem.is_quick(candidate)
    return plot(view, is_free and view.final is None)


def plot(view: View, with_forecast: bool = True, fit: Fitting = Fitting.ALL) -> Plot:
    curve = _curve(view, fit)
    sizes = [size for (size,) in curve.points]
    reach = 1 if view.is_mystery else FACTORS[-1]
    x, places = _rows_axis(sizes[0], reach * _all_rows(view)), _place(np.array(sizes))
    ahead, held = NO_FORECAST, np.nan
    if with_forecast and np.isfinite(curve.validation[-1]) and not view.guess:
        ahead = NO_FORECAST if view.is_mystery else _ahead(view, sizes[-1], curve.validation[-1])
        # It is of fewer splits and rows than the curves, so only a sure gap is worth drawing.
        found = train_dev(view.problem, view.candidate)
        held = found.error if found.is_lower or view.is_mystery else np.nan
    nearest = np.abs(centres(x, COLUMNS)[:, None] - np.r_[places, ahead.places[1:]]).argmin(axis=1)
    return error_plot(
        view,
        TITLE,
        curve,
        x,
        places,
        None,
        nearest.tolist(),
        _ghost(view, fit),
        with_forecast,
        ahead,
        held,
    )


def _curve(view: View, fit: Fitting) -> Curve:
    """Return the learning curve. A mystery model's ends at its own rows, and has no bands."""
    rows, sizes = view.candidate.rows, view.knob("rows").values
    if view.is_mystery:
        smaller = (_all_rows(view) // share for share in MYSTERY_SHARES)
        sizes = (*(size for size in smaller if size < rows), rows)
    curve = learning_curve(view.problem, view.candidate, sizes, fit=fit)
    if view.is_mystery:
        curve = replace(curve, numbers=curve.numbers * [1, 1, np.nan, np.nan])
    return curve.from_first_fit(keep=sizes.index(rows))


def _ghost(view: View, fit: Fitting) -> PinnedCurve | None:
    if (pinned := pinned_view(view)) is None:
        return None
    curve = _curve(pinned, fit)
    return PinnedCurve(_place(np.ravel(curve.points)), curve.numbers[:, :2])


def _ahead(view: View, rows: int, error: float) -> ForecastLine:
    whole = change(view.problem, view.candidate, {"rows": None})
    found = [forecast(view.problem, whole, factor) for factor in FACTORS]
    tips = [
        f"forecast for {factor}× the rows\nvalidation {number(f.error)}\n"
        f"likely from {number(f.low)} to {number(f.high)}"
        for factor, f in zip(FACTORS, found, strict=True)
    ]
    middle, low, high = np.array([(error,) * 3, *((f.error, f.low, f.high) for f in found)]).T
    return ForecastLine(
        _place(np.r_[rows, _all_rows(view) * np.array(FACTORS)]), middle, low, high, tips
    )


def _all_rows(view: View) -> int:
    """Return a split's number of training rows, even where the model takes only a sample."""
    return max((view.final or view).problem.splitting.most, view.knob("rows").values[-1])


def _place(rows: np.ndarray) -> np.ndarray:
    """Return positions on the log axis. They are whole numbers, as named ticks need."""
    return np.round(1_000 * np.log10(rows))


def _rows_axis(fewest: int, most: int) -> Axis:
    factors = (1, 2, 5) if most / fewest < 30 else (1, 3) if most / fewest < 1_000 else (1,)
    rounds = [factor * 10**power for power in range(9) for factor in factors]
    ticks = [rows for rows in rounds if fewest <= rows <= most] or [most]
    low, high = _place(np.array([fewest, most])).tolist()
    margin = 0.04 * (high - low) or 100
    places = tuple(_place(np.array(ticks)).tolist())
    return Axis("training rows", low - margin, high + margin, places, tuple(map(short, ticks)))
