"""Finding the column that says which subject, school or country a row belongs to."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.schema import levels
from bvwidget.core.schema.linear import terms_of
from bvwidget.core.splitting.splits import sampled
from bvwidget.core.splitting.structure import group_codes

#: Column names that denote a subject, for which a model must generalise to new values. No other
#: names affect the schema.
_SUBJECT = re.compile(
    r"(subject|patient|participant|person|individual|respondent|user|customer|student|household)"
    r"(id|no|nr|number)?|id"
)
#: Groups are small if their mean size is at most this many times their number.
SMALL = 5
#: The most rows to test a grouping on, and the most numeric columns to try without a subject's
#: name.
MOST_ROWS, MOST_COLUMNS = 10_000, 30
#: The least within-group correlation of the target, as (correlation, standard errors): for a column
#: with a subject's name; for a table laid out by the groups; for any other; and the one that alone
#: suffices, given MANY groups.
NAMED, LAID_OUT, ALIKE, CLOSE, MANY = (0.1, 1.5), (0.12, 3.0), (0.2, 3.0), (0.35, 6.0), 50
#: The within-group correlation of another column that marks subjects, in the same form.
CLUSTERED = 0.9, 6.0


@dataclass(frozen=True, order=True)
class Grouping:
    """A column that forms many small groups. The more likely to be subjects compares greater."""

    is_named: bool
    #: Whether the table is laid out by them: their rows come in runs, or in equal numbers.
    is_laid_out: bool
    in_runs: bool
    groups: int
    are_labels: bool
    name: Hashable = field(compare=False)


def groupings(table: Table, rows: np.ndarray) -> list[Grouping]:
    """The columns and levels of the index that form many small groups, the likeliest first."""
    found = []
    for part in filter(None, (table, table.index)):
        for place, column in enumerate(levels.with_many_levels(part, rows)):
            is_named = bool(_SUBJECT.fullmatch(re.sub(r"[\W_]", "", str(column.name)).lower()))
            if place >= MOST_COLUMNS and column.is_number and not is_named:
                continue
            codes = group_codes(part.cells(column.name, rows))
            sizes = np.bincount(codes)
            sizes = sizes[sizes > 0]
            returns = np.count_nonzero(np.diff(codes)) - len(sizes)
            in_runs = bool(returns < (len(rows) - len(sizes)) / 4)
            is_laid_out = bool(in_runs or sizes.var() <= sizes.mean() / 4)
            if is_named or is_laid_out:
                are_small = sizes.mean() <= SMALL * len(sizes) and sizes.max() <= len(rows) / 4
            else:  # of the codes of a classification, some are far commoner than others
                are_small = sizes.std() <= sizes.mean() <= len(sizes)
            if are_small and sizes[sizes > 1].sum() >= len(rows) / 4:
                about = is_named, is_laid_out, in_runs, len(sizes), not column.is_number
                found.append(Grouping(*about, column.name))
    return sorted(found, reverse=True)


def find_subjects(
    found: list[Grouping], table: Table, target: Target, rows: np.ndarray
) -> Grouping | None:
    """Return the first grouping with similar targets within groups that is no amount, or None."""
    signals = None
    for grouping in found:
        if grouping.is_named and grouping.in_runs:
            return grouping
        values = table.cells(grouping.name)
        some = _whole_groups(values, rows)
        if signals is None or len(some) < len(rows):
            signals = levels.signals_of(table, target, some)
        if _are_subjects(grouping, table, some, values[some], signals):
            return grouping
    return None


def _whole_groups(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the rows or, for a large table, the rows of a sample of the groups."""
    if len(rows) <= MOST_ROWS:
        return rows
    codes = pd.factorize(values[rows], use_na_sentinel=False)[0]
    kept = max(2 * levels.FEWEST_LEVELS, codes.max() * MOST_ROWS // len(rows))
    return sampled(rows[np.isin(codes, sampled(np.arange(codes.max() + 1), kept))], MOST_ROWS)


def _are_subjects(
    grouping: Grouping, table: Table, rows: np.ndarray, values: np.ndarray, signals: np.ndarray
) -> bool:
    each = np.arange(len(rows))
    skill = levels.skill(values, signals, each)
    is_alike = skill.is_predictive(
        *(NAMED if grouping.is_named else LAID_OUT if grouping.is_laid_out else ALIKE)
    )
    # Subjects may be numbered by their treatment, say, and then look like an amount at first.
    is_amount = (is_alike & skill.is_smooth).any() and not (
        grouping.is_laid_out and (skill.is_predictive(*CLOSE) & ~skill.is_smooth).any()
    )
    if not is_alike.any() or (is_amount and not grouping.are_labels):
        return False
    if grouping.is_named or grouping.is_laid_out:
        return True
    # Else it may be a useful category, as a zip code is. A subject's rows have more in common.
    if grouping.groups >= MANY and skill.is_predictive(*CLOSE).any():
        return True
    numbers, kinds = terms_of(table, rows, [grouping.name], levels.FEWEST_LEVELS - 1)
    others = levels.skill(values, np.hstack([numbers, kinds - kinds.mean(axis=0)]), each)
    is_clustered = others.is_predictive(*CLUSTERED) & (grouping.are_labels | ~others.is_smooth)
    return bool(is_clustered.any())


def can_split(grouping: Grouping, table: Table, target: Target, rows: np.ndarray) -> bool:
    """Whether other features remain, and three or more groups have a target besides the mode."""
    y, codes = target.values[rows], group_codes(table.cells(grouping.name, rows))
    is_rare = y != pd.Series(y).mode()[0]
    return bool(set(table.features) - {grouping.name}) and len(np.unique(codes[is_rare])) >= 3
