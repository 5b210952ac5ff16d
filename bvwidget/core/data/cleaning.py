"""From the table as it was given to columns that a model can take.

This is the first step of every pipeline. It learns nothing from the rows, and it needs only
NumPy and pandas, so that exported code can carry its source.
"""

import unicodedata
from typing import Any

import numpy as np
import pandas as pd

#: What people and programs write in a cell that has no value.
GAPS = ("", "?", "na", "n/a", "nan", "null", "#n/a", "<na>")
UNIT = r"[A-Za-zμ°][A-Za-z/]{0,7}"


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


def as_text(column: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """A code for each row, and the trimmed text of each code. The last one is for gaps."""
    if column.dtype.type in (np.object_, list, dict):  # its cells may be of any type
        column = column.astype(object).astype(str).where(column.notna())
    codes, distinct = pd.factorize(column)
    text = [" ".join(unicodedata.normalize("NFKC", str(cell)).split()) for cell in distinct]
    return codes, pd.Series([*text, ""], dtype=object)


def read_column(column: pd.Series, how: str) -> np.ndarray:
    """A column as float64 or, for categories, as text. Dates become days since 1970."""
    if how == "number":
        return column.to_numpy(dtype=float, na_value=np.nan)
    if how == "duration":
        return (pd.to_timedelta(column) / pd.Timedelta(days=1)).to_numpy(float, na_value=np.nan)
    if how == "date":
        period = isinstance(column.dtype, pd.PeriodDtype)
        return days(pd.to_datetime(column.dt.to_timestamp() if period else column, utc=True))
    codes, text = as_text(column)
    return read_text(text, how)[codes]


def read_text(text: pd.Series, how: str) -> np.ndarray:
    if how.startswith("date "):
        return days(pd.to_datetime(text, format=how[5:], errors="coerce", utc=True))
    if how.endswith("category"):
        levels = text if how == "cased category" else text.str.casefold()
        return levels.where(~text.str.lower().isin(GAPS), "(missing)").to_numpy(dtype=object)
    digits = text.str.replace(UNIT + "$", "", regex=True) if how == "number and unit" else text
    digits = digits.str.replace(r"^[$€£¥₹] ?-$|^- ?[$€£¥₹]$", "0", regex=True)  # as accountants do
    digits = digits.str.replace(r"^[<>≤≥~]=?|[\s$€£¥₹%'’]", "", regex=True).str.replace("−", "-")
    digits = digits.str.replace(r"^\((.*)\)$", r"-\1", regex=True)
    thousands, decimal = ".," if how == "decimal comma" else ",."
    grouped = digits.str.fullmatch(rf"[-+]?[1-9]\d{{0,2}}([{thousands}]\d{{3}})+([{decimal}]\d*)?")
    digits = digits.where(~grouped, digits.str.replace(thousands, ""))
    return pd.to_numeric(digits.str.replace(decimal, "."), errors="coerce").to_numpy(dtype=float)


def days(dates: pd.Series) -> np.ndarray:
    since = dates.dt.tz_localize(None).to_numpy("datetime64[us]") - np.datetime64(0, "us")
    return since / np.timedelta64(1, "D")


def clean(X: Any, columns: dict[Any, str]) -> Any:
    """The named columns of X, each read in the way that `columns` gives for it."""
    frame = as_frame(X)
    if set(columns.values()) == {"number"}:
        return np.ascontiguousarray(frame[list(columns)].to_numpy(dtype=float, na_value=np.nan))
    read = [read_column(frame[name], how) for name, how in columns.items()]
    return pd.DataFrame(dict(enumerate(read)))
