"""Sets up all that is needed, inside this folder, and then explores, tests or builds the manual.

python3 dev.py explore [JupyterLab's options]
python3 dev.py test [pytest's options]
python3 dev.py docs [only these lessons]
python3 dev.py run COMMAND ...
"""

import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent


def uv():
    """The uv on PATH, or else one of our own."""
    scripts = HERE / ".tools" / ("Scripts" if os.name == "nt" else "bin")
    if not (shutil.which("uv") or shutil.which("uv", path=scripts)):
        venv.create(scripts.parent, with_pip=True)
        subprocess.run([scripts / "python", "-m", "pip", "install", "--quiet", "uv"], check=True)
    return shutil.which("uv") or shutil.which("uv", path=scripts)


def run(*command):
    command = [uv(), "run", *command]
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C reaches the command too, and ends it
    return subprocess.run(command, cwd=HERE).returncode


def explore(*options):
    root = ["--allow-root"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    needed = "--no-dev", "--extra", "lab", "--group", "examples"
    tour = "--LabApp.default_url=/lab/tree/examples/tour.ipynb"  # also in the link that is printed
    return run(*needed, "jupyter", "lab", "-y", tour, *root, *options)


def test(*options):
    if not (shutil.which("chromium") or os.environ.get("BVWIDGET_CHROMIUM")):
        run("playwright", "install", "chromium")  # without a browser, its tests skip and say so
    return run("pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal", *options)


def docs(*lessons):
    return run("--no-dev", "--group", "docs", "python", "docs/site/build.py", *lessons)


if __name__ == "__main__":
    commands = {"explore": explore, "test": test, "docs": docs, "run": run}
    if sys.argv[1:2] and sys.argv[1] in commands:
        sys.exit(commands[sys.argv[1]](*sys.argv[2:]))
    sys.exit(__doc__)
