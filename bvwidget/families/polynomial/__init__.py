"""Ridge or logistic regression on polynomial terms, and their tuned solvers."""

from bvwidget.families.polynomial.family import Polynomial

__all__ = ["Polynomial"]
