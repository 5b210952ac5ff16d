"""A panel's title and legend, as HTML."""

import html
from collections.abc import Sequence

from bvwidget.charts.panel import Content
from bvwidget.charts.plot import Key
from bvwidget.charts.sheet import Sheet


def heading_html(content: Content, title: str = "") -> str:
    """Return a panel's heading. `title` is used if the content is a message, which has none."""
    if isinstance(content, str):
        return heading_html(Sheet(title)) + f'<div class="bv-sentence">{html.escape(content)}</div>'
    title = f"<b>{html.escape(content.title)}</b>"
    if isinstance(content, Sheet):
        return content.title and f'<div class="bv-title bv-line">{title}</div>'
    keys = (f"{key.symbol} {key.text}" for key in (*content.legend, *content.remarks))
    whole = html.escape("\n".join([content.title, *keys]))
    return (
        f'<div class="bv-heading" title="{whole}"><div class="bv-title bv-line">{title} '
        f'<span class="bv-legend">{_keys(content.remarks)}</span></div>'
        f'<div class="bv-line bv-legend">{_keys(content.legend)}</div></div>'
    )


def _keys(keys: Sequence[Key]) -> str:
    return "".join(
        f'<span><i style="color:{key.colour}">{key.symbol}</i> {html.escape(key.text)}</span>'
        for key in keys
    )
