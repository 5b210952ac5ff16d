"""What a hand-out shows where its script cannot run: each slide, in its first state."""

import html
from collections.abc import Sequence

from bvwidget.export.handout.dials import Dial
from bvwidget.export.handout.slide import Slide

NOTE = (
    "Scripts do not run here, so the pictures are still. To move them, open this file in a browser."
)


def still_page(title: str, sections: Sequence[str]) -> str:
    """Return the HTML that the script replaces. A content policy would keep `noscript` hidden."""
    heading = f'<h1>{html.escape(title)}</h1><p class="bv-note">{NOTE}</p>'
    return f'<article class="bv-still">{heading}{"".join(sections)}</article>'


def still_section(
    slide: Slide, dials: Sequence[Dial], panels: Sequence[tuple[str, bool]], drawn: list[list[str]]
) -> str:
    """Return a slide as HTML. `drawn` has the pieces of each of the scene's `panels`."""
    lines, charts = [], []
    for (name, is_line), pieces in zip(panels, drawn, strict=True):
        inside = "".join(piece for piece in pieces if not piece.startswith("<button"))
        (lines if is_line else charts).append(
            f'<div class="bv-panel bv-panel-{name}">{inside}</div>'
        )
    values = ", ".join(f"{d.label} = {d.labels[d.start]}" for d in dials if d.is_slider)
    heading = slide.place and f"<h2>{html.escape(slide.place.capitalize())}</h2>"
    choices = "".join(
        f"<details><summary>{html.escape(choice.text)}</summary>{choice.words}</details>"
        for choice in slide.choices
    )
    return (
        f'<section>{heading}<div class="bv-lesson-text">{slide.words}</div>'
        f'<div class="bv-verdict">{"".join(lines)}</div>'
        f'<div class="bv-charts">{"".join(charts)}</div>'
        f'<p class="bv-note">{html.escape(values)}</p>{choices}</section>'
    )
