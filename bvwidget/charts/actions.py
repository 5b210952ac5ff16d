"""What a user can do on screen, as plain data. transitions.py carries it out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Update:
    """What `BiasVarianceExplorer.update` takes."""

    settings: Mapping[str, Any]


@dataclass(frozen=True)
class Apply:
    """Settings that can be undone: those of a remedy, a model, or a step of the path."""

    params: Mapping[str, Any]


@dataclass(frozen=True)
class Undo:
    pass


@dataclass(frozen=True)
class Improve:
    """Start to follow the remedies."""


@dataclass(frozen=True)
class EditPoint:
    """A row with no place is removed, and a place with no row is added."""

    row: int | None
    place: tuple[float, ...] | None


Action = Update | Apply | Undo | Improve | EditPoint
