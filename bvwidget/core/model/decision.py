"""Decision rules that turn probabilities into classes, in place of the model's `predict`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logit
from sklearn.model_selection import FixedThresholdClassifier

from bvwidget.core.model.prediction import Prediction
from bvwidget.core.steps import EqualClasses

#: At this threshold, the model's own `predict` is used.
OWN = 0.5
#: An offset that breaks ties: smaller than any threshold's last digit, larger than rounding error.
TIE = 1e-12


@dataclass(frozen=True)
class Threshold:
    """Predicts the positive class if its probability is at least `threshold`. Classes are codes."""

    threshold: float
    positive: int
    negative: int

    def __repr__(self) -> str:
        """Show the threshold of the higher class code, so that equivalent rules look equal."""
        of_later = self.threshold if self.positive > self.negative else mirrored(self.threshold)
        return f"Threshold({of_later:.10f})"

    def margins(self, shares: np.ndarray) -> np.ndarray:
        """Scores by class, of which the highest wins."""
        return shares - (2 * self.threshold - 1) * np.eye(shares.shape[-1])[self.positive]

    def choose(self, shares: np.ndarray) -> np.ndarray:
        above = shares[..., self.positive] >= self.threshold
        return np.where(above, np.int16(self.positive), np.int16(self.negative))

    def wrap(self, classifier: Any, labels: dict[int, Any], has_probabilities: bool) -> Any:
        """Return the scikit-learn equivalent. `labels` maps codes to the classifier's labels."""
        threshold = self.threshold if has_probabilities else float(logit(min(self.threshold, 1)))
        label = labels[self.positive]
        return FixedThresholdClassifier(classifier, threshold=threshold, pos_label=label)


@dataclass(frozen=True)
class EqualWeights:
    """Predicts the class with the highest probability / prior. An absent class's prior is inf."""

    priors: tuple[float, ...]

    def margins(self, shares: np.ndarray) -> np.ndarray:
        weighed = shares / self.priors
        return weighed / weighed.sum(axis=-1, keepdims=True)

    def choose(self, shares: np.ndarray) -> np.ndarray:
        return (shares / self.priors).argmax(axis=-1).astype(np.int16)

    def wrap(self, classifier: Any, labels: dict[int, Any], has_probabilities: bool) -> Any:
        return EqualClasses(classifier, {labels[code]: self.priors[code] for code in labels})


Decision = Threshold | EqualWeights | None


def decide(prediction: Prediction, decision: Decision) -> Prediction:
    if decision is None:
        return prediction
    return Prediction(decision.choose(prediction.shares), prediction.shares)


def mirrored(threshold: float) -> float:
    """Return the threshold that gives the same decisions with the other class as positive."""
    return threshold if threshold == OWN else round(1 - threshold + TIE, 15)
