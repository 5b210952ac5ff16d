"""Deciding how to read a column that is not plain numbers. cleaning.py does the reading."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from bvwidget.core.data.cleaning import GAPS, UNIT, as_text, read_text

#: Among many different numbers, these are gaps too. Elsewhere they can be real categories.
NUMBER_GAPS = (*GAPS, "none", "missing", "unknown", "-", "--", "—", ".", "..", "n.a.", "#div/0!")
#: Text is read as numbers or dates if this share of its cells is, and they are not just a few.
MOSTLY, FEW_VALUES = 0.8, 12
#: This many distinct cells are enough to judge a column by.
JUDGED = 2_000
_DAY_AND_MONTH = [
    (f"%d{mark}%m{mark}{year}{time}", f"%m{mark}%d{mark}{year}{time}")
    for mark in "/.-"
    for year in ("%Y", "%y")
    for time in ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
]
_NAMED_MONTH = ["%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%d %B %Y", "%B %d, %Y"]


@dataclass(frozen=True)
class Reading:
    #: An argument of cleaning.read_column.
    how: str
    #: Cells that are neither gaps nor readable that way, and so become gaps.
    odd: tuple[str, ...] = ()
    #: Whether the day and the month could be either way round.
    ambiguous: bool = False


def choose_reading(column: pd.Series) -> Reading:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _category(as_text(column)[1])
    held = infer_dtype(column, skipna=True)
    if held in ("integer", "floating", "mixed-integer-float", "decimal"):
        # Cells that we have not looked at may hold text.
        return Reading("text number" if column.dtype == object else "number")
    if held in ("datetime64", "datetime", "date", "period"):
        return Reading("date")
    if held in ("timedelta64", "timedelta"):
        return Reading("duration")
    codes, text = as_text(column)
    counts = np.bincount(codes % len(text), minlength=len(text))
    gaps = NUMBER_GAPS if len(text) > FEW_VALUES else (*GAPS, ".")
    filled = ~text.str.lower().isin(gaps).to_numpy() & (counts > 0)
    cells, counts = text[filled][:JUDGED], counts[filled][:JUDGED]
    if len(cells) and held != "boolean":
        found = _numbers(cells, counts) or _dates(cells, counts)
        if found:
            return found
    return _category(text)


def _accept(how: str, cells: pd.Series, counts: np.ndarray) -> Reading | None:
    read = ~np.isnan(read_text(cells, how))
    if read.all() or (read.sum() > FEW_VALUES and counts[read].sum() >= MOSTLY * counts.sum()):
        return Reading(how, tuple(cells[~read]))
    return None


def _numbers(cells: pd.Series, counts: np.ndarray) -> Reading | None:
    units = cells.str.extract(rf"\d\s*({UNIT})$")[0]
    if len(cells) > FEW_VALUES and units.nunique() == 1 and units.notna().mean() > 0.5:
        return _accept("number and unit", cells, counts)
    # "1,200" is read as thousands, unless another cell shows that the comma is the decimal mark.
    by_point, by_comma = (
        np.isnan(read_text(cells, how)) for how in ("text number", "decimal comma")
    )
    return _accept(
        "decimal comma" if by_comma.sum() < by_point.sum() else "text number", cells, counts
    )


def _dates(cells: pd.Series, counts: np.ndarray) -> Reading | None:
    if cells.str.match(r"\d{4}[-/]\d\d?([-/]\d\d?([T ].*)?)?$").mean() > 0.5:
        return _accept("date ISO8601", cells, counts)
    if cells.str.match(r"\d\d?[-/.]\d\d?[-/.]\d\d").mean() > 0.5:
        for formats in _DAY_AND_MONTH:
            found = [r for f in formats if (r := _accept(f"date {f}", cells, counts))]
            if len(found) == 2 and len(found[0].odd) == len(found[1].odd):
                return Reading(found[0].how, ambiguous=True)
            if found:
                return min(found, key=lambda reading: len(reading.odd))
    if cells.str.match(r"(\d\d?[- ][A-Za-z]{3,9}[- ]|[A-Za-z]{3,9} \d\d?, )\d\d").mean() > 0.5:
        return next(filter(None, (_accept(f"date {f}", cells, counts) for f in _NAMED_MONTH)), None)
    return None


def _category(text: pd.Series) -> Reading:
    """Case is ignored, except where it is the meaning: genotypes (AA, Aa, aa) or letters."""
    spellings = set(text) - {""}
    folded = {spelling.casefold() for spelling in spellings}
    codes = len(folded) == 1 or (len(folded) > 4 and max(map(len, folded)) == 1)
    meaningful = codes and len(folded) < len(spellings) and max(map(len, folded)) <= 2
    return Reading("cased category" if meaningful else "category")


def spellings(text: pd.Series, how: str) -> list[list[str]]:
    """Each set of cells that are written differently but read as one category."""
    groups: dict[str, list[str]] = {}
    for cell, level in zip(text, read_text(text, how), strict=True):
        groups.setdefault(level, []).append(cell)
    return [cells for level, cells in groups.items() if len(cells) > 1 and level != "(missing)"]
