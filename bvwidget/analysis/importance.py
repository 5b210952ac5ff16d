"""How much the validation error rises when a column is shuffled."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bvwidget.analysis import feature_selection
from bvwidget.analysis.curves import mean_and_se
from bvwidget.core.candidate import Candidate
from bvwidget.core.data.table import Features
from bvwidget.core.evaluation.pooling import pooled_errors
from bvwidget.core.evaluation.swapping import Swaps
from bvwidget.core.metrics import jackknife
from bvwidget.core.prediction import Prediction
from bvwidget.core.problem import Problem, memoized
from bvwidget.core.splitting.splits import Split, evenly, mixed

SHUFFLES, MOST_COLUMNS = 5, 300
#: Columns × splits, since each pair is a call of `predict`; and the splits that this may leave.
MOST_CALLS, FEWEST_SPLITS, MOST_SPLITS = 600, 3, 100
#: The rows that are predicted in all, and their cells; but each split keeps FEWEST_ROWS.
MOST_ROWS, MOST_CELLS, FEWEST_ROWS = 200_000, 100_000_000, 100
#: With fewer validation rows, too many would keep their own cell. All the splits' are mixed.
FEWEST_MIXED = 5


@dataclass(frozen=True)
class Importance:
    """Most important first. NaN, last, where it is undefined or was not measured."""

    columns: Features
    rise: np.ndarray
    se: np.ndarray

    def frame(self) -> pd.DataFrame:
        index = pd.Index(list(self.columns), name="column", tupleize_cols=False)
        numbers = {"importance": self.rise, "importance_se": self.se}
        return pd.DataFrame(numbers, index=index, copy=True)


@memoized(large=True)
def importance(problem: Problem, candidate: Candidate) -> Importance:
    used, splits = candidate.setup.columns, problem.plan(candidate).splits
    columns = _measured(problem, used, splits[0])
    most = min(max(MOST_CALLS // len(columns), FEWEST_SPLITS), MOST_SPLITS)
    splits = tuple(splits[j] for j in evenly(len(splits), most))
    swaps = _shuffles(problem, candidate, splits, columns)
    said = problem.engine.predict_swapped(splits, candidate, swaps)
    if len(splits) == 1:
        rise, se = _from_rows(problem, swaps[0], said[0])
    else:
        rise, se = _from_splits(problem, splits, swaps, said)
    measured = set(columns)
    names = *columns, *(name for name in used if name not in measured)
    rise, se = (np.append(found, [np.nan] * (len(used) - len(columns))) for found in (rise, se))
    order = np.argsort(-rise, kind="stable")
    return Importance(tuple(names[i] for i in order), rise[order], se[order])


def _measured(problem: Problem, used: Features, split: Split) -> Features:
    """The work grows as the square of the columns, so a very wide table is screened first."""
    if len(used) <= MOST_COLUMNS:
        return used
    return feature_selection.keep(problem, used, split.train, MOST_COLUMNS)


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
    """By column, from errors whose first axis is that of `fit_and_swap`."""
    return (errors[1:] - errors[0]).reshape(columns, -1, *errors.shape[1:]).mean(axis=1)


def _from_rows(problem: Problem, swaps: Swaps, said: Prediction) -> tuple[np.ndarray, np.ndarray]:
    y = problem.target.values[swaps.rows]

    def rise(kept: np.ndarray) -> np.ndarray:
        return _rises(problem.metric.error(y[kept], said[:, kept]), len(swaps.columns))

    return rise(np.ones(len(y), dtype=bool)), jackknife(rise, len(y))


def _from_splits(
    problem: Problem, splits: Sequence[Split], swaps: Sequence[Swaps], said: Sequence[Prediction]
) -> tuple[np.ndarray, np.ndarray]:
    metric, y = problem.metric, problem.target.values
    scored = [Split(split.train, s.rows, None) for split, s in zip(splits, swaps, strict=True)]
    if problem.engine.pools(scored, metric):
        each = ([p[i : i + 1] for p in said] for i in range(len(said[0].values)))
        errors = np.array([pooled_errors(metric, scored, one, y) for one in each])
    else:
        errors = np.array([metric.error(y[s.rows], p) for s, p in zip(swaps, said, strict=True)]).T
    overlap = sum(len(s.validation) for s in splits) / sum(len(s.train) for s in splits)
    return mean_and_se(_rises(errors, len(swaps[0].columns)), overlap)
