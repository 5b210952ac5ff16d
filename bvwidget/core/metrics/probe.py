"""Made-up predictions, to learn what a metric reads and which way it points."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from bvwidget.core.data.target import Target
from bvwidget.core.errors import InputError
from bvwidget.core.model.prediction import Prediction
from bvwidget.core.quiet import quietly

VALUES, COPIES = 20, 4
ROUNDING = 1e-9


@dataclass(frozen=True)
class Probe:
    y: np.ndarray
    #: Four models: perfect; wrong throughout; too low on some rows; too high on some rows.
    prediction: Prediction

    @property
    def imperfect(self) -> Prediction:
        """One model that no metric should find undefined."""
        return self.prediction[2]

    def direction(self, function: Callable[[np.ndarray, Prediction], np.ndarray]) -> int:
        """+1 if perfect predictions plainly get the highest value, −1 the lowest, else 0."""
        # A function that fails here says why when it meets real predictions.
        with suppress(InputError), quietly():
            perfect, *others = function(self.y, self.prediction)
            ahead = np.sign(perfect - np.array(others))
            differs = ~np.isclose(others, perfect, ROUNDING, 0) & ~np.isnan(ahead)
            if len(signs := set(ahead[differs].tolist())) == 1:
                return int(signs.pop())
        return 0


def make_probe(target: Target, rows: np.ndarray) -> Probe:
    """Within the range of the target on these rows, since many metrics are undefined outside."""
    if target.has_classes:
        values = np.flatnonzero(target.counts(rows))
    else:
        values = np.quantile(target.values[rows], np.linspace(0, 1, VALUES), method="nearest")
    y = np.tile(values, COPIES)
    some = np.arange(len(y)) < len(y) // 2
    wrong = np.tile(np.roll(values, len(values) // 2), COPIES)
    said = np.array([y, wrong, np.where(some, y.min(), y), np.where(some, y.max(), y)])
    if not target.has_classes:
        said[1:] = y + (said[1:] - y) / np.sqrt(2)  # fractions, which no metric of classes takes
        if y.min() == 0 < y.max():  # a deviance takes a count of 0, but no prediction of 0
            said[1:] = np.maximum(said[1:], y[y > 0].min() / 100)
        return Probe(y, Prediction(said))
    shares = np.zeros((*said.shape, len(target.classes)))
    shares[..., values] = np.random.default_rng(0).uniform(0.05, 0.95, (*said.shape, len(values)))
    shares += said[..., None] == np.arange(len(target.classes))
    return Probe(y, Prediction(said, shares / shares.sum(axis=2, keepdims=True)))
