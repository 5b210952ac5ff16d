"""Finding the column that says which subject, school or country a row belongs to."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.schema import levels
from bvwidget.core.splitting.structure import group_codes

#: The only names that are ever read. A model is nearly always meant for new ones of these.
_SUBJECT = re.compile(
    r"(subject|patient|participant|person|individual|respondent|user|customer|student|household"
    r"|family|animal)(id|no|nr|number)?|id"
)
#: Groups are small if their mean size is at most this many times their number.
SMALL = 5
#: The rows and the other columns that a grouping is judged by.
MOST_ROWS, MOST_COLUMNS = 10_000, 30
#: The correlation from which a group's targets give one another away, and its columns do.
ALIKE, CLUSTERED = 0.2, 0.9


@dataclass(frozen=True, order=True)
class Grouping:
    """Many small groups of rows. Of two, the greater is the likelier to be the subjects."""

    is_named: bool
    #: Whether the table is laid out by them: their rows come in runs, or in equal numbers.
    is_laid_out: bool
    groups: int
    name: Hashable = field(compare=False)


def groupings(table: Table, rows: np.ndarray) -> list[Grouping]:
    """The columns and levels of the index that form many small groups, the likeliest first."""
    found = []
    for part in filter(None, (table, table.index)):
        for place, column in enumerate(levels.with_many_levels(part, rows)):
            is_named = bool(_SUBJECT.fullmatch(re.sub(r"[\W_]", "", str(column.name)).lower()))
            if place >= MOST_COLUMNS and not is_named:
                continue
            codes = pd.factorize(group_codes(part.cells(column.name)[rows]))[0]
            sizes = np.bincount(codes)
            are_small = sizes.mean() <= SMALL * len(sizes) and sizes.max() <= len(rows) / 4
            if are_small and sizes[sizes > 1].sum() >= len(rows) / 4:
                returns = np.count_nonzero(np.diff(codes)) - len(sizes)
                in_runs = returns < (len(rows) - len(sizes)) / 4
                is_laid_out = bool(in_runs or sizes.std() <= sizes.mean() / 4)
                found.append(Grouping(is_named, is_laid_out, len(sizes), column.name))
    return sorted(found, reverse=True)


def evidence(grouping, table, target, rows):
    name = grouping.name
    values = table.cells(name)
    codes = pd.factorize(group_codes(values[rows]))[0]
    rows = rows[codes < max(levels.FEWEST_LEVELS, (codes.max() + 1) * MOST_ROWS // len(rows))][:2*MOST_ROWS]
    units = np.arange(len(rows))
    own, near, n = levels.skills(values[rows], levels.signals_of(table, target, rows), units)
    from bvwidget.core.schema.linear import terms_of
    numbers, kinds = terms_of(table, rows, [name], 9)
    X = np.hstack([numbers, kinds[:, 1:] - kinds[:, 1:].mean(axis=0)])
    xo, xn, _ = levels.skills(values[rows], X, units)
    return dict(own=own.round(2), near=near.round(2), n=n, x=np.sort(xo)[::-1][:4].round(2), xn=xn[np.argsort(-xo)][:4].round(2), nx=len(xo), num=table.holder(name).column(name).is_number)


def find_subjects(groupings, table, target, rows):
    LOG.extend((g, evidence(g, table, target, rows)) for g in groupings)
LOG = []

def can_split(grouping: Grouping, table: Table, target: Target, rows: np.ndarray) -> bool:
    """Whether other columns are left to learn from, and every split would see two targets."""
    y, codes = target.values[rows], group_codes(table.cells(grouping.name)[rows])
    is_rare = y != pd.Series(y).mode()[0]
    return bool(set(table.features) - {grouping.name}) and len(np.unique(codes[is_rare])) >= 3
