"""One unit of work: fit a batch of settings on a split, and predict both of its sides."""

from dataclasses import dataclass

import numpy as np

from bvwidget.core.errors import reason
from bvwidget.core.prediction import Prediction, join
from bvwidget.core.solver import Models, Settings, Solver
from bvwidget.core.splitting.splits import Split

FAILED = "The fit failed"
#: Rows are predicted in parts of about this many numbers, to bound memory.
PART_CELLS = 2_000_000


@dataclass(frozen=True)
class Fit:
    """One model's predictions for a split. Both are None if it failed."""

    train: Prediction | None
    validation: Prediction | None
    mark: str = ""


def fit_batch(solver: Solver, split: Split, settings: Settings) -> list[Fit]:
    """A failure is recorded for the setting that caused it; the others go on."""
    try:
        with solver.running():
            models = solver.fit(split, settings)
            train = predict_side(solver, models, split, "train")
            validation = predict_side(solver, models, split, "validation")
    except Exception as error:
        if len(settings) == 1:
            return [Fit(None, None, f"{FAILED}: {reason(error)}")]
        return [fit for params in settings for fit in fit_batch(solver, split, [params])]
    finite = np.isfinite(train.response).all(axis=(1, 2))
    finite &= np.isfinite(validation.response).all(axis=(1, 2))
    return [
        Fit(train[i : i + 1], validation[i : i + 1], mark)
        if finite[i]
        else Fit(None, None, f"{FAILED}: the model predicted NaN or infinity.")
        for i, mark in enumerate(models.marks)
    ]


def fit_and_predict(
    solver: Solver, split: Split, settings: Settings, points: np.ndarray
) -> Prediction:
    with solver.running():
        return solver.fit(split, settings).predict(solver.inputs.encode(split, points))


def predict_side(solver: Solver, models: Models, split: Split, side: str) -> Prediction:
    rows, step = len(getattr(split, side)), PART_CELLS // max(solver.inputs.width, 200)
    if rows <= step:
        return models.predict(solver.inputs.encoded(split, side))
    parts = (slice(start, start + step) for start in range(0, rows, step))
    return join([models.predict(solver.inputs.encoded(split, side, p)) for p in parts], axis=1)


def is_lasting(mark: str) -> bool:
    """Whether trying again would give the same: a lack of memory or disk may pass."""
    return not mark.startswith((f"{FAILED}: MemoryError", f"{FAILED}: OSError"))
