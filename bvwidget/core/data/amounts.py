"""Detecting numbers written as text, such as "$1,200" or "12 kg"."""

import numpy as np
import pandas as pd

from bvwidget.core.data.cells import FEW_VALUES, MIXED, MOSTLY, Cells, Reading
from bvwidget.core.data.cleaning import extended
from bvwidget.core.data.readers import FEET, MONEY, SCALES, read_amount, split_unit
from bvwidget.core.formatting import listing

_COMMA = "with a decimal comma"
_GROUPED = "with a decimal comma, so that '1.200' is twelve hundred"
_POINT = "with a decimal point, so that '1.200' is 1.2 (if it marks thousands, remove it)"
#: For the notes: how `read_amount` interprets the cells that match each pattern.
_CONVENTIONS = {
    r"[<>≤≥~]": "with each bound or estimate as its number",
    r"\(.*\)$": "with brackets as a minus sign",
    r"[$€£¥₹] ?-$|- ?[$€£¥₹]$": "with a dash as 0",
}
_AS_INCHES = "Feet and inches are read as inches: {}."
_THOUSANDS = r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?!\d)"
#: A column of at most this many values with a bound among them, such as 0, 1, 2, >2, is
#: categorical.
MOST_BANDS = 21
#: Cells in a second unit are treated as missing if they are at most this share of the rows.
MOST_STRAYS = 0.02


def are_codes(cells: Cells) -> bool:
    """Whether the cells are codes rather than amounts: some have a leading zero, as in 02139."""
    text = cells.text
    return bool(text.str.fullmatch(r"0\d+").any() and not text.str.contains(r"\d[.,]\d").any())


def amount_reading(cells: Cells) -> Reading | None:
    if not cells.mostly_match(r"[^\d]{0,6}\d"):
        return None
    if cells.mostly_match(FEET):
        return cells.accept("feet and inches", _AS_INCHES) or MIXED
    digits, units = split_unit(cells.text)
    by_point, by_comma = read_amount(digits), read_amount(digits, marks=".,")
    numbers = np.where(np.isnan(by_point), by_comma, by_point)
    is_number = ~np.isnan(numbers)
    if not cells.are_enough(is_number) or _are_bands(cells.text):
        return None
    units = units.where(is_number, "")
    money = cells.text[is_number].str.extract(f"({MONEY})")[0].dropna()
    if cells.are_few and (units.any() or money.nunique() > 1):
        return None
    is_percent = cells.text.str.contains("%").to_numpy()
    if money.nunique() > 1 or _differ_in_size(numbers, is_percent):
        return MIXED
    how, marks = _marks(digits[is_number], by_point[is_number], by_comma[is_number], len(money))
    if _are_scales(units[is_number], len(money)):
        worth = SCALES
    else:
        unit = _main_unit(cells, units)
        strays = cells.share(~units.isin([unit, ""]))
        if unit and (strays > MOST_STRAYS or _differ_in_size(numbers, units != "")):
            return MIXED
        worth = {unit: 1} if unit else {}
    used = {unit: worth[unit] for unit in sorted(set(units) & set(worth))}
    remark = _remark(cells.text[is_number], marks, used, cells.missing_words)
    return cells.accept(extended(how, "units", worth), remark) or MIXED


def _remark(text: pd.Series, marks: str, units: dict[str, int], missing: tuple[str, ...]) -> str:
    """Return a note listing the conversions that reading these cells as numbers makes."""
    signs = text.str.extract(f"({MONEY}|%)")[0].dropna().unique()
    dropped = [repr(sign) for sign in (*signs, *(unit for unit in units if units[unit] == 1))]
    separators = "[ '’]" if marks in (_COMMA, _GROUPED) else "[, '’]"
    if text.str.contains(rf"\d{separators}\d{{3}}").any():
        dropped.append("thousands separators")
    clauses = [
        "Text is read as numbers",
        f"without {' and '.join(dropped)}" if dropped else "",
        marks,
        *(f"with {unit!r} as {worth:,}" for unit, worth in units.items() if worth > 1),
        *(clause for pattern, clause in _CONVENTIONS.items() if text.str.match(pattern).any()),
        f"with a gap for {listing(missing, 5)}" if missing else "",
    ]
    return ", ".join(filter(None, clauses)) + ": {}."


def _are_bands(text: pd.Series) -> bool:
    """Whether the cells are bins such as <=60 and >60, not measurements with a detection limit."""
    bounds = text.str.match(r"[<>≤≥]")
    return bool(bounds.any() and (len(text) <= MOST_BANDS or bounds.mean() > 0.5))


def _marks(
    digits: pd.Series, by_point: np.ndarray, by_comma: np.ndarray, priced: int
) -> tuple[str, str]:
    """Return the reader for the cells' decimal and thousands marks, and a clause for the note."""
    grouped = digits.str.contains(_THOUSANDS).to_numpy() & (by_point != by_comma)
    # "1,200" is read as thousands, unless another cell shows that the comma is the decimal mark.
    if np.isnan(by_comma).sum() < np.isnan(by_point).sum():
        has_decimal_point = digits.str.contains(r"\.\d\d?$").any()
        if (grouped & ~np.isnan(by_comma)).any() and not has_decimal_point:
            return "grouped number with comma", _GROUPED
        return "number with comma", _COMMA
    whole = ~digits.str.contains(r"[.,]").to_numpy()
    if not (grouped.any() and (grouped | whole).all()):
        return "text number", ""
    # Every point has three digits after it. Beside 607, which has no decimals, 1.433 has none.
    dwarfed = abs(by_point[whole]).max(initial=0) > 10 * abs(by_point[grouped]).min()
    if dwarfed and (priced or grouped.sum() > FEW_VALUES):
        return "grouped number with comma", _GROUPED
    return "text number", _POINT


def _are_scales(units: pd.Series, priced: int) -> bool:
    """Whether suffixes are multipliers, as in 3k. Alone, m may be metres and K kelvins."""
    used = set(units) & set(SCALES)
    if not used:
        return False
    beside_plain = bool((units == "").any() and used & {"K", "M"})
    several = len({SCALES[unit] for unit in used}) > 1
    return bool(priced or beside_plain or several or used - {"K", "M", "m", "B", "b", "T"})


def _main_unit(cells: Cells, units: pd.Series) -> str:
    """Return the most common unit, or "" if too few rows have it."""
    if not units.any():
        return ""
    unit = units[units != ""].mode()[0]
    return unit if cells.share(units == unit) > 1 - MOSTLY else ""


def _differ_in_size(numbers: np.ndarray, marked: np.ndarray | pd.Series) -> bool:
    """Whether marked and unmarked cells differ over tenfold in median, as 12% and 0.12 do."""
    sizes, marked = abs(numbers), np.asarray(marked)
    one, other = sizes[marked & (sizes > 0)], sizes[~marked & (sizes > 0)]
    if min(len(one), len(other)) < 3:
        return False
    return bool(abs(np.log10(np.median(one) / np.median(other))) > 1)
