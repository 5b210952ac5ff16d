"""From the table as it was given to columns that a model can take.

This is the first step of every pipeline, and it learns nothing from the rows. Pickled pipelines
name `clean` and hold the names of READERS, so a new meaning needs a new name.
"""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from bvwidget.core.data import readers
from bvwidget.core.data.readers import Reader, read_columns

#: Besides these, "date " and a format names a reader of dates in that format.
READERS: dict[str, Reader] = {
    "number": readers.read_number,
    "plain text number": readers.read_number,
    "text number": readers.read_amount,
    "number and unit": partial(readers.read_amount, unit=True),
    "decimal comma": partial(readers.read_amount, marks=".,"),
    "number with comma": readers.read_decimal_comma,
    "grouped number with comma": partial(readers.read_decimal_comma, grouped=True),
    "category": readers.read_category,
    "cased category": partial(readers.read_category, fold=str),
    "numbered category": readers.read_numbered_category,
    "cased numbered category": partial(readers.read_numbered_category, fold=str),
    "code category": readers.read_code,
    "feet and inches": readers.read_feet,
    "time": readers.read_time,
    "time from minutes": partial(readers.read_time, from_minutes=True),
    "duration": readers.read_duration,
    "duration with unit": readers.read_duration_with_unit,
    "date": readers.read_datetime,
    "date in any form": readers.read_date,
    "date in any form, or gap": partial(readers.read_date, strict=False),
    "date as written": readers.read_written_date,
    "date from number": readers.read_numeric_date,
}
#: Readers that build on another, by the name of their argument.
EXTENSIONS: dict[str, Callable[..., np.ndarray]] = {
    "units": readers.read_quantity,
    "gaps": readers.read_without,
    "signs": readers.read_with_signs,
    "missing": readers.read_or_refuse,
}


def extended(how: str, extension: str, argument: Any) -> str:
    """Return the name of the reader that wraps `how` in one of EXTENSIONS."""
    written = json.dumps(argument).replace("|", r"\u007c")  # a bar parts the extensions
    return f"{how} | {extension} {written}"


def reader(how: str) -> Reader:
    inner, _, outer = how.rpartition(" | ")
    if inner:
        extension, _, argument = outer.partition(" ")
        arguments = {"read": reader(inner), extension: json.loads(argument)}
        return partial(EXTENSIONS[extension], **arguments)
    return READERS.get(how) or partial(readers.read_formatted_date, form=how.removeprefix("date "))


def as_frame(X: Any) -> pd.DataFrame:
    """Any table as a pandas DataFrame. Columns without names are numbered from 0."""
    if isinstance(X, pd.DataFrame):
        return X
    if isinstance(X, pd.Series):
        return X.to_frame(0 if X.name is None else X.name)
    if hasattr(X, "get_columns"):  # Polars
        odd = ("List", "Array", "Struct", "Int128", "UInt128")  # types that NumPy lacks
        return pd.DataFrame(
            {
                c.name: c.to_list() if str(c.dtype).startswith(odd) else c.to_numpy()
                for c in X.get_columns()
            }
        )
    if hasattr(X, "to_frame"):  # a Polars Series
        return as_frame(X.to_frame())
    if hasattr(X, "column_names"):  # Arrow
        return X.to_pandas()
    if hasattr(X, "toarray"):  # SciPy sparse
        X = X.toarray()
    return pd.DataFrame(X if isinstance(X, list | tuple | dict) else np.asarray(X), copy=False)


def distinct_cells(column: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Return a code for each row, and the distinct cells. Code −1, the last cell, is missing."""
    untyped = column.dtype.type in (np.object_, list, dict)
    if untyped and infer_dtype(column, skipna=True) != "string":
        # Its cells may be unhashable, equal though written differently (1, True), or the reverse.
        column = column.astype(object)
        written = pd.factorize(column.astype(str))[0]
        is_text = np.array([isinstance(cell, str) for cell in column], dtype=bool)
        codes = pd.factorize(np.where(column.isna(), np.nan, 2 * written + is_text))[0]
        rows = np.zeros(codes.max(initial=-1) + 2, dtype=np.intp)
        rows[codes] = np.arange(len(codes))
        cells = column.to_numpy()[rows[:-1]]
    else:
        codes, found = pd.factorize(column)
        cells = found.astype(object).to_numpy()
    return codes, pd.Series(np.append(cells, np.array([None])), dtype=object, name=column.name)


def read_column(column: pd.Series, how: str) -> np.ndarray:
    """A column as float64 or, for categories, as text. Each distinct text is read only once."""
    is_typed = column.dtype.kind in "biufmM" or isinstance(column.dtype, pd.PeriodDtype)
    if is_typed and not how.endswith("category"):
        return reader(how)(column)
    codes, cells = distinct_cells(column)
    return reader(how)(cells)[codes]


def clean(X: Any, columns: dict[Any, str]) -> Any:
    """Return the named columns of X, each parsed by the reader that `columns` names for it."""
    frame = as_frame(X)
    by_name: dict[Any, Reader] = {n: partial(read_column, how=how) for n, how in columns.items()}
    if set(columns.values()) != {"number"} or not set(columns) <= set(frame):
        return read_columns(frame, by_name)
    frame = frame[list(columns)]
    if any(dtype.kind not in "biuf" for dtype in frame.dtypes):
        frame = read_columns(frame, by_name)
    return np.ascontiguousarray(frame.to_numpy(dtype=float, na_value=np.nan))


def calendar_codes(days: np.ndarray, unit: str) -> np.ndarray:
    """Return the "weekday" (Monday is 1), "month" or "hour" code of days since 1970; 0 for NaN."""
    seconds = np.rint(np.nan_to_num(days) * 86_400).astype(np.int64)
    if unit == "month":
        codes = seconds.astype("datetime64[s]").astype("datetime64[M]").astype(np.int64) % 12
    else:  # 1970 began on a Thursday
        codes = (seconds // 86_400 + 3) % 7 if unit == "weekday" else seconds // 3_600 % 24
    return np.where(np.isnan(days), 0, codes + 1)


def calendar_levels() -> np.ndarray:
    """Return the label of each calendar code, in the order that an encoder sorts them."""
    return np.array(["(missing)", *(f"{code:02}" for code in range(1, 25))], dtype=object)


def add_calendar(X: Any, dates: dict[Any, tuple[Reader, dict[str, str]]]) -> pd.DataFrame:
    """Return X with calendar columns. `dates` is {column: (reader, {new name: unit})}."""
    table = as_frame(X).copy(deep=False)
    for source, (read, units) in dates.items():
        days = read_columns(table, {source: read})[0].to_numpy()
        for name, unit in units.items():
            table[name] = calendar_levels()[calendar_codes(days, unit)]
    return table
