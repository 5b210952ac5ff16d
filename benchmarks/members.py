"""How long `Evaluator`'s members and the report take on large raw tables.

python -m benchmarks.members [--held-out] [--model polynomial]

Each member starts from a new evaluator, so it pays for its own fits. The report is that of an
explorer whose first screen has settled.
"""

import argparse
import tempfile
import time
import warnings
from pathlib import Path

from benchmarks.common import duration, machine, regression, table
from benchmarks.settling_side import tables
from bvwidget import BiasVarianceExplorer, Evaluator

MEMBERS = "checks", "importance", "slices", "mistakes", "decompose", "test_error", "fit"


def timed(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return duration(time.perf_counter() - start)


def times(given, model):
    yield timed(Evaluator, *given, model=model)
    for member in MEMBERS:
        yield timed(getattr(Evaluator(*given, model=model), member))
    explorer = BiasVarianceExplorer(*given, model=model)
    explorer.wait()
    with tempfile.TemporaryDirectory() as folder:
        yield timed(explorer.report, Path(folder, "report.html"))
    explorer.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--model", default="polynomial")
    asked = parser.parse_args()
    warnings.simplefilter("ignore")
    list(times(regression(300, 3, 0), asked.model))  # the imports
    print(machine(), end="\n\n")
    loaded = tables("large, held out" if asked.held_out else "large")
    rows = ([name, f"{len(given[0]):,}", *times(given, asked.model)] for name, given in loaded)
    table(["Table", "Rows", "Construction", *(f"`{m}`" for m in (*MEMBERS, "report"))], rows)
