"""Panels that are words and tables, as plain data. All text is plain text."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

from bvwidget.charts.actions import Action


@dataclass(frozen=True)
class Button:
    label: str
    action: Action
    tip: str = ""


@dataclass(frozen=True)
class Sheet:
    title: str = ""
    lines: Sequence[str] = ()
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    #: A button for each row, or None.
    row_buttons: Sequence[Button | None] = ()
    buttons: Sequence[Button] = ()
    #: Buttons that stand beside each of the first lines.
    line_buttons: Sequence[Sequence[Button]] = ()
    #: A word or two before the first line, and a class that colours it.
    badge: tuple[str, str] | None = None
    #: Shown on hovering.
    tip: str = ""
    code: str = ""


def words_html(sheet: Sheet) -> str:
    lines = [html.escape(line) for line in sheet.lines]
    if sheet.badge:
        text, kind = map(html.escape, sheet.badge)
        lines[0] = f'<span class="bv-badge bv-{kind}">{text}</span> {lines[0]}'
    paragraphs = "".join(f"<p>{line}</p>" for line in lines)
    return (
        paragraphs and f'<div class="bv-words" title="{html.escape(sheet.tip)}">{paragraphs}</div>'
    )


def table_html(sheet: Sheet) -> str:
    if sheet.code:
        return f'<pre class="bv-code" tabindex="0">{html.escape(sheet.code)}</pre>'

    def row(cells: Sequence[str], tag: str) -> str:
        escaped = map(html.escape, cells)
        return (
            "<tr>" + "".join(f'<{tag} title="{cell}">{cell}</{tag}>' for cell in escaped) + "</tr>"
        )

    body = "".join(row(cells, "td") for cells in sheet.rows)
    return body and f'<table class="bv-table">{row(sheet.columns, "th")}{body}</table>'
