"""The levels of a table's index that may hold dates or subjects. No model gets them."""

from collections.abc import Hashable

import pandas as pd

from bvwidget.core.data.reading import choose_reading

SCREENED_ROWS = 50


def index_levels(frame: pd.DataFrame) -> pd.DataFrame | None:
    """Return the useful index levels as columns, named as by `reset_index`; None if none is."""
    index, levels = frame.index, dict[Hashable, pd.Series]()
    for i, name in enumerate(index.names):
        level = index.get_level_values(i)
        if name in frame.columns and name is not None:
            if frame[name].array.equals(level.array):
                continue
        elif not _may_be_time_or_subject(level):
            continue
        if name is None:
            name = f"level_{i}" if index.nlevels > 1 else "index"
        while name in frame.columns or name in levels:
            name = f"{name}_"
        levels[name] = pd.Series(level)
    return pd.DataFrame(levels) if levels else None


def _may_be_time_or_subject(level: pd.Index) -> bool:
    """Whether the level holds named numbers, dates, periods or labels that repeat."""
    if level.dtype.kind in "biufc":
        return level.name is not None and level.dtype.kind in "iuf"
    head = pd.Series(level[:SCREENED_ROWS])
    if level.dtype.kind in "mM" or choose_reading(head).how.startswith("date"):
        return True
    is_period = level.name is not None and head.astype(str).str.match(r"\d{4}\D").all()
    return bool(is_period or not level.is_unique)
