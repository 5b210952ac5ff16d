"""Steps that scikit-learn lacks. Exported code carries their source."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import TargetEncoder
from sklearn.utils import column_or_1d
from sklearn.utils.metaestimators import available_if

#: The most scores that one column gives, however many classes there are.
MOST_SCORES = 12
#: A run of letters, in the scripts that put spaces between words; or any other single character.
WORD_OR_SIGN = r"[0-9a-z\u00c0-\u0dff\u1000-\u1fff\uac00-\ud7af]+|\S"


class AnyLabels(ClassifierMixin, BaseEstimator):
    """Fits a classifier to the codes 0, 1, 2, … and answers in the original labels."""

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier

    def fit(self, X: Any, y: Any, **params: Any) -> AnyLabels:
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
    """Predicts the class with the highest probability divided by its share of the rows."""

    def __init__(self, classifier: Any, shares: dict[Any, float]) -> None:
        self.classifier, self.shares = classifier, shares

    def fit(self, X: Any, y: Any) -> EqualClasses:
        self.classifier_, self.classes_ = clone(self.classifier).fit(X, y), np.unique(y)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.classifier_.predict_proba(X)

    def predict(self, X: Any) -> np.ndarray:
        shares = [self.shares.get(label, np.inf) for label in self.classes_]
        return self.classes_[(self.predict_proba(X) / shares).argmax(axis=1)]


class LogTarget(TransformerMixin, BaseEstimator):
    """Log-transforms a target. The inverse is clipped just above the training range."""

    def fit(self, y: Any) -> LogTarget:
        self.most_ = self.transform(y).max() + 0.1 * np.ptp(self.transform(y))
        return self

    def transform(self, y: Any) -> np.ndarray:
        return np.log(y)

    def inverse_transform(self, logarithm: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(logarithm, self.most_))


class Log1pTarget(LogTarget):
    """The logarithm of 1 + y, for a target with zeros."""

    def transform(self, y: Any) -> np.ndarray:
        return np.log1p(y)

    def inverse_transform(self, logarithm: np.ndarray) -> np.ndarray:
        return np.expm1(np.minimum(logarithm, self.most_))


def as_float64(y: np.ndarray) -> np.ndarray:
    """Cast a target to float64: scaling it in float32 adds rounding that some fits amplify."""
    return np.asarray(y, dtype=float)


class AnyNames(TransformerMixin, BaseEstimator):
    """A FunctionTransformer for tables whose columns are named by both text and numbers."""

    def __init__(self, func: Any, kw_args: dict[str, Any]) -> None:
        self.func, self.kw_args = func, kw_args

    def fit(self, X: Any, y: Any = None) -> AnyNames:
        self.fitted_ = True
        return self

    def transform(self, X: Any) -> Any:
        return self.func(X, **self.kw_args)


class CrossFitted(TransformerMixin, BaseEstimator):
    """Turns one column into scores: how far each cell moves the target from its mean.

    `fit_transform` scores each row by a model that never saw it, so the next step learns how far
    to trust the scores of new rows. Each fold's own mean is subtracted: it would give away the
    targets that were held out. The unit is the target's standard deviation.

    Parameters
    ----------
    target : {"number", "log", "log1p", "classes"}
        What is predicted. A number or two classes give one score. More classes give one each, or
        MOST_SCORES random mixtures of them if they outnumber that.
    random_state : int
        Seeds the folds and the mixtures.
    """

    def __init__(self, target: str = "number", random_state: int = 0) -> None:
        self.target, self.random_state = target, random_state

    def fit(self, X: Any, y: Any) -> CrossFitted:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Any, y: Any) -> np.ndarray:
        return self.cross_fit(self.read(np.ravel(X)), y, np.arange(len(X)))

    def transform(self, X: Any) -> np.ndarray:
        return self.scores(self.read(np.ravel(X)))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([f"score{i}" for i in range(self.n_scores_)], dtype=object)

    def read(self, cells: np.ndarray) -> Any:
        """Return a matrix with a row for each cell. Nothing is learned here."""
        raise NotImplementedError

    def cross_fit(self, X: Any, y: Any, ids: np.ndarray) -> np.ndarray:
        """Fit to what `read` gives; return out-of-fold scores. Rows with one id share a fold."""
        Y = self._outputs(column_or_1d(y))
        folds = np.random.RandomState(self.random_state).permutation(ids.max() + 1)[ids] % 5
        scores = self._out_of_fold(X, Y, folds) if folds.any() else np.zeros(Y.shape)
        self.model_, self.n_scores_ = self._learn(X, Y), Y.shape[1]
        return scores.round(10)  # a scaler would magnify the rounding errors in a column of zeros

    def scores(self, X: Any) -> np.ndarray:
        """Return the scores of new rows, from what `read` gives."""
        return self._predict(self.model_, X).round(10)

    def _out_of_fold(self, X: Any, Y: np.ndarray, folds: np.ndarray) -> np.ndarray:
        scores = np.zeros(Y.shape)
        for fold in range(folds.max() + 1):
            held = folds == fold
            model = self._learn(X[~held], Y[~held])
            scores[held] = self._predict(model, X[held]) - Y[~held].mean(axis=0)
        return scores

    def _outputs(self, y: np.ndarray) -> np.ndarray:
        if self.target == "classes":
            classes, codes = np.unique(y, return_inverse=True)
            Y = np.eye(len(classes))[:, 1 if len(classes) == 2 else 0 :]
            if len(classes) > MOST_SCORES:
                Y = np.random.RandomState(self.random_state).normal(size=(len(Y), MOST_SCORES))
            Y = Y[codes]
        else:
            Y = y.astype(float)[:, None]
            Y = Y if self.target == "number" else getattr(np, self.target)(Y)
        Y = Y - Y[0]  # exactly 0 if it is constant
        return (Y - Y.mean(axis=0)) / (np.sqrt(Y.var(axis=0).sum()) or 1)

    def _learn(self, X: Any, Y: np.ndarray) -> Any:
        raise NotImplementedError

    def _predict(self, model: Any, X: Any) -> np.ndarray:
        raise NotImplementedError


class CategoryScores(CrossFitted):
    """Scores a category by the mean target of its rows, shrunk towards the mean of all."""

    #: With smooth="auto", a category of one row would not be shrunk at all.
    smooth = 3.0

    def read(self, cells: np.ndarray) -> np.ndarray:
        return cells[:, None]

    def _learn(self, X: np.ndarray, Y: np.ndarray) -> list[TargetEncoder]:
        return [TargetEncoder(target_type="continuous", smooth=self.smooth).fit(X, y) for y in Y.T]

    def _predict(self, model: list[TargetEncoder], X: np.ndarray) -> np.ndarray:
        return np.hstack([encoder.transform(X) for encoder in model])


class TextScores(CrossFitted):
    """Scores a text by ridge regression on the TF-IDF of its words, signs and pairs of them."""

    def read(self, cells: np.ndarray) -> Any:
        return HashingVectorizer(
            token_pattern=WORD_OR_SIGN, ngram_range=(1, 2), norm=None, alternate_sign=False
        ).transform(cells)

    def cross_fit(self, X: Any, y: Any, ids: np.ndarray) -> np.ndarray:
        repeated = np.flatnonzero(np.bincount(X.indices) > 1)
        self.terms_ = repeated if len(repeated) else [0]  # ridge needs a column, be it empty
        self.tfidf_ = TfidfTransformer(sublinear_tf=True).fit(X := X[:, self.terms_])
        return super().cross_fit(self.tfidf_.transform(X), y, ids)

    def scores(self, X: Any) -> np.ndarray:
        return super().scores(self.tfidf_.transform(X[:, self.terms_]))

    def _learn(self, X: Any, Y: np.ndarray) -> Ridge:
        return Ridge(alpha=2.0, solver="sparse_cg").fit(X, Y)

    def _predict(self, model: Ridge, X: Any) -> np.ndarray:
        return model.predict(X).reshape(X.shape[0], -1)
