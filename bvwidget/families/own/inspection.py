"""What a user's estimator needs of its input, read from its parameters. Nothing is fitted."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn import ensemble, preprocessing
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer, TransformedTargetRegressor
from sklearn.feature_extraction import DictVectorizer, FeatureHasher, text
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline

from bvwidget.families.own.adapters import ADAPTERS, Adapter, adapter, package
from bvwidget.families.own.adapters.scikit import NETWORKS

#: Steps that take columns of any type, or pick their own.
_TAKE_RAW = (
    *(ColumnTransformer, preprocessing.FunctionTransformer),
    *(preprocessing.OneHotEncoder, preprocessing.OrdinalEncoder, preprocessing.TargetEncoder),
    *(text.CountVectorizer, text.HashingVectorizer, DictVectorizer, FeatureHasher),
)
_SCALERS = (
    *(preprocessing.StandardScaler, preprocessing.MinMaxScaler, preprocessing.MaxAbsScaler),
    *(preprocessing.RobustScaler, preprocessing.Normalizer),
)
#: Endings of the names of parameters that list columns, or have a value for each.
_BY_COLUMN = (
    *("categorical_features", "categorical_feature", "_cst", "_constraints", "feature_types"),
    *("cat_features", "text_features", "embedding_features", "ignored_features", "feature_weights"),
)
#: Meta-estimators that pass X on unchanged, besides those in `sklearn.model_selection`.
_PASS_THROUGH = (
    *(CalibratedClassifierCV, TransformedTargetRegressor, OneVsRestClassifier),
    *(ensemble.VotingClassifier, ensemble.VotingRegressor),
    *(ensemble.StackingClassifier, ensemble.StackingRegressor),
)


def parts(model: Any) -> dict[str, Any]:
    """The estimator and all those within it, by the prefix of their parameters' names."""
    inner = model.get_params(deep=True).items()
    found = {f"{name}__": part for name, part in inner if hasattr(part, "get_params")}
    return {"": model, **{name: part for name, part in found.items() if not isinstance(part, type)}}


def adapters(model: Any) -> list[Adapter]:
    return [adapter(part) for part in parts(model).values()]


def chain(model: Any) -> list[Any]:
    """The steps that the data goes through, in order."""
    if not isinstance(model, Pipeline):
        return [model]
    return [step for _, part in model.steps if hasattr(part, "fit") for step in chain(part)]


def named_columns(model: Any, columns: set[Any]) -> set[Any]:
    """The columns that the estimator's parameters mention."""
    mentioned = [selection for part in parts(model).values() for selection in _selections(part)]
    for name, value in model.get_params(deep=True).items():
        if not name.endswith(("steps", "transformers")) and isinstance(value, list | tuple | dict):
            mentioned.append([*value, *value.values()] if isinstance(value, dict) else value)
    names = (name for item in mentioned for name in _items(item))
    return {name for name in names if isinstance(name, str) and name in columns}


def picked_columns(model: Any, columns: set[Any]) -> set[Any] | None:
    """Return the columns that a leading ColumnTransformer keeps by name, or None."""
    first = chain(model)[0]
    if not isinstance(first, ColumnTransformer):
        return None
    if not all(isinstance(n, str) for selection in _selections(first) for n in _items(selection)):
        return None
    kept, dropped = set[str](), set[str]()
    for _, step, selection in first.transformers:
        (dropped if step == "drop" else kept).update(_items(selection))
    return columns & kept if first.remainder == "drop" else columns - (dropped - kept)


def picks_by_position(model: Any) -> bool:
    for name, value in model.get_params(deep=True).items():
        listed = isinstance(value, list | tuple | np.ndarray) and len(value)
        if name.endswith(_BY_COLUMN) and listed and not named_columns(model, set(map(str, value))):
            return True
    selections = (s for part in parts(model).values() for s in _selections(part) if not callable(s))
    return any(not isinstance(item, str) for selection in selections for item in _items(selection))


def _selections(part: Any) -> Iterator[Any]:
    if isinstance(part, ColumnTransformer):
        yield from (selection for _, _, selection in part.transformers)


def _items(selection: Any) -> list[Any]:
    is_many = hasattr(selection, "__len__") and not isinstance(selection, str)
    return list(selection) if is_many else [selection]


def prepares_columns(model: Any) -> bool:
    """Whether it does its own preprocessing, and so wants the table as it was given."""
    for part in parts(model).values():
        foreign = package(type(part)) != "sklearn"
        transformer = hasattr(part, "transform") and not hasattr(part, "predict")
        numeric = isinstance(getattr(part, "func", None), np.ufunc)
        if (isinstance(part, _TAKE_RAW) and not numeric) or (foreign and transformer):
            return True
    first = chain(model)[0]
    return picks_by_position(model) or (not is_known(first) and adapter(first).accepts("string"))


def scales_columns(model: Any) -> bool:
    return any(isinstance(part, _SCALERS) for part in parts(model).values())


def is_search(model: Any) -> bool:
    return hasattr(model, "param_grid") or hasattr(model, "param_distributions")


def starts_with_text(model: Any) -> bool:
    return hasattr(chain(model)[0], "build_analyzer")


def takes_missing(model: Any) -> bool:
    """Whether it accepts NaN: every step does, up to its own imputer if it has one."""
    for step in chain(model):
        if comes_from(step, "sklearn.impute"):
            return True
        inner = _wrapped(step)
        if not (all(map(takes_missing, inner)) if inner else adapter(step).accepts("allow_nan")):
            return False
    return True


def most_categories(model: Any) -> float:
    """How many levels a column of the category type may have; 0 if the model takes none."""
    first = next(step for step in chain(model) if not adapter(step).only_picks_rows())
    return min(map(most_categories, _wrapped(first)), default=adapter(first).most_categories())


def _wrapped(step: Any) -> list[Any]:
    """Return the inner estimators to which a meta-estimator passes X unchanged."""
    selects = is_search(step) or comes_from(step, "sklearn.model_selection")
    if not (selects or isinstance(step, _PASS_THROUGH)) or getattr(step, "passthrough", False):
        return []
    inner = [getattr(step, name, None) for name in ("estimator", "regressor")]
    inner += [part for _, part in getattr(step, "estimators", ())]
    return [part for part in inner if hasattr(part, "fit")]


def comes_from(estimator: Any, module: str) -> bool:
    """Whether its class, or its nearest scikit-learn base class, is defined in this module."""
    modules = (kind.__module__ for kind in type(estimator).__mro__ if package(kind) == "sklearn")
    return next(modules, "").startswith(module)


def is_known(model: Any) -> bool:
    """Whether every part is a class of a library that takes arrays and tables alike."""
    return all(package(type(part)) in ADAPTERS for part in parts(model).values())


def sees_only_values(model: Any) -> bool:
    """Whether column names and memory layout cannot affect it, as they do a network's rounding."""
    return is_known(model) and not any(isinstance(p, NETWORKS) for p in parts(model).values())
