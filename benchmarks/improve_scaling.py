"""Improve's CPU time and peak memory on Friedman's first problem, with 20 columns.

python -m benchmarks.improve_scaling ROWS

Each size has a process of its own, so that the peak is its own. It includes the data.
"""

import resource
import sys
import time

from sklearn.datasets import make_friedman1

from bvwidget import Evaluator

if __name__ == "__main__":
    X, y = make_friedman1(int(sys.argv[1]), 20, noise=1, random_state=0)
    start = time.process_time()
    steps = Evaluator(X, y, metric="rmse", n_jobs=1).improve().steps
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(steps.drop(columns="params").to_string())
    print(f"{len(X):,} rows: {seconds:.1f} s, {peak * 1024 / 1e9:.2f} GB")  # Linux counts in KiB
