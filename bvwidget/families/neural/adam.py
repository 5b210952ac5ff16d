"""Many networks of one shape, trained at once, step for step as scikit-learn trains each.

Arrays are by network, unit and row. A layer's last unit is always 1, for the intercepts, and all
the weights of a network are one row of numbers, so that Adam's step is a few calls for them all.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.special import expit

from bvwidget.core.evaluation.progress import checkpoint

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8
#: Each function, which takes `out`, and its slope as a function of its own value.
ACTIVATIONS: dict[str, tuple] = {
    "tanh": (np.tanh, lambda A: 1 - A * A),
    "relu": (lambda Z, out: np.maximum(Z, 0, out=out), lambda A: A > 0),
    "logistic": (expit, lambda A: A * (1 - A)),
}


def layers(weights: np.ndarray, units: Sequence[int]) -> list[np.ndarray]:
    """Views of each layer's weights, by network, unit and the unit before it."""
    shapes = [(after, before + 1) for before, after in pairwise(units)]
    ends = np.cumsum([0, *map(np.prod, shapes)])
    return [
        weights[:, start:end].reshape(len(weights), *shape)
        for (start, end), shape in zip(pairwise(ends), shapes, strict=True)
    ]


def initial(units: Sequence[int], activation: str, seed: int) -> np.ndarray:
    """Return Glorot initial weights, drawn in the same order as scikit-learn draws them."""
    rng, parts = np.random.RandomState(seed), []
    for before, after in pairwise(units):
        bound = np.sqrt((2 if activation == "logistic" else 6) / (before + after))
        parts.append(rng.uniform(-bound, bound, (before + 1, after)).T.ravel())
    return np.concatenate(parts)


def outputs(
    weights: np.ndarray, units: Sequence[int], activation: str, X: np.ndarray
) -> np.ndarray:
    """Return the output layer's pre-activations for X, by network, unit and row."""
    A = X.T
    for i, W in enumerate(layers(weights, units)):
        A = W[..., :-1] @ (ACTIVATIONS[activation][0](A, out=A) if i else A) + W[..., -1:]
    return A


def train(
    sets: Sequence[tuple[np.ndarray, np.ndarray]],
    lams: np.ndarray,
    units: Sequence[int],
    activation: str,
    rate: float,
    seed: int,
    has_classes: bool,
    kept: Sequence[int],
) -> np.ndarray:
    """Train a network for each (X, Y) and λ. Return weights by network and `kept` epoch."""
    count, rows = len(sets), max(len(X) for X, _ in sets)
    A = [np.ones((count, size + 1, rows)) for size in units[:-1]]
    Y, share = np.zeros((count, units[-1], rows)), np.zeros((count, 1, rows))
    for i, (X, targets) in enumerate(sets):  # rows past a network's own have no share in its loss
        A[0][i, :-1, : len(X)], Y[i, :, : len(X)] = X.T, targets.T
        share[i, :, : len(X)] = 1 / len(X)
    weights = np.tile(initial(units, activation, seed), (count, 1))
    penalty = np.ones_like(weights) * (lams * share[:, 0, 0])[:, None]
    for layer in layers(penalty, units):
        layer[..., -1] = 0
    gradient, step, mean, square = np.zeros((4, *weights.shape))
    W, G = layers(weights, units), layers(gradient, units)
    hidden, by_row = [a[:, :-1] for a in A], [a.swapaxes(1, 2) for a in A]
    back = [w[..., :-1].swapaxes(1, 2) for w in W]
    function, slope = ACTIVATIONS[activation]
    found, places = (
        np.empty((count, len(kept), weights.shape[1])),
        {n: i for i, n in enumerate(kept)},
    )

    for epoch in range(1, max(kept) + 1):
        for i in range(1, len(A)):
            function(np.matmul(W[i - 1], A[i - 1], out=hidden[i]), out=hidden[i])
        delta = W[-1] @ A[-1]
        if has_classes:
            to_probabilities(delta)
        delta -= Y
        delta *= share
        for i in reversed(range(len(A))):
            np.matmul(delta, by_row[i], out=G[i])
            if i:  # a product over one unit is much quicker as an outer one
                delta = back[i] * delta if units[i + 1] == 1 else back[i] @ delta
                delta *= slope(hidden[i])
        gradient += np.multiply(penalty, weights, out=step)
        mean *= BETA_1
        mean += np.multiply(gradient, 1 - BETA_1, out=step)
        square *= BETA_2
        gradient *= gradient
        square += np.multiply(gradient, 1 - BETA_2, out=step)
        np.sqrt(square, out=step)
        step += EPSILON
        np.divide(mean, step, out=step)
        step *= rate * (1 - BETA_2**epoch) ** 0.5 / (1 - BETA_1**epoch)
        weights -= step
        if epoch in places:
            found[:, places[epoch]] = weights
        if epoch % 25 == 0:
            checkpoint()
    return found


def to_probabilities(Z: np.ndarray) -> None:
    """In place: the sigmoid of one unit, or the softmax of several."""
    if Z.shape[1] == 1:
        expit(Z, out=Z)
        return
    Z -= Z.max(axis=1, keepdims=True)
    np.exp(Z, out=Z)
    Z /= Z.sum(axis=1, keepdims=True)
