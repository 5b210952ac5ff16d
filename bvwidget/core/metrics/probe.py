"""Synthetic predictions, to detect what a metric needs and whether higher is better."""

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
        """A prediction with some errors, on which every metric should be defined."""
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
    """Return a probe within the target's range on these rows, where metrics are defined."""
    if target.has_classes:
        values = np.flatnonzero(target.counts(rows))
    else:
        values = np.quantile(target.values[rows], np.linspace(0, 1, VALUES), method="nearest")
    y = np.tile(values, COPIES)
    some = np.arange(len(y)) < len(y) // 2
    wrong = np.tile(np.roll(values, len(values) // 2), COPIES)
    predicted = np.array([y, wrong, np.where(some, y.min(), y), np.where(some, y.max(), y)])
    if not target.has_classes:
        # Fractions, which no metric of classes takes.
        predicted[1:] = y + (predicted[1:] - y) / np.sqrt(2)
        if y.min() == 0 < y.max():  # a deviance takes a count of 0, but no prediction of 0
            predicted[1:] = np.maximum(predicted[1:], y[y > 0].min() / 100)
        return Probe(y, Prediction(predicted))
    rng, shares = np.random.default_rng(0), np.zeros((*predicted.shape, len(target.classes)))
    shares[..., values] = rng.uniform(0.05, 0.95, (*predicted.shape, len(values)))
    shares += predicted[..., None] == np.arange(len(target.classes))
    return Probe(y, Prediction(predicted, shares / shares.sum(axis=2, keepdims=True)))
