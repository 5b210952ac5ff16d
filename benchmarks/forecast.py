"""The forecast for more rows, made from a part of a real table and checked on the whole.

python -m benchmarks.forecast [--hard] [--held-out]

The part is half of a small table, or with --hard a quarter of a large one.
"""

import sys
import warnings

import numpy as np

from benchmarks import hard_tables, real_tables
from benchmarks.common import machine, table
from bvwidget import Evaluator

IS_HARD = "--hard" in sys.argv
SOURCE, FACTOR = (hard_tables, 4) if IS_HARD else (real_tables, 2)
MODELS = ("polynomial", *(() if IS_HARD else ("splines", "tree", "forest")), "boosting")


def misses(package, item, target, task, drop):
    """For each model, the forecast error over the true one, less 1."""
    data = SOURCE.load(package, item, target, task, drop)[0]
    options = {"task": task, "metric": "rmse" if task == "regression" else "log_loss"}
    options |= {"groups": None, "time": None} if IS_HARD else {}
    part, whole = (
        Evaluator(rows, target, test_size=0, n_jobs=1, **options)
        for rows in (data[: len(data) // FACTOR], data)
    )
    for model in MODELS:
        params = part.compare([model]).params[0]
        yield part.forecast(FACTOR, **params).error / whole.grid(**params).validation.iloc[0] - 1


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    tables = SOURCE.HELD_OUT if "--held-out" in sys.argv else SOURCE.PRACTICE
    found = {name: list(misses(*given)) for name, given in tables.items()}
    sizes = np.abs(list(found.values()))
    print(machine(), end="\n\n")
    rows = [(name, *(f"{miss:+.0%}" for miss in row)) for name, row in found.items()]
    table(("Table", *MODELS), [*rows, ("Median miss", *(f"{m:.1%}" for m in np.median(sizes, 0)))])
    print(f"Median miss of all: {np.median(sizes):.1%}")
