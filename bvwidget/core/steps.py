"""Steps that scikit-learn lacks. Exported code carries their source."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.utils.metaestimators import available_if


class AnyLabels(ClassifierMixin, BaseEstimator):
    """Fits a classifier to the codes 0, 1, 2, … and answers in the original labels."""

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier

    def fit(self, X: Any, y: Any, **params: Any) -> "AnyLabels":
        cells = np.ravel(y).tolist()
        kind = object if all(isinstance(cell, str) for cell in cells) else None  # text can be long
        self.classes_, codes = np.unique(np.array(cells, dtype=kind), return_inverse=True)
        self.classifier_ = clone(self.classifier).fit(X, codes, **params)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[np.ravel(self.classifier_.predict(X))]

    @available_if(lambda self: hasattr(self.classifier, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        return self.classifier_.predict_proba(X)

    @available_if(lambda self: hasattr(self.classifier, "decision_function"))
    def decision_function(self, X: Any) -> np.ndarray:
        return self.classifier_.decision_function(X)


class EqualClasses(ClassifierMixin, BaseEstimator):
    """Names the class that is likeliest for its share of the rows."""

    def __init__(self, classifier: Any, shares: dict[Any, float]) -> None:
        self.classifier, self.shares = classifier, shares

    def fit(self, X: Any, y: Any) -> "EqualClasses":
        self.classifier_, self.classes_ = clone(self.classifier).fit(X, y), np.unique(y)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.classifier_.predict_proba(X)

    def predict(self, X: Any) -> np.ndarray:
        shares = [self.shares.get(label, np.inf) for label in self.classes_]
        return self.classes_[(self.predict_proba(X) / shares).argmax(axis=1)]


class LogTarget(TransformerMixin, BaseEstimator):
    """The logarithm. Predictions stop just past the training range: exp magnifies an outlier."""

    def fit(self, y: Any) -> "LogTarget":
        self.most_ = np.log(y).max() + 0.1 * np.ptp(np.log(y))
        return self

    def transform(self, y: Any) -> np.ndarray:
        return np.log(y)

    def inverse_transform(self, logarithm: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(logarithm, self.most_))


def as_float64(y: np.ndarray) -> np.ndarray:
    """A target that is scaled as float32 is rounded, and some fits magnify that."""
    return np.asarray(y, dtype=float)


class AnyNames(TransformerMixin, BaseEstimator):
    """A FunctionTransformer for tables whose columns are named by both text and numbers."""

    def __init__(self, func: Any, kw_args: dict[str, Any]) -> None:
        self.func, self.kw_args = func, kw_args

    def fit(self, X: Any, y: Any = None) -> "AnyNames":
        self.fitted_ = True
        return self

    def transform(self, X: Any) -> Any:
        return self.func(X, **self.kw_args)
