"""The one thing that changes. Controls and clicks write to it, and the screen follows it."""

import threading
from collections.abc import Mapping
from typing import Any

from traitlets import HasTraits, Instance, Unicode

from bvwidget.charts.transitions import changed
from bvwidget.charts.view import View
from bvwidget.core.errors import reason


class State(HasTraits):
    view = Instance(View)
    #: Why the last action on screen could not be done.
    problem = Unicode()

    def __init__(self, view: View) -> None:
        super().__init__(view=view)
        self.first = view
        #: Held to change the state or any widget: callbacks and the worker are on several threads.
        self.lock = threading.RLock()

    def attempt(self, changes: Mapping[str, Any]) -> None:
        """Apply changes from the screen: a bad one is explained there."""
        with self.lock:
            try:
                view = changed(self.view, changes)
            except Exception as error:
                self.problem = ""  # so that observers hear of a repeat too
                self.problem = reason(error)
            else:
                self.show(view)

    def show(self, view: View) -> None:
        with self.lock:
            had_problem, self.view = self.problem, view
            if had_problem:
                self.problem = ""
