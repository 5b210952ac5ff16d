"""Partial dependence: the mean prediction as one column changes and the others stay."""

from collections.abc import Hashable

import numpy as np

from bvwidget.core.evaluation.swapping import Swaps
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.problem import Problem
from bvwidget.core.splitting.splits import Split

#: The training rows that are averaged over: as many as MOST_CELLS allow, within these bounds.
FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 3, 30, 30_000_000


def partial_dependence(
    problem: Problem, candidate: Candidate, split: Split, column: Hashable, rows: np.ndarray
) -> np.ndarray:
    """Return the mean prediction at each of `rows`' values of `column`; shape (rows, outputs).

    Real cells serve as the grid, so that a pipeline gets dates and text as they were given.
    """
    cells = problem.table.values[rows, problem.table.positions[column]]
    _, first, back = np.unique(cells, return_index=True, return_inverse=True)
    room = MOST_CELLS // (len(first) * problem.solver(candidate).inputs.width)
    size = 1 if len(candidate.setup.columns) == 1 else min(max(room, FEWEST_ROWS), MOST_ROWS)
    others = np.random.default_rng(problem.data.seed).permutation(split.train)[:size]
    swaps = Swaps((column,), others, np.repeat(rows[first, None], len(others), axis=1))
    (predicted,) = problem.engine.predict_swapped([split], candidate, [swaps])
    return predicted.response[1:].mean(axis=1)[back]
