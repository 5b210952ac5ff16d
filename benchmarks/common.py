"""Data, timing and tables for the benchmarks."""

import os
import platform
import time

import numpy as np
import pandas as pd
import sklearn
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

#: Rows, columns and top degree.
SHAPES = [(200, 1, 12), (2_000, 3, 6), (20_000, 8, 3), (100_000, 1, 12)]
LAMS = np.logspace(-4, 3, 30).tolist()


def regression(rows, columns, seed):
    rng = np.random.default_rng([seed, rows, columns])
    X = rng.normal(size=(rows, columns)) * rng.uniform(1, 50, columns) + rng.uniform(0, 99, columns)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    return X, np.sin(Z @ rng.uniform(0.3, 1, columns)) + rng.normal(0, 0.3, rows)


def classes(rows, columns, seed, count=2):
    X, y = regression(rows, columns, seed)
    return X, np.searchsorted(np.quantile(y, np.arange(1, count) / count), y)


def raw(X, seed):
    """A table with gaps, whose last third of columns are categories."""
    rng, table = np.random.default_rng(seed), pd.DataFrame(X).add_prefix("x")
    numbers = X.shape[1] - max(1, X.shape[1] // 3)
    for name in table.columns[numbers:]:
        table[name] = pd.qcut(table[name], 6, labels=list("abcdef")).astype(str)
    for name in table.columns[:numbers:2]:
        table.loc[rng.random(len(X)) < 0.05, name] = np.nan
    return table


def polynomial(degree, model=None):
    terms = PolynomialFeatures(degree, include_bias=False)
    return make_pipeline(StandardScaler(), terms, StandardScaler(), model or Ridge())


def race(ours, theirs, rounds=3):
    """Take turns; return each side's best time and last result."""
    times, results = ([], []), [None, None]
    for _ in range(rounds):
        for side, run in enumerate((ours, theirs)):
            spent = 0
            while spent < 0.1:
                start = time.perf_counter()
                results[side] = run()
                times[side].append(time.perf_counter() - start)
                spent += times[side][-1]
    return min(times[0]), min(times[1]), *results


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def table(header, rows):
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()


def machine():
    return (
        f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}, "
        f"NumPy {np.__version__}, scikit-learn {sklearn.__version__}"
    )
