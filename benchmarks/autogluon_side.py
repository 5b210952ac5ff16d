"""AutoGluon on one table. It runs in an environment of its own: see automl.py.

python benchmarks/autogluon_side.py FOLDER TARGET TASK
"""

import json
import os
import sys
from pathlib import Path

import pandas as pd
from autogluon.tabular import TabularPredictor

if __name__ == "__main__":
    folder, target, task = Path(sys.argv[1]), *sys.argv[2:]
    both = pd.read_csv(folder / "table.csv", index_col=0)  # one file, so that the types agree
    train, test = (both.loc[side].reset_index(drop=True) for side in ("train", "test"))
    numeric = task == "regression"
    start = sum(os.times()[:4])
    predictor = TabularPredictor(
        target,
        "regression" if numeric else None,
        "root_mean_squared_error" if numeric else "log_loss",
        path=str(folder / "models"),
        verbosity=0,
    )
    # One core, so that no time is counted for threads that wait.
    trees_only = {"excluded_model_types": ["NN_TORCH", "FASTAI"], "num_cpus": 1}
    predictor.fit(train, presets="medium_quality", **trees_only)
    seconds = sum(os.times()[:4]) - start
    error = -predictor.evaluate(test, auxiliary_metrics=False)[predictor.eval_metric.name]
    print(json.dumps({"error": error, "seconds": seconds, "models": len(predictor.model_names())}))
