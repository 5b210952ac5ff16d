"""The forecast for twice the rows, made from half of a real table and checked on the whole.

python -m benchmarks.forecast [--held-out]
"""

import sys
import warnings

import numpy as np

from benchmarks.common import machine, table
from benchmarks.real_tables import HELD_OUT, PRACTICE, load
from bvwidget import Evaluator

MODELS = "polynomial", "splines", "tree", "forest", "boosting"


def misses(package, item, target, task, drop):
    """For each model, the forecast error over the true one, less 1."""
    data = load(package, item, target, task, drop)[0]
    metric = "rmse" if task == "regression" else "log_loss"
    half, whole = (
        Evaluator(rows, target, task=task, metric=metric, test_size=0, n_jobs=1)
        for rows in (data[: len(data) // 2], data)
    )
    for model in MODELS:
        params = half.compare([model]).params[0]
        yield half.forecast(2, **params).error / whole.grid(**params).validation.iloc[0] - 1


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    tables = HELD_OUT if "--held-out" in sys.argv else PRACTICE
    found = {name: list(misses(*given)) for name, given in tables.items()}
    sizes = np.abs(list(found.values()))
    print(machine(), end="\n\n")
    rows = [(name, *(f"{miss:+.0%}" for miss in row)) for name, row in found.items()]
    table(("Table", *MODELS), [*rows, ("Median miss", *(f"{m:.1%}" for m in np.median(sizes, 0)))])
    print(f"Median miss of all: {np.median(sizes):.1%}")
