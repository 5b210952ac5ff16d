"""Serve a lesson as a web page, or write lessons as hand-outs.

python -m bvwidget.lessons NAME_OR_PATH [Voila's options]
python -m bvwidget.lessons --handouts FOLDER [NAME_OR_PATH ...]
"""

import argparse
import importlib.util
import json
import tempfile
from pathlib import Path

from bvwidget.lessons import names
from bvwidget.lessons.handouts import write_course
from bvwidget.lessons.reading import read
from bvwidget.lessons.rounds import PRACTICE


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m bvwidget.lessons", description="Serve a lesson with Voila, or write hand-outs."
    )
    course = [*names(), PRACTICE]
    parser.add_argument("lesson", nargs="?", help=f"a TOML file, or one of: {', '.join(course)}")
    parser.add_argument("--projector", action="store_true", help="large type and thick lines")
    parser.add_argument(
        "--handouts",
        metavar="FOLDER",
        type=Path,
        help="write the lessons named, or all, and an index",
    )
    arguments, for_voila = parser.parse_known_args()
    if arguments.handouts:
        try:
            write_course(
                [arguments.lesson, *for_voila] if arguments.lesson else course, arguments.handouts
            )
        except (ValueError, OSError) as error:
            parser.error(str(error))
        print(f"Wrote {arguments.handouts / 'index.html'} and the lessons that it links to.")
        return
    if arguments.lesson is None:
        parser.error("name a lesson to serve, or give --handouts FOLDER.")
    if not all(map(importlib.util.find_spec, ("voila", "ipykernel"))):
        parser.error("serving a lesson needs Voila. Get it with: pip install voila ipykernel")
    try:
        title = "Practice" if arguments.lesson == PRACTICE else read(arguments.lesson).title
    except ValueError as error:
        parser.error(str(error))
    name = arguments.lesson if arguments.lesson in course else str(Path(arguments.lesson).resolve())
    source = (
        f"from bvwidget import lessons\nlessons.load({name!r}, projector={arguments.projector})"
    )
    cell: dict = {
        "cell_type": "code",
        "source": source,
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = {
        "cells": [cell],
        "metadata": {"kernelspec": kernel, "title": title},
        "nbformat": 4,
        "nbformat_minor": 4,
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "lesson.ipynb")
        path.write_text(json.dumps(notebook), encoding="utf-8")
        from voila.app import Voila

        Voila.launch_instance([str(path), *for_voila])


if __name__ == "__main__":
    main()
