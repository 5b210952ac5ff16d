"""Seconds until the screen can be read and has settled, against release 0.2.0 and against skrub.

python -m benchmarks.settling [--held-out] [small | large | readable ...]

Each side has a process of its own, with the default cores. They take turns, case by case.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.common import machine, table

ROOT, RELEASE = Path(__file__).parents[1], "5b05e0f"
FAMILIES = "polynomial", "splines", "svm", "neural", "knn", "tree", "forest", "boosting"


@contextmanager
def side(package, measure, kind):
    """Yield the tables' names, and a function from a family and a name to the seconds measured."""
    command = [sys.executable, ROOT / "benchmarks/settling_side.py", measure, kind]
    where, pipe = os.environ | {"PYTHONPATH": f"{package}:{ROOT}"}, subprocess.PIPE
    with subprocess.Popen(command, env=where, stdin=pipe, stdout=pipe, text=True) as process:

        def ask(*case):
            print(json.dumps(case), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline())

        yield json.loads(process.stdout.readline()), ask


def unpack_release(folder):
    archive = subprocess.check_output(["git", "archive", RELEASE, "bvwidget"], cwd=ROOT)
    subprocess.run(["tar", "x", "-C", folder], input=archive, check=True)


def report(title, families, ours, theirs):
    """Each time beside the peer's, and how many times as fast we are, as geometric means."""
    with ours as (names, ask), theirs as (_, ask_peer):
        table((title, *names, "Faster by"), (row(f, names, ask, ask_peer) for f in families))


def row(family, names, ask, ask_peer):
    pairs = [np.broadcast_arrays(ask(family, name), ask_peer(family, name)) for name in names]
    cells = [", ".join(f"{a:.2g} ({b:.2g})" for a, b in zip(*p, strict=True)) for p in pairs]
    means = np.exp(np.mean([np.log(then / now) for now, then in pairs], axis=0))
    return family, *cells, ", ".join(f"{mean:.1f}×" for mean in means)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["small", "large", "readable"])
    parser.add_argument("--held-out", action="store_true")
    arguments = parser.parse_args()
    print(machine(), end="\n\n")
    with tempfile.TemporaryDirectory() as release:
        unpack_release(release)
        for part in arguments.parts:
            kind = ("small" if part == "small" else "large") + ", held out" * arguments.held_out
            if part == "readable":
                sides = side(ROOT, "readable", kind), side(ROOT, "skrub", kind)
                report("Opening, step (skrub's fit)", FAMILIES, *sides)
            else:
                sides = side(ROOT, "settled", kind), side(release, "settled", kind)
                report(
                    "Opening, step (0.2.0)", FAMILIES if part == "small" else FAMILIES[:1], *sides
                )
