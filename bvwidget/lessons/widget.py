"""A lesson on screen: its text and buttons over one explorer."""

import html
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from bvwidget.core.model.knob import whole
from bvwidget.lessons.handouts import write_lesson
from bvwidget.lessons.reading import Lesson
from bvwidget.ui.controls.bindings import button
from bvwidget.ui.explorer import BiasVarianceExplorer
from bvwidget.ui.snapshot import widget_bundle
from bvwidget.ui.widget_tree import close_tree, flag, styled


class LessonWidget(widgets.VBox):
    """`explorer` shows the charts. `step` counts from 1; the question comes after the last."""

    explorer: BiasVarianceExplorer

    def __init__(self, lesson: Lesson, projector: bool, background: bool | None) -> None:
        self.lesson, self.step = lesson, 1
        self.pages = len(lesson.pages)
        first = lesson.steps[0].settings
        self.explorer = BiasVarianceExplorer(
            *lesson.data, projector=projector, background=background, **first
        )
        self._title, self._text, self._formula = widgets.HTML(), widgets.HTML(), widgets.HTMLMath()
        self._back = button("Back", "The step before.", self._go_back)
        self._next = button("Next", "", self._go_on)
        # A button of its own, so that no click that was meant for Next can give the answer away.
        self._answer = button("Show answer", "", self._show_answer)
        self._answered = False
        buttons = self._back, self._next, self._answer
        bar = styled(widgets.HBox([self._title, *buttons]), "bv-lesson-bar")
        text = styled(widgets.HBox([self._text, self._formula]), "bv-lesson-text")
        super().__init__([bar, text, self.explorer])
        styled(self, "bv-lesson")
        flag(self, "bv-projector", projector)
        self._write()

    def __repr__(self) -> str:
        return f"<Lesson: {self.lesson.title}>"

    def _ipython_display_(self, **_: Any) -> None:
        self.explorer.snapshot.display(widget_bundle(self, repr(self)))

    def go(self, step: int) -> None:
        """Show a step, with its settings."""
        self.step, self._answered = whole(1, self.pages)("step", step), False
        self._write()
        self.explorer.restart(
            *self.lesson.data, **self.lesson.settings(self.lesson.pages[step - 1])
        )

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
        write_lesson(self.lesson, path)

    def wait(self, timeout: float | None = None) -> bool:
        """Block until the charts are up to date."""
        return self.explorer.wait(timeout)

    def close(self) -> None:
        """Stop all work, and free every widget."""
        if hasattr(self, "explorer") and self.comm is not None:
            self.explorer.close()
            close_tree(self)

    def _go_back(self) -> None:
        if self.step > 1:
            self.go(self.step - 1)

    def _go_on(self) -> None:
        if self.step < self.pages:
            self.go(self.step + 1)

    def _show_answer(self) -> None:
        self._answered = True
        self._write()

    def _write(self) -> None:
        lesson, asking = self.lesson, self.step > len(self.lesson.steps)
        place = lesson.place(self.step)
        self._title.value = f"<b>{html.escape(lesson.title)}</b> · {place}"
        if asking:
            text, formula = f"<p><b>{html.escape(lesson.question)}</b></p>", ""
            if self._answered:
                text += f"<p>{html.escape(lesson.answer)}</p>"
        else:
            step = lesson.steps[self.step - 1]
            text, formula = f"<p>{html.escape(step.text)}</p>", html.escape(step.formula)
        self._text.value, self._formula.value = text, formula and rf"\(\displaystyle {formula}\)"
        latex = formula and f"<p>$${formula}$$</p>"
        self.explorer.snapshot.preface = f"<p>{self._title.value}</p>{text}{latex}"
        self.explorer.snapshot.schedule()
        flag(self._answer, "bv-hidden", not asking)
        flag(self._next, "bv-hidden", asking)
        # Faded, not disabled: a disabled button would drop the keyboard's focus.
        flag(self._back, "bv-spent", self.step == 1)
        flag(self._next, "bv-spent", self.step == self.pages)
        flag(self._answer, "bv-spent", self._answered)
