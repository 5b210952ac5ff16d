"""How often a planted shift or drift is called mismatch, and how often like rows are.

python -m benchmarks.mismatch [--count N] [--seed N]

Each case is a world of benchmarks/worlds.py, with one family as `compare` tunes it on like rows.
A shift blurs or moves the validation rows' columns; a drift moves them more and more over time.
A planted case counts if, on fresh rows, the shift at least doubles the model's error or, for
classes, adds half and ten points to it. Like rows have the same splits, and nothing planted.
"""

import argparse
import warnings

import numpy as np
import pandas as pd

from benchmarks.common import machine, table
from benchmarks.worlds import World
from bvwidget import Evaluator

MODELS = "polynomial", "splines", "knn", "tree", "forest", "boosting", "svm"


def disturbed(X, strength, rng, offsets):
    """The columns as an instrument would record them that is off by `strength`, row by row."""
    numbers = X.select_dtypes("number")
    error = rng.normal(size=numbers.shape) if offsets is None else offsets
    return X.assign(**numbers + np.asarray(strength).reshape(-1, 1) * error)


def case(index, seed):
    rng = np.random.default_rng([seed, index])
    world, rows, in_time = World(rng), int(rng.choice([200, 500, 1_000])), index % 2
    X, y = world.draw(rng, rows)
    options = {"task": "classification" if world.classes else "regression", "n_jobs": 1}
    options |= {"metric": "error" if world.classes else "mse", "test_size": 0}
    like, cut = Evaluator(X, y, cv=3, **options), round(0.75 * rows)
    params = like.compare([MODELS[index % len(MODELS)]]).params[0]
    offsets = rng.choice([-1, 1], world.columns) if in_time or rng.random() < 0.5 else None
    size, trained = rng.choice([0.5, 1, 2]), np.arange(cut)
    strength = size * (4 * np.arange(rows) / rows if in_time else np.arange(rows) >= cut)
    # The true effect: of validating one step further off than the training rows were.
    model, (fresh, truth) = like.fit(**params), world.draw(rng, 2_000)
    answers = (model.predict(rows) for rows in (fresh, disturbed(fresh, size, rng, offsets)))
    before, after = (np.mean(a != truth if world.classes else (a - truth) ** 2) for a in answers)
    is_clear = after > (max(1.5 * before, before + 0.1) if world.classes else 2 * before)
    options |= {"time": "t"} if in_time else {"cv": [(trained, np.arange(cut, rows))]}
    tables = {"like": X} | ({"planted": disturbed(X, strength, rng, offsets)} if is_clear else {})
    for kind, given in tables.items():
        ev = Evaluator(given.assign(t=np.arange(rows)) if in_time else given, y, **options)
        verdict = ev.diagnose(**params, features=list(X)).verdict
        yield {
            "rows": kind,
            "split": ("given", "in time")[in_time],
            "called": verdict == "mismatch",
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=140)
    parser.add_argument("--seed", type=int, default=2028)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    found = pd.DataFrame(row for i in range(arguments.count) for row in case(i, arguments.seed))
    print(machine(), end="\n\n")
    groups = found.groupby(["rows", "split"]).called
    rows = ((*names, f"{called.mean():.1%} of {len(called)}") for names, called in groups)
    table(("Rows", "Split", "Called mismatch"), rows)
