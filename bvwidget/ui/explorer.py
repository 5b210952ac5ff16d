"""BiasVarianceExplorer: the parts of the interface, put together."""

import html
from typing import Any

import ipywidgets as widgets

from bvwidget import datasets
from bvwidget.evaluator import Evaluator
from bvwidget.ui.board import Board
from bvwidget.ui.controls import Controls
from bvwidget.ui.header import Header
from bvwidget.ui.refresh import Refresher
from bvwidget.ui.state import State
from bvwidget.ui.theme import STYLE
from bvwidget.ui.tree import close_tree, flag, styled
from bvwidget.ui.view import View


class BiasVarianceExplorer(widgets.VBox):
    """Linked live charts that show whether a model underfits or overfits.

    Parameters
    ----------
    X, y : optional
        As for `Evaluator`. Without them, demo data is shown.
    background : bool, default True
        Compute on a thread, so that the kernel stays free.
    **settings
        Any option of `Evaluator`, and starting params such as `degree=3`.
    """

    _open = False

    def __init__(
        self, X: Any = None, y: Any = None, *, background: bool = True, **settings: Any
    ) -> None:
        if X is None and y is None:
            X, y = datasets.demo()
        view = View.open(X, y, settings)

        super().__init__()
        self._state = state = State(view)
        self._header = Header(state)
        self._problem = styled(widgets.HTML(), "bv-problem")
        self._controls = Controls(state, lambda find: self._refresher.search(find))
        self._board = board = Board(state, self._controls.widget, 1)
        self._refresher: Refresher = Refresher(
            state, board, background, lambda busy: flag(self, "bv-busy", busy)
        )
        style = styled(widgets.HTML(f"<style>{STYLE}</style>"), "bv-style")
        self.children = (
            style,
            self._header.widget,
            self._problem,
            self._refresher.widget,
            board.widget,
        )
        self.add_class("bv-explorer")
        self._open = True
        state.observe(self._follow, "view")
        state.observe(self._explain, "problem")
        with state.lock:
            self._follow()

    @property
    def evaluator(self) -> Evaluator:
        """The evaluator behind the charts. Changing an option makes a new one."""
        return self._state.view.evaluator

    @property
    def params(self) -> dict[str, Any]:
        """The present value of each knob, of `rows` and of `features`."""
        return self._state.view.params

    @property
    def panels(self) -> dict[str, widgets.Widget]:
        """Each panel's widget, by name. One shown in another cell stays linked."""
        return self._board.by_name(self._refresher.refresh)

    def update(self, **changes: Any) -> None:
        """Change params or options, as the controls would. A bad change raises ValueError."""
        if not self._open:
            raise ValueError("This explorer is closed. Make a new one.")
        self._state.update(changes)

    def wait(self, timeout: float | None = None) -> bool:
        """Block until the charts are up to date. False if `timeout` seconds passed first."""
        return self._refresher.idle.wait(timeout)

    def close(self) -> None:
        """Stop all work, and free every widget and cache."""
        if self._open:
            self._open = False
            self._state.unobserve_all()
            self._refresher.close()
            self._board.dispose()
            for view in self._state.first, self._state.view:
                view.study.engine.clear()
            close_tree(self)

    def _follow(self, _: Any = None) -> None:
        self._explain()
        self._board.arrange()
        self._refresher.refresh()

    def _explain(self, _: Any = None) -> None:
        problem = html.escape(self._state.problem)
        self._problem.value = problem and f'<div class="bv-message" role="alert">{problem}</div>'
        self._header.follow()
        self._controls.follow()  # this also puts back a control whose change was refused
