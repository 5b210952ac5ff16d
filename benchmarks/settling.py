"""Seconds until the screen has settled, against release 0.1.0, for every family.

python -m benchmarks.settling [--keep FILE] [family ...]

Each side runs in a process of its own. --keep holds the release's times, for runs that change
only our side.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.common import machine, table

ROOT, RELEASE = Path(__file__).parents[1], "dcecc94"
OLD = "polynomial", "svm", "neural", "knn", "tree", "boosting"
#: A family that the release lacks is held against this one.
LIKE = {"splines": "polynomial", "forest": "boosting"}


def side(package, families):
    """By family and data: the seconds of the opening, until it is readable, of a step, of Best."""
    script, where = ROOT / "benchmarks/settling_side.py", {"PYTHONPATH": f"{package}:{ROOT}"}
    command = [sys.executable, script, *families]
    done = subprocess.run(command, env=os.environ | where, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def unpack_release(folder):
    archive = subprocess.check_output(["git", "archive", RELEASE, "bvwidget"], cwd=ROOT)
    subprocess.run(["tar", "x", "-C", folder], input=archive, check=True)


def released(families):
    with tempfile.TemporaryDirectory() as folder:
        unpack_release(folder)
        return side(folder, families)


def mean(ratios):
    return np.exp(np.log(ratios).mean())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=[*OLD, *LIKE])
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    keep = arguments.keep
    old = json.loads(keep.read_text()) if keep and keep.exists() else released(OLD)
    if keep:
        keep.write_text(json.dumps(old))
    new, times, means = side(ROOT, arguments.families), [], []
    for family, by_data in new.items():
        now, then = (np.array(list(d.values())) for d in (by_data, old[LIKE.get(family, family)]))
        pairs = zip(now[:, [0, 2, 3]], then[:, [0, 2, 3]], strict=True)
        cells = [", ".join(f"{a:.2g} ({b:.2g})" for a, b in zip(*p, strict=True)) for p in pairs]
        times.append((family, *cells))
        faster = [f"{mean(then[:, i] / now[:, i]):.1f}×" for i in (0, 2, 3)]
        means.append((family, *faster, f"{mean(now[:, 1] / now[:, 0]):.2f}"))
    print(machine(), end="\n\n")
    table(("Opening, step, Best (0.1.0)", *by_data), times)
    table(("Faster than 0.1.0", "Opening", "One step", "Best", "Readable / settled"), means)
