"""A multi-layer perceptron, trained by full-batch Adam."""

from bvwidget.families.neural.family import Network

__all__ = ["Network"]
