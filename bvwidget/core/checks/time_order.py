"""Whether neighbours in time give one another away."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from bvwidget.core.checks.clocks import Clock, ranks_in_time
from bvwidget.core.checks.linear import residuals_of, terms_of
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target

FEWEST_TIMES = 15
#: Neighbours in time are alike from this correlation, if it is so many standard errors: in a
#: series, among other dated rows, and for one of many slopes.
ALIKE, SURE = 0.1, (2.2, 2.8, 3.8)
MOST_ROWS = 5_000


def are_alike(clock: Clock, table: Table, target: Target, rows: np.ndarray) -> bool:
    """Whether rows that are near in time share what their columns do not explain.

    In a series, a mere trend counts too, as most models cannot carry it on. Judged by these rows.
    """
    times = ranks_in_time(table, [table.columns[i].name for i in clock.positions])[rows]
    rows, times = rows[times > 0], times[times > 0]
    if len(rows) > MOST_ROWS:
        some = np.sort(np.random.default_rng(0).choice(len(rows), MOST_ROWS, replace=False))
        rows, times = rows[some], times[some]
    times, y = pd.factorize(times, sort=True)[0], target.values[rows]
    if times.max(initial=0) + 1 < FEWEST_TIMES * 0.6:  # the test sets have taken some
        return False
    times = _series_by_series(table, rows, times)
    numbers, kinds = terms_of(table, rows)
    commonest = (
        np.argsort(-np.bincount(y))[: min(3, len(target.classes) - 1)] if target.has_classes else ()
    )
    for output in [1.0 * (y == code) for code in commonest] or [y]:
        residuals = residuals_of(output, np.hstack([numbers, kinds]))
        signals = [(residuals, SURE[not clock.is_series])]
        signals += [(residuals * column, SURE[2]) for column in numbers.T[:10]]  # a slope drifts
        if clock.is_series:
            signals.append((residuals_of(rankdata(output), kinds[:, :1]), SURE[0]))
            signals.append((residuals_of(rankdata(output), kinds), SURE[0]))
        if any(_is_serial(signal, times, sure) for signal, sure in signals):
            return True
    return False


def _series_by_series(table: Table, rows: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Where a column tells apart the rows of one time, neighbours are those of one series."""
    for i in range(min(len(table.columns), 20) if times.max() + 1 < len(rows) else 0):
        series, names = pd.factorize(table.values[rows, i], use_na_sentinel=False)
        places, distinct = pd.factorize(series * (times.max() + 1) + times, sort=True)
        if len(distinct) == len(rows) >= 5 * len(names):
            return places
    return times


def _is_serial(signal: np.ndarray, times: np.ndarray, sure: float) -> bool:
    signal = np.clip(signal, *np.quantile(signal, [0.02, 0.98]))
    signal = signal - signal.mean()
    if not np.ptp(signal):
        return False
    means = np.bincount(times, signal) / np.bincount(times)
    shared = means[1:] @ means[:-1] / (len(means) - 1)
    is_sure = shared > min(sure / np.sqrt(len(means)), 0.7) * np.mean(means**2)
    return bool(is_sure and shared >= ALIKE * signal.var())
