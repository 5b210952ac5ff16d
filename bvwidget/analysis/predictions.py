"""What one setting predicts for the validation rows."""

from dataclasses import dataclass

import numpy as np

from bvwidget.core.engine import Setting
from bvwidget.core.prediction import Prediction, join
from bvwidget.core.splits import Split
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
        raise ValueError(fit.mark)
    y = study.target.values
    return (
        Predicted(split.train, y[split.train], fit.train),
        Predicted(split.validation, y[split.validation], fit.validation),
    )


def out_of_fold(study: Study, setting: Setting) -> Predicted:
    """Each validation row once, predicted by the first split that validates it."""
    seen = np.zeros(len(study.target.values), dtype=bool)
    splits, fresh = [], []
    for split in study.plan(setting).splits:
        new = np.flatnonzero(~seen[split.validation])
        if len(new):
            splits.append(split)
            fresh.append(new[np.unique(split.validation[new], return_index=True)[1]])
            seen[split.validation] = True
    parts = []
    for fit, new in zip(study.engine.fits(splits, setting), fresh, strict=True):
        if fit.validation is None:
            raise ValueError(fit.mark)
        parts.append(fit.validation[:, new])
    rows = np.concatenate([split.validation[new] for split, new in zip(splits, fresh, strict=True)])
    return Predicted(rows, study.target.values[rows], join(parts, axis=1))
