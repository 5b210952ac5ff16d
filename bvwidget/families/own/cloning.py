"""Clones of a user's estimator that are quiet, and give the same numbers each time."""

import copy
from typing import Any

from sklearn.base import clone
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.preprocessing import TargetEncoder

from bvwidget.families.own.adapters import adapter
from bvwidget.families.own.inspection import adapters, chain, parts


def cloned(value: Any, safe: bool = True) -> Any:
    """Return `sklearn.clone` of a value, rebuilding parts that it refuses, such as CatBoost's."""
    return clone(_clonable(value), safe=safe)


def _clonable(value: Any) -> Any:
    if type(value) in (list, tuple):
        return type(value)(map(_clonable, value))
    is_estimator = hasattr(value, "get_params") and not isinstance(value, type)
    if not is_estimator or all(part.is_clonable for part in adapters(value)):
        return value
    if not adapter(value).is_clonable:
        return adapter(value).rebuilt()
    holder = copy.copy(value)
    vars(holder).update({n: _clonable(held) for n, held in value.get_params(deep=False).items()})
    return holder


def configured(model: Any, values: dict[str, Any]) -> Any:
    """Return a clone with these parameters, which prints and writes nothing unless asked to."""
    model = clone(model).set_params(**values)
    for part in adapters(model):
        for name, (value, others) in part.quiet.items():
            if all(part.value(n) is None for n in (name, *others.split())):
                part.estimator.set_params(**{name: value})
    return _clonable(model)  # CatBoost takes None for "unset" only in its constructor


def give_seed(model: Any, seed: int, has_classes: bool) -> None:
    """Set every unset `random_state` in the model, in place, including those of its splitters."""
    for part in parts(model).values():
        params = part.get_params(deep=False)
        seeds = (name for name in params if name.endswith("random_state"))
        if unseeded := [name for name in seeds if adapter(part).value(name) is None]:
            part.set_params(**dict.fromkeys(unseeded, seed))
        elif isinstance(part, TargetEncoder) and _shuffles_unseeded(params):
            stratified = has_classes and params["target_type"] != "continuous"
            part.set_params(cv=(StratifiedKFold if stratified else KFold)(part.cv, shuffle=True))
        cv: Any = getattr(part, "cv", None)
        if getattr(cv, "random_state", 0) is None and getattr(cv, "shuffle", True):
            cv.random_state = seed
    last = chain(model)[-1]
    is_hidden = "random_state" not in last.get_params(deep=False)  # as SVR's is
    if is_hidden and vars(last).get("random_state", 0) is None:
        last.random_state = seed


def _shuffles_unseeded(params: dict[str, Any]) -> bool:
    """Whether a TargetEncoder shuffles with no seed. From 1.9, only its splitter takes one."""
    unset = params.get("random_state", "deprecated") == "deprecated"
    return unset and isinstance(params["cv"], int) and params.get("shuffle") is not False
