"""One reader for each kind of column. Each value that it returns depends on its cell alone.

Exported code carries the source of those that it uses, so they need only NumPy and pandas, and
raise plain ValueError.
"""

from collections.abc import Callable
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

Reader = Callable[[pd.Series], np.ndarray]

#: What people and programs write in a cell that has no value.
MISSING = ("", "?", "na", "n/a", "nan", "null", "#n/a", "<na>")
UNIT = r"[A-Za-zμ°][A-Za-z/]{0,7}"
MONEY = r"(?:\b(?:US|R|A|C|NZ|HK))?[$€£¥₹]|(?<![A-Za-z])(?:USD|EUR|GBP|CHF|INR|Rs|kr)(?![a-z])\.?"
#: A unit after a number, such as m2, km/h or sq. ft., but not the exponent of 1e2.
SUFFIX = r"(?<=\d) *(?![eE]\d)((?:[^\W\d_]|[°/])(?:[^\W\d_]|[°/. ]){0,14}[23]?) *$"
SCALES = {
    **dict.fromkeys(["k", "K", "thousand"], 10**3),
    **dict.fromkeys(["m", "M", "mn", "MM", "mio", "million"], 10**6),
    **dict.fromkeys(["b", "B", "bn", "billion"], 10**9),
    **dict.fromkeys(["T", "trillion"], 10**12),
}
FEET = r"^(\d) ?(?:['’′]|ft\.?|feet)[- ]?(\d\d?(?:\.\d+)?)? ?(?:[\"”]|['’′]{2}|in\.?|inches)?$"
CLOCK = (
    r"^(?:(?P<days>\d+) days?,? )?(?P<first>\d{1,3}):(?P<second>[0-5]\d(?:\.\d+)?)"
    r"(?::(?P<third>[0-5]\d(?:\.\d+)?))?(?: ?(?P<half>[AaPp])\.?[Mm]\.?)?$"
)
#: With a year of four digits that comes first, or a month by name, nothing can be swapped.
WRITTEN_DATE = (
    r"(?i)\d{4}[-/.]\d\d?[-/.]\d\d?(?:$|[T ]\d)|(?=.{0,40}(?<!\d)(?:1[6-9]|2\d|99)\d\d\b)"
    r"(?:[a-z]{3,9},? )?[\d ,./-]{0,8}(?:(?:st|nd|rd|th) (?:of )?)?"
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)


def read_columns(X: Any, readers: dict[Any, Reader]) -> pd.DataFrame:
    """Return the named columns, each parsed by its reader, and renamed 0, 1, 2, …."""
    table = pd.DataFrame(X.to_dict() if hasattr(X, "get_columns") else X)  # Polars, or any other
    if missing := [name for name in readers if name not in table]:
        raise ValueError(f"X lacks the columns {missing}. Add them, with gaps where unknown.")
    return pd.DataFrame(dict(enumerate(read(table[name]) for name, read in readers.items())))


def read_category(column: pd.Series, fold: Callable[[str], str] = str.casefold) -> np.ndarray:
    """Return trimmed, case-folded text, or "(missing)". `fold=str` keeps the case."""
    text = column.astype(str).fillna("").str.normalize("NFKC").map(lambda s: " ".join(s.split()))
    return np.where(column.isna() | text.map(str.lower).isin(MISSING), "(missing)", text.map(fold))


def read_numbered_category(
    column: pd.Series, fold: Callable[[str], str] = str.casefold
) -> np.ndarray:
    """Return categories in which 7, 7.0 and "007" are equal, as read_csv may give any of them."""
    levels = read_category(column, fold)
    numbers = pd.to_numeric(levels, errors="coerce") + 0.0
    return np.where(np.isfinite(numbers), [f"{number:.15g}" for number in numbers.tolist()], levels)


def read_code(column: pd.Series) -> np.ndarray:
    """Return codes such as "EU" unchanged but trimmed. "NA" is a code, not a missing value."""
    return np.where(column.isna(), "(missing)", column.astype(str).str.strip())


def read_text(column: pd.Series) -> pd.Series:
    """Return trimmed text, with "" for missing values."""
    text = pd.Series(read_category(column, fold=str), dtype=object)
    return text.mask(text == "(missing)", "")


def read_number(column: pd.Series) -> np.ndarray:
    """Return floats, with NaN for missing values. Any other text raises ValueError."""
    missing = column.isna() if column.dtype.kind in "biuf" else read_category(column) == "(missing)"
    try:
        return np.where(missing, np.nan, column).astype(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {column.name!r} must hold numbers or gaps: {error}") from None


def read_amount(column: pd.Series, marks: str = ",.", unit: bool = False) -> np.ndarray:
    """Parse amounts such as "$1,200", or give NaN. `marks` are the thousands and decimal marks."""
    text = read_text(column)
    digits = text.str.replace(UNIT + "$", "", regex=True) if unit else text
    digits = digits.str.replace(r"^[$€£¥₹] ?-$|^- ?[$€£¥₹]$", "0", regex=True)  # as accountants do
    digits = digits.str.replace(r"^[<>≤≥~]=?|[\s$€£¥₹%'’]", "", regex=True).str.replace("−", "-")
    digits = digits.str.replace(r"^\((.*)\)$", r"-\1", regex=True)
    thousands, decimal = marks[0], marks[1]
    grouped = digits.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}([{thousands}]\d{{3}})+([{decimal}]\d*)?")
    digits = digits.where(~grouped, digits.str.replace(thousands, ""))
    return pd.to_numeric(digits.str.replace(decimal, "."), errors="coerce").to_numpy(dtype=float)


def read_decimal_comma(column: pd.Series, grouped: bool = False) -> np.ndarray:
    """Parse amounts such as "12,5". The point in "12.125" marks thousands only if `grouped`."""
    if grouped:
        has_point = np.array([isinstance(cell, Number) for cell in column], dtype=bool)
    else:
        has_point = np.array([str(c).count(".") == 1 and "," not in str(c) for c in column], bool)
    numbers = read_amount(column, marks=".,").copy()
    numbers[has_point] = read_amount(column[has_point])
    return numbers


def read_duration(column: pd.Series) -> np.ndarray:
    """Return durations in days."""
    if column.dtype.kind != "m":
        column = pd.Series(np.where(read_text(column) == "", None, column.astype(object)))
    return (pd.to_timedelta(column) / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan)


def read_duration_with_unit(column: pd.Series) -> np.ndarray:
    """Return durations in days, or NaN. A bare number is NaN: pandas would read nanoseconds."""
    if column.dtype.kind != "m":
        has_unit = read_text(column).str.contains("[A-Za-z:]")
        column = pd.Series(np.where(has_unit, column.astype(object), None), dtype=object)
    days = pd.to_timedelta(column, errors="coerce") / pd.Timedelta(days=1)
    return days.to_numpy(float, na_value=np.nan)


def read_datetime(column: pd.Series, **options: Any) -> np.ndarray:
    """Return days since 1970, parsed by pandas.to_datetime with these options."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    dates = pd.to_datetime(column, utc=True, **options).dt.tz_localize(None)
    return (dates.to_numpy("datetime64[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "D")


def parse_dates(text: pd.Series, form: str) -> np.ndarray:
    # Parsed together, pandas 2 gives a time without a zone the zone of the one before it.
    zoned = np.array(["+" in cell or "-" in cell[11:] for cell in text.tolist()], dtype=bool)
    days = np.empty(len(text))
    for part in zoned, ~zoned:
        days[part] = read_datetime(text[part], format=form, errors="coerce")
    return days


def read_formatted_date(column: pd.Series, form: str) -> np.ndarray:
    """Return days since 1970 for datetimes and text in this format or ISO 8601; else NaN."""
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return read_datetime(column)
    text = read_text(column)
    days = parse_dates(text, form)
    rest = text[np.isnan(days)]
    iso = rest.where(rest.str.match(r"\d{4}[-/]\d"), "")
    days[np.isnan(days)] = parse_dates(iso, "ISO8601")
    return days


def read_date(column: pd.Series, strict: bool = True) -> np.ndarray:
    """Return days since 1970. Ambiguous dates raise; other text raises if `strict`, or is NaN."""
    days = read_formatted_date(column, "ISO8601")
    unread = np.flatnonzero(np.isnan(days))
    text = read_text(column.iloc[unread])
    # Without a year, the parser would take today's.
    dated = text.where(text.str.contains(r"\d{4}|\d[-/. ]\w+[-/. ]\d"), "")
    one, other = (
        read_datetime(dated, format="mixed", dayfirst=first, errors="coerce")
        for first in (False, True)
    )
    faults = {"could have its day or its month first": abs(one - other) > 0}
    if strict:
        faults["is not a date"] = np.isnan(one) & (text != "")
    for fault, found in faults.items():
        if found.any():
            raise ValueError(
                f"Column {column.name!r} holds {text[found].iloc[0]!r}, which {fault}. "
                "Write dates as 2021-04-03, or convert them with pandas.to_datetime."
            )
    days[unread] = one
    return days


def read_written_date(column: pd.Series) -> np.ndarray:
    """Parse dates with the year first or the month by name, ignoring zone names; else NaN."""
    text = read_text(column).str.replace(r"^(\d{4})[./](\d\d?)[./]", r"\1-\2-", regex=True)
    text = text.str.replace(r"(:\d\d(\.\d+)?( ?[AP]M)?) [A-Z]{3,4}\b", r"\1", regex=True)
    return parse_dates(text.where(text.str.match(WRITTEN_DATE), ""), "mixed")


def read_numeric_date(column: pd.Series) -> np.ndarray:
    """Parse years, dates such as 20210403, and Unix seconds or milliseconds as days; else NaN."""
    numbers = read_amount(column)
    digits = np.where((numbers >= 1e3) & (numbers < 1e4), numbers // 1 * 1e4 + 101, numbers)
    days = parse_dates(pd.Series([f"{n:.0f}" for n in digits], dtype=object), "%Y%m%d")
    days = np.where(digits >= 1e7, days + numbers % 1 * 365, np.nan)
    seconds = np.where(numbers >= 1e11, numbers / 1e3, numbers)
    return np.where((seconds >= 1e8) & (seconds < 1e10), seconds / 86_400, days)


def read_time(column: pd.Series, from_minutes: bool = False) -> np.ndarray:
    """Parse 12:30 and 12:30:00 as 12.5, or give NaN. With `from_minutes`, 12:30 is 0:12:30."""
    parts = read_text(column).str.extract(CLOCK)
    days, first, second, third = (parts[name].astype(float) for name in parts.columns[:4])
    half = parts["half"].map({"a": 0, "A": 0, "p": 12, "P": 12}).astype(float)
    hours = (first % 12 + half).fillna(first) + second / 60 + third.fillna(0) / 3600
    hours = hours.mask(third.isna() & from_minutes, hours / 60)
    return (24 * days.fillna(0) + hours).to_numpy()


def read_feet(column: pd.Series) -> np.ndarray:
    """Parse heights such as 6'4" as inches, or give NaN."""
    parts = read_text(column).str.extract(FEET).astype(float)
    inches = parts[1].fillna(0)
    return (12 * parts[0] + inches.where(inches < 12)).to_numpy()


def split_unit(text: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Return each cell without its currency and unit, and the unit in a normalised spelling."""
    bare = text.where(~text.str.contains(r"\d"), text.str.replace(MONEY, "", regex=True))
    units = bare.str.extract(SUFFIX)[0].fillna("").astype(object).str.strip(". ")
    units = units.where(units.str.fullmatch(r".|[mM][A-Za-z]"), units.str.lower())  # mW is not MW
    digits = bare.str.replace(SUFFIX, "", regex=True)
    digits = digits.mask(digits.str.contains(r"\d,\d\d,\d{3}"), digits.str.replace(",", ""))  # lakh
    # A space or an apostrophe can part thousands only: 6'4 is not 64.
    parted = digits.str.contains(r"\d[ '’]+(?!\d{3}(?!\d))\d|\d{4}[ '’]\d|\d['’]$")
    return digits.mask(parted, ""), units.str.replace(r"(?<=[a-z]{2})s$", "", regex=True)


def read_quantity(column: pd.Series, read: Reader, units: dict[str, float]) -> np.ndarray:
    """Parse the digits with `read`, times their unit's factor in `units`; NaN for other units."""
    digits, found = split_unit(read_text(column))
    is_text = np.array([isinstance(cell, str) for cell in column], dtype=bool)
    numbers = read(pd.Series(np.where(is_text, digits, column.astype(object)), dtype=object))
    worth = found.map({"": 1, **units}).to_numpy(dtype=float)
    # In binary, 4.1 million is not quite whole.
    return np.where(worth == 1, numbers, np.round(numbers * worth, 3))


def find_signs(column: pd.Series) -> pd.Series:
    """Return each cell's currency symbols, percent signs and colons, joined as one string."""
    return read_text(column).str.findall(f"{MONEY}|[%:]").str.join("")


def read_with_signs(column: pd.Series, read: Reader, signs: list[str]) -> np.ndarray:
    """Apply `read`, with NaN for cells whose signs (see `find_signs`) are not among `signs`."""
    return np.where(find_signs(column).isin(["", *signs]), read(column), np.nan)


def read_or_refuse(column: pd.Series, read: Reader, missing: list[str]) -> np.ndarray:
    """Apply `read`, and raise on a cell that it cannot parse, unless blank or in `missing`."""
    values = read(column)
    unread = column[np.isnan(values)].astype(object)
    refused = unread[~pd.Series(read_category(unread)).isin(["(missing)", *missing]).to_numpy()]
    if len(refused):
        raise ValueError(
            f"Column {column.name!r} holds {refused.iloc[0]!r}, which is not written as in the "
            "training table. Convert it to that unit and format, or leave the cell empty."
        )
    return values


def read_without(column: pd.Series, read: Reader, gaps: list[float]) -> np.ndarray:
    """Apply `read`, and replace the sentinel values in `gaps` with NaN."""
    values = read(column)
    return np.where(np.isin(values, gaps), np.nan, values)
