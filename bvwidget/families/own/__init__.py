"""The user's own estimator or pipeline."""

from bvwidget.families.own.family import OwnModel

__all__ = ["OwnModel"]
