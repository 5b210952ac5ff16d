"""The memory of the kernel and of the page over a long stretch of dragging in Chromium (Linux).

python -m benchmarks.soak [--minutes N] [--dataset NAME]
"""

import argparse
import json
import random
import tempfile
import time
from pathlib import Path

from benchmarks.common import table
from tests.browser.jupyter import Notebook, Server, browser

MEASURE = """
import json, os, pathlib
engine = explorer.evaluator.study.engine
pages = int(pathlib.Path("/proc/self/statm").read_text().split()[1])
sizes = pages * os.sysconf("SC_PAGE_SIZE"), engine.results.bytes + engine.arrays.bytes
pathlib.Path("sizes.json").write_text(json.dumps(sizes));
"""


def drag(notebook, minutes):
    rng, drags = random.Random(0), 0
    tools = notebook.page.context.new_cdp_session(notebook.page)
    tools.send("Performance.enable")
    for minute in range(1, minutes + 1):
        end = time.monotonic() + 60
        while time.monotonic() < end:
            notebook.drag(rng.choice(["degree", "lam", "rows"]), rng.random())
            drags += 1
        notebook.settle()
        notebook.run(1)
        kernel, cached = json.loads((notebook.server.folder / "sizes.json").read_text())
        tools.send("HeapProfiler.collectGarbage")
        page = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
        sizes = (f"{size / 2**20:.0f} MiB" for size in (kernel, cached, page["JSHeapUsedSize"]))
        yield minute, f"{drags:,}", *sizes, f"{page['Nodes']:,.0f}", len(notebook.errors)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument("--dataset", default="wave")
    arguments = parser.parse_args()
    new = f"explorer = BiasVarianceExplorer(dataset={arguments.dataset!r})"
    cells = [f"from bvwidget import *\n{new}\nexplorer", MEASURE]
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Path(folder)) as server,
        browser() as chromium,
        Notebook(chromium, server, cells, size=(1366, 1200)) as notebook,
    ):
        notebook.run(0)
        notebook.settle()
        header = "Minute", "Drags", "Kernel", "Of it, cached", "Page's heap", "Nodes", "Errors"
        table(header, drag(notebook, arguments.minutes))
