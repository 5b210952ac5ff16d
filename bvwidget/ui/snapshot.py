"""A picture of the charts in the notebook, for when it is opened with no kernel.

It is a second output, which the widget's own style sheet hides for as long as the widget is there.
"""

import base64
import os
import sys
import threading
import time
import uuid
from collections.abc import Callable
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display, update_display

from bvwidget.core.errors import explain
from bvwidget.core.evaluation.progress import Cancelled, watched
from bvwidget.ui.page import Page

#: The picture is redrawn once no explorer has been used for this many seconds.
QUIET = 1.5
OUT_OF_DATE = "The explorer was changed after this picture was taken."
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
_ROW = ".jp-OutputArea-child"
#: With no kernel, the output above the picture would say "model not found".
_HIDE_ERROR = f"{_ROW}:has(+ {_ROW} .bv-picture img):not(:has(.bv-explorer)) {{ display: none }}"


def widget_bundle(widget: Any, text: str) -> dict[str, Any]:
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    return {"text/plain": text, WIDGET_VIEW: view}


class Snapshot:
    #: When any explorer last began to work. Drawing waits, so as not to slow that down.
    _last_activity = 0.0

    def __init__(
        self,
        draw: Callable[[], bytes],
        tables: Callable[[], str],
        wait: Callable[[float], bool],
        threads: bool,
        page: Page,
    ) -> None:
        self._draw, self._tables, self._wait, self._threads = draw, tables, wait, threads
        self._page, page.on_reload = page, self.schedule
        #: HTML to go above the picture.
        self.preface = ""
        #: The HTML of the picture in the notebook; "" once it is out of date.
        self._current = ""
        self._id = f"bv-picture-{uuid.uuid4().hex}"
        self._shown = False
        self._timer: threading.Timer | None = None
        self.style = f".{self._id}, {_ROW}:has(> * > .{self._id}) {{ display: none !important }}"

    def display(self, bundle: dict[str, Any]) -> None:
        """Show a widget, and the picture after it."""
        display(bundle, raw=True)
        kernel = getattr(get_ipython(), "kernel", None)
        # Voila keeps no notebook, and Colab shows each output apart from the others' styles.
        if (
            kernel is None
            or "VOILA_KERNEL_ID" in os.environ
            or "VOILA_PREHEAT" in os.environ
            or "google.colab" in sys.modules
        ):
            return
        display(self._bundle(""), raw=True, display_id=self._id)
        self._shown = True
        unattended = not kernel.get_parent().get("content", {}).get("allow_stdin", True)
        if unattended or not self._threads:  # nothing could draw it later
            self._wait(120)
            self.cancel()
            self._update()
        elif self._wait(0):
            self.schedule()

    def schedule(self) -> None:
        self.cancel()
        if self._shown and self._threads:
            self._timer = threading.Timer(QUIET, self._update_if_quiet)
            self._timer.daemon = True
            self._timer.start()

    def give_way(self) -> None:
        Snapshot._last_activity = time.monotonic()
        self.cancel()
        if old := self._current:
            self._current = ""
            self._put(f"<p><b>{OUT_OF_DATE}</b></p>{old}")

    def cancel(self) -> None:
        timer, self._timer = self._timer, None
        if timer is not None:
            timer.cancel()

    def _update_if_quiet(self) -> None:
        def watch(_: float | None) -> None:
            if time.monotonic() < Snapshot._last_activity + QUIET:
                raise Cancelled

        try:
            with watched(watch):
                watch(None)
                self._update()
        except Cancelled:
            if self._timer is threading.current_thread():  # else its own explorer will ask again
                self.schedule()

    def _update(self) -> None:
        try:
            png = base64.b64encode(self._draw()).decode()
        except Exception as error:  # the live charts matter more than their picture
            explain(error)
            return
        image = f'<img alt="The explorer\'s charts" width="934" src="data:image/png;base64,{png}">'
        # In a front end that drops our updates, the time is all that can tell.
        taken = f"<p><small>As of {time.strftime('%Y-%m-%d %H:%M:%S %Z')}</small></p>"
        self._current = self.preface + image + self._tables() + taken
        self._put(self._current)

    def _put(self, content: str) -> None:
        bundle = self._bundle(f"<style>{_HIDE_ERROR}</style>{content}")
        update_display(bundle, raw=True, display_id=self._id)
        self._page.replace_output(self._id, bundle)

    def _bundle(self, content: str) -> dict[str, str]:
        return {
            "text/html": f'<div class="bv-picture {self._id}">{content}</div>',
            "text/plain": "",
        }
