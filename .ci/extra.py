"""Run where only one extra is installed: it does what it is for."""

import importlib
import sys

import joblib

from bvwidget import Evaluator, datasets

if __name__ == "__main__":
    extra = sys.argv[1]
    if extra == "dask":
        from distributed import Client

        alone = {"processes": False, "dashboard_address": None}
        with Client(**alone), joblib.parallel_config(backend="dask"):
            assert len(Evaluator(datasets.load("wave"), model="tree", cv=2).grid()) == 1
    else:  # both run the explorer in a kernel
        importlib.import_module({"lab": "jupyterlab", "voila": "voila.app"}[extra])
        from jupyter_client.manager import run_kernel

        with run_kernel() as kernel:
            code = "from bvwidget import lessons; assert lessons.load('baseline').wait(60)"
            assert kernel.execute_interactive(code, timeout=120)["content"]["status"] == "ok"
    print(f"The extra {extra} works")
