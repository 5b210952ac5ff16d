"""What the rows that share a value tell of one another: the test for codes and for subjects."""

import numpy as np
import pandas as pd

from bvwidget.core.data.column import Column
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.schema.linear import outputs_of, residuals_of, terms_of
from bvwidget.core.splitting.splits import sampled

#: With fewer values than this, a column is a few categories or a short scale, and is left as it is.
FEWEST_LEVELS, GLANCED_ROWS = 10, 300
#: Near values predict an amount's target at least this share as well as its own value does.
NEAR = 0.5
#: Numbers are read as codes if their own value explains this share of the variance, and its
#: correlation is so many standard errors.
USEFUL, SURE = 0.02, 5.0


def with_many_levels(table: Table, rows: np.ndarray) -> list[Column]:
    """The columns in use that hold labels or whole numbers, of many values. It is only a glance."""
    X = np.sort(table.values[sampled(rows, GLANCED_ROWS)], axis=0)
    with np.errstate(invalid="ignore"):
        is_whole, distinct = ~(X % 1 > 0).any(axis=0), 1 + (np.diff(X, axis=0) > 0).sum(axis=0)
    columns = (table.columns[i] for i in np.flatnonzero(is_whole & (distinct >= FEWEST_LEVELS)))
    return [c for c in columns if not (c.is_date or c.is_text or c.left_out)]


def signals_of(table: Table, target: Target, rows: np.ndarray) -> np.ndarray:
    """By row: the target, and what is left of it after a linear fit, each with a mean of 0."""
    outputs = np.column_stack(outputs_of(target, rows))
    terms = np.hstack(terms_of(table, rows, most_levels=FEWEST_LEVELS - 1))
    return np.hstack([outputs - outputs.mean(axis=0), residuals_of(outputs, terms)])


def skills(
    values: np.ndarray, signals: np.ndarray, units: np.ndarray
) -> tuple[np.ndarray, np.ndarray, int]:
    """How well each signal is predicted from other rows of the same value, and of the four nearest.

    Both are correlations, over the rows whose number comes last. A row is never predicted from
    its own unit. The commonest value is not scored: many amounts have a spike, at 0 say.
    """
    known = ~np.isnan(values)
    levels, signals = pd.factorize(values[known], sort=True)[0], signals[known]
    cells = pd.factorize(levels + (levels.max() + 1) * units[known])[0]
    counted = np.column_stack([np.ones(len(levels)), signals]).T
    by_level = np.array([np.bincount(levels, row) for row in counted])
    own = by_level[:, levels] - np.array([np.bincount(cells, row) for row in counted])[:, cells]
    padded = np.pad(by_level, ((0, 0), (2, 2)))
    near = sum(padded[:, levels + shift] for shift in (0, 1, 3, 4))
    scored = (own[0] > 0) & (levels != by_level[0].argmax())
    truth = signals[scored].T

    def correlations(sums: np.ndarray) -> np.ndarray:
        predicted = sums[1:, scored] / (sums[0, scored] + 1)
        sizes = np.sqrt((predicted**2).sum(axis=1) * (truth**2).sum(axis=1))
        return np.maximum((predicted * truth).sum(axis=1), 0) / (sizes + 1e-300)

    return correlations(own), correlations(near), int(scored.sum())


def is_amount(own: np.ndarray, near: np.ndarray) -> bool:
    """Whether near values predict about as well as equal ones, for the best predicted signal."""
    return bool(near[own.argmax()] ** 2 >= NEAR * own.max() ** 2)


def is_code(values: np.ndarray, signals: np.ndarray, units: np.ndarray) -> bool:
    """Whether whole numbers validate better as categories than as amounts."""
    own, near, rows = skills(values, signals, units)
    is_useful = own.max() ** 2 >= max(USEFUL, SURE**2 / max(rows, 1))
    return bool(is_useful and not is_amount(own, near))
