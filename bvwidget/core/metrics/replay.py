"""A stand-in estimator that gives a scikit-learn scorer predictions that were already made."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from bvwidget.core.errors import foreign_code
from bvwidget.core.metrics.metric import Needs
from bvwidget.core.model.prediction import Prediction, decision_from_shares
from bvwidget.core.quiet import quietly


@dataclass(frozen=True, eq=False)
class Rows:
    """A placeholder for X. It has no data, so a scorer that reads X fails rather than misleads."""

    prediction: Prediction

    def __len__(self) -> int:
        return len(self.prediction.values)


class ReplayedRegressor(RegressorMixin, BaseEstimator):
    used = Needs.PREDICTIONS

    def predict(self, X: Rows) -> np.ndarray:
        return X.prediction.values.copy()


class ReplayedClassifier(ClassifierMixin, BaseEstimator):
    def __init__(self, labels: np.ndarray, seen: np.ndarray) -> None:
        self.labels, self.seen = labels, seen[np.argsort(labels[seen])]
        self.classes_, self.used = labels[self.seen], Needs(0)

    def predict(self, X: Rows) -> np.ndarray:
        self.used |= Needs.PREDICTIONS
        return self.labels[X.prediction.values]

    def predict_proba(self, X: Rows) -> np.ndarray:
        self.used |= Needs.PROBABILITIES
        return X.prediction.shares[:, self.seen]

    def decision_function(self, X: Rows) -> np.ndarray:
        self.used |= Needs.RANKING
        return decision_from_shares(X.prediction.shares[:, self.seen])


@dataclass(frozen=True, eq=False)
class Replay:
    """A scorer(estimator, X, y), as a function of predictions."""

    scorer: Callable
    #: The label that the scorer sees for each class code.
    labels: np.ndarray | None
    #: The classes outside the test set.
    seen: np.ndarray

    def score(self, y: np.ndarray, prediction: Prediction) -> tuple[float, Needs]:
        """Return one model's score, and which kinds of prediction the scorer used."""
        model: ReplayedRegressor | ReplayedClassifier
        if self.labels is None:
            model, y = ReplayedRegressor(), y.copy()
        else:
            model, y = ReplayedClassifier(self.labels, self.seen), self.labels[y]
        return float(self.scorer(model, Rows(prediction), y)), model.used

    def scores(self, y: np.ndarray, prediction: Prediction) -> np.ndarray:
        """Each model's score; NaN where it has none, as for the log of a negative prediction."""
        found = np.full(len(prediction.values), np.nan)
        with foreign_code(), quietly():
            for i in range(len(found)):
                try:
                    found[i] = self.score(y, prediction[i])[0]
                except ValueError:
                    continue
        return found
