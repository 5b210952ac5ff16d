"""Where Improve leads, against AutoGluon's `medium_quality` with its tree models, and skrub.

python -m benchmarks.automl [--hard] [--held-out] [--compare] [--measure PEER] [name ...]

The peers' results are read from the JSON file beside the tables. --measure runs one of them again
and records it there; uv makes it an environment of its own, as it pins other versions of our
dependencies. --compare also holds Improve's validation error against the best of `compare()`.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import hard_tables, real_tables
from benchmarks.common import machine
from bvwidget import Evaluator

PEERS = {"autogluon": "autogluon.tabular[lightgbm,catboost,xgboost]==1.6.3", "skrub": "skrub"}
#: A ratio counts as at least this, so that one lucky table cannot hide the others.
LEAST = 0.8


def measured(peer, data, target, test, task):
    uv = shutil.which("uv") or Path(__file__).parents[1] / ".tools/bin/uv"
    command = [uv, "run", "--isolated", "--no-project", "--no-config", "--with", PEERS[peer]]
    with tempfile.TemporaryDirectory() as folder:
        sides = np.where(data.index.isin(test), "test", "train")
        data.set_axis(sides).to_csv(f"{folder}/table.csv")
        command += [Path(__file__).with_name("automl_side.py"), peer, folder, target, task]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def ours(data, target, test, task, compare, **options):
    start = time.process_time()
    metric = "rmse" if task == "regression" else "log_loss"
    ev = Evaluator(data, target, test_rows=test, task=task, metric=metric, n_jobs=1, **options)
    improved = ev.improve()
    found = {"model": improved.params["model"], "search_cpu_s": time.process_time() - start}
    found |= {"ours": ev.test_error(**improved.params), "ours_cpu_s": time.process_time() - start}
    if compare:
        found["to_compare"] = improved.steps.error.iloc[-1] / ev.compare().validation.min()
    return found


def report(results):
    peers = [name for name in ("ours", "skrub") if name in results]
    ratios = results[peers].div(results.autogluon, axis=0)
    print(results.assign(**ratios).round(3).to_string(), end="\n\n")
    for name in peers:
        mean = np.exp(np.log(ratios[name].clip(lower=LEAST)).mean())
        print(f"{name} / autogluon: {mean:.3f}, at worst {ratios[name].max():.3f}")
    print(results.filter(like="cpu_s").sum().round(1).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    for flag in "--hard", "--held-out", "--compare":
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--measure", choices=PEERS)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    source = hard_tables if arguments.hard else real_tables
    tables = source.HELD_OUT if arguments.held_out else source.PRACTICE
    path, results = Path(source.__file__).with_suffix(".json"), {}
    recorded = json.loads(path.read_text())
    shuffled = {"groups": None, "time": None} if arguments.hard else {}
    for name in arguments.names or tables:
        given = *source.load(*tables[name]), tables[name][3]
        if arguments.measure:
            recorded[name] = recorded.get(name, {}) | measured(arguments.measure, *given)
            path.write_text(json.dumps(recorded, indent=1) + "\n")
        results[name] = ours(*given, arguments.compare, **shuffled) | recorded[name]
    print(machine(), end="\n\n")
    report(pd.DataFrame.from_dict(results, orient="index"))
