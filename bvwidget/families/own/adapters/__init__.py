"""One adapter for each library, which says what its estimators take and how they are set."""

from typing import Any

from bvwidget.families.own.adapters.boosters import CatBoost, LightGBM, XGBoost
from bvwidget.families.own.adapters.scikit import Adapter, ImbalancedLearn, Scales

__all__ = ["ADAPTERS", "Adapter", "Scales", "adapter", "package"]

#: By the name of the package, so that none has to be imported.
ADAPTERS = {
    "sklearn": Adapter,
    "imblearn": ImbalancedLearn,
    "xgboost": XGBoost,
    "lightgbm": LightGBM,
    "catboost": CatBoost,
}


def adapter(estimator: Any) -> Adapter:
    """Return the adapter of the library that the estimator's class comes or inherits from."""
    # Any library's classes, and a user's subclass of one, can have scikit-learn's mixins first.
    found = (ADAPTERS.get(package(kind), Adapter) for kind in type(estimator).__mro__)
    return next((kind for kind in found if kind is not Adapter), Adapter)(estimator)


def package(kind: type) -> str:
    return kind.__module__.partition(".")[0]
