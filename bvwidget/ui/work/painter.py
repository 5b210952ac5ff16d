"""Computing the panels of one view, and showing each as it comes: rough first, then final."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial

import ipywidgets as widgets

from bvwidget.charts.panel import Content, Panel, Stage
from bvwidget.charts.rough import is_sampled, rough_content, rough_view
from bvwidget.charts.view import View
from bvwidget.core.errors import explain
from bvwidget.core.evaluation.progress import watched
from bvwidget.ui.box import PanelBox
from bvwidget.ui.work.worker import CancelToken

#: Seconds between two drawings of a panel that is filling in.
INTERVAL = 0.2
#: Seconds to delay rough charts, as the final ones may be close behind.
HELD_BACK = 0.04

Slots = Sequence[tuple[Panel, PanelBox]]


class Painter:
    def __init__(
        self,
        view: View,
        token: CancelToken,
        lock: AbstractContextManager,
        progress: widgets.FloatProgress,
    ) -> None:
        self._view, self._token, self._lock, self._progress = view, token, lock, progress
        self._due = time.monotonic() + HELD_BACK
        self._held: dict[PanelBox, Content] = {}
        self._has_rough: set[PanelBox] = set()

    def paint(self, slots: Slots) -> None:
        """Draw the charts roughly, where that saves time, then in full, and then the advice."""
        charts = [(panel, box) for panel, box in slots if panel.draft or not panel.is_advice]
        rough, done = rough_view(self._view), 0
        if rough is not None and is_sampled(rough):
            self._draw_rough([slot for slot in slots if slot[0].has_rough], rough)
        elif rough is not None:  # only the curves have a part that is quicker than the whole
            done = 1
            self.finish(charts[:done], Stage.DRAFT)
            self._draw_rough([c for c in charts[done:] if c[0].has_rough and c[0].pending], rough)
        self.finish(charts[done:], Stage.DRAFT)
        self.finish([slot for slot in slots if slot[0].is_advice], Stage.FINAL)

    def finish(self, slots: Slots, stage: Stage) -> None:
        for panel, box in slots:
            fill_in = partial(self._fill_in, panel, box, self._view)
            with self.watching(None if box in self._has_rough else fill_in):
                content = panel.content(self._view, stage)
            self._held.pop(box, None)
            self._show(content, box, is_final=True)

    def watching(self, fill_in: Callable[[], None] | None = None) -> AbstractContextManager:
        """Return a context that, between two fits, checks for cancellation and shows progress."""
        self._token.check()
        due, shown = time.monotonic() + INTERVAL, 0.0

        def watch(share_done: float | None) -> None:
            nonlocal due, shown
            self._token.check()
            self._release()
            if share_done and share_done != shown and time.monotonic() > due:
                if fill_in:
                    fill_in()
                with self._lock:
                    self._token.check()
                    self._progress.value = share_done
                due, shown = time.monotonic() + INTERVAL, share_done

        return watched(watch)

    def _draw_rough(self, slots: Slots, rough: View) -> None:
        for panel, box in slots:
            with self.watching(partial(self._fill_in, panel, box, rough)):
                content = rough_content(panel, rough, Stage.DRAFT)
            if content is not None:
                self._held[box] = content
                self._has_rough.add(box)
            self._release()

    def _fill_in(self, panel: Panel, box: PanelBox, view: View) -> None:
        if panel.pending:
            draw = rough_content if view.final else Panel.content
            if (content := draw(panel, view, Stage.PENDING)) is not None:
                self._show(content, box, is_final=False)

    def _release(self) -> None:
        while self._held and time.monotonic() > self._due:
            box, content = self._held.popitem()
            self._show(content, box, is_final=False)

    def _show(self, content: Content, box: PanelBox, is_final: bool) -> None:
        with self._lock:
            self._token.check()
            try:
                box.show(content, is_final)
            except Exception as error:
                box.show(explain(error))
