"""Source of the exported `prepare(X, y)`, which cleans the target as `read_target` does."""

from typing import Any

import numpy as np
import pandas as pd

from bvwidget.codegen.layout import after, layout
from bvwidget.codegen.printer import Printer
from bvwidget.core.data.cleaning import read_column, reader
from bvwidget.core.data.target import Target


def take_rows(X: Any, keep: np.ndarray) -> Any:
    """Return the rows of X where `keep` is true, in X's own type. Copied into exported code."""
    if isinstance(X, dict):
        return {name: take_rows(column, keep) for name, column in X.items()}
    if isinstance(X, list | tuple | range):
        return [row for row, kept in zip(X, keep, strict=True) if kept]
    if hasattr(X, "filter") and not hasattr(X, "iloc"):  # Polars or Arrow
        return X.filter(keep)
    return X.tocsr()[keep] if hasattr(X, "tocsr") else X[keep]


def prepare_source(printer: Printer, y: pd.Series, target: Target) -> list[str]:
    """Return the lines that define `prepare`; none if X and y can be fitted as they are."""
    drops = len(target.rows) < len(y)
    if not drops and not _was_cleaned(y, target):
        return []
    printer.need("import numpy as np")
    printer.need("import pandas as pd")
    name, read = printer.text(target.name), printer.text(reader(target.field.reading.how))
    lines = [
        f"cells = pd.Series(np.asarray(y, dtype=object).ravel(), dtype=object, name={name})",
        f"values = {read}(cells)",
        *([f"keep = {_kept(printer, y, target)}"] if drops else []),
    ]
    X, rows = (f"{printer.text(take_rows)}(X, keep)", "[keep]") if drops else ("X", "")
    if target.labels is None:
        lines.append(f"return {X}, values{rows}")
    elif target.field.reading.how == "number":
        lines.append(f"return {X}, cells{rows}.to_numpy({printer.text(target.labels.dtype.name)})")
    else:
        lines += layout(after("labels = ", printer.node(_labels(y, target)))).splitlines()
        lines.append(f"y = [labels.get(*pair) for pair in zip(values{rows}, cells{rows})]")
        kind = ", dtype=object" if target.labels.dtype == object else ""
        lines.append(f"return {X}, np.array(y{kind})")
    return ["def prepare(X, y):", *(f"    {line}" for line in lines)]


def _was_cleaned(y: pd.Series, target: Target) -> bool:
    if target.labels is None or target.field.reading.how == "number":
        return target.field.reading.how != "number"
    return bool((y.to_numpy(dtype=object) != target.labels.astype(object)[target.values]).any())


def _kept(printer: Printer, y: pd.Series, target: Target) -> str:
    """Return source for the mask of rows whose target is not missing, a sentinel or a total.

    A row of totals is matched by its value, which no other row has, so it may be anywhere.
    """
    known = (
        'values != "(missing)"'
        if target.field.reading.how.endswith("category")
        else "pd.notna(values)"
    )
    if target.field.sentinels:
        known += f" & ~np.isin(values, {printer.text(list(target.field.sentinels))})"
    if not target.field.totals:
        return known
    total = printer.text(
        read_column(y.iloc[list(target.field.totals)], target.field.reading.how)[0]
    )
    return f"({known}) & (values != {total})  # not the row of totals"


def _labels(y: pd.Series, target: Target) -> dict[Any, Any]:
    """Return the class label for each value that the target's reader gives."""
    codes, first = np.unique(target.values[target.rows], return_index=True)
    values = read_column(y.iloc[target.rows[first]], target.field.reading.how)
    return {value: target.classes[code] for value, code in zip(values, codes, strict=True)}
