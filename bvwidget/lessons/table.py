"""The CSV file that a lesson names."""

import csv
import io
from pathlib import Path

import pandas as pd
from charset_normalizer import from_path

from bvwidget.core.errors import InputError


def read_table(path: Path) -> pd.DataFrame:
    try:
        # Left to guess among all code pages, it takes a short Western file for a Baltic one.
        text = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
        if text is None:
            raise InputError("it is not text. Save it as CSV in UTF-8.")
        lines = io.StringIO(str(text).lstrip("\r\n"), newline=None)
        return pd.read_csv(lines, sep=None, engine="python", skipinitialspace=True)
    except (ValueError, OSError, csv.Error) as error:
        raise InputError(f"the table {path.name!r} cannot be read: {error}") from None
