"""Detecting sentinel values, such as −999 and 9999-12-31, that mean "missing"."""

from collections.abc import Sequence

import numpy as np

from bvwidget.core.formatting import exact
from bvwidget.core.splitting.splits import sampled

#: With fewer rows than this, such a value may be chance.
FEWEST = 3
_NINES = [10.0**digits - 1 for digits in range(2, 11)]
#: Surveys count down from 99 for "refused" and "don't know"; instruments add decimals.
_SIZES = [nines + step for nines in _NINES for step in (0, -1, -2, 0.9, 0.99)]
_SIZES += [777, 888, 7777, 8888]
_CODES = np.array([-9, *_SIZES, *(-size for size in _SIZES)])
CODES = np.union1d(_CODES, _CODES[abs(_CODES) < 1e5].astype(np.float32))
#: The first and last days of common databases and spreadsheets, in days since 1970.
_DAYS = np.array(
    [
        *("0001-01-01", "1753-01-01", "1800-01-01", "1899-12-30", "1899-12-31", "1900-01-01"),
        *("1970-01-01", "2099-01-01", "2099-12-31", "2100-01-01", "2199-12-31", "2262-04-11"),
        *("2999-01-01", "2999-12-31", "3000-01-01", "4712-12-31", "9999-01-01", "9999-09-09"),
        "9999-12-31",
    ],
    dtype="datetime64[D]",
).astype(float)
_YEAR = 365
#: Columns are screened on a sample of about _SCREENED_CELLS cells, and at least _SCREENED_ROWS
#: rows.
_SCREENED_CELLS, _SCREENED_ROWS = 200_000, 1_000


def suspects(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return a mask of the columns whose minimum or maximum, in a sample, is a common sentinel."""
    most = max(_SCREENED_ROWS, _SCREENED_CELLS // max(values.shape[1], 1))
    sample = values[sampled(rows, most)]
    ends = np.array([np.fmin.reduce(sample), np.fmax.reduce(sample)])
    return (CODES[np.searchsorted(CODES, ends) % len(CODES)] == ends).any(axis=0)


def among_numbers(values: np.ndarray) -> list[float]:
    """Return the common sentinels that occur several times and lie far from all other values."""
    if not np.isin([np.fmin.reduce(values), np.fmax.reduce(values)], CODES).any():
        return []
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    is_code = np.isin(distinct, CODES)
    rest = distinct[~is_code]
    if len(rest) < 2 or np.mean([exact(value).endswith("9") for value in rest[:200]]) > 0.6:
        return []  # a flag, or prices such as 19, 49 and 999
    low, high = rest[0], rest[-1]
    # A top-coded value lies above the others too, so more is asked of that side.
    above = distinct > max(high + 2 * (high - low), 2 * high, 0)
    below = distinct < (0 if low >= 0 else min(low - (high - low), 2 * low))
    far = is_code & (above | below)
    return distinct[far].tolist() if counts[far].sum() >= FEWEST else []


def among_dates(days: np.ndarray) -> list[float]:
    distinct, counts = np.unique(days[np.isfinite(days)], return_counts=True)
    is_code = np.isin(np.floor(distinct), _DAYS)
    rest = distinct[~is_code]
    if len(rest) < 2:
        return []
    distance = np.maximum(rest[0] - distinct, distinct - rest[-1])
    # Censuses are decades apart, so the dates' own steps count too.
    far = is_code & (distance > max(20 * _YEAR, 5 * np.diff(rest).max()))
    far &= (counts >= FEWEST) | (distance > 500 * _YEAR)
    return distinct[far].tolist()


def written(sentinels: Sequence[float], are_dates: bool = False) -> str:
    if are_dates:
        return ", ".join(str(np.datetime64(int(np.floor(day)), "D")) for day in sentinels)
    return ", ".join(f"{value:.0f}" if value % 1 == 0 else f"{value:.7g}" for value in sentinels)
