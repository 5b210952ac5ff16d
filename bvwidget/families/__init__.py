"""The kinds of model. A new one is a file here and a line in FAMILIES."""

from typing import Any

from bvwidget.core.family import Family
from bvwidget.core.table import Table
from bvwidget.core.target import Target
from bvwidget.core.words import unknown
from bvwidget.families.boosting import Boosting
from bvwidget.families.knn import Neighbours
from bvwidget.families.neural import Network
from bvwidget.families.own import OwnModel
from bvwidget.families.polynomial import Polynomial
from bvwidget.families.svm import SupportVectors
from bvwidget.families.tree import Tree

FAMILIES: dict[str, type[Family]] = {
    "polynomial": Polynomial,
    "svm": SupportVectors,
    "neural": Network,
    "knn": Neighbours,
    "tree": Tree,
    "boosting": Boosting,
}


def make_family(model: Any, table: Table, target: Target, scaling: str, seed: int) -> Family:
    """The family that the `model` option names."""
    if not isinstance(model, str):
        return OwnModel.of(model, table, target, scaling, seed)
    if model not in FAMILIES:
        raise unknown("model", model, FAMILIES)
    return FAMILIES[model](table, target, scaling, seed)
