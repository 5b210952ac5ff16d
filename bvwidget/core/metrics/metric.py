"""Errors, scored for many models at once. Each equals its scikit-learn counterpart."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import rankdata

from bvwidget.core.data.target import Target
from bvwidget.core.metrics.own_metric import OwnFunction
from bvwidget.core.model.prediction import Prediction

EPS = np.finfo(float).eps
JACKKNIFE_GROUPS = 20

Scorer = Callable[[np.ndarray, Prediction], np.ndarray]


class Needs(Flag):
    """What a metric reads of a prediction."""

    PREDICTIONS = auto()
    RANKING = auto()
    PROBABILITIES = auto()


@dataclass(frozen=True)
class Metric:
    """An error: lower is better, NaN where it is undefined.

    It is either `finish` of the mean of `row_loss`, or `whole`, a function of all the rows.
    """

    name: str
    title: str
    row_loss: Scorer | None = None
    finish: Callable[[np.ndarray], np.ndarray] = np.asarray
    whole: Scorer | None = field(default=None, compare=False)
    #: What, besides the name, tells two metrics apart: the positive class, or the user's function.
    variant: Any = None
    needs: Needs = field(default=Needs.PREDICTIONS, compare=False)
    #: Whether it lies between 0 and 1.
    is_rate: bool = field(default=False, compare=False)
    #: Whether it is 1 − a score, which means nothing on rows that all have the same target.
    is_score: bool = field(default=False, compare=False)
    #: Classes that a split must contain for the metric to be defined on it.
    required: tuple[int, ...] = field(default=(), compare=False)

    @property
    def label(self) -> str:
        if isinstance(self.whole, OwnFunction) and self.whole.is_score:
            return f"1 − {self.title.replace('custom error', 'custom score')}"
        return self.title

    @property
    def decides(self) -> bool:
        """Whether it uses predicted classes, so that a threshold can change it."""
        return Needs.PREDICTIONS in self.needs

    @property
    def is_squared(self) -> bool:
        return self.row_loss is squared_loss

    @property
    def is_quadratic(self) -> bool:
        """Whether it is squared error, perhaps on another scale."""
        return self.is_squared or self == R2

    def error(self, y: np.ndarray, prediction: Prediction) -> np.ndarray:
        """One error for each model."""
        with np.errstate(all="ignore"):
            if self.row_loss is not None:
                return self.finish(self.row_loss(y, prediction).mean(axis=1))
            assert self.whole is not None
            if self.is_score and not self.required and (y == y[0]).all():
                return np.full(len(prediction.values), np.nan)
            return self.whole(y, prediction)

    def standard_error(self, y: np.ndarray, prediction: Prediction) -> np.ndarray:
        """Return each model's standard error, from the variation between rows."""
        if len(y) < 2:
            return np.full(len(prediction.values), np.nan)
        with np.errstate(all="ignore"):
            if isinstance(self.whole, OfCounts):
                return self.whole.standard_error(y, prediction)
            if self.row_loss is None:
                return jackknife(lambda rows: self.error(y[rows], prediction[:, rows]), len(y))
            losses = self.row_loss(y, prediction)
            mean, spread = losses.mean(axis=1), losses.std(axis=1, ddof=1) / np.sqrt(len(y))
            if self.finish is np.sqrt:  # the delta method
                return np.where(mean > 0, spread / (2 * np.sqrt(mean)), 0)
            return self.finish(spread)


def jackknife(statistic: Callable[[np.ndarray], np.ndarray], rows: int) -> np.ndarray:
    """Return the grouped jackknife standard errors of `statistic`, a function of a row mask."""
    groups = min(rows, JACKKNIFE_GROUPS)
    if groups < 2:
        return np.nan * statistic(np.ones(rows, dtype=bool))
    return _spread([statistic(np.arange(rows) % groups != group) for group in range(groups)])


def _spread(without_each: list[np.ndarray]) -> np.ndarray:
    deviation = np.ma.masked_invalid(without_each).std(axis=0).filled(np.nan)
    return deviation * np.sqrt(len(without_each) - 1)


def squared_loss(y: np.ndarray, prediction: Prediction) -> np.ndarray:
    return (prediction.values - y) ** 2


def _absolute_loss(y: np.ndarray, prediction: Prediction) -> np.ndarray:
    return np.abs(prediction.values - y)


def _halve(error: np.ndarray) -> np.ndarray:
    return error / 2


def _unexplained(y: np.ndarray, prediction: Prediction) -> np.ndarray:
    return squared_loss(y, prediction).mean(axis=1) / y.var()


def _wrong(y: np.ndarray, prediction: Prediction) -> np.ndarray:
    return prediction.values != y


def _log_loss(y: np.ndarray, prediction: Prediction) -> np.ndarray:
    return -np.log(np.clip(prediction.shares[:, np.arange(len(y)), y], EPS, 1 - EPS))


def _brier(y: np.ndarray, prediction: Prediction) -> np.ndarray:
    shares = prediction.shares
    if shares.shape[2] == 2:
        return (shares[..., 1] - y) ** 2
    return ((shares - np.eye(shares.shape[2])[y]) ** 2).sum(axis=2)


def confusion_counts(y: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    """Counts by model, true class and predicted class."""
    models = len(predicted)
    cell = (np.arange(models)[:, None] * classes + y) * classes + predicted
    return np.bincount(cell.ravel(), minlength=models * classes**2).reshape(-1, classes, classes)


def class_scores(counts: np.ndarray) -> dict[str, np.ndarray]:
    """Precision, recall and F1 of each class, NaN where undefined."""
    right = np.diagonal(counts, axis1=-2, axis2=-1)
    true, predicted = counts.sum(axis=-1), counts.sum(axis=-2)
    with np.errstate(invalid="ignore"):
        f1 = 2 * right / (true + predicted)
        return {"precision": right / predicted, "recall": right / true, "f1": f1}


@dataclass(frozen=True)
class OfCounts:
    """One minus a score that follows from the confusion matrix."""

    name: str
    positive: int | None

    def __call__(self, y: np.ndarray, prediction: Prediction) -> np.ndarray:
        return self._error(confusion_counts(y, prediction.values, prediction.shares.shape[2]))

    def standard_error(self, y: np.ndarray, prediction: Prediction) -> np.ndarray:
        """Return what `jackknife` would, counting each row once instead of once for each group."""
        groups, classes = min(len(y), JACKKNIFE_GROUPS), prediction.shares.shape[2]
        predicted, whole = prediction.values, confusion_counts(y, prediction.values, classes)
        parts = (
            confusion_counts(y[i::groups], predicted[:, i::groups], classes) for i in range(groups)
        )
        return _spread([self._error(whole - part) for part in parts])

    def _error(self, counts: np.ndarray) -> np.ndarray:
        scores = class_scores(counts)
        if self.name == "balanced_accuracy":
            return 1 - np.nanmean(scores["recall"], axis=1)
        if self.positive is not None:
            return 1 - scores[self.name][:, self.positive]
        # As in scikit-learn's macro average: a class that occurs or is predicted counts, as 0 if
        # its score is undefined, so that ignoring a class is never rewarded.
        return 1 - np.nansum(scores[self.name], axis=1) / np.isfinite(scores["f1"]).sum(axis=1)


def _one_minus_auc(y: np.ndarray, prediction: Prediction, classes: np.ndarray) -> np.ndarray:
    member = y[:, None] == classes
    inside = member.sum(axis=0)
    ranks = rankdata(prediction.shares[..., classes], axis=1)
    wins = (ranks * member).sum(axis=1) - inside * (inside + 1) / 2
    return 1 - (wins / (inside * (len(y) - inside))).mean(axis=1)


MSE = Metric("mse", "mean squared error", squared_loss)
HALF_MSE = Metric("half_mse", "cost J (½ MSE)", squared_loss, _halve)
R2 = Metric("r2", "1 − R²", whole=_unexplained, is_score=True)
BRIER = Metric("brier", "Brier score", _brier, needs=Needs.PROBABILITIES)
ERROR = Metric("error", "share misclassified", _wrong, is_rate=True)
REGRESSION = (
    HALF_MSE,
    MSE,
    Metric("rmse", "root mean squared error", squared_loss, np.sqrt),
    Metric("mae", "mean absolute error", _absolute_loss),
)
FROM_COUNTS = {
    "f1": "1 − F1",
    "precision": "1 − precision",
    "recall": "1 − recall",
    "balanced_accuracy": "1 − balanced accuracy",
}


def offered(target: Target, seen: np.ndarray, positive: int | None) -> dict[str, Metric]:
    """Return the metrics that suit a target. `seen` are the classes outside the test set."""
    if not target.has_classes:
        return {metric.name: metric for metric in REGRESSION}
    metrics = [ERROR, Metric("log_loss", "log loss", _log_loss, needs=Needs.PROBABILITIES), BRIER]
    if len(seen) == 2 < len(target.classes):  # a third class in the test rows changes nothing
        metrics[-1] = replace(BRIER, finish=_halve)
    rate = partial(Metric, is_rate=True, is_score=True)
    for name, label in FROM_COUNTS.items():
        whole = OfCounts(name, positive)
        required = (positive,) if name == "recall" and positive is not None else ()
        metrics.append(rate(name, label, whole=whole, variant=positive, required=required))
    auc = partial(_one_minus_auc, classes=seen if positive is None else seen[-1:])
    metrics.append(
        rate("roc_auc", "1 − ROC AUC", whole=auc, needs=Needs.RANKING, required=tuple(seen))
    )
    return {metric.name: metric for metric in metrics}


def macro_average(name: str) -> Metric:
    """Return the macro-averaged precision, recall or F1 metric, even for two classes."""
    whole, name = OfCounts(name, None), f"{name}_macro"
    return Metric(name, f"1 − {name}", whole=whole, is_rate=True, is_score=True)


def convert(error: float, old: Metric, new: Metric) -> float | None:
    """Convert an error to another metric, such as MSE to RMSE; None if that is not possible."""
    if old == new:
        return error
    if not (old.is_squared and new.is_squared):
        return None
    return float(
        new.finish(np.array({"half_mse": 2 * error, "rmse": error**2}.get(old.name, error)))
    )
