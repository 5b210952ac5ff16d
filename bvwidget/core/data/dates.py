"""Deciding whether text is dates or times, and in which form."""

from dataclasses import replace

import numpy as np

from bvwidget.core.data.cells import MIXED, Cells, Reading
from bvwidget.core.data.cleaning import reader
from bvwidget.core.data.readers import CLOCK, WRITTEN_DATE

AS_DAYS = "Dates are read as numbers of days: {}."
_EITHER_WAY = (
    "Dates are read as numbers of days, with the {} first. The other way round is possible too, "
    "and gives the same order: {{}}."
)
_AS_HOURS = "Times are read as numbers of their largest unit, so that '12:30' is 12.5: {}."
_ISO = r"\d{4}[-/]\d\d?([-/]\d\d?([T ][-+\d:., Z]*)?)?$"
_TIMES = "", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", " %H:%M %Z", " %H:%M:%S %Z"
_DAY_AND_MONTH = [
    (f"%d{mark}%m{mark}{year}{time}", f"%m{mark}%d{mark}{year}{time}")
    for mark in "/.-"
    for year in ("%Y", "%y")
    for time in _TIMES
]
_NAMED_MONTH = ["%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%d %B %Y", "%B %d, %Y"]
#: Years that stand for "never". pandas 2 cannot read them, however many there are.
_NEVER = r"\b(?:9999|2999|000[01])\b"


def date_reading(cells: Cells) -> Reading | None:
    found = _iso(cells) or one_format(cells)
    if found and found.ambiguous:
        return _in_one_order(cells, found.how) or found
    if (found is None or found.odd) and cells.mostly_match(WRITTEN_DATE):
        written = _accept(cells, "date as written")
        if written and (found is None or len(written.odd) < len(found.odd)):
            return written
    return found


def _accept(cells: Cells, how: str) -> Reading | None:
    return cells.accept(how, AS_DAYS, excused=_NEVER)


def _iso(cells: Cells) -> Reading | None:
    if not cells.mostly_match(_ISO):
        return None
    try:
        return _accept(cells, "date in any form, or gap")
    except ValueError:  # some could be read two ways, and become missing
        return _accept(cells, "date ISO8601")


def one_format(cells: Cells) -> Reading | None:
    """Return the reading of dates that share one day-first or month-first format, or None."""
    if cells.mostly_match(r"\d\d?[-/.]\d\d?[-/.]\d\d"):
        for formats in _DAY_AND_MONTH:
            found = [r for f in formats if (r := _accept(cells, f"date {f}"))]
            if len(found) == 2 and len(found[0].odd) == len(found[1].odd):
                return replace(found[0], odd=(), ambiguous=True, remark="")
            if found:
                return min(found, key=lambda reading: len(reading.odd))
    if cells.mostly_match(r"(\d\d?[- ][A-Za-z]{3,9}[- ]|[A-Za-z]{3,9} \d\d?, )\d\d"):
        return next(filter(None, (_accept(cells, f"date {f}") for f in _NAMED_MONTH)), None)
    return None


def _in_one_order(cells: Cells, day_first: str) -> Reading | None:
    """Return the more regular of day first and month first, if both sort the dates alike."""
    hows = {"day": day_first, "month": day_first.replace("%m", "%d").replace("%d", "%m", 1)}
    days = {first: reader(how)(cells.text) for first, how in hows.items()}
    one, other = (np.unique(found, return_inverse=True)[1] for found in days.values())
    if not np.array_equal(one, other):
        return None
    first = min(days, key=lambda first: _irregularity(days[first]))
    return cells.accept(hows[first], _EITHER_WAY.format(first), excused=_NEVER)


def _irregularity(days: np.ndarray) -> float:
    """Return the spread of the steps between dates, or −1 if the dates stand for whole months."""
    days = np.unique(days[~np.isnan(days)])
    dates = (days * 86_400).astype("datetime64[s]")
    if (dates == dates.astype("datetime64[M]")).all():
        return -1
    return float(np.log(np.diff(days)).std()) if len(days) > 1 else 0


def time_reading(cells: Cells) -> Reading | None:
    """Return the reading of times or durations, or None. A few, such as 4:3, stay categories."""
    if cells.are_few or not cells.mostly_match(CLOCK):
        return None
    parts = cells.text.str.extract(CLOCK).dropna(subset="first")
    short = parts[parts["third"].isna()]
    if len(short) in (0, len(parts)) or parts["half"].notna().any():
        return cells.accept("time", _AS_HOURS)
    # Beside 1:02:10, the cell 59:30 is minutes and seconds, but 12:27 could be either.
    if 24 <= short["first"].astype(float).max() < 60:
        return cells.accept("time from minutes", "Times are read as numbers of hours: {}.")
    return MIXED
