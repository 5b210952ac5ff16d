"""Lessons, each read from a TOML file, and practice on mystery models."""

from pathlib import Path

from bvwidget.lessons.reading import built_in, read
from bvwidget.lessons.rounds import practice_lesson
from bvwidget.lessons.widget import LessonWidget

__all__ = ["load", "names", "practice"]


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


def practice(
    rounds: int = 10, seed: int = 0, *, projector: bool = False, background: bool | None = None
) -> LessonWidget:
    """A lesson of mystery models: diagnose each from its curves, then try a remedy on it.

    Parameters
    ----------
    rounds : int, default 10
        How many models, up to 40. Each has two questions, and a score follows the last.
    seed : int, default 0
        The same `rounds` and `seed` give the same lesson.
    projector, background : bool, optional
        As for `BiasVarianceExplorer`.

    Examples
    --------
    >>> lesson = lessons.practice(rounds=1, seed=3)
    >>> lesson.handout("group_3.html")
    >>> key = lesson.answer_key()
    >>> lesson.close()
    """
    return LessonWidget(practice_lesson(rounds, seed), projector, background)
