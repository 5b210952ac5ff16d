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
    """Return one split's predictions at these indices into its training and validation rows."""
    rows = np.concatenate([split.train[train], split.validation[validation]])
    # The curves need this fit too, and keep it unless it is large and quick to make again.
    if len(split.train) <= KEPT_CELLS or not problem.is_quick(candidate):
        sides = problem.engine.fits([split], [candidate])[0][0].sides()
        prediction = join([sides[0][:, train], sides[1][:, validation]], axis=1)
    else:
        prediction = problem.engine.predict_at([split], candidate, rows)
    return Predicted(rows, problem.target.values[rows], prediction)


def covering(splits: Sequence[Split]) -> list[Split]:
    """Return the splits that each validate a row that no earlier split does."""
    return [split for split, new in zip(splits, _first_validated(splits), strict=True) if len(new)]


def _first_validated(splits: Sequence[Split]) -> Iterator[np.ndarray]:
    """Yield, for each split, the indices into its validation rows of those in no earlier split."""
    seen = np.zeros(max(split.validation.max() for split in splits) + 1, dtype=bool)
    for split in splits:
        new = np.flatnonzero(~seen[split.validation])
        yield new[np.unique(split.validation[new], return_index=True)[1]] if len(new) else new
        seen[split.validation] = True


@memoized(large=True)
def out_of_fold(problem: Problem, candidate: Candidate) -> Predicted:
    """Return each validation row once, as predicted by the first split that validates it."""
    splits = covering(problem.plan(candidate).splits)
    fits, parts, rows = problem.engine.fits(splits, [candidate])[0], [], []
    for split, fit, new in zip(splits, fits, _first_validated(splits), strict=True):
        parts.append(fit.sides()[1][:, new])
        rows.append(split.validation[new])
    validated = np.concatenate(rows)
    return Predicted(validated, problem.target.values[validated], join(parts, axis=1))


def of_all_splits(problem: Problem, candidate: Candidate) -> Predicted:
    """Return every split's validation predictions, so that a row may occur more than once."""
    splits, once = problem.plan(candidate).splits, out_of_fold(problem, candidate)
    if sum(len(split.validation) for split in splits) == len(once.rows):
        return once
    rows = np.concatenate([split.validation for split in splits])
    parts = [fit.sides()[1] for fit in problem.engine.fits(splits, [candidate])[0]]
    return Predicted(rows, problem.target.values[rows], join(parts, axis=1))
