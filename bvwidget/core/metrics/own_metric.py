"""A user's own f(y_true, y_pred), which may be an error or a score."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bvwidget.core.errors import foreign_code
from bvwidget.core.metrics.probe import Probe
from bvwidget.core.model.prediction import Prediction


class OwnFunction:
    """Wraps a user's metric as an error: its value or, if higher is better, 1 − its value."""

    def __init__(self, function: Callable, labels: np.ndarray | None, probe: Probe) -> None:
        self._function, self._labels, self._probe = function, labels, probe
        #: Found on first use, with the fits: a slow function must not hold up the controls.
        self.is_score: bool | None = None

    def __call__(self, y: np.ndarray, prediction: Prediction) -> np.ndarray:
        if self.is_score is None:
            self.is_score = self._probe.direction(self._values) > 0
        values = self._values(y, prediction)
        return 1 - values if self.is_score else values

    def _values(self, y: np.ndarray, prediction: Prediction) -> np.ndarray:
        # Both copy: the function is free to change what it is given.

        as_given: Any = np.array if self._labels is None else self._labels.take
        with foreign_code():
            return np.array(
                [float(self._function(as_given(y), as_given(row))) for row in prediction.values]
            )
