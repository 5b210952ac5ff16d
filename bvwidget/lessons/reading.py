"""A lesson file, read and checked. docs/teaching.md describes the format."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bvwidget.charts.panels import NEEDS, applies, check_names
from bvwidget.charts.transitions import opened, opened_on
from bvwidget.charts.view import View
from bvwidget.core.errors import InputError, UnknownName, unknown
from bvwidget.core.options import DATA, NAMES, RESERVED
from bvwidget.evaluator import Evaluator
from bvwidget.export.handout import Choice, Slide, mathml
from bvwidget.lessons.layout import CHOICE, FILE, QUESTION, STEP, checked, refuse_misplaced
from bvwidget.lessons.lesson import Lesson
from bvwidget.lessons.rounds import PRACTICE, practice_lesson
from bvwidget.lessons.table import read_table

#: What TOML makes of \beta, \frac, \rho, \text or \nabla between double quotes.
_SWALLOWED = re.compile(r"[\b\f]|\r[a-z]|\t(ext|heta|imes|ilde|frac|au|op?\b)|\n(abla|eq|u\b)")


def built_in() -> dict[str, Path]:
    """Return the lessons' files by name. Each file's name starts with its place in the course."""
    files = sorted(Path(__file__).parent.glob("*.toml"), key=lambda p: int(p.stem.split("_")[0]))
    return {path.stem.partition("_")[2]: path for path in files}


def read(name: str | Path) -> Lesson:
    """Return a built-in lesson, the usual practice, or the lesson in a file."""
    path = built_in().get(str(name), Path(name).expanduser())
    if not path.is_file():
        if name == PRACTICE:
            return practice_lesson()
        if path.suffix or len(path.parts) > 1:
            raise InputError(f"There is no lesson file {str(path)!r}. Check the path.")
        raise unknown("lesson", name, [*built_in(), PRACTICE])
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return _Reader(checked(document, "the file", FILE), path.parent).lesson()
    except (ValueError, OSError) as error:
        rest = error.doc[error.pos :] if isinstance(error, tomllib.TOMLDecodeError) else ""
        hint = ". Write true and false in lower case." * rest.startswith(("True", "False"))
        raise InputError(f"In the lesson {path.name!r}: {error}{hint}") from None


class _Reader:
    """Opens the view of every page, so that a mistake shows now and not in front of the class."""

    def __init__(self, document: dict[str, Any], folder: Path) -> None:
        self._document, self._preset = document, document.get("preset", {})
        refuse_misplaced(self._preset, "[preset]")
        self._data = _data(document, folder)
        #: The knobs of the pages so far, which `unset` may name.
        self._knobs = {"degree", "lam"}
        #: By control: where it was first named, or None once some page can use it.
        self._unused: dict[str, str | None] = {}
        #: By data and options. Pages that have the same share their table and their fits.
        self._evaluators: dict[str, Evaluator] = {}

    def lesson(self) -> Lesson:
        steps, pages = self._document["steps"], list[Slide]()
        if not steps:
            raise InputError("it has no steps. Add one under [[steps]].")
        for n, step in enumerate(steps, 1):
            step = checked(step, f"step {n}", STEP)
            before = pages[-1] if pages else None
            pages.append(self._page(step, f"step {n}", f"step {n} of {len(steps)}", before))
        question = self._document.get("question", {"text": "", "answer": ""})
        if checked(question, "[question]", QUESTION)["text"]:
            pages.append(self._page(question, "[question]", "question", pages[-1]))
        for control, place in self._unused.items():
            if place:
                raise InputError(
                    f"{place}: {control!r} in controls {NEEDS[control]}. Leave it out."
                )
        return Lesson.of(self._document["title"], pages)

    def _page(self, page: dict[str, Any], place: str, heading: str, before: Slide | None) -> Slide:
        formula = _formula(page.get("formula", ""), place)
        view, settings = self._view(page, place, before)
        choices = []
        for n, choice in enumerate(page.get("choices", ()), 1):
            where = f"{place}, choice {n}"
            checked(choice, where, CHOICE)
            shown = view, settings
            if choice.get("set") or choice.get("unset"):  # Play would move its picture on
                at_rest = {name: value for name, value in settings.items() if name != "playing"}
                shown = self._view(choice, where, Slide(view, settings=at_rest))
            words = choice["text"], choice.get("right", False), choice.get("reply", "")
            choices.append(Choice(*words, *shown))
        if "choices" in page and (len(choices) < 2 or not any(c.is_right for c in choices)):
            raise InputError(f"{place} needs two choices or more, and right = true in one or more.")
        words = page["text"], formula, page.get("answer", "")
        return Slide(view, heading, *words, settings, tuple(choices), page.get("topic", ""))

    def _view(
        self, page: dict[str, Any], place: str, before: Slide | None
    ) -> tuple[View, dict[str, Any]]:
        """Return the view and the settings that a page's `set` and `unset` lead to."""
        earlier = (before.settings or {}) if before else self._preset
        unset, changes = page.get("unset", ()), page.get("set", {})
        refuse_misplaced(changes, place)
        for name in unset:
            if not isinstance(name, str) or name not in {*earlier, *RESERVED, *self._knobs}:
                raise unknown(f"name in unset of {place}:", name, earlier)
        kept = {name: value for name, value in earlier.items() if name not in unset}
        settings = _with_none(kept | changes)
        is_pinned_before = before and kept.get("pinned") and "pinned" not in changes
        pinned = {"pinned": before.view.pinned} if before and is_pinned_before else {}
        try:
            view = self._opened(settings | pinned)
        except ValueError as error:
            raise InputError(self._explain(error, place, kept, changes)) from None
        self._knobs |= set(view.candidate.knobs)
        for control in view.controls or ():
            named = self._unused.get(control, place if "controls" in changes else "[preset]")
            self._unused[control] = None if applies(control, view) else named
        return view, settings

    def _opened(self, settings: dict[str, Any]) -> View:
        key = repr([(name, settings[name]) for name in (*DATA, *NAMES) if name in settings])
        known = self._evaluators.get(key)
        view = opened_on(known, settings) if known else opened(*self._data, settings)
        self._evaluators[key] = view.evaluator
        check_names(view, settings)
        return view

    def _explain(
        self, error: ValueError, place: str, kept: Mapping[str, Any], changes: Mapping[str, Any]
    ) -> str:
        """Return the error's message in TOML's terms, with the place where the fault is written."""
        message = str(error).replace("True or False", "true or false, without quotes")
        is_left_over = isinstance(error, UnknownName) and error.name in [*kept.keys() - changes]
        if is_left_over and "model" in changes:
            message += " Name the last model's knobs in this step's unset list."
        elif place == "step 1" and self._preset:
            try:
                self._opened(_with_none(self._preset))
            except ValueError as alone:
                place = "[preset]" if str(alone) == str(error) else place
        table = self._document.get("table")
        return f"{place}: {message}" + (f" The table is {table!r}." if table else "")


def _data(document: dict[str, Any], folder: Path) -> tuple[Any, Any]:
    """Return X and y: the table and the target's name, or None twice for a built-in dataset."""
    for key, other in ("table", "target"), ("target", "table"):
        if key in document and other not in document:
            raise InputError(f"the file has {key!r}, so it needs {other!r} too, beside title.")
    if "table" not in document:
        return None, None
    table, target = read_table(folder / document["table"]), document["target"]
    if target not in table:
        raise unknown(f"target in {document['table']!r}:", target, list(table))
    return table, target


def _formula(latex: str, place: str) -> str:
    """Return the formula, if a hand-out can show it."""
    if _SWALLOWED.search(latex):
        raise InputError(
            f"{place}: double quotes swallow a formula's backslashes. Use single quotes."
        )
    try:
        mathml(latex)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    return latex


def _with_none(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the settings with None for `false`, where that stands for it: TOML has no None."""
    return settings | {name: None for name in ("groups", "time") if settings.get(name) is False}
