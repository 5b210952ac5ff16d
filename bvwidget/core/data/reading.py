"""Deciding how to read a column that is not plain numbers. readers.py does the reading."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from bvwidget.core.data.cleaning import distinct_cells, reader
from bvwidget.core.data.readers import GAPS, UNIT, read_amount, read_text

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
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?")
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
        return category_reading(read_text(distinct_cells(column)[1]))
    held = infer_dtype(column, skipna=True)
    if held in ("integer", "floating", "mixed-integer-float", "decimal"):
        # Cells that we have not looked at may hold text.
        return Reading("text number" if column.dtype == object else "number")
    if held in ("datetime64", "datetime", "date", "period"):
        return Reading("date in any form")
    if held in ("timedelta64", "timedelta"):
        return Reading("duration")
    codes, distinct = distinct_cells(column)
    text = read_text(distinct[: 2 * JUDGED])  # some are gaps
    counts = np.bincount(codes % len(distinct), minlength=len(distinct))[: len(text)]
    gaps = NUMBER_GAPS if len(text) > FEW_VALUES else (*GAPS, ".")
    filled = ~text.str.lower().isin(gaps).to_numpy() & (counts > 0)
    cells, counts = text[filled][:JUDGED], counts[filled][:JUDGED]
    if any(map(_DIGIT.search, cells)):
        found = _numbers(cells, counts) or _dates(cells, counts)
        if found:
            return found
    return category_reading(text)


def _accept(how: str, cells: pd.Series, counts: np.ndarray) -> Reading | None:
    read = ~np.isnan(reader(how)(cells))
    if read.all() or (read.sum() > FEW_VALUES and counts[read].sum() >= MOSTLY * counts.sum()):
        return Reading(how, tuple(cells[~read]))
    return None


def _numbers(cells: pd.Series, counts: np.ndarray) -> Reading | None:
    units = cells.str.extract(rf"\d\s*({UNIT})$")[0]
    if len(cells) > FEW_VALUES and units.nunique() == 1 and units.notna().mean() > 0.5:
        return _accept("number and unit", cells, counts)
    # "1,200" is read as thousands, unless another cell shows that the comma is the decimal mark.
    by_point, by_comma = read_amount(cells), read_amount(cells, marks=".,")
    if np.isnan(by_comma).sum() >= np.isnan(by_point).sum():
        return _accept("text number", cells, counts)
    has_groups = cells[~np.isnan(by_comma)].str.contains(r"[1-9]\d{0,2}\.\d{3}(?!\d)")
    grouped = (has_groups & (by_comma != by_point)[~np.isnan(by_comma)]).any()
    return _accept("grouped number with comma" if grouped else "number with comma", cells, counts)


def _dates(cells: pd.Series, counts: np.ndarray) -> Reading | None:
    if cells.str.match(r"\d{4}[-/]\d\d?([-/]\d\d?([T ].*)?)?$").mean() > 0.5:
        try:
            return _accept("date in any form, or gap", cells, counts)
        except ValueError:  # some could be read two ways, and count as gaps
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


def category_reading(text: pd.Series) -> Reading:
    """Case is ignored, except where it is the meaning: genotypes (AA, Aa, aa) or letters."""
    spellings = set(text) - {""}
    folded = {spelling.casefold() for spelling in spellings}
    codes = len(folded) == 1 or (len(folded) > 4 and max(map(len, folded)) == 1)
    meaningful = codes and len(folded) < len(spellings) and max(map(len, folded)) <= 2
    how = "numbered category" if _is_numbered(folded) else "category"
    return Reading(f"cased {how}" if meaningful else how)


def _is_numbered(levels: set[str]) -> bool:
    """Whether some look like numbers, and no two like the same one, as versions 1.1 and 1.10 do."""
    written = list({level.removesuffix(".0") for level in levels if _NUMBER.fullmatch(level)})
    if not written:
        return False
    return len(set(reader("numbered category")(pd.Series(written, dtype=object)))) == len(written)


def spellings(cells: pd.Series, how: str) -> list[list[str]]:
    """Each set of cells that are written differently but read as one category."""
    groups: dict[str, list[str]] = {}
    for cell, level in zip(cells, reader(how)(cells), strict=True):
        groups.setdefault(level, []).append(cell)
    return [cells for level, cells in groups.items() if len(cells) > 1 and level != "(missing)"]
