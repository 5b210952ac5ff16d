"""Detecting autocorrelation in time, which makes shuffled splits too optimistic."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from bvwidget.core.data.finding import Finding, Kind
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.schema.clocks import FEWEST_TIMES, Clock
from bvwidget.core.schema.counters import is_sorted_by
from bvwidget.core.schema.linear import outputs_of, residuals_of, terms_of
from bvwidget.core.splitting.splits import sampled
from bvwidget.core.splitting.structure import ranks_in_time

#: The least autocorrelation, and the standard errors that it must reach: in a series, among other
#: dated rows, and for one of many slopes.
ALIKE, SURE = 0.1, (2.2, 2.8, 3.8)
#: With under FEW_ROWS dated rows, LIKELY standard errors are enough to ask the user.
FEW_ROWS, LIKELY = 100, 1.5
#: The least autocorrelation along a row counter: many tables are sorted without being a series.
PLAINLY_ALIKE = 0.4
MOST_ROWS = 5_000


def find_time_order(clock: Clock, table: Table, target: Target, rows: np.ndarray) -> Finding | None:
    """Return a finding if the residuals are autocorrelated along this time order, or None.

    A mere trend counts too, as most models cannot carry it on. But among events it may be the
    effect of an age, and is only asked about. A plain number may be an amount, so what a smooth
    curve in it explains does not count.
    """
    times = ranks_in_time(table, clock.names)
    rows = sampled(rows[times[rows] > 0], MOST_ROWS)
    times = pd.factorize(times[rows], sort=True)[0]
    if times.max(initial=0) + 1 < FEWEST_TIMES * 0.6:  # the test sets have taken some
        return None
    in_order, y = rows[np.argsort(times, kind="stable")], target.values[rows]
    numbers, kinds = terms_of(table, rows)
    terms, places = np.hstack([numbers, kinds]), _series_by_series(table, rows, times)
    outputs = outputs_of(target, rows) if target.has_classes else [y]

    def any_is_serial(signals: Iterable[np.ndarray], sure: float, alike: float = ALIKE) -> bool:
        return any(_is_serial(signal, places, sure, alike) for signal in signals)

    if not clock.is_dated:
        if 5 * len(np.unique(y)) < len(y) and is_sorted_by(target, in_order):
            return None
        terms = np.hstack([terms, np.polynomial.chebyshev.chebvander(times / times.max(), 3)])
        alike = ALIKE if clock.names[0] in table.features else PLAINLY_ALIKE
        is_serial = any_is_serial((residuals_of(each, terms) for each in outputs), SURE[1], alike)
        return Finding(Kind.TIME, clock.names, False) if is_serial else None
    residuals, sure = [residuals_of(each, terms) for each in outputs], SURE[not clock.is_series]
    slopes = (each * x for each in residuals for x in numbers.T[:10])
    trends = [residuals_of(rankdata(each), k) for each in outputs for k in (kinds[:, :1], kinds)]
    drifts = any_is_serial(residuals, sure) or any_is_serial(slopes, SURE[2])
    if not (drifts or any_is_serial(trends, sure)):
        is_likely = len(rows) < FEW_ROWS and any_is_serial([*residuals, *trends], LIKELY)
        return Finding(Kind.TIME, clock.names, False) if is_likely else None
    # A lone column of years is more likely the x of a curve to be drawn.
    is_curve = table.features == clock.names and not table.column(clock.names[0]).is_date
    can_start = np.ptp(target.values[in_order[: max(2, len(rows) // 5)]]) > 0
    return Finding(
        Kind.TIME, clock.names, bool((drifts or clock.is_series) and can_start and not is_curve)
    )


def _series_by_series(table: Table, rows: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Return each row's position in time, series by series if a column identifies several."""
    for column in table.with_levels[:20] if times.max() + 1 < len(rows) else ():
        series, names = pd.factorize(table.cells(column.name, rows), use_na_sentinel=False)
        places, distinct = pd.factorize(series * (times.max() + 1) + times, sort=True)
        if len(distinct) == len(rows) >= 5 * len(names):
            return places
    return times


def _is_serial(signal: np.ndarray, times: np.ndarray, sure: float, alike: float) -> bool:
    low, high = np.quantile(signal, [0.02, 0.98])
    signal = np.clip(signal, low, high)
    signal = signal - signal.mean()
    if not np.ptp(signal):
        return False
    means = np.bincount(times, signal) / np.bincount(times)
    shared = means[1:] @ means[:-1] / (len(means) - 1)
    is_sure = shared > min(sure / np.sqrt(len(means)), 0.7) * np.mean(means**2)
    return bool(is_sure and shared >= alike * signal.var())
