"""Deciding how to read a column that is not plain numbers. readers.py does the reading."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from bvwidget.core.data.amounts import amount_reading, are_codes
from bvwidget.core.data.cells import FEW_VALUES, Cells, Reading
from bvwidget.core.data.cleaning import distinct_cells, extended, read_column, reader
from bvwidget.core.data.dates import AS_DAYS, date_reading, time_reading
from bvwidget.core.data.readers import MISSING, find_signs, read_category, read_code, read_text

#: Among many different numbers, these words mean "missing" too. Elsewhere they can be real
#: categories.
_NO_NUMBER = "none", "missing", "unknown", "-", "--", "—", ".", "..", "n.a.", "#div/0!"
#: A column's reader is chosen from at most this many distinct cells.
JUDGED = 2_000
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?")

#: A function that chooses the reading of text with digits in it, or None for categories.
Rule = Callable[[Cells], Reading | None]


def as_any_number(cells: Cells) -> Reading | None:
    return time_reading(cells) or date_reading(cells) or amount_reading(cells)


def unless_codes(cells: Cells) -> Reading | None:
    return None if are_codes(cells) else as_any_number(cells)


def choose_reading(column: pd.Series, rule: Rule = unless_codes) -> Reading:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return category_reading(read_text(distinct_cells(column)[1]))
    held = infer_dtype(column, skipna=True)
    if held in ("integer", "floating", "mixed-integer-float", "decimal"):
        # Cells that we have not looked at may hold text.
        return Reading("text number" if column.dtype == object else "number")
    if held in ("datetime64", "datetime", "date", "period"):
        return Reading("date in any form", remark=AS_DAYS)
    if held in ("timedelta64", "timedelta"):
        return Reading("duration with unit")
    codes, distinct = distinct_cells(column)
    # From all over the column, since a sorted one keeps its telling cells together.
    judged = np.linspace(0, len(distinct) - 1, min(len(distinct), JUDGED)).round().astype(int)
    text = read_text(distinct.iloc[judged])
    counts = np.bincount(codes % len(distinct), minlength=len(distinct))[judged]
    missing_words = MISSING + (_NO_NUMBER if len(text) > FEW_VALUES else (".",))
    filled = ~text.str.lower().isin(missing_words).to_numpy() & (counts > 0)
    if not any(map(_DIGIT.search, text[filled])):
        return category_reading(text)
    words = set(read_code(distinct.iloc[judged[~filled & (counts > 0)]])) - {"", "(missing)"}
    cells = Cells(text[filled].reset_index(drop=True), counts[filled], tuple(sorted(words)))
    found = rule(cells)
    if found and found.is_mixed:
        return replace(found, how=category_reading(text).how)
    return found or category_reading(text)


def read_strictly(column: pd.Series, reading: Reading) -> tuple[str, np.ndarray]:
    """Return the name of the reader for new rows, and the values of a column of numbers or dates.

    That reader takes every cell of this column. It refuses any other cell that it cannot read, or
    that has a currency, a percent sign or a number of colons that no cell here has.
    """
    how = reading.how
    if how == "number":
        return how, read_column(column, how)
    if how in ("text number", extended("text number", "units", {})) and not reading.odd:
        with suppress(ValueError):
            return "plain text number", read_column(column, "plain text number")
    if how.startswith("date in any form"):
        with suppress(ValueError):
            return "date in any form", read_column(column, "date in any form")
    try:
        values = read_column(column, how)
    except ValueError:  # some dates could be read two ways, and become missing
        how = "date ISO8601"
        values = read_column(column, how)
    is_read = ~np.isnan(values)
    if not how.startswith(("date", "duration")):
        signs = set(find_signs(distinct_cells(column[is_read])[1])) - {""}
        how = extended(how, "signs", sorted(signs))
    missing = set(read_category(distinct_cells(column[~is_read])[1])) - {"(missing)"}
    return extended(how, "missing", sorted(missing)), values


def category_reading(text: pd.Series) -> Reading:
    """Return the reading as categories. Case is kept only for genotypes (AA, Aa) and letters."""
    spellings = set(text) - {""}
    folded = {spelling.casefold() for spelling in spellings}
    codes = len(folded) == 1 or (len(folded) > 4 and max(map(len, folded)) == 1)
    meaningful = codes and len(folded) < len(spellings) and max(map(len, folded)) <= 2
    how = "numbered category" if _is_numbered(folded) else "category"
    return Reading(f"cased {how}" if meaningful else how)


def _is_numbered(levels: set[str]) -> bool:
    """Whether some levels are numbers, and no two are the same number, as 1.1 and 1.10 are."""
    written = list({level.removesuffix(".0") for level in levels if _NUMBER.fullmatch(level)})
    if not written:
        return False
    return len(set(reader("numbered category")(pd.Series(written, dtype=object)))) == len(written)


def spellings(cells: pd.Series, how: str) -> list[list[str]]:
    """Return each group of cells that are written differently but read as one category."""
    groups: dict[str, list[str]] = {}
    for cell, level in zip(cells, reader(how)(cells), strict=True):
        groups.setdefault(level, []).append(cell)
    return [cells for level, cells in groups.items() if len(cells) > 1 and level != "(missing)"]
