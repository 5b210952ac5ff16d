"""The naive forecast: each row is predicted by the last target that was known before it."""

import numpy as np
import pandas as pd

from bvwidget.core.data.column import LeftOut
from bvwidget.core.metrics.metric import Needs
from bvwidget.core.model.prediction import Prediction
from bvwidget.core.problem import Problem, memoized
from bvwidget.core.splitting.splits import sampled
from bvwidget.core.splitting.structure import ranks_in_time

#: The rows on which a column is first tested for being the series ID of panel data.
SCREENED_ROWS = 1_000


def has_last_value(problem: Problem) -> bool:
    """Whether the splits go forward in time, and the metric needs no probabilities."""
    return problem.splitting.in_time and problem.metric.needs == Needs.PREDICTIONS


def last_values(problem: Problem, known: np.ndarray) -> np.ndarray:
    """Return, by position in X, the last target before each of the `known` rows, among those.

    In a panel it is that of the row's own series. Otherwise, and for a series' first row, it is
    the mean or the commonest class of the time before. Where the splits leave a gap after their
    training rows, it is older by that gap. Rows with nothing before them get NaN.
    """
    y, times = problem.target.values[known], _times(problem)[known]
    rows = pd.DataFrame({"y": y.astype(float), "time": pd.factorize(times, sort=True)[0]})
    if problem.target.has_classes:
        by_count = rows.groupby(["time", "y"]).size().sort_values(ascending=False, kind="stable")
        typical = by_count.reset_index().groupby("time").y.first()
    else:
        typical = rows.groupby("time").y.mean()
    horizon = _horizon(problem)
    last = rows.time.map(typical.shift(horizon))
    if (series := _series(problem)) is not None:
        rows = rows.assign(series=pd.factorize(series[known], use_na_sentinel=False)[0])
        rows = rows.sort_values("time")
        asked = rows[["series"]].assign(time=rows.time - horizon)
        last.update(pd.merge_asof(asked, rows, on="time", by="series").y.set_axis(rows.index))
    values = np.full(len(problem.target.values), np.nan)
    values[known] = last
    return values


def as_prediction(problem: Problem, values: np.ndarray) -> Prediction:
    """Return values from `last_values` as a Prediction, for a metric to score."""
    if not (classes := len(problem.target.classes)):
        return Prediction(values[None])
    unread = np.broadcast_to(1 / classes, (1, len(values), classes))
    return Prediction(values[None].astype(np.intp), unread)


@memoized(large=True, by_scoring=False)
def _times(problem: Problem) -> np.ndarray:
    """Return each row's rank in time, or its position if there is no time column."""
    if names := problem.time_columns:
        return ranks_in_time(problem.table, names)
    return np.arange(len(problem.target.values))


def _horizon(problem: Problem) -> int:
    """Return the fewest time steps from a split's last training row to its first validation row."""
    times, splitting = _times(problem), problem.splitting
    ends = [(times[s.train].max(), times[s.validation].min()) for s in splitting.splits]
    return max(1, int(np.diff(np.searchsorted(np.unique(times[splitting.rows]), ends)).min()))


def _series(problem: Problem) -> np.ndarray | None:
    """Return the series IDs of panel data, or None.

    They are the first column whose values recur over time, but never twice at one time.
    """
    rows, table = problem.splitting.rows, problem.table
    rows = rows[_times(problem)[rows] > 0]
    times = _times(problem)[rows]
    busiest, some = rows[times == np.bincount(times).argmax()], sampled(rows, SCREENED_ROWS)
    for column in table.with_levels if len(busiest) > 1 else ():
        if column.left_out in (LeftOut.TARGET, LeftOut.LEAK):
            continue
        holder = table.holder(column.name)
        values = holder.values[:, holder.positions[column.name]]
        if (
            pd.Index(values[busiest]).is_unique
            and np.isin(values[some], values[busiest]).mean() > 0.5
            and pd.MultiIndex.from_arrays([times, values[rows]]).is_unique
        ):
            return values
    return None
