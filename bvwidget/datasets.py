"""Data to play with: seeded generators whose truth is known, and scikit-learn's small real sets.

Nothing is downloaded.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from bvwidget.core.data.dataset import Dataset
from bvwidget.core.errors import InputError, unknown
from bvwidget.core.model.knob import not_negative, whole
from bvwidget.generators import Curve, Plane, Readings, Shapes

_ALONG = np.linspace(0, 1, 60)
_ARC, _CIRCLE = np.exp(1j * np.pi * _ALONG), np.exp(2j * np.pi * np.arange(60) / 60)
_ARM = (0.25 + 1.5 * _ALONG) * np.exp(2.5j * np.pi * _ALONG)


def _wave(x: np.ndarray) -> np.ndarray:
    return np.sin(1.3 * x)


def _step(x: np.ndarray) -> np.ndarray:
    return np.where(x > 0.5, 1.0, -1.0)


#: The process, with its usual noise, and the usual number of rows.
_GENERATED: dict[str, tuple[Curve | Plane | Readings | Shapes, int]] = {
    "wave": (Curve(_wave, 0.3), 62),
    "line": (Curve(np.polynomial.Polynomial([1, 0.5]), 0.5), 50),
    "parabola": (Curve(np.polynomial.Polynomial([-1, 0.3, 0.4]), 0.5), 50),
    "cubic": (Curve(np.polynomial.Polynomial([0, -1, 0, 0.2]), 0.4), 50),
    "step": (Curve(_step, 0.3), 100),
    "irrelevant_columns": (Plane((2, -1, *[0] * 18), 1), 50),
    "sensors": (Readings(np.polynomial.Polynomial([0, 1, 0.4, 0.05]), 20, 0.25), 62),
    "moons": (Shapes(np.array([_ARC, 1 + 0.5j - _ARC]), 0.25), 200),
    "circles": (Shapes(np.array([_CIRCLE, 0.45 * _CIRCLE]), 0.2), 200),
    "xor": (Shapes(np.array([[1 + 1j, -1 - 1j], [1 - 1j, -1 + 1j]]), 0.6), 200),
    "spiral": (Shapes(np.array([_ARM, -_ARM]), 0.15), 300),
    "blobs": (Shapes(np.array([[1.2j], [-1 - 0.6j], [1 - 0.6j]]), 0.7), 150),
    "rare_class": (Shapes(np.array([[0j], [1.1 + 1.1j]]), 0.8, (0.94, 0.06)), 500),
}
_REAL = "diabetes", "iris", "wine", "breast_cancer", "digits"
#: Makes seed 0 a wave that shows both faults plainly.
_SALT = 14


def names() -> list[str]:
    """The names that `load` takes."""
    return [*_GENERATED, *_REAL]


def load(
    name: str, rows: int | None = None, noise: float | None = None, random_state: int = 0
) -> Dataset:
    """A dataset, to pass to `Evaluator` or `BiasVarianceExplorer` in place of `X, y`.

    Parameters
    ----------
    name : str
        One of `names()`.
    rows : int, optional
        How many rows to generate or, of a real set, to sample.
    noise : float, optional
        For generated data: the standard deviation added to y or, for classes, to each point.
    random_state : int, default 0
        Another seed gives another sample.

    Returns
    -------
    Dataset
        With the table `.X` and the target `.y`.

    Examples
    --------
    >>> datasets.load("moons", rows=100, noise=0.3).X.shape
    (100, 2)
    """
    if name not in names():
        raise unknown("dataset", name, names())
    seed = whole(0, 2**32 - 1)("random_state", random_state)
    rng = np.random.default_rng([_SALT, seed])
    if name in _REAL:
        if noise is not None:
            raise InputError(f"{name!r} is real data, so its noise cannot be set. Leave it out.")
        return Dataset(name, *_real(name, rows, rng), seed, None)
    truth, usual = _GENERATED[name]
    if noise is not None:
        truth = replace(truth, noise=not_negative("noise", noise))
    X, y = truth.draw(usual if rows is None else whole(8, 10_000_000)("rows", rows), rng)
    columns = [f"x{i + 1}" for i in range(X.shape[1])] if X.shape[1] > 1 else ["x"]
    return Dataset(name, pd.DataFrame(X, columns=columns), pd.Series(y, name="y"), seed, truth)


def _real(name: str, rows: int | None, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.Series]:
    import sklearn.datasets  # slow to import, and seldom needed

    found = getattr(sklearn.datasets, f"load_{name}")(as_frame=True)
    X, y = found.data, found.target
    if name != "diabetes":
        y = pd.Series(found.target_names[y], name=y.name)
    if rows is None:
        return X, y
    kept = np.sort(rng.permutation(len(y))[: whole(8, len(y))("rows", rows)])
    return X.iloc[kept], y.iloc[kept]
