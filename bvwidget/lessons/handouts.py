"""Several lessons as hand-outs that link to one another, with an index."""

from itertools import pairwise
from pathlib import Path

from bvwidget.core.errors import InputError
from bvwidget.export.handout import write_handout, write_index
from bvwidget.lessons.reading import read


def write_course(names: list[str], folder: Path) -> None:
    """Write each lesson, given by its name or its path, and index.html."""
    lessons = {f"{Path(name).stem}.html": read(name) for name in names}
    if len(lessons) < len(names) or "index.html" in lessons:
        raise InputError("Each lesson's file needs a name of its own, other than 'index'.")
    folder.mkdir(parents=True, exist_ok=True)
    titles = {file: lesson.title for file, lesson in lessons.items()}
    for file, following in pairwise([*titles, ""]):
        links = {"index.html": "All lessons"}
        if following:
            links[following] = f"Next lesson: {titles[following]}"
        write_handout(folder / file, titles[file], lessons.pop(file).pages, links=links)
    write_index(folder / "index.html", titles)
