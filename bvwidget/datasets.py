"""Data to play with."""

import numpy as np
import pandas as pd


def demo() -> tuple[pd.DataFrame, pd.Series]:
    """A noisy wave that a line underfits and degree 12 overfits."""
    rng = np.random.default_rng(1)
    x = -3 + 6 * (rng.permutation(40) + rng.random(40)) / 40
    return pd.DataFrame({"x": x}), pd.Series(np.sin(1.3 * x) + rng.normal(0, 0.3, 40), name="y")
