"""BiasVarianceExplorer: the parts of the interface, put together."""

import html
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from bvwidget.charts import transitions
from bvwidget.charts.theme import PROJECTOR_SCALE
from bvwidget.core.errors import InputError, unknown
from bvwidget.evaluator import Evaluator
from bvwidget.export import report
from bvwidget.export.settings import restore, save
from bvwidget.ui import front_end
from bvwidget.ui.board import Board
from bvwidget.ui.controls.header import Header, summary
from bvwidget.ui.controls.sidebar import Sidebar
from bvwidget.ui.controls.tools import chart_tools, data_tools
from bvwidget.ui.names import check_names
from bvwidget.ui.snapshot import Snapshot, widget_bundle
from bvwidget.ui.state import State
from bvwidget.ui.widget_tree import close_tree, flag, styled
from bvwidget.ui.work.refresh import Refresher

STYLE = files("bvwidget.ui.drawing").joinpath("style.css").read_text(encoding="utf-8")


class BiasVarianceExplorer(widgets.VBox):
    """Linked live charts that show whether a model underfits or overfits.

    Parameters
    ----------
    X, y : optional
        As for `Evaluator`. Without them, demo data is shown, with a picker for more.
    panels, controls : list of str, optional
        Show only these.
    projector : bool, default False
        Large type and thick lines, for the back row.
    background : bool, optional
        Compute on a thread, so that the kernel stays free. By default, wherever that works.
    state : path, optional
        A file written by `save`, to start from.
    **settings
        Any option of `Evaluator`, starting params such as `degree=3`, and anything else that
        `update` takes.
    """

    _open = False

    def __init__(
        self,
        X: Any = None,
        y: Any = None,
        *,
        projector: bool = False,
        background: bool | None = None,
        state: str | Path | None = None,
        **settings: Any,
    ) -> None:
        view = (
            transitions.opened(X, y, settings) if state is None else restore(state, X, y, settings)
        )
        check_names(view, settings)
        front_end.prepare()
        threads = front_end.has_threads()

        super().__init__()
        self._state = State(view)
        self._header = Header(self._state)
        self._problem = widgets.HTML()
        self._sidebar = Sidebar(self._state, lambda find: self._refresher.search(find))
        self._data, self._tools = data_tools(self._state), chart_tools(self._state)
        scale = PROJECTOR_SCALE if projector else 1
        self._board = Board(self._state, self._sidebar.widget, self._tools.widget, scale)
        in_background = threads if background is None else background
        self._refresher: Refresher = Refresher(
            self._state, self._board, in_background, self._set_busy
        )
        self.snapshot = Snapshot(self._picture, self._refresher.idle.wait, threads)
        style = styled(widgets.HTML(f"<style>{STYLE}{self.snapshot.style}</style>"), "bv-style")
        above = self._header.widget, self._data.widget, self._problem, self._refresher.widget
        self.children = style, *above, self._board.widget
        styled(self, "bv-explorer", *["bv-projector"] * projector)
        self._open = True
        self._state.observe(self._follow, "view")
        self._state.observe(self._follow_controls, "problem")
        with self._state.lock:
            self._follow()

    def __repr__(self) -> str:
        return f"<BiasVarianceExplorer: {summary(self._state.view) if self._open else 'closed'}>"

    def _ipython_display_(self, **_: Any) -> None:
        self.snapshot.display(widget_bundle(self, repr(self)))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        picture = {"image/png": self._picture()} if self._refresher.idle.is_set() else {}
        return {**widget_bundle(self, repr(self)), **picture}

    @property
    def evaluator(self) -> Evaluator:
        """The evaluator behind the charts. Changing an option makes a new one."""
        return self._state.view.evaluator

    @property
    def params(self) -> dict[str, Any]:
        """The present value of each knob, of `rows` and of `features`."""
        return self._state.view.params

    @property
    def panels(self) -> dict[str, Any]:
        """Each panel's widget, by name. One shown in another cell stays linked."""
        return self._board.by_name(self._refresher.refresh) if self._open else {}

    def update(self, **settings: Any) -> None:
        """Change params, options or what is shown, as the controls would.

        A bad change raises ValueError, and changes nothing.
        """
        self._require_open()
        for name in settings.keys() & {*transitions.INTERNAL, "pointer"} - {"revealed", "playing"}:
            raise unknown("param", name, [*self.params, *transitions.HINTS])
        with self._state.lock:
            view = transitions.changed(self._state.view, settings)
            check_names(view, settings)
            self._state.show(view)

    def restart(self, X: Any = None, y: Any = None, **settings: Any) -> None:
        """Start again in place, as a new explorer would with these arguments."""
        self._require_open()
        view = transitions.opened(X, y, settings)
        check_names(view, settings)
        with self._state.lock:
            self._state.first = view
            self._state.show(replace(view, looks=view.looks | self._state.view.looks))

    def wait(self, timeout: float | None = None) -> bool:
        """Block until the screen is up to date and at rest. False if `timeout` seconds pass."""
        return self._refresher.wait(timeout)

    def code(self) -> str:
        """A scikit-learn program that defines the present model."""
        return self.evaluator.code(**self.params)

    def save(self, path: str | Path) -> None:
        """Write the settings as JSON, for `state=` to restore."""
        save(path, self._state.view)

    def report(self, path: str | Path) -> None:
        """Write the charts and the advice as HTML, PNG, SVG or PDF, by the suffix."""
        with self._state.lock:
            view, panels = self._state.view, [panel for panel, _ in self._board.active()]
        report.write_report(path, view, panels)

    def close(self) -> None:
        """Stop all work, and free every widget and cache."""
        if self._open:
            self._open = False
            self._state.unobserve_all()
            self._refresher.close()
            self.snapshot.cancel()
            self._board.dispose()
            for view in self._state.first, self._state.view, self._state.view.pinned:
                if view is not None:
                    view.study.engine.clear()
            close_tree(self)

    def _require_open(self) -> None:
        if not self._open:
            raise InputError("This explorer is closed. Make a new one.")

    def _follow(self, _: Any = None) -> None:
        self._follow_controls()
        self._board.arrange()
        self._refresher.refresh()

    def _follow_controls(self, _: Any = None) -> None:
        """This also puts back a control whose change was refused."""
        problem = html.escape(self._state.problem)
        self._problem.value = problem and f'<div class="bv-message" role="alert">{problem}</div>'
        for part in self._header, self._data, self._sidebar, self._tools:
            part.follow(self._state.view)

    def _set_busy(self, busy: bool) -> None:
        flag(self, "bv-busy", busy)
        (self.snapshot.give_way if busy else self.snapshot.schedule)()

    def _picture(self) -> bytes:
        with self._state.lock:
            view = self._state.view
            contents = [box.content for _, box in self._board.active() if not box.is_stale]
        return report.still(view, contents, "png", dpi=100)
