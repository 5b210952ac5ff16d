"""An error axis on which the lowest error can be read, however high the others are."""

import math
from dataclasses import dataclass

import numpy as np

from bvwidget.charts.axes import linear, round_step, short
from bvwidget.charts.plot import Axis, Numbers

#: An error axis reaches at most this many times the lowest validation error.
MOST_ABOVE_BEST = 15
MOST_OFF_SCALE = 0.4


@dataclass(frozen=True)
class ErrorScale:
    """An error axis, linear or logarithmic, and the mapping of errors to positions on it."""

    axis: Axis
    log: bool = False

    @property
    def top(self) -> float:
        """The position at which higher errors are clipped. Above it go the off-scale marks."""
        return self.axis.ticks[-1]

    def off_scale(self, errors: np.ndarray) -> np.ndarray:
        return errors > (10.0**self.top if self.log else self.top)

    def place(self, errors: np.ndarray) -> np.ndarray:
        heights = np.log10(np.maximum(errors, 1e-300)) if self.log else errors
        return np.clip(heights, self.axis.low, self.top)


def error_scale(
    label: str,
    train: np.ndarray,
    validation: np.ndarray,
    se: float = 0,
    also: Numbers = (),
    may_log: bool = True,
) -> ErrorScale:
    """Return a scale on which the lowest validation error can be read, whatever the highest is.

    It is linear and clipped, or logarithmic if clipping would hide much of the curve. The errors in
    `also` are included if possible.
    """
    train, validation = train[np.isfinite(train)], validation[np.isfinite(validation)]
    errors = np.concatenate([train, validation, also])
    if not len(errors) or not np.ptp(errors) + abs(errors[0]):
        return ErrorScale(linear(label, 0, 1, grid=True))
    low, high = errors.min(), errors.max() + max(0.08 * np.ptp(errors), se)
    best, trained = validation.min(initial=np.inf), train.max(initial=0)
    if 1e-9 * trained < best < np.inf and low >= 0:
        wanted = max(
            1.3 * trained, 1.1 * np.max(also, initial=0), 4 * best, 1.5 * np.median(validation)
        )
        high = min(high, wanted, MOST_ABOVE_BEST * best)
        if may_log and (validation > high).mean() > MOST_OFF_SCALE:
            return _log_scale(label, max(min(best, trained) / 1.5, best / 1e4), best, errors.max())
    low = min(low, 0) if low < 0.45 * high else low - max(0.3 * (high - low), 0.02 * high)
    step = round_step(high - low or abs(high), 5)
    low, high = math.floor(low / step) * step, math.ceil(high / step - 1e-9) * step
    ticks = tuple(float(f"{tick:.12g}") for tick in np.arange(low, high + step / 2, step))
    return ErrorScale(Axis(label, low, high + 0.05 * (high - low), ticks, grid=True))


def _log_scale(label: str, low: float, best: float, high: float) -> ErrorScale:
    first = math.floor(math.log10(low))
    last = math.ceil(math.log10(min(high, 1e3 * best)))
    ticks = tuple(range(last, first - 1, -1 if last - first < 7 else -2))[::-1]
    names = tuple(short(10.0**tick) for tick in ticks)
    return ErrorScale(
        Axis(f"{label}, log", first, last + 0.05 * (last - first), ticks, names, True), True
    )
