"""What one candidate predicts for the validation rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bvwidget.core.evaluation.engine import KEPT_CELLS
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.model.prediction import Prediction, join
from bvwidget.core.problem import Problem, memoized
from bvwidget.core.splitting.splits import Split


@dataclass(frozen=True)
class Predicted:
    """Rows, their true values and one model's prediction for each."""

    rows: np.ndarray
    y: np.ndarray
    prediction: Prediction

    def __getitem__(self, kept: np.ndarray | slice) -> Predicted:
        return Predicted(self.rows[kept], self.y[kept], self.prediction[:, kept])

    @property
    def values(self) -> np.ndarray:
        return self.prediction.values[0]


def at_places(
    problem: Problem, candidate: Candidate, split: Split, train: np.ndarray, validation: np.ndarray
) -> Predicted:
    """What one split's model predicts for some places in each of its sides."""
    rows = np.concatenate([split.train[train], split.validation[validation]])
    # The curves need this fit too, and keep it unless it is large and quick to make again.
    if len(split.train) <= KEPT_CELLS or not problem.is_quick(candidate):
        sides = problem.engine.fits([split], [candidate])[0][0].sides()
        prediction = join([sides[0][:, train], sides[1][:, validation]], axis=1)
    else:
        prediction = problem.engine.predict_at([split], candidate, rows)
    return Predicted(rows, problem.target.values[rows], prediction)


def covering(splits: Sequence[Split]) -> list[Split]:
    """The first splits that between them validate every row that any does."""
    return [split for split, new in zip(splits, _first_validated(splits), strict=True) if len(new)]


def _first_validated(splits: Sequence[Split]) -> Iterator[np.ndarray]:
    """For each split, the places in its validation rows of those not met before."""
    seen = np.zeros(max(split.validation.max() for split in splits) + 1, dtype=bool)
    for split in splits:
        new = np.flatnonzero(~seen[split.validation])
        yield new[np.unique(split.validation[new], return_index=True)[1]] if len(new) else new
        seen[split.validation] = True


@memoized(large=True)
def out_of_fold(problem: Problem, candidate: Candidate) -> Predicted:
    """Each validation row once, predicted by the first split that validates it."""
    splits = covering(problem.plan(candidate).splits)
    fits, parts, rows = problem.engine.fits(splits, [candidate])[0], [], []
    for split, fit, new in zip(splits, fits, _first_validated(splits), strict=True):
        parts.append(fit.sides()[1][:, new])
        rows.append(split.validation[new])
    validated = np.concatenate(rows)
    return Predicted(validated, problem.target.values[validated], join(parts, axis=1))


def of_all_splits(problem: Problem, candidate: Candidate) -> Predicted:
    """Return what the validation error is of: a row once for each split that validates it."""
    splits, once = problem.plan(candidate).splits, out_of_fold(problem, candidate)
    if sum(len(split.validation) for split in splits) == len(once.rows):
        return once
    rows = np.concatenate([split.validation for split in splits])
    parts = [fit.sides()[1] for fit in problem.engine.fits(splits, [candidate])[0]]
    return Predicted(rows, problem.target.values[rows], join(parts, axis=1))
