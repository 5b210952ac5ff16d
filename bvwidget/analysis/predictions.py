"""What one setting predicts for the validation rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.engine import KEPT_CELLS, Setting
from bvwidget.core.prediction import Prediction, join
from bvwidget.core.splitting.splits import Split
from bvwidget.core.study import Study


@dataclass(frozen=True)
class Predicted:
    """Rows, their true values and one model's prediction for each."""

    rows: np.ndarray
    y: np.ndarray
    prediction: Prediction

    def __getitem__(self, kept: np.ndarray | slice) -> "Predicted":
        return Predicted(self.rows[kept], self.y[kept], self.prediction[:, kept])

    def __add__(self, other: "Predicted") -> "Predicted":
        rows, y = np.concatenate([self.rows, other.rows]), np.concatenate([self.y, other.y])
        return Predicted(rows, y, join([self.prediction, other.prediction], axis=1))

    @property
    def values(self) -> np.ndarray:
        return self.prediction.values[0]


def on_split(study: Study, setting: Setting, split: Split) -> tuple[Predicted, Predicted]:
    """The predictions of the model trained on one split, for both of its sides."""
    (fit,) = study.engine.fits([split], setting)
    if fit.train is None or fit.validation is None:
        raise InputError(fit.mark)
    y = study.target.values
    return (
        Predicted(split.train, y[split.train], fit.train),
        Predicted(split.validation, y[split.validation], fit.validation),
    )


def at_places(
    study: Study, setting: Setting, split: Split, train: np.ndarray, validation: np.ndarray
) -> Predicted:
    """The same for some places in each side, with no pass over all the rows of a large split."""
    if len(split.train) <= KEPT_CELLS:  # the curves need this fit too
        sides = on_split(study, setting, split)
        return sides[0][train] + sides[1][validation]
    rows = np.concatenate([split.train[train], split.validation[validation]])
    prediction = study.engine.predict_at([split], setting, rows)
    return Predicted(rows, study.target.values[rows], prediction)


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


def out_of_fold(study: Study, setting: Setting) -> Predicted:
    """Each validation row once, predicted by the first split that validates it."""
    splits = covering(study.plan(setting).splits)
    fits, parts, rows = study.engine.fits(splits, setting), [], []
    for split, fit, new in zip(splits, fits, _first_validated(splits), strict=True):
        if fit.validation is None:
            raise InputError(fit.mark)
        parts.append(fit.validation[:, new])
        rows.append(split.validation[new])
    validated = np.concatenate(rows)
    return Predicted(validated, study.target.values[validated], join(parts, axis=1))
