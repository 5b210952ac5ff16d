"""How well rows with equal values predict one another, to detect codes and subjects."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from bvwidget.core.data.column import Column
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.schema.linear import outputs_of, residuals_of, terms_of
from bvwidget.core.splitting.splits import sampled

#: With fewer values than this, a column is a few categories or a short scale, and is left as it is.
FEWEST_LEVELS, SCREENED_ROWS = 10, 300
#: A column is an amount if nearby values explain at least this share of the variance that equal
#: values do.
NEAR = 0.5


def with_many_levels(table: Table, rows: np.ndarray) -> list[Column]:
    """Return the features that have many distinct labels or integers, in a sample of rows."""
    X = np.sort(table.values[sampled(rows, SCREENED_ROWS)], axis=0)
    with np.errstate(invalid="ignore"):
        is_whole, distinct = ~(X % 1 > 0).any(axis=0), 1 + (np.diff(X, axis=0) > 0).sum(axis=0)
    columns = (table.columns[i] for i in np.flatnonzero(is_whole & (distinct >= FEWEST_LEVELS)))
    return [c for c in columns if not (c.is_date or c.is_text or c.left_out)]


def columns_that(
    test: Callable[[np.ndarray], bool], table: Table, rows: np.ndarray
) -> set[Hashable]:
    """Return the names of the many-valued integer columns whose non-missing values pass `test`."""
    names = (column.name for column in with_many_levels(table, rows) if column.is_number)
    return {name for name in names if test((x := table.cells(name, rows))[~np.isnan(x)])}


def signals_of(table: Table, target: Target, rows: np.ndarray) -> np.ndarray:
    """Return the centred target and its residuals from a linear fit, as columns."""
    outputs = np.column_stack(outputs_of(target, rows))
    terms = np.hstack(terms_of(table, rows, most_levels=FEWEST_LEVELS - 1))
    return np.hstack([outputs - outputs.mean(axis=0), residuals_of(outputs, terms)])


class Skill(NamedTuple):
    """The correlation of each signal with its predictions from a column, over `rows` rows."""

    #: When predicted from other rows with the same value.
    own: np.ndarray
    #: When predicted from the four nearest values, or by a line through the values' ranks.
    near: np.ndarray
    rows: int

    def is_predictive(self, least: float, sure: float) -> np.ndarray:
        """Return, by signal, whether `own` is at least `least`, and `sure` standard errors."""
        return self.own >= max(least, sure / np.sqrt(max(self.rows, 1)))

    @property
    def is_smooth(self) -> np.ndarray:
        """By signal: whether near values predict it about as well as equal ones do."""
        return self.near**2 >= NEAR * self.own**2


def skill(values: np.ndarray, signals: np.ndarray, units: np.ndarray) -> Skill:
    """Return how well equal and nearby values predict the signals, leaving out a row's unit.

    The commonest value is not scored: many amounts have a spike, at 0 say.
    """
    known = ~np.isnan(values)
    levels, signals = pd.factorize(values[known], sort=True)[0], signals[known]
    cells = pd.factorize(levels + (levels.max(initial=0) + 1) * units[known])[0]
    counted = np.column_stack([np.ones(len(levels)), signals]).T
    by_level = np.array([np.bincount(levels, row, minlength=1) for row in counted])
    own = by_level[:, levels] - np.array([np.bincount(cells, row) for row in counted])[:, cells]
    padded = np.pad(by_level, ((0, 0), (2, 2)))
    near = np.sum([padded[:, shift : shift + by_level.shape[1]] for shift in (0, 1, 3, 4)], axis=0)
    scored = (own[0] > 0) & (levels != by_level[0].argmax())
    truth, levels = signals[scored].T, levels[scored]

    def correlations(predicted: np.ndarray) -> np.ndarray:
        sizes = np.sqrt((predicted**2).sum(axis=-1) * (truth**2).sum(axis=1))
        return (predicted * truth).sum(axis=1) / (sizes + 1e-300)

    places = np.cumsum(by_level[0]) - by_level[0] / 2 - by_level[0].sum() / 2
    as_amount = correlations(near[1:, levels] / (near[0, levels] + 1))
    as_amount = np.maximum(as_amount, abs(correlations(places[levels])))
    return Skill(correlations(own[1:, scored] / (own[0, scored] + 1)), as_amount, len(levels))
