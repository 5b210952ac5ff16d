"""Importing, ridge against rows, and a slow estimator against workers.

python -m benchmarks.scaling
"""

import subprocess
import sys
import time
import tracemalloc

import joblib
from distributed import Client, LocalCluster
from sklearn.dummy import DummyRegressor

from benchmarks.common import duration, machine, regression, table
from bvwidget import Evaluator

NEEDED = (
    "bqplot, ipywidgets, pandas, contourpy, PIL.Image, cachetools, sklearn.compose, "
    "sklearn.ensemble, sklearn.impute, sklearn.neural_network, sklearn.svm, sklearn.neighbors"
)
FITS = 20


class Busy(DummyRegressor):
    """Keeps a core busy for `seconds` in each fit."""

    def __init__(self, seconds=0.0, tag=0):
        super().__init__()
        self.seconds, self.tag = seconds, tag

    def fit(self, X, y):
        end = time.thread_time() + self.seconds
        while time.thread_time() < end:
            pass
        return super().fit(X, y)


def timed(run):
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def importing():
    def once(modules):
        return timed(
            lambda: subprocess.run([sys.executable, "-c", f"import {modules}"], check=True)
        )

    ours, needed = map(min, zip(*((once("bvwidget"), once(NEEDED)) for _ in range(5)), strict=True))
    yield duration(ours), duration(needed), f"{ours / needed:.2f}×"


def ridge():
    before = None
    for rows in 50_000, 500_000, 5_000_000:
        X, y = regression(rows, 8, 0)

        def curves(X=X, y=y):
            ev = Evaluator(X, y, cv=5)
            ev.validation_curve("degree", [1, 2, 3])
            ev.validation_curve("lam", degree=2)
            ev.learning_curve(degree=2)

        tracemalloc.start()
        now = timed(curves), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        growth = [f"{a / b:.1f}×" for a, b in zip(now, before, strict=True)] if before else ["", ""]
        yield f"{rows:,}", duration(now[0]), growth[0], f"{now[1] / 1e6:,.0f} MB", growth[1]
        before = now


def workers():
    X, y = regression(5_000, 8, 0)

    def curve(seconds, **options):
        ev = Evaluator(X, y, model=Busy(seconds), knobs={"tag": range(FITS // 5)}, **options)
        return timed(lambda: ev.validation_curve("tag"))

    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **settings) as cluster, Client(cluster):
        for seconds in 0.2, 0.001, 0.01, 0.05, 0.2:
            times = [curve(seconds, n_jobs=1), curve(seconds, n_jobs=2)]
            with joblib.parallel_config(backend="dask"):
                times.append(curve(seconds))
            yield duration(seconds), *map(duration, times)


if __name__ == "__main__":
    print(machine(), end="\n\n")
    table(("`import bvwidget`", "Its dependencies", "Ratio"), importing())
    table(("Rows × 8 columns", "Three curves", "Growth", "Peak memory", "Growth"), ridge())
    warmed = list(workers())[1:]  # the first round starts the workers
    table((f"Each of {FITS} fits", "One process", "joblib, 2 workers", "Dask, 2 workers"), warmed)
