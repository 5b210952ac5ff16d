"""The learning curve: error against training rows."""

import numpy as np

from bvwidget.analysis.curves import learning_curve
from bvwidget.ui.axes import short
from bvwidget.ui.errors import error_plot
from bvwidget.ui.panel import Panel
from bvwidget.ui.plot import Axis, Plot
from bvwidget.ui.view import View

COLUMNS = 36


def panels(view: View) -> list[Panel]:
    return [Panel("learning", plot, "curves", fills_in=True)]


def plot(view: View) -> Plot:
    sizes = view.knob("rows").values
    curve = learning_curve(view.study, view.setting, sizes)
    x, places = _rows_axis(sizes[0], sizes[-1]), _place(np.array(sizes))
    centres = x.low + (np.arange(COLUMNS) + 0.5) / COLUMNS * (x.high - x.low)
    nearest = np.abs(centres[:, None] - places).argmin(axis=1)
    return error_plot(view, "Learning curve", curve, x, places, None, nearest.tolist())


def _place(rows: np.ndarray) -> np.ndarray:
    """Where rows stand on the log axis. Named ticks need whole numbers."""
    return np.round(1_000 * np.log10(rows))


def _rows_axis(fewest: int, most: int) -> Axis:
    factors = (1, 2, 5) if most / fewest < 60 else (1, 3) if most / fewest < 1_000 else (1,)
    rounds = [factor * 10**power for power in range(9) for factor in factors]
    ticks = [rows for rows in rounds if fewest <= rows <= most] or [most]
    low, high = _place(np.array([fewest, most])).tolist()
    margin = 0.04 * (high - low) or 100
    places = tuple(_place(np.array(ticks)).tolist())
    return Axis("training rows", low - margin, high + margin, places, tuple(map(short, ticks)))
