"""Where the advice leads, against AutoGluon's `medium_quality` with its tree models.

python -m benchmarks.automl [--held-out] [--python PATH] [--keep FILE] [name ...]

AutoGluon pins other versions of our dependencies, so uv makes it an environment of its own, unless
--python names one that has it. --keep holds its results, for runs that change only our side.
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

from benchmarks.common import machine, table
from benchmarks.real_tables import HELD_OUT, PRACTICE, load
from bvwidget import Evaluator

NEEDED = "autogluon.tabular[lightgbm,catboost,xgboost]==1.6.3"
#: A ratio counts as at least this, so that one lucky table cannot hide the others.
LEAST = 0.8


def autogluon(python, data, target, test, task):
    uv = shutil.which("uv") or Path(__file__).parents[1] / ".tools/bin/uv"
    isolated = [uv, "run", "--isolated", "--no-project", "--with", NEEDED, "python"]
    command = [python] if python else isolated
    with tempfile.TemporaryDirectory() as folder:
        sides = np.where(data.index.isin(test), "test", "train")
        data.set_axis(sides).to_csv(f"{folder}/table.csv")
        command += [Path(__file__).with_name("autogluon_side.py"), folder, target, task]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def ours(data, target, test, task, apply):
    start = time.process_time()
    metric = "rmse" if task == "regression" else "log_loss"
    ev = Evaluator(data, target, test_rows=test, task=task, metric=metric, n_jobs=1)
    params = ev.improve().params
    found = {"seconds": time.process_time() - start, "model": params["model"]}
    found |= {"improve": ev.test_error(**params), "start": ev.test_error()}
    found["verdict"], params = ev.diagnose().verdict, {}
    for _ in range(20 if apply else 0):
        top = ev.remedies(**params).iloc[0]
        if top.outcome not in ("helps", "probably") or not top.params:
            break
        params |= top.params
    return found | {"apply": ev.test_error(**params) if apply else np.nan}


def geometric_mean(ratios):
    return f"{np.exp(np.log(np.maximum(ratios, LEAST)).mean()):.3f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--no-apply", action="store_true")
    parser.add_argument("--python")
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    tables, keep = HELD_OUT if arguments.held_out else PRACTICE, arguments.keep
    kept, results = json.loads(keep.read_text()) if keep and keep.exists() else {}, []

    def rows():
        for name in arguments.names or tables:
            given = *load(*tables[name]), tables[name][3]
            theirs = kept[name] = kept.get(name) or autogluon(arguments.python, *given)
            if keep:
                keep.write_text(json.dumps(kept))
            found = ours(*given, not arguments.no_apply)
            ratios = [found[way] / theirs["error"] for way in ("start", "improve", "apply")]
            fooled = found["verdict"] == "good" and found["improve"] < 0.9 * found["start"]
            results.append((*ratios, found["seconds"], theirs["seconds"], fooled))
            times = f"{found['seconds']:.1f} / {theirs['seconds']:.1f} s"
            yield name, found["verdict"], found["model"], *(f"{r:.2f}" for r in ratios), times

    print(machine(), end="\n\n")
    table(("Table", "Verdict", "Model", "Start", "Improve", "Apply", "CPU time / theirs"), rows())
    _, improved, applied, seconds, their_seconds, fooled = np.array(results).T
    figures = {
        "Test error after `improve()`": geometric_mean(improved),
        "After pressing the top Apply until there is none": geometric_mean(applied),
        "Tables more than 15% behind": f"{(improved > 1.15).sum()} of {len(results)}",
        "CPU time of `improve()`": f"{seconds.sum() / their_seconds.sum():.2f}",
        '"Good" where `improve()` then gains over 10%': f"{fooled.sum():.0f} of {len(results)}",
    }
    if arguments.no_apply:
        del figures["After pressing the top Apply until there is none"]
    table(("Against AutoGluon", ""), figures.items())
