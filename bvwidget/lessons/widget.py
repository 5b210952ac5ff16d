"""A lesson on screen: its text and buttons over one explorer."""

import html
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from bvwidget.charts.view import View
from bvwidget.core.errors import InputError
from bvwidget.core.model.knob import whole
from bvwidget.export.handout import Slide, write_handout
from bvwidget.lessons.lesson import Lesson
from bvwidget.ui.controls.bindings import button
from bvwidget.ui.explorer import BiasVarianceExplorer
from bvwidget.ui.snapshot import widget_bundle
from bvwidget.ui.widget_tree import close_tree, flag, styled


class LessonWidget(widgets.VBox):
    """A lesson, as `lessons.load` and `lessons.practice` return it.

    Attributes
    ----------
    explorer : BiasVarianceExplorer
        It shows the charts.
    step : int
        The page on screen, from 1. The question, and then the score, follow the last step.
    """

    explorer: BiasVarianceExplorer

    def __init__(self, lesson: Lesson, projector: bool, background: bool | None) -> None:
        self.lesson, self.step = lesson, 1
        self.pages = len(lesson.pages)
        #: By page, the first choice made there, both from 0. Only that one counts.
        self._picks: dict[int, int] = {}
        self._chosen: int | None = None
        self._answered = False
        self.explorer = BiasVarianceExplorer(
            lesson.pages[0].view, projector=projector, background=background
        )
        self._title, self._text, self._formula = widgets.HTML(), widgets.HTML(), widgets.HTMLMath()
        self._back = button("Back", "The step before.", self._go_back)
        self._next = button("Next", "", self._go_on)
        # A button of its own, so that no click that was meant for Next can give the answer away.
        self._answer = button("Show answer", "", self._show_answer)
        self._again = button("Start again", "Forget the answers.", self._start_again)
        buttons = self._back, self._next, self._answer
        bar = styled(widgets.HBox([self._title, *buttons]), "bv-lesson-bar")
        text = styled(widgets.HBox([self._text, self._formula, self._again]), "bv-lesson-text")
        most = max(len(page.choices) for page in lesson.pages)
        self._choices = [button("Choice", "", partial(self._click, n)) for n in range(most)]
        self._reply = styled(widgets.HTML(), "bv-reply")
        self._quiz = styled(widgets.HBox([*self._choices, self._reply]), "bv-choices")
        super().__init__([bar, text, self._quiz, self.explorer])
        styled(self, "bv-lesson")
        flag(self, "bv-projector", projector)
        self._write()

    def __repr__(self) -> str:
        return f"<Lesson: {self.lesson.title}>"

    def _ipython_display_(self, **_: Any) -> None:
        self.explorer.snapshot.display(widget_bundle(self, repr(self)))

    def go(self, step: int) -> None:
        """Show a page, with its settings.

        Parameters
        ----------
        step : int
            Its number, from 1.

        Examples
        --------
        >>> lesson = lessons.load("train_test")
        >>> lesson.go(2)
        >>> lesson.close()
        """
        self.step, self._answered = whole(1, self.pages)("step", step), False
        self._chosen = self._picks.get(self.step - 1)
        self._write()
        self.explorer.restart(self._view)

    def choose(self, choice: int) -> bool:
        """Answer the multiple-choice question on screen, and return whether that is right.

        Parameters
        ----------
        choice : int
            Its number, from 1. Only the first choice made on a page counts in the score.

        Examples
        --------
        >>> lesson = lessons.practice(rounds=1)
        >>> sum(lesson.choose(n) for n in (1, 2, 3, 4))
        1
        >>> lesson.close()
        """
        if not (choices := self._page.choices):
            raise InputError(f"Step {self.step} asks no multiple-choice question.")
        chosen = whole(1, len(choices))("choice", choice) - 1
        self._picks.setdefault(self.step - 1, chosen)
        before, self._chosen = self._view, chosen
        self._write()
        if self._view is not before:  # else the sliders and Reveal stay as they were left
            self.explorer.restart(self._view)
        return choices[chosen].is_right

    def answer_key(self) -> str:
        """Return every question with its right answers, as text to print.

        Examples
        --------
        >>> lesson = lessons.practice(rounds=1, seed=3)
        >>> lesson.answer_key().splitlines()[0]
        'Practice 3'
        >>> lesson.close()
        """
        return self.lesson.answer_key()

    def handout(self, path: str | Path) -> None:
        """Write the whole lesson as one HTML file that needs no kernel, server or network.

        Parameters
        ----------
        path : str or Path
            It ends in .html. A file of another kind is never replaced.

        Examples
        --------
        >>> lesson = lessons.load("choosing_degree")
        >>> lesson.handout("choosing_degree.html")
        >>> lesson.close()
        """
        write_handout(path, self.lesson.title, self.lesson.pages)

    def wait(self, timeout: float | None = None) -> bool:
        """Block until the charts are up to date, as `BiasVarianceExplorer.wait` does."""
        return self.explorer.wait(timeout)

    def close(self) -> None:
        """Stop all work, and free every widget and cache."""
        if hasattr(self, "explorer") and self.comm is not None:
            self.explorer.close()
            for page in self.lesson.pages:
                for shown in page, *page.choices:
                    shown.view.problem.engine.clear()
            close_tree(self)

    @property
    def _page(self) -> Slide:
        return self.lesson.pages[self.step - 1]

    @property
    def _view(self) -> View:
        return (self._page if self._chosen is None else self._page.choices[self._chosen]).view

    @property
    def _may_go_on(self) -> bool:
        """Whether Next works. It waits for a choice, as the next page may give the answer away."""
        return self.step < self.pages and (self._chosen is not None or not self._page.choices)

    def _go_back(self) -> None:
        if self.step > 1:
            self.go(self.step - 1)

    def _go_on(self) -> None:
        if self._may_go_on:
            self.go(self.step + 1)

    def _start_again(self) -> None:
        self._picks.clear()
        self.go(1)

    def _click(self, chosen: int) -> None:
        if chosen < len(self._page.choices):  # else the page was turned before the click arrived
            self.choose(chosen + 1)

    def _show_answer(self) -> None:
        self._answered = True
        self._write()

    def _write(self) -> None:
        page, is_last = self._page, self.step == self.pages
        self._title.value = f"<b>{html.escape(self.lesson.title)}</b> · {page.place}"
        lines = self.lesson.score(self._picks) if page.is_score else [page.text]
        lines = [html.escape(line) for line in (*lines, *[page.answer] * self._answered)]
        if page.answer or page.is_score:
            lines[0] = f"<b>{lines[0]}</b>"
        text, formula = "".join(f"<p>{line}</p>" for line in lines), html.escape(page.formula)
        self._text.value, self._formula.value = text, formula and rf"\(\displaystyle {formula}\)"
        latex = formula and f"<p>$${formula}$$</p>"
        self.explorer.snapshot.preface = f"<p>{self._title.value}</p>{text}{latex}{self._ask()}"
        self.explorer.snapshot.schedule()
        flag(self._answer, "bv-hidden", not page.answer)
        flag(self._again, "bv-hidden", not page.is_score)
        flag(self._next, "bv-hidden", is_last and bool(page.answer))
        # Faded, not disabled: a disabled button would drop the keyboard's focus.
        flag(self._back, "bv-spent", self.step == 1)
        flag(self._next, "bv-spent", not self._may_go_on)
        flag(self._answer, "bv-spent", self._answered)

    def _ask(self) -> str:
        """Show the page's choices, marked once one is picked, and return them as HTML."""
        choices, first = self._page.choices, self._picks.get(self.step - 1)
        flag(self._quiz, "bv-hidden", not choices)
        for n, control in enumerate(self._choices):
            flag(control, "bv-hidden", n >= len(choices))
        for n, (control, choice) in enumerate(zip(self._choices, choices, strict=False)):
            control.description = choice.text
            flag(control, "bv-right", first is not None and choice.is_right)
            flag(control, "bv-wrong", n in (first, self._chosen) and not choice.is_right)
            flag(control, "bv-chosen", n == self._chosen)
        reply = "" if self._chosen is None else choices[self._chosen].words
        self._reply.value = f'<div role="status">{reply}</div>'
        items = [
            f"<li>{html.escape(choice.text)}{reply * (n == self._chosen)}</li>"
            for n, choice in enumerate(choices)
        ]
        return f"<ul>{''.join(items)}</ul>" if items else ""
