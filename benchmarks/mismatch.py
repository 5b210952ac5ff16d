"""How often a planted shift or drift is called mismatch, and how often like rows are.

python -m benchmarks.mismatch [--count N] [--seed N]

Each case is a world of benchmarks/worlds.py, with one family as `compare` tunes it on like rows.
A shift blurs or moves the validation rows' columns; a drift moves them ever faster over time.
A planted case counts if the true error on rows like the validation rows is twice that on rows like
the training rows or, for classes, higher by half and by ten points.
Like rows have the same splits, and nothing planted.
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


def true_error(world, model, strengths, rng, offsets):
    """On fresh rows that are disturbed as some of the table's were."""
    X, y = world.draw(rng, 1_000)
    said = model.predict(disturbed(X, rng.choice(strengths, len(y)), rng, offsets))
    return np.mean(said != y if world.classes else (said - y) ** 2)


def case(index, seed):
    rng = np.random.default_rng([seed, index])
    world, rows, in_time = World(rng), int(rng.choice([200, 500, 1_000])), index % 2
    X, y = world.draw(rng, rows)
    options = {"task": "classification" if world.classes else "regression", "n_jobs": 1}
    options |= {"metric": "error" if world.classes else "mse", "test_size": 0}
    like, cut = Evaluator(X, y, cv=3, **options), round(0.75 * rows)
    params = like.compare([MODELS[index % len(MODELS)]]).params[0]
    params |= {"k": min(params["k"], rows // 10)} if "k" in params else {}  # for the first fifth
    offsets = rng.choice([-1, 1], world.columns) if in_time or rng.random() < 0.5 else None
    size, trained = rng.choice([1, 2, 4]), np.arange(cut)
    strength = size * (4 ** (5 * np.arange(rows) / rows - 4) if in_time else np.arange(rows) >= cut)
    planted, before, after = disturbed(X, strength, rng, offsets), 0, 0
    fifths = [(rows * n // 5, rows * (n + 1) // 5) for n in range(1, 5)]
    for start, end in fifths if in_time else [(cut, rows)]:
        model = like.estimator(**params).fit(planted[:start], y[:start])
        before += true_error(world, model, strength[:start], rng, offsets)
        after += true_error(world, model, strength[start:end], rng, offsets)
    least = 0.1 * (len(fifths) if in_time else 1)
    is_clear = after > (max(1.5 * before, before + least) if world.classes else 2 * before)
    options |= {"time": "t"} if in_time else {"cv": [(trained, np.arange(cut, rows))]}
    tables = {"like": X} | ({"planted": planted} if is_clear else {})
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
    parser.add_argument("--seed", type=int, default=2029)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    found = pd.DataFrame(row for i in range(arguments.count) for row in case(i, arguments.seed))
    print(machine(), end="\n\n")
    groups = found.groupby(["rows", "split"]).called
    rows = ((*names, f"{called.mean():.1%} of {len(called)}") for names, called in groups)
    table(("Rows", "Split", "Called mismatch"), rows)
