"""AutoGluon or skrub on one table. It runs in an environment of its own: see automl.py.

python benchmarks/automl_side.py PEER FOLDER TARGET TASK
"""

import json
import os
import sys
from pathlib import Path

import pandas as pd
from sklearn.metrics import log_loss, root_mean_squared_error


def autogluon(folder, train, target, is_numeric):
    from autogluon.tabular import TabularPredictor

    predictor = TabularPredictor(
        target,
        "regression" if is_numeric else None,
        "root_mean_squared_error" if is_numeric else "log_loss",
        path=str(folder / "models"),
        verbosity=0,
    )
    # One core, so that no time is counted for threads that wait.
    trees_only = {"excluded_model_types": ["NN_TORCH", "FASTAI"], "num_cpus": 1}
    predictor.fit(train, presets="medium_quality", time_limit=300, **trees_only)
    return lambda test: (
        -predictor.evaluate(test, auxiliary_metrics=False)[predictor.eval_metric.name]
    )


def skrub(folder, train, target, is_numeric):
    from skrub import tabular_pipeline

    model = tabular_pipeline("regression" if is_numeric else "classification")
    model.fit(train.drop(columns=target), train[target])

    def error(test):
        X, y = test.drop(columns=target), test[target]
        if is_numeric:
            return root_mean_squared_error(y, model.predict(X))
        return log_loss(y, model.predict_proba(X), labels=model.classes_)

    return error


if __name__ == "__main__":
    peer, folder, target, task = sys.argv[1], Path(sys.argv[2]), *sys.argv[3:]
    both = pd.read_csv(folder / "table.csv", index_col=0)  # one file, so that the types agree
    train, test = (both.loc[side].reset_index(drop=True) for side in ("train", "test"))
    start = sum(os.times()[:4])
    fit = {"autogluon": autogluon, "skrub": skrub}[peer]
    error = fit(folder, train, target, task == "regression")
    seconds = sum(os.times()[:4]) - start
    print(json.dumps({peer: float(f"{error(test):.4g}"), f"{peer}_cpu_s": round(seconds, 1)}))
