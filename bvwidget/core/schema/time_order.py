"""Whether neighbours in time give one another away."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.schema.clocks import FEWEST_TIMES, Clock
from bvwidget.core.schema.counters import is_sorted_by
from bvwidget.core.schema.linear import outputs_of, residuals_of, terms_of
from bvwidget.core.splitting.splits import sampled
from bvwidget.core.splitting.structure import ranks_in_time

#: Neighbours in time are alike from this correlation, if it is so many standard errors: in a
#: series, among other dated rows, and for one of many slopes.
ALIKE, SURE = 0.1, (2.2, 2.8, 3.8)
#: What is asked of a row counter: many a table is sorted by something, and is no series.
PLAINLY_ALIKE = 0.4
MOST_ROWS = 5_000


def are_alike(clock: Clock, table: Table, target: Target, rows: np.ndarray) -> bool:
    """Whether shuffling flatters a model: rows near in time share what the columns leave open.

    In a dated series a mere trend counts too, as most models cannot carry it on. A plain number
    may be an amount, so what a smooth curve in it explains does not count.
    """
    times = ranks_in_time(table, clock.names)
    rows = sampled(rows[times[rows] > 0], MOST_ROWS)
    times = pd.factorize(times[rows], sort=True)[0]
    if times.max(initial=0) + 1 < FEWEST_TIMES * 0.6:  # the test sets have taken some
        return False
    numbers, kinds = terms_of(table, rows)
    terms, places = np.hstack([numbers, kinds]), _series_by_series(table, rows, times)
    is_feature = clock.names[0] in table.features
    if not clock.is_dated:
        terms = np.hstack([terms, np.polynomial.chebyshev.chebvander(times / times.max(), 3)])
        has_runs = 5 * len(np.unique(target.values[rows])) < len(rows)
        if has_runs and is_sorted_by(target, rows[np.argsort(times, kind="stable")]):
            return False
    for output in outputs_of(target, rows) if target.has_classes else [target.values[rows]]:
        residuals = residuals_of(output, terms)
        if not clock.is_dated:
            tests = [(residuals, SURE[1], ALIKE if is_feature else PLAINLY_ALIKE)]
        else:
            tests = [(residuals, SURE[not clock.is_series], ALIKE)]
            tests += [(residuals * x, SURE[2], ALIKE) for x in numbers.T[:10]]  # a slope drifts
        if clock.is_dated and clock.is_series:
            trends = (residuals_of(rankdata(output), some) for some in (kinds[:, :1], kinds))
            tests += [(trend, SURE[0], ALIKE) for trend in trends]
        if any(_is_serial(signal, places, sure, alike) for signal, sure, alike in tests):
            return True
    return False


def _series_by_series(table: Table, rows: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Where a column tells apart the rows of one time, neighbours are those of one series."""
    for column in table.with_levels[:20] if times.max() + 1 < len(rows) else ():
        series, names = pd.factorize(table.cells(column.name, rows), use_na_sentinel=False)
        places, distinct = pd.factorize(series * (times.max() + 1) + times, sort=True)
        if len(distinct) == len(rows) >= 5 * len(names):
            return places
    return times


def _is_serial(signal: np.ndarray, times: np.ndarray, sure: float, alike: float) -> bool:
    signal = np.clip(signal, *np.quantile(signal, [0.02, 0.98]))
    signal = signal - signal.mean()
    if not np.ptp(signal):
        return False
    means = np.bincount(times, signal) / np.bincount(times)
    shared = means[1:] @ means[:-1] / (len(means) - 1)
    is_sure = shared > min(sure / np.sqrt(len(means)), 0.7) * np.mean(means**2)
    return bool(is_sure and shared >= alike * signal.var())


def can_split(clock: Clock, table: Table, target: Target, rows: np.ndarray) -> bool:
    """Whether to go forward unasked. It needs dates, and early rows that can be learned from.

    A lone column of years is more likely the x of a curve to be drawn.
    """
    first = table.holder(clock.names[0]).column(clock.names[0])
    if not clock.is_dated or (table.features == clock.names and not first.is_date):
        return False
    early = rows[np.argsort(ranks_in_time(table, clock.names)[rows], kind="stable")]
    return bool(np.ptp(target.values[early[: max(2, len(rows) // 5)]]))
