"""The data of a mystery model. It is simulated, so its floor is known."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bvwidget.charts.transitions import opened
from bvwidget.charts.view import View

#: Every split has rows of its own, so many of them for validation.
SPLITS, VALIDATION_ROWS = 5, 300
WIDTH = 10


def first_columns(count: int) -> list[str]:
    return [f"x{i + 1}" for i in range(count)]


class World(NamedTuple):
    """Rows whose target is signal + noise or, for classes, whether that is above 0."""

    X: pd.DataFrame
    signal: np.ndarray
    noise: np.ndarray
    has_classes: bool

    @classmethod
    def drawn(
        cls, rows: int, noise_sd: float, has_classes: bool, rng: np.random.Generator
    ) -> World:
        """Return `rows` training rows a split. The signal bends in x1, and not in x2 or x3."""
        X = rng.uniform(-1, 1, (SPLITS * (VALIDATION_ROWS + rows), WIDTH))
        effects = np.column_stack([3.4 * (X[:, 0] ** 2 - 1 / 3), 1.2 * X[:, 1], 1.6 * X[:, 2]])
        noise = rng.normal(0, noise_sd, len(X))
        table = pd.DataFrame(X, columns=first_columns(WIDTH))
        return cls(table, effects @ rng.choice([-1, 1], 3), noise, has_classes)

    def view(self, settings: Mapping[str, Any], in_training: float, in_validation: float) -> View:
        """Return a model's view, with so much added to the signal on each side of the splits."""
        blocks = np.arange(len(self.X)).reshape(SPLITS, -1)
        held = blocks[:, :VALIDATION_ROWS]
        signal = self.signal + in_training
        signal[held] = self.signal[held] + in_validation
        y, losses = signal + self.noise, self.noise**2 / 2
        if self.has_classes:
            y = (y > 0).astype(int)
            losses = y != (signal > 0)
        options = {
            "cv": list(zip(blocks[:, VALIDATION_ROWS:], held, strict=True)),
            "metric": "error" if self.has_classes else "half_mse",
            "test_size": 0,
            "max_rows": None,
            "groups": None,
            "time": None,
        }
        view = opened(self.X, y, {**options, **settings})
        return replace(view, known_floor=float(losses[held].mean()))
