"""Reading the `cv` option, and naming a single split."""

from typing import Any

import numpy as np

from bvwidget.core.errors import InputError
from bvwidget.core.model.knob import is_number
from bvwidget.core.splitting.splits import Folds

HOLDOUT = 0.2


def read_cv(cv: Any, size: int) -> Any:
    """The `cv` option as None, Folds, a share, a splitter or a list of position arrays."""
    if cv is None or isinstance(cv, Folds):
        return cv
    if isinstance(cv, str):
        if cv == "holdout":
            return HOLDOUT
    elif is_number(cv):
        if 0 < cv < 1:
            return float(cv)
        if cv >= 2 and cv % 1 == 0:
            return Folds(int(cv))
    elif hasattr(cv, "split"):
        return cv
    elif np.iterable(cv):
        pairs = list(cv)
        if pairs and all(hasattr(pair, "__len__") and len(pair) == 2 for pair in pairs):
            return [
                (read_positions(a, size, "cv"), read_positions(b, size, "cv")) for a, b in pairs
            ]
    raise InputError(
        "cv must be a number of folds (2 or more), a validation share between 0 and 1, "
        f"'holdout', a splitter, or a list of (train, validation) rows; got {cv!r:.80}."
    )


def read_positions(given: Any, size: int, argument: str) -> np.ndarray:
    """Return checked row positions, from positions or a boolean mask."""
    rows = np.array(given)
    if rows.dtype == bool and rows.shape == (size,):
        return np.flatnonzero(rows)
    if rows.ndim != 1 or (rows.size and rows.dtype.kind not in "iu"):
        raise InputError(f"{argument} must hold lists of row positions; got {given!r:.80}.")
    if rows.size and not 0 <= rows.min() <= rows.max() < size:
        outside = rows[(rows < 0) | (rows >= size)]
        raise InputError(
            f"{argument} names row {outside[0]}, but X has rows 0 to {size - 1}. "
            "Give positions, not index labels."
        )
    return rows.astype(np.intp, copy=False)


def share_name(validation: float, test_rows: int, rows: int) -> str:
    """Return the name of a single split from its shares of all rows, such as '60/20/20 split'."""
    if test_rows and abs(validation * rows / (rows - test_rows) - 0.3) < 1e-9:
        return "70/30 beside the test set"
    # Whole rows make the test share a little more or less than the round one that was asked for.
    asked = (share for share in range(0, 100, 5) if round(share / 100 * rows) == test_rows)
    test = next(asked, round(100 * test_rows / rows))
    shares = [100 - round(100 * validation) - test, round(100 * validation), test]
    return "/".join(map(str, shares[: 3 if test_rows else 2])) + " split"
