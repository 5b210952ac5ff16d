"""Bringing the panels up to date, without blocking the kernel."""

import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

import ipywidgets as widgets
from sklearn import config_context, get_config

from bvwidget.charts.panel import Stage
from bvwidget.charts.transitions import next_frame, next_improvement
from bvwidget.charts.view import View
from bvwidget.core.errors import explain, reason
from bvwidget.core.evaluation.progress import Cancelled
from bvwidget.core.evaluation.runner import present_backend
from bvwidget.core.model.candidate import Candidate
from bvwidget.core.quiet import quietly
from bvwidget.ui.board import Board
from bvwidget.ui.page import Page
from bvwidget.ui.state import State
from bvwidget.ui.widget_tree import styled
from bvwidget.ui.work.cells import stop_on_rerun
from bvwidget.ui.work.lookahead import look_ahead
from bvwidget.ui.work.painter import Painter
from bvwidget.ui.work.worker import PATIENCE, CancelToken, Job, Worker

#: The least seconds that Play stays on each value: of most knobs, and of one of training time.
FRAME, FILM_FRAME = 0.5, 1 / 14
#: The panels that are redrawn while Play sweeps training time, besides that knob's curve.
FILMED = "fit", "residuals", "confusion"
#: Seconds after which panels that are out of date fade.
FADE = 0.15
GO_ON = "Faded charts are out of date; move any control to go on."


class Refresher:
    def __init__(
        self,
        state: State,
        board: Board,
        page: Page,
        background: bool,
        on_busy: Callable[[bool], None],
    ) -> None:
        self._state, self._board, self._page, self._on_busy = state, board, page, on_busy
        self._worker = Worker(background)
        self._backend = present_backend()
        self._search: tuple[Candidate, Callable[[View], Candidate]] | None = None
        self._fading: threading.Timer | None = None
        self._last: View | None = None
        #: The view with which Stop ends Play or Improve. It must not start the work again.
        self._stopped_at: View | None = None
        self.idle = threading.Event()
        self._progress = widgets.FloatProgress(max=1)
        stop = styled(widgets.Button(description="Stop"), "bv-stop")
        stop.on_click(lambda _: self.stop())
        stop_on_rerun(self, Refresher.stop)
        self.widget = styled(widgets.HBox([self._progress, stop]), "bv-working")

    def refresh(self) -> None:
        """Redraw each panel as its turn comes."""
        view, active = self._state.view, self._board.active()
        stopped_at, self._stopped_at = self._stopped_at, None
        if view is stopped_at:
            for panel, box in active:
                if panel.name == "path":  # its steps so far stay in reach
                    box.follow(panel)
                    box.show(panel.content(view, Stage.PENDING))
            return
        is_overruled = view.guess or view.improving
        if self._search is not None and (is_overruled or self._search[0] is not view.candidate):
            self._search = None
        for panel, box in active:
            box.follow(panel, self._last is not None and self._last.guess)
        if not self._worker.background:
            self._fade()
        elif self._fading is None:  # most work ends sooner, and is spared two messages a panel
            self._fading = threading.Timer(FADE, self._fade)
            self._fading.daemon = True
            self._fading.start()
        is_film = view.playing and view.knob(view.focus).is_time
        # Other curves would hold up the next step, or the next frame.
        if view.improving:
            active = [(panel, box) for panel, box in active if panel.name == "path"]
        elif is_film:
            active = [(p, box) for p, box in active if p.name == view.focus or p.name in FILMED]

        def job(token: CancelToken) -> None:
            due = time.monotonic() + (FILM_FRAME if is_film else FRAME)
            painter = Painter(view, token, self._state.lock, self._progress)
            if is_film:  # its curve comes first, as those fits hold every frame
                painter.finish(sorted(active, key=lambda c: c[0].name != view.focus), Stage.DRAFT)
            else:
                painter.paint(active)
            if view.improving:
                self._go_to(next_improvement, view, token)
            elif (search := self._search) is not None:
                self._go_to(lambda view: view.at(search[1](view)), view, token)
            elif view.playing:
                self._play_on(view, token, due)

        before, self._last = self._last, view
        self._submit(job, partial(look_ahead, before, view, [panel for panel, _ in active]))

    def search(self, find: Callable[[View], Candidate]) -> None:
        """Run `find` in the background, and go to its result. Any change of setting cancels it."""
        with self._state.lock:
            self._search, self._state.message = (self._state.view.candidate, find), ""
            self._state.show(self._state.view.halted())

    def _go_to(self, find: Callable[[View], View], view: View, token: CancelToken) -> None:
        with Painter(view, token, self._state.lock, self._progress).watching():
            found = find(view)
        with self._state.lock:
            token.check()
            self._search = None
            self._state.show(found)

    def stop(self, sentence: str = "Stopped.") -> None:
        with self._state.lock:
            if not self.idle.is_set():
                self._search = None
                self._worker.cancel()
                if self._state.view.playing or self._state.view.improving:
                    self._stopped_at = self._state.view.halted()
                    self._state.show(self._stopped_at)
                self._state.message = f"{sentence} {GO_ON}"
                for _, box in self._board.active():
                    box.abandon()
                self._set_busy(False)

    def wait(self, timeout: float | None) -> bool:
        """Block until the screen is up to date, then cancel look-ahead. Return False on timeout."""
        if not self.idle.wait(timeout):
            return False
        with self._state.lock:
            resting = self.idle.is_set()
            if resting:
                self._worker.cancel()
        self._worker.join(PATIENCE if resting and timeout != 0 else 0)
        return True

    def close(self) -> None:
        with self._state.lock:
            self._worker.cancel()
            self._cancel_fading()
            self.idle.set()
        self._worker.join()

    def _fade(self) -> None:
        with self._state.lock:
            self._cancel_fading()
            for _, box in self._board.active():
                box.fade_if_stale()

    def _cancel_fading(self) -> None:
        if self._fading is not None:
            self._fading.cancel()
        self._fading = None

    def _play_on(self, view: View, token: CancelToken, due: float) -> None:
        with self._state.lock:
            token.check()
            self._on_busy(False)
        if self._worker.background:  # inline, the kernel could not hear the answer
            self._page.wait_until_drawn(token)
        token.sleep(due - time.monotonic())
        with self._state.lock:
            token.check()
            self._state.show(next_frame(view))

    def _submit(self, job: Job, while_idle: Job) -> None:
        backend = present_backend() or self._backend or nullcontext
        config = partial(config_context, **get_config())  # scikit-learn keeps it for each thread

        def run(token: CancelToken) -> None:
            try:
                with backend(), config(), quietly():
                    job(token)
            except Cancelled:
                raise
            except BaseException as error:  # an interrupt, or a model that exits
                with self._state.lock:
                    token.check()
                    self.stop(_why_stopped(error))
            with self._state.lock:
                token.check()
                self._set_busy(False)
            if self._worker.background:
                with backend(), config(), quietly():
                    while_idle(token)

        with self._state.lock:
            self._set_busy(True)
            self._worker.submit(run)

    def _set_busy(self, busy: bool) -> None:
        if not busy:
            self._fade()
        self._progress.value = 0
        self._on_busy(busy)
        (self.idle.clear if busy else self.idle.set)()


def _why_stopped(error: BaseException) -> str:
    if isinstance(error, Exception):
        return explain(error)
    return "Interrupted." if isinstance(error, KeyboardInterrupt) else reason(error)
