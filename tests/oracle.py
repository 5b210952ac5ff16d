"""Every error, computed the slow way by scikit-learn alone; and data to compute it on."""

import warnings

import numpy as np
from sklearn import metrics
from sklearn.base import clone


def take(data, rows):
    if hasattr(data, "iloc"):
        return data.iloc[rows]
    return [data[row] for row in rows] if isinstance(data, list) else data[rows]


def error(name, model, X, y, positive=None):
    predicted = model.predict(X)
    if name in ("half_mse", "mse", "rmse"):
        mse = metrics.mean_squared_error(y, predicted)
        return {"half_mse": mse / 2, "mse": mse, "rmse": mse**0.5}[name]
    if name == "mae":
        return metrics.mean_absolute_error(y, predicted)
    if name == "error":
        return 1 - metrics.accuracy_score(y, predicted)
    if name == "balanced_accuracy":
        return 1 - metrics.balanced_accuracy_score(y, predicted)
    two = len(model.classes_) == 2
    if name in ("f1", "precision", "recall"):
        how = {"pos_label": positive, "zero_division": np.nan} if two else {"average": "macro"}
        return 1 - getattr(metrics, f"{name}_score")(y, predicted, **how)
    if name == "roc_auc" and not hasattr(model, "predict_proba"):
        return 1 - metrics.roc_auc_score(y, model.decision_function(X))
    shares = model.predict_proba(X)
    if name == "log_loss":
        return metrics.log_loss(y, shares, labels=model.classes_)
    if name == "brier":
        squares = (shares - (np.asarray(y)[:, None] == model.classes_)) ** 2
        return squares.sum(axis=1).mean() / (2 if two else 1)
    return 1 - metrics.roc_auc_score(y, shares[:, 1] if two else shares, multi_class="ovr")


def by_split(ev, X, y, model=None, positive=None, first=None, **params):
    """Train and validation errors of each split, of `model` or else of ev.estimator()."""
    found = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for train, validation in ev.splits:
            train = train[:first]
            fitted = clone(ev.estimator(**params) if model is None else model)
            fitted.fit(take(X, train), take(y, train))
            sides = ((take(X, rows), take(y, rows)) for rows in (train, validation))
            found.append([error(ev.metric, fitted, *side, positive) for side in sides])
    return np.array(found)


def expected(ev, X, y, **how):
    return np.nanmean(by_split(ev, X, y, **how), axis=0)


def got(ev, **params):
    return ev.grid(**params).to_numpy()[0, :2]


def wave(rows=60, columns=1, seed=0, noise=0.3):
    rng = np.random.default_rng(seed)
    X = rng.uniform(-2, 2, (rows, columns))
    return X, np.sin(2 * X[:, 0]) + X[:, -1] ** 2 / 3 + rng.normal(0, noise, rows)


def bands(rows=120, columns=2, classes=2, seed=0):
    X, y = wave(rows, columns, seed, noise=0.5)
    return X, np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y)
