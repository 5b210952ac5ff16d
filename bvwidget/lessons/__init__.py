"""Lessons: a preset, a few steps and a question, each read from a TOML file."""

from pathlib import Path

from bvwidget.lessons.reading import built_in, read
from bvwidget.lessons.widget import LessonWidget

__all__ = ["load", "names"]


def names() -> list[str]:
    """The built-in lessons, in the order of a course."""
    return list(built_in())


def load(
    name: str | Path, *, projector: bool = False, background: bool | None = None
) -> LessonWidget:
    """A lesson as a widget.

    Parameters
    ----------
    name : str or path
        One of `names()`, or the path of your own TOML file.
    projector, background : bool, optional
        As for `BiasVarianceExplorer`.

    Examples
    --------
    >>> lesson = lessons.load("train_test", projector=True)
    >>> lesson.go(2)
    >>> lesson.explorer.params["degree"]
    12
    >>> lesson.close()
    """
    return LessonWidget(read(name), projector, background)
