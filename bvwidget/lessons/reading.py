"""A lesson file, read and checked. docs/teaching.md describes the format."""

import csv
import io
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from charset_normalizer import from_path

from bvwidget.charts.panels import NEEDS, applies, check_names
from bvwidget.charts.transitions import opened
from bvwidget.charts.view import View
from bvwidget.core.errors import InputError, UnknownName, unknown
from bvwidget.core.options import RESERVED
from bvwidget.export.handout import mathml

#: What TOML makes of \beta, \frac, \rho, \text or \nabla between double quotes.
_SWALLOWED = re.compile(r"[\b\f]|\r[a-z]|\t(ext|heta|imes|ilde|frac|au|op?\b)|\n(abla|eq|u\b)")


@dataclass(frozen=True)
class Step:
    text: str
    #: In LaTeX.
    formula: str
    #: The preset, with the changes of this step and of those before it.
    settings: dict[str, Any]
    #: The settings of the step that pinned its curves, if any did.
    pinned: dict[str, Any] | None


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str
    #: The steps and then, if there is one, the question.
    pages: list[Step]
    question: str
    answer: str
    #: X and y; both None for a built-in dataset.
    data: tuple[Any, Any]

    @property
    def steps(self) -> list[Step]:
        return self.pages[:-1] if self.question else self.pages

    def place(self, number: int) -> str:
        return "question" if number > len(self.steps) else f"step {number} of {len(self.steps)}"

    def settings(self, page: Step) -> dict[str, Any]:
        """As an explorer takes them."""
        return page.settings | ({"pinned": opened(*self.data, page.pinned)} if page.pinned else {})


def built_in() -> dict[str, Path]:
    """Files are named by their place in the course, then their name."""
    files = sorted(Path(__file__).parent.glob("*.toml"), key=lambda p: int(p.stem.split("_")[0]))
    return {path.stem.partition("_")[2]: path for path in files}


def read(name: str | Path) -> Lesson:
    path = built_in().get(str(name), Path(name).expanduser())
    if not path.is_file():
        if path.suffix or len(path.parts) > 1:
            raise InputError(f"There is no lesson file {str(path)!r}. Check the path.")
        raise unknown("lesson", name, built_in())
    try:
        return _lesson(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parent)
    except (ValueError, OSError) as error:
        raise InputError(f"In the lesson {path.name!r}: {error}") from None


def _fields(
    table: Any, where: str, required: dict[str, type], optional: dict[str, type]
) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise InputError(f"{where} must be a table of keys.")
    kinds = required | optional
    for key in table.keys() - kinds.keys():
        raise unknown(f"key in {where}:", key, kinds)
    for key, kind in kinds.items():
        if (key in table or key in required) and not isinstance(table.get(key), kind):
            what = {"str": "text", "dict": "a table", "list": "a list"}[kind.__name__]
            raise InputError(f"{where} needs {key!r}, as {what}.")
    return table


def _table(path: Path) -> pd.DataFrame:
    try:
        # Left to guess among all code pages, it takes a short Western file for a Baltic one.
        text = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
        if text is None:
            raise InputError("it is not text. Save it as CSV in UTF-8.")
        lines = io.StringIO(str(text).lstrip("\r\n"), newline=None)
        return pd.read_csv(lines, sep=None, engine="python", skipinitialspace=True)
    except (ValueError, OSError, csv.Error) as error:
        raise InputError(f"the table {path.name!r} cannot be read: {error}") from None


def _lesson(document: dict[str, Any], folder: Path) -> Lesson:
    optional: dict[str, type] = {"preset": dict, "question": dict, "table": str, "target": str}
    _fields(document, "the file", {"title": str, "steps": list}, optional)
    changes: dict[str, type] = {"set": dict, "unset": list}
    pages = {
        f"step {n}": _fields(step, f"step {n}", {"text": str}, {"formula": str, **changes})
        for n, step in enumerate(document["steps"], 1)
    }
    if not pages:
        raise InputError("it has no steps. Add one under [[steps]].")
    question = document.get("question", {"text": "", "answer": ""})
    if _fields(question, "[question]", {"text": str, "answer": str}, changes)["text"]:
        pages["[question]"] = question
    data, preset = _data(document, folder), document.get("preset", {})
    steps: list[Step] = []
    knobs = {"degree", "lam"}
    #: By control: where it was first named, until some page can use it.
    idle: dict[str, str | None] = {}
    for place, page in pages.items():
        before = steps[-1] if steps else Step("", "", preset, None)
        step = _step(place, page, before, not steps, knobs)
        try:  # now, rather than in front of the class
            view = _checked(data, step.settings)
        except ValueError as error:
            raise InputError(_blame(error, place, page, document, data)) from None
        for control in view.controls or ():
            where = place if "controls" in page.get("set", {}) else "[preset]"
            idle[control] = None if applies(control, view) else idle.get(control, where)
        steps.append(step)
        knobs |= set(view.candidate.knobs)
    for control, named in idle.items():
        if named:
            raise InputError(f"{named}: {control!r} in controls {NEEDS[control]}. Leave it out.")
    return Lesson(document["title"], steps, question["text"], question["answer"], data)


def _data(document: dict[str, Any], folder: Path) -> tuple[Any, Any]:
    for key, other in ("table", "target"), ("target", "table"):
        if key in document and other not in document:
            raise InputError(f"the file has {key!r}, so it needs {other!r} too, beside title.")
    if "table" not in document:
        return None, None
    table, target = _table(folder / document["table"]), document["target"]
    if target not in table:
        raise unknown(f"target in {document['table']!r}:", target, list(table))
    return table, target


def _step(place: str, page: dict[str, Any], before: Step, is_first: bool, named: set[str]) -> Step:
    """`named` are the knobs of the pages before."""
    unset, changes = page.get("unset", ()), page.get("set", {})
    for name in unset:
        if not isinstance(name, str) or name not in {*before.settings, *RESERVED, *named}:
            raise unknown(f"name in unset of {place}:", name, before.settings)
    if _SWALLOWED.search(formula := page.get("formula", "")):
        raise InputError(
            f"{place}: double quotes swallow a formula's backslashes. Use single quotes."
        )
    try:
        mathml(formula)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    settings = _with_none({n: v for n, v in before.settings.items() if n not in unset} | changes)
    pins = "pinned" in changes or is_first
    pinned = (settings if pins else before.pinned) if settings.get("pinned") else None
    return Step(page["text"], formula, settings, pinned)


def _with_none(settings: dict[str, Any]) -> dict[str, Any]:
    """TOML has no None, so false stands for it."""
    return settings | {name: None for name in ("groups", "time") if settings.get(name) is False}


def _checked(data: tuple[Any, Any], settings: dict[str, Any]) -> View:
    view = opened(*data, settings)
    check_names(view, settings)
    return view


def _blame(
    error: ValueError, place: str, page: dict[str, Any], document: dict[str, Any], data: tuple
) -> str:
    """The message, at the place where the fault was written."""
    hint, changes = "", page.get("set", {})
    if "model" in changes and isinstance(error, UnknownName) and error.name not in changes:
        hint = " Name the last model's knobs in this step's unset list."
    elif place == "step 1":
        try:
            _checked(data, _with_none(document.get("preset", {})))
        except ValueError as alone:
            place = "[preset]" if str(alone) == str(error) and "preset" in document else place
    where = f" The table is {document['table']!r}." if "table" in document else ""
    return f"{place}: {error}{hint}{where}"
