"""The keys of a lesson file: where each belongs, and what it holds."""

from typing import Any, NamedTuple

from bvwidget.core.errors import InputError, unknown


class Layout(NamedTuple):
    required: dict[str, type]
    optional: dict[str, type]
    #: Where the explorer's settings go, for one who wrote them among these keys.
    settings: str = "inside set = { … }"


_CHANGES: dict[str, type] = {"set": dict, "unset": list}
FILE = Layout(
    {"title": str, "steps": list},
    {"preset": dict, "question": dict, "table": str, "target": str},
    "under [preset]",
)
STEP = Layout({"text": str}, {"formula": str, **_CHANGES, "choices": list, "topic": str})
CHOICE = Layout({"text": str}, {"right": bool, "reply": str, **_CHANGES})
QUESTION = Layout({"text": str, "answer": str}, _CHANGES)
#: In TOML a key belongs to the heading above it, so these are easily written in the wrong place.
_HOMES = {
    **dict.fromkeys(("table", "target"), "at the top of the file, above any [heading]"),
    **dict.fromkeys(("formula", "choices", "topic"), "to a step, directly under [[steps]]"),
}
_KINDS = {str: "text", dict: "a table", list: "a list", bool: "true or false, without quotes"}


def checked(table: Any, place: str, layout: Layout) -> dict[str, Any]:
    """Return the table, or raise an error that names a key that is unknown, missing or wrong."""
    if not isinstance(table, dict):
        raise InputError(f"{place} must be a table of keys, such as {{ text = … }}.")
    kinds = layout.required | layout.optional
    for key in (key for key in table if key not in kinds):
        refuse_misplaced({key: None}, place)
        # The message lists them all, so only a near miss is worth a guess.
        error = unknown(f"key in {place}:", key, kinds, likeness=0.7)
        raise InputError(f"{error} The explorer's settings go {layout.settings}.")
    for key, kind in kinds.items():
        if (key in table or key in layout.required) and not isinstance(table.get(key), kind):
            raise InputError(f"{place} needs {key!r}, as {_KINDS[kind]}.")
    return table


def refuse_misplaced(table: dict[str, Any], place: str) -> None:
    """Raise an error if the table holds a key whose place is elsewhere."""
    for key in (key for key in table if key in _HOMES):
        raise InputError(f"{place}: {key!r} belongs {_HOMES[key]}.")
