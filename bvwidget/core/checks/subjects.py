"""Columns that say which subject, school or country a row belongs to."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd
from scipy.stats import f as fisher
from scipy.stats import rankdata

from bvwidget.core.checks.clocks import is_named_as_time
from bvwidget.core.data.column import Column, LeftOut
from bvwidget.core.data.counters import words_of
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.splitting.splits import thinned


def _any_of(words: str) -> re.Pattern:
    return re.compile(rf"\b({'|'.join(words.split())}) ?(id|no|nr|num|number|code|name|key)?$")


_ID = re.compile(r"\b(id|ids|uid|pid|uuid|guid|ident|identifier|mrn)\b|^id[a-z]{2,}|^nr$")
#: Those that a model is nearly always meant for new ones of.
_SUBJECT = _any_of(
    "subject subj sub patient pat participant person individual indiv respondent child kid infant "
    "student pupil user customer client member account household hh family fam mother mom couple "
    "worker employee player driver speaker writer rater volunteer donor case animal rat mouse "
    "dog pig cow sheep bird chick fish plant tree seed litter brood nest plot cluster session "
    "specimen device machine unit"
)
#: Those that may well come again.
_ENTITY = _any_of(
    "country nation state province county district municipality city town village community "
    "firm company bank airline school class classroom teacher hospital clinic center centre "
    "doctor store shop site station lab farm herd team product item batch lot block group study"
)
_ATTRIBUTE = _any_of("type kind category cat status level grade region colou?r brand channel")

FEWEST_GROUPS, MOST_ROWS, MOST_COLUMNS, MOST_CANDIDATES = 8, 20_000, 60, 3
GLANCED_PAIRS = 100
#: At least this share of the rows has company, and no group has more than this share.
REPEATED, LARGEST = 0.25, 0.3
#: The intraclass correlation from which a group's rows give one another away.
ALIKE = 0.15


class Evidence(IntEnum):
    """How surely a column names something that the model should be tried on new ones of."""

    #: A name such as country, or the layout of a panel.
    ENTITY = 1
    #: The same, as codes that mean nothing to a model.
    CODED = 2
    SUBJECT = 3


@dataclass(frozen=True, order=True)
class Grouping:
    evidence: Evidence
    in_runs: bool
    groups: int
    position: int
    is_named: bool


def codes_of(table: Table, name: Hashable) -> np.ndarray:
    """For a column that was found, in which a row without a value belongs to no group."""
    table = table.holder(name)
    column, values = table.column(name), table.values[:, table.positions[name]]
    gaps = np.isnan(values)
    if column.levels is not None:
        gaps = (column.levels == "(missing)")[values.astype(np.intp)]
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    return np.where(gaps, codes.max() + np.cumsum(gaps), codes)


def groupings(table: Table, rows: np.ndarray) -> list[Grouping]:
    """The likeliest first. No target is read."""
    found, head = [], table.values[rows[:200]]
    fractions = (np.nan_to_num(head) % 1 != 0).any(axis=0)
    fine = 1 + (np.diff(np.sort(head, axis=0), axis=0) > 0).sum(axis=0) >= 3
    unusable = LeftOut.EMPTY, LeftOut.CONSTANT, LeftOut.TARGET
    usable = [i for i, column in enumerate(table.columns) if column.left_out not in unusable]
    for place, i in enumerate(usable):
        column = table.columns[i]
        if fractions[i] or column.is_date or is_named_as_time(column.name):
            continue
        named = _by_name(column)
        if named or (place < MOST_COLUMNS and (fine[i] or len(rows) > 1_000)):
            others = [j for j in usable[:MOST_COLUMNS] if j != i]
            found.append(_grouping(table, i, named, rows, others))
    return sorted(filter(None, found), reverse=True)[:MOST_CANDIDATES]


def are_alike(grouping: Grouping, table: Table, target: Target, rows: np.ndarray) -> bool:
    """Whether the rows of a group have like targets. Judged by these rows alone."""
    if grouping.evidence is Evidence.SUBJECT and grouping.in_runs:
        return True
    codes = pd.factorize(codes_of(table, table.columns[grouping.position].name)[rows])[0]
    y, sizes = target.values[rows], np.bincount(codes)
    y = 1.0 * (y == np.bincount(y).argmax()) if target.has_classes else rankdata(y)
    between, within = len(sizes) - 1, len(y) - len(sizes)
    if not between or not within or not np.ptp(y):
        return False
    means = np.bincount(codes, y) / sizes
    ratio = (sizes @ (means - y.mean()) ** 2 / between) / (
        ((y - means[codes]) ** 2).sum() / within + 1e-12
    )
    chance, correlation = (
        fisher.sf(ratio, between, within),
        (ratio - 1) / (ratio - 1 + sizes.mean()),
    )
    if grouping.evidence is Evidence.SUBJECT:
        return bool(chance < 0.1)
    if grouping.is_named and grouping.in_runs:
        return bool(chance < 0.05)
    return bool(chance < 0.01 and correlation >= ALIKE)


def is_the_target(grouping: Grouping, table: Table, target: Target, rows: np.ndarray) -> bool:
    """Whether its groups are the classes, under other names."""
    if grouping.groups > len(target.classes):
        return False
    x, y = table.values[rows, grouping.position], target.values[rows]
    codes = pd.factorize(x, use_na_sentinel=False)[0]
    return len(pd.unique(codes * len(target.classes) + y)) == codes.max() + 1


def _by_name(column: Column) -> Evidence | None:
    words = words_of(column.name) if isinstance(column.name, str) else ""
    if _ATTRIBUTE.search(words):
        return None
    if _ENTITY.search(words) and not _SUBJECT.search(words):
        return Evidence.CODED if column.is_number else Evidence.ENTITY
    return Evidence.SUBJECT if _ID.search(words) or _SUBJECT.search(words) else None


def _grouping(
    table: Table, i: int, named: Evidence | None, rows: np.ndarray, others: list[int]
) -> Grouping | None:
    column = table.columns[i]
    codes = pd.factorize(codes_of(table, column.name)[rows])[0]
    sizes = np.bincount(codes)
    repeated = sizes[sizes > 1]
    if len(repeated) < FEWEST_GROUPS - 2 * bool(named) or sizes.max() > LARGEST * len(rows):
        return None
    if repeated.sum() < REPEATED * len(rows):
        return None
    in_runs = bool(np.count_nonzero(np.diff(codes)) < len(sizes) + 0.25 * (len(rows) - len(sizes)))
    is_even = bool(sizes.std() <= 0.25 * sizes.mean())
    # A count or an amount, such as "child" or "kids in school", is lumpy and comes in any order.
    like_codes = not column.is_number or in_runs or is_even or len(sizes) >= 30
    if named and (like_codes or _ID.search(words_of(column.name))):
        return Grouping(named, in_runs, len(sizes), i, True)
    if not (in_runs or is_even or len(sizes) >= 20):
        return None
    is_laid_out = in_runs or is_even
    may_fix = _may_fix(table, rows, codes, others) >= (1 if is_laid_out else 2)
    if not (may_fix or (is_laid_out and _may_cross(table, rows, codes, others))):
        return None
    some = codes < max(FEWEST_GROUPS, len(sizes) * MOST_ROWS // len(rows))  # whole groups
    fixed, crossed = _layout(table, i, rows[some][:MOST_ROWS], codes[some][:MOST_ROWS], others)
    # The codes of a classification, such as occupations, fix a few columns too: their broader
    # classes. But some of them are far commoner than others.
    needed = 1 if is_laid_out else 2 if sizes.std() <= sizes.mean() else max(3, len(others) / 2)
    if fixed >= needed and _is_coded(column, table.values[rows[:200], i]):
        return Grouping(Evidence.CODED, in_runs, len(sizes), i, False)
    if is_laid_out and (fixed or crossed) and (in_runs or not column.is_number):
        return Grouping(Evidence.ENTITY, in_runs, len(sizes), i, False)
    return None


def _may_fix(table: Table, rows: np.ndarray, codes: np.ndarray, others: list[int]) -> int:
    """A glance at a few pairs of rows from one group: how many columns hardly differ in them."""
    order = np.argsort(codes, kind="stable")
    pairs = thinned(np.flatnonzero(np.diff(codes[order]) == 0), GLANCED_PAIRS)
    one, other = (table.values[rows[order[pairs + step]][:, None], others] for step in (0, 1))
    return int(((abs(one - other) > 0).mean(axis=0) <= 0.1).sum())


def _may_cross(table: Table, rows: np.ndarray, codes: np.ndarray, others: list[int]) -> bool:
    """A glance at the largest group: whether a column never repeats in it, and has few values."""

    def distinct(some: np.ndarray, columns: np.ndarray) -> np.ndarray:
        values = np.sort(np.nan_to_num(table.values[some[:, None], columns], nan=-1e300), axis=0)
        return 1 + (np.diff(values, axis=0) > 0).sum(axis=0)

    group, columns = rows[codes == np.bincount(codes).argmax()], np.array(others, dtype=np.intp)
    some = group[:GLANCED_PAIRS]
    columns = columns[distinct(some, columns) == len(some)]
    return bool((distinct(rows[: 3 * len(group)], columns) <= 1.5 * len(group)).any())


def _layout(
    table: Table, i: int, rows: np.ndarray, codes: np.ndarray, others: list[int]
) -> tuple[int, bool]:
    """How many columns a group's rows share, and whether one tells its occasions apart."""
    order = np.argsort(codes, kind="stable")
    X, same = table.values[rows[order][:, None], [i, *others]], np.diff(codes[order]) == 0
    X = np.nan_to_num(X, nan=np.finfo(float).max / 4)
    moves = np.diff(X, axis=0) != 0
    firsts, fixed = X[np.r_[True, ~same]], 0
    firsts = firsts[np.argsort(firsts[:, 0])]
    for j in np.flatnonzero((moves[same].mean(axis=0) <= 0.02) & (moves[~same].mean(axis=0) > 0)):
        steps = np.diff(firsts[:, j])
        # Not a function of a measurement (its square, its band), nor a column that hardly varies.
        turns = np.count_nonzero(np.diff(np.sign(steps[steps != 0])))
        commonest = np.unique(firsts[:, j], return_counts=True)[1].max() / len(firsts)
        fixed += bool(j and turns > 2 and commonest < 0.9)
    for j in np.flatnonzero(moves[same].mean(axis=0) > 0.98):
        occasions, values = pd.factorize(X[:, j])
        is_unique = len(pd.unique(occasions + len(values) * codes[order])) == len(rows)
        if is_unique and len(values) <= 1.5 * np.bincount(codes).max():
            return fixed, True
    return fixed, False


def _is_coded(column: Column, values: np.ndarray) -> bool:
    if column.levels is None:
        return True
    labels = column.levels[values.astype(np.intp)]
    return bool(np.mean([any(map(str.isdigit, label)) for label in labels]) > 0.9)
