"""One page of a lesson or a hand-out, and its words as HTML."""

import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bvwidget.charts.view import View
from bvwidget.export.handout.formulas import mathml


@dataclass(frozen=True)
class Choice:
    """One answer to a multiple-choice question, and what is shown once it is picked."""

    text: str
    is_right: bool
    reply: str
    view: View
    #: As for `Slide`.
    settings: Mapping[str, Any] | None = None

    @property
    def words(self) -> str:
        """Whether it is right, and the reply, as HTML."""
        return f"<p><b>{'Right.' if self.is_right else 'No.'}</b> {html.escape(self.reply)}</p>"


@dataclass(frozen=True)
class Slide:
    view: View
    #: Where it stands among the others, such as "step 2 of 4".
    place: str = ""
    text: str = ""
    #: In LaTeX.
    formula: str = ""
    #: The answer to `text`, where that is an open question.
    answer: str = ""
    #: The settings that made its view, if any did. In a hand-out, slides whose settings differ
    #: only in their sliders share their drawings.
    settings: Mapping[str, Any] | None = None
    #: The answers to pick from, where `text` is a multiple-choice question.
    choices: tuple[Choice, ...] = ()
    #: What that question is about. The score names the topic that was missed most.
    topic: str = ""
    #: Whether it shows the score in place of `text`.
    is_score: bool = False

    @property
    def words(self) -> str:
        """The text, the formula and the folded answer, as HTML."""
        text, answer = html.escape(self.text), html.escape(self.answer)
        if answer:
            return f"<p><b>{text}</b></p><details><summary>Show answer</summary>{answer}</details>"
        return f"<p>{text}</p><div>{mathml(self.formula)}</div>"
