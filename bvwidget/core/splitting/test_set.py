"""Choosing the test rows."""

from typing import Any

import numpy as np
from sklearn.model_selection import TimeSeriesSplit

from bvwidget.core.data.target import Target
from bvwidget.core.errors import InputError
from bvwidget.core.knob import is_number
from bvwidget.core.splitting.cv import read_positions
from bvwidget.core.splitting.groups import Groups
from bvwidget.core.splitting.splits import mixed, without


def seal(
    target: Target, groups: Groups, cv: Any, test_size: Any, test_rows: Any, seed: int
) -> np.ndarray:
    """The positions of the test rows."""
    rows = target.rows
    if test_rows is not None:
        test = np.intersect1d(read_positions(test_rows, len(target.values), "test_rows"), rows)
        groups.require_apart(test, without(rows, test), "test_rows", "Seal whole groups.")
        return test
    if not (is_number(test_size) and 0 <= test_size < 1):
        raise InputError(
            f"test_size must be a share from 0 up to 1, such as 0.2; got {test_size!r}."
        )
    if isinstance(cv, list) or test_size == 0:
        return rows[:0]
    leaders = groups.leaders(rows)
    if not isinstance(cv, TimeSeriesSplit):  # whose test set is the tail
        leaders = mixed(leaders, target, np.random.default_rng([seed, 0]))
    last = groups.last(leaders, rows, max(1, round(test_size * len(rows))))
    return np.sort(groups.members(leaders[-last:], rows))
