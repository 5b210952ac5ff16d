"""Data that no study can be made of."""

import numpy as np

from bvwidget.core import notes
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.errors import InputError
from bvwidget.core.family import Family


def require_variety(target: Target, rows: np.ndarray) -> None:
    values = target.values[rows]
    if len(rows) < 2:
        raise InputError(
            f"Too few rows: {len(rows)} with a target outside the test set. Add rows, or make "
            "the test set smaller."
        )
    if (values == values[0]).all():
        held = target.classes[values[0]] if target.has_classes else float(values[0])
        raise InputError(
            f"The target {target.name!r} is constant: it has only one class or value, {held!r}, "
            "outside the test set. There is nothing to predict; add rows with other values."
        )


def require_oldest_first(table: Table) -> None:
    dates = [column for column in table.columns if column.is_date and not column.left_out]
    steps = [np.diff(table.values[table.sample, table.positions[c.name]]) for c in dates]
    if dates and not any((step < 0).sum() <= 0.1 * (step > 0).sum() for step in steps):
        falling = [c.name for c, step in zip(dates, steps, strict=True) if not (step > 0).any()]
        if falling:
            raise InputError(
                f"TimeSeriesSplit takes the first rows as the oldest, but {falling[0]!r} runs "
                "from new to old. Sort the table by it."
            )


def require_features(family: Family) -> None:
    if not family.features:
        raise InputError(
            f"No column of X is left to predict from. {' '.join(notes.left_out(family))} Add a "
            "column that varies; for free text or a large sparse matrix, pass your own pipeline "
            "as model."
        )
