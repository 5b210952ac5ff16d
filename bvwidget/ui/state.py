"""The explorer's mutable state: the present view. Controls write to it, and the screen follows."""

import threading
from collections.abc import Mapping
from typing import Any

from traitlets import HasTraits, Instance, Unicode

from bvwidget.charts.actions import Action, Update
from bvwidget.charts.transitions import after
from bvwidget.charts.view import View
from bvwidget.core.errors import explain


class State(HasTraits):
    view = Instance(View)
    #: Why the last action on screen could not be done.
    message = Unicode()

    def __init__(self, view: View) -> None:
        super().__init__(view=view)
        self.first = view
        #: Held to change the state or any widget: callbacks and the worker are on several threads.
        self.lock = threading.RLock()

    def attempt(self, settings: Mapping[str, Any]) -> None:
        self.dispatch(Update(settings))

    def dispatch(self, action: Action) -> None:
        """Apply an action. If it fails, keep the view and set `message` to the reason."""
        with self.lock:
            try:
                view = after(self.view, action)
            except Exception as error:
                self.message = ""  # so that observers hear of a repeat too
                self.message = explain(error)
            else:
                self.show(view)

    def show(self, view: View) -> None:
        with self.lock:
            had_message, self.view = self.message, view
            if had_message:
                self.message = ""
