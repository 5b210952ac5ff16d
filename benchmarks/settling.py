"""Seconds until the screen can be read and has settled, against release 0.2.0 and against skrub.

python -m benchmarks.settling [--held-out] [--keep FILE] [small | large | readable ...]

Each side runs in a process of its own, with the default cores. --keep holds the peers' times, for
runs that change only our side.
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

ROOT, RELEASE = Path(__file__).parents[1], "5b05e0f"
FAMILIES = "polynomial", "splines", "svm", "neural", "knn", "tree", "forest", "boosting"


def side(package, *arguments):
    """By family and table, the seconds that settling_side.py measures."""
    script, where = ROOT / "benchmarks/settling_side.py", {"PYTHONPATH": f"{package}:{ROOT}"}
    command = [sys.executable, script, *arguments]
    done = subprocess.run(command, env=os.environ | where, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def unpack_release(folder):
    archive = subprocess.check_output(["git", "archive", RELEASE, "bvwidget"], cwd=ROOT)
    subprocess.run(["tar", "x", "-C", folder], input=archive, check=True)


def peer(keep, *arguments):
    kept = json.loads(keep.read_text()) if keep and keep.exists() else {}
    if (key := " ".join(arguments)) not in kept:
        with tempfile.TemporaryDirectory() as folder:
            unpack_release(folder)
            kept[key] = side(folder, *arguments)
        if keep:
            keep.write_text(json.dumps(kept))
    return kept[key]


def report(title, ours, theirs):
    """Each time beside the peer's, and how many times as fast we are, as geometric means."""
    rows = []
    for family, by_table in ours.items():
        now, then = (np.array(list(times.values())) for times in (by_table, theirs[family]))
        pairs = zip(now, np.broadcast_to(then, now.shape), strict=True)
        cells = [", ".join(f"{a:.2g} ({b:.2g})" for a, b in zip(*p, strict=True)) for p in pairs]
        means = np.exp(np.log(then / now).mean(axis=0))
        rows.append((family, *cells, ", ".join(f"{mean:.1f}×" for mean in means)))
    table((title, *by_table, "Faster by"), rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["small", "large", "readable"])
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--keep", type=Path)
    arguments = parser.parse_args()
    small, large = (size + ", held out" * arguments.held_out for size in ("small", "large"))
    print(machine(), end="\n\n")
    for part, title, asked in (
        ("small", "Opening, step (0.2.0)", ("settled", small, *FAMILIES)),
        ("large", "Opening (0.2.0)", ("settled", large, "polynomial")),
    ):
        if part in arguments.parts:
            report(title, side(ROOT, *asked), peer(arguments.keep, *asked))
    if "readable" in arguments.parts:
        fits = dict.fromkeys(FAMILIES, peer(arguments.keep, "skrub", large, "skrub")["skrub"])
        report("Opening, step (skrub's fit)", side(ROOT, "readable", large, *FAMILIES), fits)
