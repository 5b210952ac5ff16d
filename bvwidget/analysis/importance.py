"""Permutation importance: how much the validation error rises when a column is shuffled."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.stats import rankdata

from bvwidget.analysis import feature_selection
from bvwidget.analysis.curves import mean_and_se
from bvwidget.core.data.encoding import median
from bvwidget.core.data.table import Features, Table
from bvwidget.core.evaluation.pooling import pooled_errors
from bvwidget.core.evaluation.swapping import Swaps
from bvwidget.core.metrics.metric import jackknife
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.prediction import Prediction
from bvwidget.core.problem import Problem, memoized
from bvwidget.core.splitting.splits import Split, evenly, mixed

SHUFFLES, MOST_COLUMNS = 5, 300
#: The budget of `predict` calls, one for each column and split, and bounds on the splits used.
MOST_CALLS, FEWEST_SPLITS, MOST_SPLITS = 600, 3, 100
#: The budget of predicted rows and cells. A split is never sampled to under FEWEST_ROWS.
MOST_ROWS, MOST_CELLS, FEWEST_ROWS = 200_000, 100_000_000, 100
#: A split with fewer validation rows than this draws its shuffled values from all the splits.
FEWEST_MIXED = 5
#: Numeric columns are collinear from this R², which is measured on at most this many rows.
COLLINEAR, COMPARED_ROWS = 0.98, 2_000
#: The rows on which all the columns of a very wide table are searched for copies.
SCREENED_ROWS = 200
#: With fewer rows per column, any column looks collinear with the rest, so only pairs are tested.
ROWS_PER_COLUMN = 5
#: Two rises count as the same if they are within this factor.
SAME_RISE = 1.25


@dataclass(frozen=True)
class Importance:
    """Each column's rise in error, largest first. Those undefined or unmeasured are NaN, last."""

    columns: Features
    rise: np.ndarray
    se: np.ndarray
    #: Sets of collinear columns that were shuffled together. Each has the rise of its set.
    together: tuple[Features, ...] = ()

    def frame(self) -> pd.DataFrame:
        index = pd.Index(list(self.columns), name="column", tupleize_cols=False)
        numbers = {"importance": self.rise, "importance_se": self.se}
        frame = pd.DataFrame(numbers, index=index, copy=True)
        frame.attrs["together"] = [list(names) for names in self.together]
        return frame


@memoized(large=True)
def importance(problem: Problem, candidate: Candidate) -> Importance:
    used, splits = candidate.setup.columns, problem.plan(candidate).splits
    columns = _measured(problem, used, splits[0])
    rows = splits[0].train[evenly(len(splits[0].train), COMPARED_ROWS)]
    collinear = _collinear_sets(problem.table, columns, rows)
    swapped = *columns, *map(frozenset, collinear)
    most = min(max(MOST_CALLS // len(swapped), FEWEST_SPLITS), MOST_SPLITS)
    splits = tuple(splits[j] for j in evenly(len(splits), most))
    swaps = _shuffles(problem, candidate, splits, swapped)
    predicted = problem.engine.predict_swapped(splits, candidate, swaps)
    if len(splits) == 1:
        rise, se = _from_rows(problem, swaps[0], predicted[0])
    else:
        rise, se = _from_splits(problem, splits, swaps, predicted)
    alone, together = rise[: len(columns)].copy(), []
    for joint, (group, are_copies) in enumerate(collinear.items(), len(columns)):
        members = [columns.index(name) for name in group]
        # Alone, a column counts for too much if the model offsets it against the others, and for
        # too little if it shares its weight with copies. Otherwise its own rise tells more.
        largest = alone[members].max()
        if largest > SAME_RISE * rise[joint] or (are_copies and SAME_RISE * largest < rise[joint]):
            rise[members], se[members] = rise[joint], se[joint]
            together.append(group)
    order = np.lexsort((-alone, -rise[: len(columns)]))
    measured = set(columns)
    names = *(columns[i] for i in order), *(name for name in used if name not in measured)
    rise, se = (np.append(x[order], [np.nan] * (len(used) - len(columns))) for x in (rise, se))
    return Importance(names, rise, se, tuple(together))


def _collinear_sets(table: Table, columns: Features, rows: np.ndarray) -> dict[Features, bool]:
    """Return the sets of numeric columns in which each is nearly a linear function of the others.

    The value for a set is whether its columns are copies: any one of them gives all the others.
    """
    names = [column.name for column in table.numbers(columns)]
    X = _z_scores(_numbers(table, names, rows))
    correlation = X.T @ X / len(X)
    linked = correlation**2 >= COLLINEAR
    if len(rows) >= ROWS_PER_COLUMN * len(names):
        # The inverse has 1 / (1 − R²) on its diagonal, and scales to the partial correlations.
        inverse = np.linalg.inv(correlation + 1e-8 * np.eye(len(names)))
        inflation = np.diag(inverse)
        explained = inflation >= 1 / (1 - COLLINEAR)
        is_partner = inverse**2 >= 0.5 * np.outer(inflation, inflation)
        linked |= is_partner & np.outer(explained, explained)
    labels, found = connected_components(linked, directed=False)[1], {}
    for label in np.flatnonzero(np.bincount(labels) > 1):
        members = np.flatnonzero(labels == label)
        # By ranks, since one far row can make unrelated columns correlate.
        ranks = _z_scores(rankdata(X[:, members], axis=0))
        are_copies = ((ranks.T @ ranks / len(X)) ** 2 >= COLLINEAR).all()
        found[tuple(names[i] for i in members)] = bool(are_copies)
    return found


def _numbers(table: Table, names: Sequence[Hashable], rows: np.ndarray) -> np.ndarray:
    """Return these numeric columns, with their medians for missing values."""
    X = table.values[rows[:, None], np.array([table.positions[name] for name in names], int)]
    return np.where(np.isnan(X), [median(cells) for cells in X.T], X)


def _z_scores(X: np.ndarray) -> np.ndarray:
    """Return the standardised columns, with 0 for those that are constant."""
    X = X - X[0]
    X /= np.where(X.any(axis=0), abs(X).max(axis=0), 1)  # so that squares cannot overflow
    return (X - X.mean(axis=0)) / np.where(X.any(axis=0), X.std(axis=0), 1)


def _measured(problem: Problem, used: Features, split: Split) -> Features:
    """Return the columns to shuffle: all, or for a very wide table the most relevant ones.

    The work grows as the square of the columns. A kept column brings its closest copy along, to be
    shuffled with it.
    """
    if len(used) <= MOST_COLUMNS:
        return used
    kept = set(feature_selection.keep(problem, used, split.train, MOST_COLUMNS))
    names = [column.name for column in problem.table.numbers(used)]
    is_kept = np.array([name in kept for name in names], dtype=bool)
    if not is_kept.all():
        rows = split.train[evenly(len(split.train), SCREENED_ROWS)]
        X = _z_scores(_numbers(problem.table, names, rows))
        shared = (X[:, is_kept].T @ X[:, ~is_kept] / len(X)) ** 2
        closest = shared.argmax(axis=1)[shared.max(axis=1) >= COLLINEAR]
        kept.update(names[i] for i in np.flatnonzero(~is_kept)[closest])
    return tuple(name for name in used if name in kept)


def _shuffles(
    problem: Problem, candidate: Candidate, splits: Sequence[Split], columns: tuple[Hashable, ...]
) -> list[Swaps]:
    width = problem.solver(candidate).inputs.width + 10 * len(problem.target.classes)
    room = min(MOST_ROWS, MOST_CELLS // width) // (len(columns) * len(splits))
    room, rng = max(room, FEWEST_ROWS), np.random.default_rng(problem.data.seed)
    sides = [mixed(split.validation, problem.target, rng)[:room] for split in splits]
    draws = min(SHUFFLES, room // max(map(len, sides)))
    swaps = []
    for rows in sides:
        pool = rows if len(rows) >= FEWEST_MIXED else np.concatenate(sides)
        donors = [rng.permutation(pool)[: len(rows)] for _ in range(draws)]
        swaps.append(Swaps(columns, rows, np.array(donors)))
    return swaps


def _rises(errors: np.ndarray, columns: int) -> np.ndarray:
    """Return each column's mean rise in error over `errors[0]`, which is without shuffling."""
    return (errors[1:] - errors[0]).reshape(columns, -1, *errors.shape[1:]).mean(axis=1)


def _from_rows(
    problem: Problem, swaps: Swaps, predicted: Prediction
) -> tuple[np.ndarray, np.ndarray]:
    y = problem.target.values[swaps.rows]

    def rise(kept: np.ndarray) -> np.ndarray:
        return _rises(problem.metric.error(y[kept], predicted[:, kept]), len(swaps.columns))

    return rise(np.ones(len(y), dtype=bool)), jackknife(rise, len(y))


def _from_splits(
    problem: Problem,
    splits: Sequence[Split],
    swaps: Sequence[Swaps],
    predicted: Sequence[Prediction],
) -> tuple[np.ndarray, np.ndarray]:
    metric, y = problem.metric, problem.target.values
    scored = [Split(split.train, s.rows, None) for split, s in zip(splits, swaps, strict=True)]
    if problem.engine.pools(scored, metric):
        each = ([p[i : i + 1] for p in predicted] for i in range(len(predicted[0].values)))
        errors = np.array([pooled_errors(metric, scored, one, y) for one in each])
    else:
        errors = np.array(
            [metric.error(y[s.rows], p) for s, p in zip(swaps, predicted, strict=True)]
        ).T
    overlap = sum(len(s.validation) for s in splits) / sum(len(s.train) for s in splits)
    return mean_and_se(_rises(errors, len(swaps[0].columns)), overlap)
