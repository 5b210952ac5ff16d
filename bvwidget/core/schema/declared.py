"""The reader for a column whose type the user has given."""

import numpy as np
import pandas as pd

from bvwidget.core.data.cells import Reading
from bvwidget.core.data.cleaning import distinct_cells, reader
from bvwidget.core.data.dates import AS_DAYS
from bvwidget.core.data.readers import read_text
from bvwidget.core.data.reading import as_any_number, category_reading, choose_reading
from bvwidget.core.errors import InputError
from bvwidget.core.formatting import listing

#: The fallback reader for each declared type, when the cells are not detected as that type.
_READERS = {"number": "text number", "date": "date from number"}


def declared_reading(cells: pd.Series, declared: str) -> Reading:
    """Return the reading for a declared type. Raise if most cells cannot be parsed as it."""
    if declared == "text":
        return Reading("category")
    if declared == "category":
        return category_reading(read_text(distinct_cells(cells)[1]))
    if declared == "number" and cells.dtype.kind == "b":
        return Reading("number")
    reading = choose_reading(
        cells.astype(object) if cells.dtype == "category" else cells, as_any_number
    )
    if reading.ambiguous:
        raise InputError(
            f"{cells.name!r} could have its day or its month first. Convert it with "
            "pandas.to_datetime(..., dayfirst=...)."
        )
    is_date = reading.how.startswith("date")
    if not reading.how.endswith("category") and is_date == (declared == "date"):
        return reading
    text = read_text(distinct_cells(cells)[1])
    text = text[text != ""]
    odd = text[np.isnan(reader(_READERS[declared])(text))]
    if not len(text):
        raise InputError(f"{cells.name!r} is empty, so it cannot be read as a {declared}.")
    if reading.is_mixed or len(odd) >= len(text) / 2:
        raise InputError(
            f"{cells.name!r} cannot be read as a {declared}: it holds "
            f"{listing(odd if len(odd) else text, 3)}. Convert it, or give it another type."
        )
    return Reading(_READERS[declared], tuple(odd), remark=AS_DAYS if declared == "date" else "")
