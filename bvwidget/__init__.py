"""Linked live charts that show whether a model underfits or overfits."""

from bvwidget import datasets, lessons
from bvwidget.evaluator import Evaluator
from bvwidget.ui.explorer import BiasVarianceExplorer

__version__ = "0.3.0"
__all__ = ["BiasVarianceExplorer", "Evaluator", "datasets", "lessons"]
