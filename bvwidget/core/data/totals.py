"""Noticing a row of totals above or below the real rows."""

import numpy as np
import pandas as pd

#: A total is at least this many times any other value, so that it is no coincidence.
TIMES_LARGEST = 5
LABELS = "total", "totals", "grand total", "sum"


def totals(y: pd.Series, numbers: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
    """The first or the last of these rows, if its target is the others' sum, or says that it is."""
    for end, others in [(rows[-1:], rows[:-1]), (rows[:1], rows[1:])] * (len(rows) > 1):
        if numbers is None:
            label = y.iloc[end[0]]
            if str(label).strip(" :").lower() in LABELS and not (y.iloc[others] == label).any():
                return end
        else:
            total, rest = numbers[end[0]], numbers[others]
            adds_up = abs(total - rest.sum()) < 1e-4 * abs(total)
            if adds_up and abs(total) >= TIMES_LARGEST * np.abs(rest).max():
                return end
    return rows[:0]
