"""Every state of a page, drawn beforehand by the explorer's own panels."""

import html
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

from bvwidget.analysis.checks import Check, findings
from bvwidget.charts import svg
from bvwidget.charts.actions import Apply
from bvwidget.charts.heading import heading_html
from bvwidget.charts.panel import CHECKS, Content, Panel, Stage
from bvwidget.charts.plot import Plot
from bvwidget.charts.sheet import Button, Sheet, table_html, words_html
from bvwidget.charts.transitions import changed
from bvwidget.charts.view import View
from bvwidget.core.data.finding import Kind
from bvwidget.core.errors import InputError
from bvwidget.core.model.knob import freeze
from bvwidget.core.options import DATA
from bvwidget.export.handout.dials import Dial, panels_of


class Pool:
    """Lines of text, each held once. States differ in few of their pieces."""

    def __init__(self) -> None:
        self.lines: dict[str, int] = {}

    def add(self, value: Any) -> int:
        line = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
        return self.lines.setdefault(line, len(self.lines))


def count_states(dials: Sequence[Dial]) -> int:
    return prod(len(dial.values) for dial in dials)


def drawn_states(
    view: View, dials: Sequence[Dial], pool: Pool, advance: Callable[[], Any]
) -> list[list[int]]:
    """Return the pool's line for each state and panel. The last dial varies fastest."""
    panels, states = panels_of(view), list[list[int]]()
    has_many = bool(dials) and dials[-1].name == "many_fits"
    for state in _views(view, dials):
        is_twin = has_many and len(states) % 2
        states.append(
            [
                states[-1][i]
                if is_twin and panel.name != "fit"
                else _stored(_content(panel, state), panel.title, dials, pool)
                for i, panel in enumerate(panels)
            ]
        )
        advance()
    return states


def first_state(states: list[list[int]], dials: Sequence[Dial], pool: Pool) -> list[list[str]]:
    """Return each panel's pieces of HTML, in the state where the dials start."""
    number, lines = 0, list(pool.lines)
    for dial in dials:
        number = number * len(dial.values) + dial.start
    panels = (json.loads(lines[line])[1:] for line in states[number])
    return [[json.loads(lines[piece]) for piece in pieces] for pieces in panels]


def _content(panel: Panel, state: View | str) -> Content:
    if isinstance(state, str):
        return state
    if panel.place != CHECKS:
        return panel.content(state, Stage.FINAL)
    # Left out for privacy: the final lines name rows, and a shift describes the test rows.
    sheet, found = panel.content(state, Stage.DRAFT), findings(state.problem, state.candidate)
    if not isinstance(sheet, Sheet):
        return sheet
    shifts = {Check(finding).message for finding in found if finding.kind is Kind.SHIFT}
    return replace(sheet, lines=[line for line in sheet.lines if line not in shifts])


def _views(view: View, dials: Sequence[Dial]) -> Iterator[View | str]:
    """Yield the view of each state, or the message that refuses its settings."""
    data = [dial for dial in dials if dial.name in DATA]
    others = dials[len(data) :]
    for outer in product(*(dial.values for dial in data)):
        base = _changed(view, data, outer)
        for inner in product(*(dial.values for dial in others)):
            state = base if isinstance(base, str) else _changed(base, others, inner)
            yield state if isinstance(state, str) else replace(state, moved=view.moved)


def _changed(view: View, dials: Sequence[Dial], values: Sequence[Any]) -> View | str:
    settings = {dial.name: value for dial, value in zip(dials, values, strict=True)}
    is_start = all(d.values[d.start] is value for d, value in zip(dials, values, strict=True))
    try:
        return view if is_start and settings.keys() <= set(DATA) else changed(view, settings)
    except InputError as error:
        return str(error)


def _stored(content: Content, title: str, dials: Sequence[Dial], pool: Pool) -> int:
    """Add a panel's HTML, and a chart's tips and clicks, to the pool. Return their line."""
    pieces, cells = [heading_html(content, title)], None
    if isinstance(content, Plot):
        pieces += svg.pieces(content)
        if grid := content.cells:
            tips = list(dict.fromkeys(grid.tips))
            places = [tips.index(tip) for tip in grid.tips]
            moves = [_move(_on_dial(changes, dials), dials) for changes in grid.changes]
            parts = svg.Frame(content.x, content.y).box, grid.rows, tips, places, moves
            cells = pool.add([pool.add(part) for part in parts])
    elif not isinstance(content, str):
        buttons = "".join(_button(button, dials) for button in content.buttons)
        pieces += [words_html(content), buttons, table_html(content)]
    return pool.add([cells, *(pool.add(piece) for piece in pieces if piece)])


def _on_dial(changes: Mapping[str, Any], dials: Sequence[Dial]) -> Mapping[str, Any]:
    """Return the changes with the nearest threshold that was drawn, as a curve offers any."""
    dial = next((dial for dial in dials if dial.name == "threshold"), None)
    if dial is None or dial.name not in changes:
        return changes
    return {**changes, dial.name: min(dial.values, key=lambda t: abs(t - changes[dial.name]))}


def _move(changes: Mapping[str, Any], dials: Sequence[Dial]) -> dict[str, int] | None:
    """Return the dials' positions that make these changes, or None if dials cannot."""
    found = {
        dial.name: place
        for dial in dials
        if dial.name in changes
        for place, value in enumerate(dial.values)
        if freeze(value) == freeze(changes[dial.name])
    }
    return found if found and len(found) == len(changes) else None


def _button(button: Button, dials: Sequence[Dial]) -> str:
    move = _move(button.action.params, dials) if isinstance(button.action, Apply) else None
    if move is None:
        return ""
    return (
        f'<button data-move="{html.escape(json.dumps(move))}">{html.escape(button.label)}</button>'
    )
