"""Lessons as hand-outs: one, or the whole course with an index."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path

from bvwidget.charts.transitions import opened
from bvwidget.core.errors import InputError
from bvwidget.export.handout import Slide, write_handout, write_index
from bvwidget.lessons.reading import Lesson, read


def write_lesson(lesson: Lesson, path: str | Path, links: Mapping[str, str] | None = None) -> None:
    slides = [
        Slide(
            opened(*lesson.data, lesson.settings(page)),
            lesson.place(number),
            page.text,
            page.formula,
            lesson.answer if number > len(lesson.steps) else "",
            page.settings,
        )
        for number, page in enumerate(lesson.pages, 1)
    ]
    write_handout(path, lesson.title, slides, links=links)


def write_course(names: list[str], folder: Path) -> None:
    """`names` are of built-in lessons, or paths."""
    lessons = {f"{Path(name).stem}.html": read(name) for name in names}
    if len(lessons) < len(names) or "index.html" in lessons:
        raise InputError("Each lesson's file needs a name of its own, other than 'index'.")
    folder.mkdir(parents=True, exist_ok=True)
    for file, following in pairwise([*lessons, ""]):
        links = {"index.html": "All lessons"}
        if following:
            links[following] = f"Next lesson: {lessons[following].title}"
        write_lesson(lessons[file], folder / file, links)
    write_index(folder / "index.html", {file: lesson.title for file, lesson in lessons.items()})
