"""A schema as JSON. Columns are written by position, since a name may be of any type."""

from collections.abc import Hashable, Sequence
from dataclasses import fields
from typing import Any

from bvwidget.core.data.cells import Reading
from bvwidget.core.data.column import Field, LeftOut
from bvwidget.core.data.finding import Finding
from bvwidget.core.data.target import TargetField
from bvwidget.core.schema.schema import Schema

_FINDINGS = "structure", "leaks", "test_copies"


def write_schema(schema: Schema, names: Sequence[Hashable]) -> dict[str, Any]:
    """Return the schema as JSON data. `names` are the columns, then any index levels in use."""
    positions = {name: i for i, name in enumerate(names)}
    clock = [positions.get(name) for name in schema.clock or ()]
    written = {
        "target": _entries(schema.target),
        "columns": [_of_field(schema.fields[name]) for name in names],
        "clock": None if None in clock else clock,
        "merges_group_spellings": schema.merges_group_spellings,
    }
    for part in _FINDINGS:
        written[part] = [
            {"kind": f.kind, "columns": [positions[n] for n in f.columns], "is_clear": f.is_clear}
            for f in getattr(schema, part)
        ]
    return written


def read_schema(written: dict[str, Any], names: Sequence[Hashable]) -> Schema:
    def named(positions: list[int]) -> tuple[Hashable, ...]:
        return tuple(names[i] for i in positions)

    columns = zip(names, written["columns"], strict=False)
    findings: dict[str, Any] = {
        part: tuple(Finding(f["kind"], named(f["columns"]), f["is_clear"]) for f in written[part])
        for part in _FINDINGS
    }
    return Schema(
        TargetField(**_arguments(written["target"])),
        {name: Field(name, **_arguments(entries)) for name, entries in columns},
        None if written["clock"] is None else named(written["clock"]),
        merges_group_spellings=written["merges_group_spellings"],
        **findings,
    )


def _of_field(field: Field) -> dict[str, Any]:
    entries = {name: value for name, value in _entries(field).items() if name != "name"}
    return entries | ({"left_out": field.left_out.name} if field.left_out else {})


def _entries(entry: Any) -> dict[str, Any]:
    """Return a dataclass's fields that differ from their defaults."""
    values = {each.name: getattr(entry, each.name) for each in fields(entry)}
    kept = {f.name: values[f.name] for f in fields(entry) if values[f.name] != f.default}
    return kept | ({"reading": _entries(kept["reading"])} if "reading" in kept else {})


def _arguments(entries: dict[str, Any]) -> dict[str, Any]:
    found = {name: tuple(v) if isinstance(v, list) else v for name, v in entries.items()}
    if "reading" in found:
        found["reading"] = Reading(**_arguments(entries["reading"]))
    return found | ({"left_out": LeftOut[entries["left_out"]]} if "left_out" in found else {})
