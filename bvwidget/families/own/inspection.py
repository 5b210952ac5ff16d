"""What a user's estimator needs of its input, read from its parameters. Nothing is fitted."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

#: Steps that take columns of any type, or pick their own.
_TAKE_RAW = ("ColumnTransformer", "FunctionTransformer", "Encoder", "Vectorizer", "FeatureHasher")
#: Parameters that say something about each column.
_BY_COLUMN = (
    *("categorical_features", "categorical_feature", "_cst", "_constraints", "feature_types"),
    *("cat_features", "text_features", "embedding_features", "ignored_features", "feature_weights"),
)
#: Wrappers that hand X on as it is.
_HAND_ON = (
    *("SearchCV", "ThresholdClassifier", "ThresholdClassifierCV", "CalibratedClassifierCV"),
    *("TransformedTargetRegressor", "OneVsRestClassifier", "VotingClassifier", "VotingRegressor"),
    *("StackingClassifier", "StackingRegressor"),
)
_BOOSTERS = "xgboost", "lightgbm", "catboost"


def parts(model: Any) -> dict[str, Any]:
    """The estimator and all those within it, by the prefix of their parameters' names."""
    inner = model.get_params(deep=True).items()
    found = {f"{name}__": part for name, part in inner if hasattr(part, "get_params")}
    return {"": model, **{name: part for name, part in found.items() if not isinstance(part, type)}}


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
    return (
        list(selection)
        if hasattr(selection, "__len__") and not isinstance(selection, str)
        else [selection]
    )


def prepares_columns(model: Any) -> bool:
    """Whether it does its own preprocessing, and so wants the table as it was given."""
    for part in parts(model).values():
        foreign = not type(part).__module__.startswith("sklearn.")
        transformer = hasattr(part, "transform") and not hasattr(part, "predict")
        numeric = isinstance(getattr(part, "func", None), np.ufunc)
        if (type(part).__name__.endswith(_TAKE_RAW) and not numeric) or (foreign and transformer):
            return True
    takes_text = (not is_known(step) and _input_tag(step, "string") for step in chain(model)[:1])
    return picks_by_position(model) or any(takes_text)


def starts_with_text(model: Any) -> bool:
    return hasattr(chain(model)[0], "build_analyzer")


def takes_gaps(model: Any) -> bool:
    """Whether NaN gets as far as an imputer of its own, or all the way."""
    for step in chain(model):
        if "Imputer" in type(step).__name__:
            return True
        inner = _wrapped(step)
        if not (all(map(takes_gaps, inner)) if inner else _input_tag(step, "allow_nan")):
            return False
    return True


def most_categories(model: Any) -> float:
    """How many levels a column of the category type may have; 0 if the model takes none."""
    first = next(step for step in chain(model) if not _only_picks_rows(step))
    if inner := _wrapped(first):
        return min(map(most_categories, inner))
    if library(first) == "lightgbm" or getattr(first, "enable_categorical", False):
        return np.inf
    by_type = str(getattr(first, "categorical_features", None)) in ("from_dtype", "auto")
    return getattr(first, "max_bins", np.inf) if by_type else 0


def _only_picks_rows(step: Any) -> bool:
    return type(step).__name__ in ("RandomOverSampler", "RandomUnderSampler")


def _wrapped(step: Any) -> list[Any]:
    """The estimators that a wrapper gives its X to."""
    if not type(step).__name__.endswith(_HAND_ON) or getattr(step, "passthrough", False):
        return []
    inner = [getattr(step, name, None) for name in ("estimator", "regressor")]
    inner += [part for _, part in getattr(step, "estimators", ())]
    return [part for part in inner if hasattr(part, "fit")]


def _input_tag(step: Any, name: str) -> bool:
    return hasattr(step, "__sklearn_tags__") and getattr(get_tags(step).input_tags, name)


def is_known(model: Any) -> bool:
    """Whether every part is a class of a library that takes arrays and tables alike."""
    packages = {_package(type(part)) for part in parts(model).values()}
    return packages <= {"sklearn", "imblearn", *_BOOSTERS}


def sees_only_values(model: Any) -> bool:
    """Whether names and memory layout mean nothing to it. A network magnifies their rounding."""
    kinds = (type(part).__name__ for part in parts(model).values())
    return is_known(model) and not any(kind.startswith("MLP") for kind in kinds)


def library(estimator: Any) -> str | None:
    """The boosting library that its class comes from, or inherits from."""
    return next((p for p in map(_package, type(estimator).__mro__) if p in _BOOSTERS), None)


def _package(kind: type) -> str:
    return kind.__module__.partition(".")[0]
