"""One step of a hand-out, and its words as HTML."""

import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bvwidget.charts.view import View
from bvwidget.export.handout.formulas import mathml


@dataclass(frozen=True)
class Slide:
    view: View
    #: Where it stands among the others, such as "step 2 of 4".
    place: str = ""
    text: str = ""
    #: In LaTeX.
    formula: str = ""
    answer: str = ""
    #: What made its view. Slides that differ only in what their dials set share their states.
    settings: Mapping[str, Any] | None = None

    @property
    def words(self) -> str:
        """The text, the formula and the folded answer, as HTML."""
        text, answer = html.escape(self.text), html.escape(self.answer)
        if answer:
            return f"<p><b>{text}</b></p><details><summary>Show answer</summary>{answer}</details>"
        return f"<p>{text}</p><div>{mathml(self.formula)}</div>"
