"""Which columns say nothing about new rows, and are left out unless asked for."""

import re
from collections.abc import Hashable

import numpy as np

from bvwidget.core.target import Target

EMPTY, CONSTANT = "empty", "constant"
COUNTER, TEXT = "row counters or ID numbers", "IDs or free text"
TARGET, GROUPS = "the target itself", "the groups"
AMBIGUOUS_DATES = "dates whose day and month could be either way round (use pandas.to_datetime)"
#: These would tell a model about the target or the split, so even a user's pipeline is spared them.
LEAKS = (COUNTER, TARGET, GROUPS)

#: A column keeps this many categories; its rarer ones are merged into one.
MOST_CATEGORIES = 50
_ID_NAME = re.compile(
    r"(^| )(id|pid|uid|index|idx|rownames?|rowid|row|key|serial|unnamed)( \d+)?$|^$"
)
_COUNT_NAME = re.compile(r"(^| )(no|nr|num|number|order|obs|case|record)$")


def _words(name: Hashable) -> str:
    spaced = re.sub(r"([a-z])([A-Z])", r"\1 \2", str(name))
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def is_named_as_id(name: Hashable) -> bool:
    return bool(_ID_NAME.search(_words(name)))


def is_counter(name: Hashable, values: np.ndarray, places: np.ndarray) -> bool:
    """Whether whole numbers number the rows. `places` are the rows' own ranks in the table."""
    rows, low, high = len(values), values.min(), values.max()
    named = is_named_as_id(name)
    if rows < 8 or (not named and low >= 1_000 and high <= 2_200):  # years
        return False
    steps = np.diff(values)
    in_step = np.abs(steps) == np.diff(places)
    if in_step.all() and (low >= 0) and ((steps > 0).all() or low <= 1 + places[-1] - rows + 2):
        return True
    distinct = len(np.unique(values))
    if named and distinct > min(MOST_CATEGORIES, 0.9 * rows) and distinct >= rows / 3:
        return True
    if _COUNT_NAME.search(_words(name)) and distinct > rows / 10 and in_step.mean() > 0.8:
        return True  # it starts again with each batch
    if distinct < 0.98 * rows or low < 0:
        return False
    gap = (high - low + 1) / rows
    if low > 1 + 4 * gap:
        return False
    # So many distinct numbers in so short a range are no accident, in whatever order they come.
    if gap <= (2 if rows >= 30 else 1.35):
        return True
    evenly_spaced = np.ptp(steps / np.diff(places)) == 0  # a design such as 0, 5, 10, …
    return bool(((steps >= 0).all() or (steps <= 0).all()) and gap <= 25 and not evenly_spaced)


def is_id_or_text(counts: np.ndarray, levels: np.ndarray) -> bool:
    """Whether hardly any value comes back. `counts` are the rows of each level that occurs."""
    rows, distinct = counts.sum(), len(counts)
    if distinct <= MOST_CATEGORIES:
        return bool(distinct >= 8 and distinct > 0.9 * rows)
    return bool(distinct > rows / 2 or np.mean([len(text.split()) for text in levels[:200]]) > 8)


def is_sorted(target: Target, rows: np.ndarray) -> bool:
    """Whether a row's place in the table gives its target away."""
    y = target.values[rows]
    if target.has_classes:
        return bool((np.diff(y) != 0).sum() < 2 * len(target.classes))
    return bool(max((np.diff(y) >= 0).mean(), (np.diff(y) <= 0).mean()) > 0.95)
