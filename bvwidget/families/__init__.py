"""The kinds of model. A new one is a file here and a line in _CLASSES."""

from pkgutil import resolve_name
from typing import Any

from sklearn.base import is_classifier, is_regressor

from bvwidget.core.errors import InputError, unknown
from bvwidget.core.model.family import Family
from bvwidget.families.own import OwnModel

_CLASSES = {
    "polynomial": "polynomial:Polynomial",
    "splines": "splines:Splines",
    "svm": "svm:SupportVectors",
    "neural": "neural:Network",
    "knn": "knn:Neighbours",
    "tree": "tree:Tree",
    "forest": "forest:Forest",
    "boosting": "boosting:Boosting",
}
FAMILIES: dict[str, Family] = {
    name: resolve_name(f"{__name__}.{where}")(name) for name, where in _CLASSES.items()
}


def make_family(model: Any) -> Family:
    """Return the family for `model`: a built-in family's name, or an estimator."""
    if not isinstance(model, str):
        return OwnModel.of(model)
    if model not in FAMILIES:
        raise unknown("model", model, FAMILIES)
    return FAMILIES[model]


def task_of(family: Family, task: str | None) -> str | None:
    """The task that was asked for, or that the user's estimator is made for."""
    model, made_for = family.model, None
    if hasattr(model, "__sklearn_tags__"):
        made_for = "classification" if is_classifier(model) else None
        made_for = "regression" if is_regressor(model) else made_for
    if made_for and task in {"regression", "classification"} - {made_for}:
        raise InputError(
            f"task={task!r}, but {type(model).__name__} is made for {made_for}. "
            "Change the model, or the task."
        )
    return task or made_for
