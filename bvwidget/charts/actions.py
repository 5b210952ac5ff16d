"""What a user can do on screen, as plain data. transitions.py carries it out."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Update:
    """A change of settings, as given to `BiasVarianceExplorer.update`."""

    settings: Mapping[str, Any]


@dataclass(frozen=True)
class Apply:
    """A change of settings that Undo can take back: a remedy, a model, or a step of the path."""

    params: Mapping[str, Any]


@dataclass(frozen=True)
class Undo:
    pass


@dataclass(frozen=True)
class Improve:
    """Start to follow the remedies."""


@dataclass(frozen=True)
class EditPoint:
    """Move a point. With `place` None the row is removed; with `row` None a row is added."""

    row: int | None
    place: tuple[float, ...] | None


Action = Update | Apply | Undo | Improve | EditPoint
