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

from bvwidget.charts.panels import check_names
from bvwidget.charts.transitions import opened
from bvwidget.core.errors import InputError, UnknownName, unknown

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
    steps: list[Step]
    question: str
    answer: str
    #: X and y; both None for a built-in dataset.
    data: tuple[Any, Any]


def built_in() -> dict[str, Path]:
    """Files are named by their place in the course, then their name."""
    files = sorted(Path(__file__).parent.glob("*.toml"))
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
    question = _fields(
        document.get("question", {"text": "", "answer": ""}),
        "[question]",
        {"text": str, "answer": str},
        {},
    )
    table = _table(folder / document["table"]) if "table" in document else None
    data, settings = (table, document.get("target")), document.get("preset", {})
    steps: list[Step] = []
    for number, step in enumerate(document["steps"], 1):
        _fields(step, f"step {number}", {"text": str}, {"formula": str, "set": dict, "unset": list})
        kept = {
            name: value for name, value in settings.items() if name not in step.get("unset", ())
        }
        settings = kept | step.get("set", {})
        try:  # now, rather than in front of the class
            check_names(opened(*data, settings), settings)
        except ValueError as error:
            hint = ""
            if (
                "model" in step.get("set", {})
                and isinstance(error, UnknownName)
                and error.name in kept
            ):
                hint = " Name the last model's knobs in this step's unset list."
            where = "" if table is None else f" The table is {document['table']!r}."
            raise InputError(f"step {number}: {error}{hint}{where}") from None
        if _SWALLOWED.search(step.get("formula", "")):
            raise InputError(
                f"step {number}: double quotes swallow a formula's backslashes. Use single quotes."
            )
        pins = "pinned" in step.get("set", {}) or not steps
        pinned = (settings if pins else steps[-1].pinned) if settings.get("pinned") else None
        steps.append(Step(step["text"], step.get("formula", ""), settings, pinned))
    if not steps:
        raise InputError("it has no steps. Add one under [[steps]].")
    return Lesson(document["title"], steps, question["text"], question["answer"], data)
