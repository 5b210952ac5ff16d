"""What XGBoost, LightGBM and CatBoost need that scikit-learn's conventions do not cover."""

import copy
import inspect
from typing import Any

from sklearn.base import clone

from bvwidget.families.own.inspection import library, parts
from bvwidget.families.own.steps import Uncopied

#: What parameters that read None stand for. CatBoost chooses its learning rate from the data.
_DEFAULTS: dict[str | None, dict[str, Any]] = {
    "xgboost": {"max_depth": 6, "n_estimators": 100, "learning_rate": 0.3},
    "catboost": {"depth": 6, "iterations": 1_000},
}
#: CatBoost refuses two names for one parameter.
_SYNONYMS = (
    ("depth", "max_depth"),
    ("iterations", "n_estimators", "num_boost_round", "num_trees"),
    ("learning_rate", "eta"),
    ("l2_leaf_reg", "reg_lambda"),
    ("random_seed", "random_state"),
    ("border_count", "max_bin"),
    ("rsm", "colsample_bylevel"),
    ("max_leaves", "num_leaves"),
    ("min_data_in_leaf", "min_child_samples"),
)
#: A setting that stops output, unless the user has set it or one of the others named.
_QUIET: dict[str | None, list[tuple[str, Any, tuple[str, ...]]]] = {
    "lightgbm": [("verbose", -1, ("verbosity",))],
    "xgboost": [("verbosity", 0, ())],
    "catboost": [
        ("verbose", False, ("silent", "logging_level", "metric_period")),
        ("allow_writing_files", False, ("train_dir", "save_snapshot")),
    ],
}


def cloned(value: Any, safe: bool = True) -> Any:
    """scikit-learn's clone, which by itself refuses a CatBoost model that holds a list."""
    return clone(_clonable(value), safe=safe)


def _clonable(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_clonable, value))
    if isinstance(value, type) or not hasattr(value, "get_params"):
        return value
    params = value.get_params(deep=False)
    if library(value) == "catboost":
        return type(value)(**{name: _uncopied(held) for name, held in params.items()})
    if not any(library(part) == "catboost" for part in parts(value).values()):
        return value
    holder = copy.copy(value)
    vars(holder).update({name: _clonable(held) for name, held in params.items()})
    return holder


def _uncopied(value: Any) -> Any:
    """CatBoost's get_params makes deep copies, and clone wants the very same objects back."""
    if isinstance(value, dict):
        return Uncopied(value)
    value = value.tolist() if hasattr(value, "tolist") else value
    return tuple(map(_uncopied, value)) if isinstance(value, list | tuple) else value


def parameters(model: Any) -> dict[str, Any]:
    """All that can be set. CatBoost's get_params lists only those that are."""
    found = model.get_params(deep=True)
    for prefix, part in parts(model).items():
        if library(part) == "catboost":
            names = inspect.signature(type(part)).parameters
            found = {prefix + name: None for name in names} | found
    return found


def spelling(owner: Any, name: str) -> str:
    """The name under which an estimator holds this parameter already, if it has several."""
    if library(owner) != "catboost":
        return name
    held = owner.get_params()
    return next((n for names in _SYNONYMS if name in names for n in names if n in held), name)


def own_value(owner: Any, name: str, value: Any) -> Any:
    return _DEFAULTS.get(library(owner), {}).get(name) if value is None else value


def configured(model: Any, values: dict[str, Any]) -> Any:
    """A clone with these parameters, which prints nothing and writes no files unless asked to."""
    model = clone(model).set_params(**values)
    boosters = [part for part in parts(model).values() if library(part)]
    for part in boosters:
        held = part.get_params(deep=False)
        for name, value, others in _QUIET[library(part)]:
            if all(held.get(n) is None for n in (name, *others)):
                part.set_params(**{name: value})
    # CatBoost takes None for "unset" only in its constructor.
    return cloned(model) if "catboost" in map(library, boosters) else model
