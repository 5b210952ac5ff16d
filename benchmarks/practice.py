"""The practice: its time to open and to write, its size, and whether the verdict agrees with it.

python -m benchmarks.practice [SEED ...]
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.common import machine, table
from bvwidget import lessons
from bvwidget.lessons.rounds import KINDS

VERDICTS = {name.lower(): verdict for verdict, (name, *_) in KINDS.items()}


def measure(seed, folder):
    path, start = folder / f"{seed}.html", time.perf_counter()
    lesson = lessons.practice(seed=seed)
    lesson.wait()
    opened = time.perf_counter()
    lesson.handout(path)
    written = time.perf_counter()
    rounds = lesson.lesson.pages[:-1:2]
    # The explorer's verdict does not know the floor, and searches for it.
    pairs = [
        (VERDICTS[p.topic], p.view.evaluator.diagnose(**p.view.params).verdict) for p in rounds
    ]
    lesson.close()
    families = Counter(page.view.candidate.family.label for page in rounds)
    return (
        seed,
        f"{opened - start:.1f} s",
        f"{written - opened:.1f} s",
        f"{path.stat().st_size / 1e6:.2f} MB",
        len(families),
        ", ".join(f"{found} for {key}" for key, found in pairs if found != key) or "never",
    )


if __name__ == "__main__":
    seeds = list(map(int, sys.argv[1:])) or range(100, 106)
    print(machine(), end="\n\n")
    header = "Seed", "Opens in", "Hand-out in", "Size", "Families", "The verdict differs"
    with tempfile.TemporaryDirectory() as scratch:
        table(header, (measure(seed, Path(scratch)) for seed in seeds))
