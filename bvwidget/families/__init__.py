"""The kinds of model. A new one is a file here and a line in FAMILIES."""

from pkgutil import resolve_name
from typing import Any

from bvwidget.core.data.table import Table
from bvwidget.core.data.target import Target
from bvwidget.core.errors import unknown
from bvwidget.core.family import Family
from bvwidget.families.own import OwnModel


def _family(where: str) -> type[Family]:
    return resolve_name(f"{__name__}.{where}")


FAMILIES = {
    "polynomial": _family("polynomial:Polynomial"),
    "svm": _family("svm:SupportVectors"),
    "neural": _family("neural:Network"),
    "knn": _family("knn:Neighbours"),
    "tree": _family("tree:Tree"),
    "boosting": _family("boosting:Boosting"),
}


def make_family(model: Any, table: Table, target: Target, scaling: str, seed: int) -> Family:
    """The family that the `model` option names."""
    if not isinstance(model, str):
        return OwnModel.of(model, table, target, scaling, seed)
    if model not in FAMILIES:
        raise unknown("model", model, FAMILIES)
    return FAMILIES[model](table, target, scaling, seed)
