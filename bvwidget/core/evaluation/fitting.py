"""One unit of work: fit a batch of knob values on a split, and predict both of its sides."""

from dataclasses import dataclass

import numpy as np

from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.status import Code, Status
from bvwidget.core.model.candidate import Setup
from bvwidget.core.model.inputs import Inputs
from bvwidget.core.model.prediction import Prediction, join
from bvwidget.core.model.solver import Models, Settings, Solver
from bvwidget.core.model.transform import LOGS
from bvwidget.core.splitting.splits import Split

#: Rows are predicted in parts of about this many numbers, to bound memory.
PART_CELLS = 2_000_000
NOT_FINITE = Status(Code.FAILED, "the model predicted NaN or infinity.")


@dataclass(frozen=True)
class Fit:
    """One model's predictions for a split. Both are None if it failed.

    Nothing scores a resample's training rows, so only the first of them is predicted.
    """

    train: Prediction | None
    validation: Prediction | None
    status: Status

    def sides(self) -> tuple[Prediction, Prediction]:
        """Return the training and validation predictions, or raise InputError if the fit failed."""
        if self.train is None or self.validation is None:
            raise InputError(self.status.message)
        return self.train, self.validation


def fit_batch(setup: Setup, solver: Solver, split: Split, settings: Settings) -> list[Fit]:
    """Fit and predict each setting. One that fails gets a failed status, and the rest go on."""
    try:
        with solver.running():
            models = fit_models(setup, solver, split, settings)
            trained = split.train[:1] if split.is_resample else split.train
            train = _predict(solver, models, split, trained)
            validation = _predict(solver, models, split, split.validation)
    except (InputError, MemoryError, np.linalg.LinAlgError) as error:
        if len(settings) == 1:
            return [Fit(None, None, Status.of_failure(error))]
        return [fit for params in settings for fit in fit_batch(setup, solver, split, [params])]
    finite = np.isfinite(train.response).all(axis=(1, 2))
    finite &= np.isfinite(validation.response).all(axis=(1, 2))
    return [
        Fit(train[i : i + 1], validation[i : i + 1], status)
        if finite[i]
        else Fit(None, None, NOT_FINITE)
        for i, status in enumerate(models.statuses)
    ]


def fit_and_predict(
    setup: Setup, solver: Solver, split: Split, settings: Settings, points: np.ndarray
) -> Prediction:
    with solver.running():
        return finite(_predict(solver, fit_models(setup, solver, split, settings), split, points))


def finite(prediction: Prediction) -> Prediction:
    if not np.isfinite(prediction.response).all():
        raise InputError(NOT_FINITE.message)
    return prediction


def fit_models(setup: Setup, solver: Solver, split: Split, settings: Settings) -> Models:
    models = solver.fit(split, settings)
    if not setup.transform:
        return models
    log = LOGS[setup.transform]
    back = log.step().fit(log.inverse(solver.y[split.train])).inverse_transform
    return Models(lambda X: Prediction(back(models.predict(X).values)), models.statuses)


def part_rows(inputs: Inputs) -> int:
    return PART_CELLS // max(inputs.width, 200)


def _predict(solver: Solver, models: Models, split: Split, points: np.ndarray) -> Prediction:
    """Predict `points`, which are row positions or synthetic rows, in chunks."""
    inputs = solver.inputs
    step = part_rows(inputs)
    parts = (inputs.rows_or(points[i : i + step]) for i in range(0, len(points), step))
    return join([models.predict(inputs.encode(split, part)) for part in parts], axis=1)
