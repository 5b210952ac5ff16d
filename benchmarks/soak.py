"""The kernel's memory over a long stretch of dragging, with no browser (Linux).

python -m benchmarks.soak [--minutes N]
"""

import argparse
import os
import random
import time
from pathlib import Path

from benchmarks.common import table
from bvwidget import BiasVarianceExplorer

STEPS_PER_SECOND = 10


def drag(minutes):
    explorer, rng, steps = BiasVarianceExplorer(), random.Random(0), 0
    knobs = explorer.evaluator.knobs | {"rows": explorer.evaluator.learning_curve().index.tolist()}
    for minute in range(1, minutes + 1):
        end = time.monotonic() + 60
        while time.monotonic() < end:
            name = rng.choice(list(knobs))
            for value in knobs[name][: rng.randrange(len(knobs[name])) + 1]:
                explorer.update(**{name: value})
                steps += 1
                time.sleep(1 / STEPS_PER_SECOND)
        resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        engine = explorer.evaluator.study.engine
        cached = engine.results.bytes + engine.arrays.bytes
        yield minute, f"{steps:,}", f"{resident / 2**20:.0f} MiB", f"{cached / 2**20:.0f} MiB"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    table(("Minute", "Steps", "Resident", "Cached"), drag(parser.parse_args().minutes))
