"""Columns that are the target in another form, or that predict it suspiciously well."""

from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np
from scipy.special import gammaln
from scipy.stats import rankdata

from bvwidget.core.data.finding import Finding, Kind
from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.schema.flags import find_flags
from bvwidget.core.schema.linear import residuals_of, terms_of
from bvwidget.core.splitting.splits import mixed, thinned

#: All columns are screened on SCREENED_ROWS rows, and suspects are tested on JUDGED_ROWS.
SCREENED_ROWS, JUDGED_ROWS, FEWEST_ROWS = 100, 5_000, 12
#: A column is suspicious if it leaves under this share of the constant prediction's error: of the
#: variance of the target's ranks, or of the rows misclassified.
SUSPICIOUS = {False: 0.02, True: 0.04}
#: Suspects are not reported if there are over MOST_SUSPECTS, or if the other columns alone leave at
#: most EASY times the SUSPICIOUS share: the problem is then simply easy.
MOST_SUSPECTS, EASY = 2, 2.5
#: The share of rows that may be out of order in a monotone function, as typing errors are.
STRAY = 0.005
#: An exact line, logarithm or power leaves this share of the variance, from rounding.
EXACT = 1e-7
#: From this rank correlation with an order of the rows, the target is a trend.
TRENDING = 0.95
#: A category with more levels than these may be a subject rather than a recoding.
MOST_LEVELS = 20
#: A boundary between bins is judged by the density of NEAR_ROWS rows on each side. At that density
#: the gap must hold at most GAP_ROWS rows, and the density must be at least NO_VALLEY of the
#: sparser bin's.
NEAR_ROWS, GAP_ROWS, NO_VALLEY = 10, 8, 0.5


def find_leaks(
    table: Table, target: Target, rows: np.ndarray, times: Sequence[np.ndarray]
) -> tuple[Finding, ...]:
    """Return findings for clear and suspected leaks, using the targets of these rows only.

    `times` holds each row's rank in each order of dates or years. A table's only feature is never a
    leak.
    """
    used = [table.positions[name] for name in table.features]
    if len(used) < 2 or len(rows) < FEWEST_ROWS:
        return ()
    rows = thinned(rows, JUDGED_ROWS)
    clear, suspects = find_flags(table, target, rows) if target.has_classes else ([], [])
    y, forms = target.values[rows], {}
    for i in _screen_columns(table, target, rows, used):
        column, x = table.columns[i], table.values[rows, i]
        judge = _against_classes if target.has_classes else _against_numbers
        is_form, unexplained, log_chance = judge(x, y, column.is_number)
        if column.name in clear or log_chance + np.log(len(used)) > np.log(1e-3):
            continue
        if is_form and column.is_number and not target.has_classes and _is_formula(x, y):
            clear.append(column.name)
        elif is_form or unexplained <= SUSPICIOUS[target.has_classes]:
            forms[column.name] = is_form and not column.is_date
    dated = next((order[rows] for order in times if _trends(target, rows, order[rows])), None)
    for name, is_form in forms.items():
        x, trend = table.values[rows, table.positions[name]], dated
        if trend is None and not target.has_classes and len(np.unique(x)) > MOST_LEVELS:
            others = (table.values[rows, table.positions[n]] for n in forms if n != name)
            trend = next((order for order in (rows, *others) if _trends(target, rows, order)), None)
        if trend is None:
            (clear if is_form else suspects).append(name)
        elif not target.has_classes and _steps_agree(x, y, trend):
            suspects.append(name)
    clear.sort(key=table.positions.__getitem__)
    found = [Finding(Kind.LEAK, tuple(clear), True)] if clear else []
    suspects = [name for name in dict.fromkeys(suspects) if name not in clear]
    are_few = 0 < len(suspects) <= MOST_SUSPECTS and len(clear) + len(suspects) < len(used)
    easy = EASY * SUSPICIOUS[target.has_classes]
    if are_few and _unexplained(table, target, rows, clear + suspects) > easy:
        found.append(Finding(Kind.LEAK, tuple(suspects), False))
    return tuple(found)


def _is_formula(x: np.ndarray, y: np.ndarray) -> bool:
    """Whether one is a linear, power or logarithmic function of the other, up to rounding."""
    x, y = x[~np.isnan(x)], y[~np.isnan(x)]
    with np.errstate(all="ignore"):
        pairs = [(x, y), (np.log(x), np.log(y))]
        pairs += [(base**a, b) for a, b in ((x, y), (y, x)) for base in (np.e, 10.0)]
        return any(1 - np.corrcoef(a, b)[0, 1] ** 2 < EXACT for a, b in pairs)


def _trends(target: Target, rows: np.ndarray, order: np.ndarray) -> bool:
    """Whether the target is nearly monotonic along this order of the rows."""
    y, order = target.values[rows][~np.isnan(order)], order[~np.isnan(order)]
    if target.has_classes:
        changes = np.count_nonzero(np.diff(y[np.argsort(order, kind="stable")]))
        return bool(changes < len(target.classes))
    return bool(np.ptp(order) and abs(np.corrcoef(rankdata(order), rankdata(y))[0, 1]) >= TRENDING)


def _steps_agree(x: np.ndarray, y: np.ndarray, order: np.ndarray) -> bool:
    """Whether x still predicts y suspiciously well once their shared trend is taken out."""
    steps = np.diff(np.array([x, y])[:, np.argsort(order, kind="stable")], n=2)
    steps = steps[:, ~np.isnan(steps[0])]
    return bool(
        np.ptp(steps, axis=1).all() and 1 - np.corrcoef(steps)[0, 1] ** 2 <= SUSPICIOUS[False]
    )


def _unexplained(table: Table, target: Target, rows: np.ndarray, without: list[Hashable]) -> float:
    """Return the share of the constant's error left by a linear fit without these columns."""
    terms, y = np.hstack(terms_of(table, rows, without)), target.values[rows]
    if not target.has_classes:
        return float(residuals_of(y, terms).var() / y.var())
    members = np.eye(len(target.classes))[y]
    wrong = (members - residuals_of(members, terms)).argmax(axis=1) != y
    return float(wrong.sum() / (len(y) - np.bincount(y).max()))


def _screen_columns(table: Table, target: Target, rows: np.ndarray, used: list[int]) -> list[int]:
    """Return the positions of the columns that may be leaks, from a small sample of rows."""
    some = mixed(rows, target, np.random.default_rng(0))[:SCREENED_ROWS]
    some = some[np.argsort(target.values[some], kind="stable")]
    X, y = table.values[some[:, None], used], target.values[some]
    if target.has_classes:  # in the column's order, the class hardly ever changes
        mix = np.random.default_rng(0).permutation(len(y))
        changes = np.diff(y[mix][np.argsort(X[mix], axis=0, kind="stable")], axis=0) != 0
        likely = changes.sum(axis=0) <= len(target.classes) + 9
    else:  # in the target's order, the column hardly ever turns back
        steps = np.nan_to_num(X[len(y) // 5 :] - X[: -(len(y) // 5)])
        likely = np.minimum((steps > 0).mean(axis=0), (steps < 0).mean(axis=0)) <= 0.04
    for place, i in enumerate(used):
        if not table.columns[i].is_number:
            likely[place] = target.has_classes or _follows(X[:, place].astype(np.intp))
    return [i for i, hit in zip(used, likely, strict=True) if hit]


def _follows(codes: np.ndarray) -> bool:
    """Whether categories, in the target's order, come in runs or tell most of that order."""
    sizes, places = np.bincount(codes), np.arange(len(codes))
    if np.count_nonzero(np.diff(codes)) <= np.count_nonzero(sizes) + 2:
        return True
    means = np.bincount(codes, places) / np.maximum(sizes, 1)
    return bool((places - means[codes]).var() <= 0.2 * places.var())


def _against_numbers(x: np.ndarray, y: np.ndarray, is_number: bool) -> tuple[bool, float, float]:
    """Return whether x is a transform of y, the share unexplained, and the log p-value."""
    known = ~np.isnan(x)
    if known.mean() < 0.5 or not np.ptp(x[known]):
        return False, 1, 0
    x, y = x[known], y[known]
    levels, codes, sizes = np.unique(x, return_inverse=True, return_counts=True)
    ranks = rankdata(y)
    if not np.ptp(ranks) or (not is_number and len(levels) > len(y) / 3):
        return False, 1, 0
    if not is_number:  # put the categories in the target's order
        x = (np.bincount(codes, ranks) / sizes)[codes]
    correlation = np.corrcoef(rankdata(x), ranks)[0, 1]
    x = -x if correlation < 0 else x
    order = np.lexsort((x, y))
    is_monotone = (np.diff(x[order]) < 0).mean() <= STRAY
    if len(levels) <= MOST_LEVELS:  # bins of the target, unless they are clusters of their own
        is_form = _are_cut(y, codes)
    else:
        is_form = is_number and is_monotone and abs(correlation) > 0.9
    return bool(is_form), 1 - correlation**2, _log_chance(sizes)


def _against_classes(x: np.ndarray, y: np.ndarray, is_number: bool) -> tuple[bool, float, float]:
    classes, missing = np.bincount(y), np.isnan(x)
    if is_number and not missing.any() and _are_cut(x, y):
        return True, 0, _log_chance(classes)
    levels, codes = np.unique(x, return_inverse=True)
    if is_number and len(levels) > MOST_LEVELS:
        if missing.mean() < 0.5 and _are_cut(x[~missing], y[~missing]):
            return True, 0, _log_chance(np.bincount(y[~missing]))
        codes = _nearest_class(x, y)
    elif len(levels) > len(y) / 5:
        return False, 1, 0
    counts = np.zeros((codes.max() + 1, len(classes)), dtype=int)
    np.add.at(counts, (codes, y), 1)
    unexplained = (len(y) - counts.max(axis=1).sum()) / (len(y) - classes.max())
    is_recoding = len(levels) <= (len(classes) if is_number else max(MOST_LEVELS, len(classes)))
    luck = _log_chance(classes) + len(counts) * np.log(len(classes))
    return bool(unexplained == 0 and is_recoding), unexplained, luck


def _nearest_class(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Bin x into the ranges that best separate the classes. NaN gets a code of its own."""
    known = ~np.isnan(x)
    values, labels = x[known], y[known]
    seen = sorted(np.unique(labels), key=lambda code: np.median(values[labels == code]))
    cuts = []
    for low, high in pairwise(seen):
        below, above = np.sort(values[labels == low]), np.sort(values[labels == high])
        wrong = np.arange(len(below))[::-1] + np.searchsorted(above, below, side="right")
        cuts.append(below[wrong.argmin()])
    return np.where(known, np.searchsorted(np.sort(cuts), x), len(seen))


def _are_cut(values: np.ndarray, codes: np.ndarray) -> bool:
    """Whether the codes are bins of the values, cut where there is no natural gap."""
    order = np.argsort(values, kind="stable")
    values, starts = values[order], 1 + np.flatnonzero(np.diff(codes[order]))
    if not len(starts) or len(starts) >= len(np.unique(codes)):
        return False
    if (values[starts] == values[starts - 1]).any():
        return False
    steps = np.diff(values)
    step, parts = steps[steps > 0].min(), np.split(values, starts)
    tight = [_is_tight(low, high, step) for low, high in pairwise(parts)]
    return bool(np.mean(tight) >= 0.5)


def _is_tight(low: np.ndarray, high: np.ndarray, step: float) -> bool:
    def density(*parts: np.ndarray) -> float:
        return sum(map(len, parts)) / sum(part[-1] - part[0] + step for part in parts)

    def bulk(part: np.ndarray) -> np.ndarray:
        return part[len(part) // 10 : len(part) - len(part) // 10]

    gap = high[0] - low[-1] - step
    near = density(low[-NEAR_ROWS:], high[:NEAR_ROWS])
    if gap <= step / 2 and low[-1] == low[-min(len(low), 2)]:  # neighbours on a coarse scale
        return True
    return gap * near <= GAP_ROWS and near >= NO_VALLEY * min(
        density(bulk(low)), density(bulk(high))
    )


def _log_chance(sizes: np.ndarray) -> float:
    """Return the log probability that groups of these sizes fall in sorted order by chance."""
    return float(np.log(2) + gammaln(sizes + 1).sum() - gammaln(sizes.sum() + 1))
