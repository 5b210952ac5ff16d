"""The predictions of several fitted models for the same rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit


@dataclass(frozen=True)
class Prediction:
    """Predictions, with models on the first axis and rows on the second.

    `values` are numbers or class codes. For classes, `probabilities` has a last axis over
    every class of the data, whether or not the model met it in training.
    """

    values: np.ndarray
    probabilities: np.ndarray | None = None

    def __getitem__(self, index: Any) -> Prediction:
        shares = self.probabilities
        return Prediction(self.values[index], None if shares is None else shares[index])

    @property
    def shares(self) -> np.ndarray:
        """The probabilities, where the caller knows that the task has classes."""
        assert self.probabilities is not None
        return self.probabilities

    @property
    def response(self) -> np.ndarray:
        """The probabilities, or the values with a last axis of length one."""
        return self.values[..., None] if self.probabilities is None else self.probabilities


def join(parts: Sequence[Prediction], axis: int) -> Prediction:
    """Concatenate predictions along models (axis 0) or rows (axis 1)."""
    if len(parts) == 1:
        return parts[0]
    values = np.concatenate([part.values for part in parts], axis)
    if parts[0].probabilities is None:
        return Prediction(values)
    return Prediction(values, np.concatenate([part.shares for part in parts], axis))


def of_classes(codes: np.ndarray, shares: np.ndarray, seen: np.ndarray, classes: int) -> Prediction:
    """Return a prediction over all classes, with probability 0 for those not `seen` in training."""
    if len(seen) < classes:
        known, shares = shares, np.zeros((*codes.shape, classes))
        shares[..., seen] = known
    return Prediction(codes.astype(np.int16), shares)


def decision_from_shares(shares: np.ndarray) -> np.ndarray:
    """One model's log-odds for two classes; for more, the logarithms of its probabilities."""
    tiny = np.finfo(float).tiny
    if shares.shape[1] > 2:
        return np.log(shares + tiny)
    # Rows that tie in the second column must still tie, unless 1 − p has lost its digits.
    against = np.where(shares[:, 1] > 1 - 1e-9, shares[:, 0], 1 - shares[:, 1])
    return np.log(shares[:, 1] + tiny) - np.log(against + tiny)


def shares_from_decision(decision: np.ndarray) -> np.ndarray:
    """Stand-in probabilities: the sigmoid of one model's decision function."""
    if decision.ndim == 1:
        return np.column_stack([expit(-decision), expit(decision)])
    shares = expit(decision) + 1e-300
    return shares / shares.sum(axis=1, keepdims=True)
