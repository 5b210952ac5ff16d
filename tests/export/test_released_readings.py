"""Pickled pipelines hold these names, so what each one reads must never change."""

import numpy as np
import pandas as pd
import pytest

from bvwidget.core.data.cleaning import clean

GAP, NAN = "(missing)", np.nan
WORDS = [" Ｙes  Sir", "007", 2.0, 2, True, "N/A", None]
RELEASED = [
    ("number", [1, 2.5, None], [1, 2.5, NAN]),
    ("number", [" 1.5", "1_000", True, None], [1.5, 1_000, 1, NAN]),
    ("text number", ["$1,200.5", "(3)", "<5", "−2%", "$ -"], [1_200.5, -3, 5, -2, 0]),
    ("text number", ["1,2", "word", 12.125, None], [NAN, NAN, 12.125, NAN]),
    ("decimal comma", ["12,5", "1.200", "1.200,5 €", "1.5"], [12.5, 1_200, 1_200.5, 1.5]),
    ("number and unit", ["5 kg", "1,200km/h", "7", "?"], [5, 1_200, 7, NAN]),
    ("category", WORDS, ["yes sir", "007", "2.0", "2", "true", GAP, GAP]),
    ("category", [1.0, NAN], ["1.0", GAP]),
    ("category", pd.Categorical(pd.to_datetime(["2021-01-02"])), ["2021-01-02 00:00:00"]),
    ("cased category", WORDS, ["Yes Sir", "007", "2.0", "2", "True", GAP, GAP]),
    ("duration", pd.to_timedelta(["36h", None]), [1.5, NAN]),
    ("duration", ["36h", None], [1.5, NAN]),
    ("date", pd.to_datetime(["1970-01-02 18:00+06:00", None]), [1.5, NAN]),
    ("date", pd.period_range("1970-02", periods=1, freq="M"), [31]),
    ("date", ["02/01/1970", None], [31, NAN]),
    ("date ISO8601", ["1970-01-02 12:00", "1970/02", "02/01/1970"], [1.5, 31, NAN]),
    ("date %d/%m/%Y", ["02/01/1970", "01/13/1970", "?"], [1, NAN, NAN]),
    ("date %m-%d-%y %I:%M %p", ["01-02-70 06:00 PM"], [1.75]),
    ("date %b %d, %Y", ["Feb 1, 1970"], [31]),
    ("date %d %b %Y", ["20 August 2021"], [NAN]),
    ("text number | units {}", ["$9,000", "€9", "$9k"], [9_000, 9, NAN]),
    ("time", ["12:30", "12:30:00", "noon"], [12.5, 12.5, NAN]),
]


@pytest.mark.parametrize(("how", "cells", "values"), RELEASED)
def test_each_released_reading_keeps_its_meaning(how, cells, values):
    read = clean(pd.DataFrame({"other": 0, "x": cells}), columns={"x": how})
    assert isinstance(read, np.ndarray if how == "number" else pd.DataFrame)
    np.testing.assert_equal(np.asarray(read)[:, 0].tolist(), values)
