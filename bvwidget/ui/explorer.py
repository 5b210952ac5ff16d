"""BiasVarianceExplorer: the parts of the interface, put together."""

import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Any, Literal, cast

import ipywidgets as widgets

from bvwidget.charts.panel import Content
from bvwidget.charts.panels import check_names
from bvwidget.charts.sheet import Sheet
from bvwidget.charts.summary import about_data
from bvwidget.charts.theme import PROJECTOR_SCALE
from bvwidget.charts.transitions import changed, opened
from bvwidget.charts.view import View
from bvwidget.core.errors import InputError
from bvwidget.evaluator import Evaluator
from bvwidget.export import report
from bvwidget.export.handout import Slide, write_handout
from bvwidget.export.settings import restore, save
from bvwidget.ui import front_end
from bvwidget.ui.board import Board
from bvwidget.ui.controls.header import Header
from bvwidget.ui.controls.sidebar import Sidebar
from bvwidget.ui.controls.tools import chart_tools, data_tools
from bvwidget.ui.page import Page
from bvwidget.ui.snapshot import Snapshot, widget_bundle
from bvwidget.ui.state import State
from bvwidget.ui.widget_tree import close_tree, flag, styled
from bvwidget.ui.work.refresh import Refresher


def _keeping_keywords[F: Callable](init: F) -> F:
    """Beside `state=`, a setting that is given overrules the file's even if it is the default."""

    @wraps(init)
    def keeping(self: Any, *arguments: Any, **keywords: Any) -> None:
        others = "X", "y", "projector", "background", "state"
        self._given = {name: value for name, value in keywords.items() if name not in others}
        init(self, *arguments, **keywords)

    return cast(F, keeping)


class BiasVarianceExplorer(widgets.VBox):
    """Linked live charts that show whether a model underfits or overfits.

    It takes every option of `Evaluator`, starting values of its params, and the settings below.

    Parameters
    ----------
    X, y : optional
        As for `Evaluator`. Without them, demo data is shown, with a picker for more.
    dataset : str, optional
        One of `datasets.names()`, in place of `X, y`.
    dataset_rows : int, optional
        The dataset's size.
    noise : float, optional
        The standard deviation of its noise.
    sample : int, default 0
        Its seed.
    panels : list of str, optional
        Show only these, of "fit", "residuals", "confusion", each knob's name, "learning",
        "verdict", "remedy", "sum", "diagnosis", "remedies", "decomposition", "map", "mistakes",
        "slices", "models", "model_table", "path", "importance", "effect", "scores",
        "precision_recall", "roc", "calibration", "test", "code" and "checks".
    controls : list of str, optional
        Show only these, of "model", each knob's name, "rows", "metric", "cv", "best", "improve",
        "reshuffle", "reset", "task", "notes", "dataset", "noise", "dataset_rows", "new_sample",
        "points", "many_fits", "play", "pin" and "guess".
    tab : str, optional
        The title of the tab to open.
    enlarged : str, optional
        The name of a panel to enlarge.
    column : optional
        The column that "effect" draws the prediction against; by default the most important.
    guess : bool, default False
        Hide all that comes from the validation errors, as Guess does.
    many_fits : bool, default False
        Overlay twenty fits and their mean.
    pinned : bool, default False
        Keep the present curves as ghosts, as Pin does.
    playing : bool, default False
        Sweep a knob, as Play does.
    revealed : bool, default False
        Show the test error.
    held_back : bool, default True
        Whether the validation rows are drawn beside the fitted model.
    projector : bool, default False
        Large type and thick lines, for the back row.
    background : bool, optional
        Compute on a thread, so that the kernel stays free. By default, wherever that works.
    state : path, optional
        A file written by `save`, to start from.
    **params
        Starting values of the model's knobs, such as `degree=3`.

    Other Parameters
    ----------------
    model, knobs, task, types, metric, cv, test_size, test_rows, test, groups, time : optional
        As for `Evaluator`.
    scaling, positive, target_error, max_rows, n_jobs, random_state, reshuffles : optional
        As for `Evaluator`.
    rows, features, threshold, transform, calendar : optional
        Starting params, as for the methods of `Evaluator`.

    Notes
    -----
    Its CSS classes are `bv-explorer`, `bv-knob-<name>`, `bv-panel-<name>`, `bv-verdict`, and
    `bv-busy` while it computes.

    Examples
    --------
    >>> explorer = BiasVarianceExplorer(dataset="moons", model="knn", k=5, threshold=0.3)
    >>> explorer.params["k"], explorer.params["threshold"]
    (5, 0.3)
    >>> explorer.close()
    """

    _open = False
    _given: dict[str, Any]

    @_keeping_keywords
    def __init__(
        self,
        X: Any = None,
        y: Any = None,
        *,
        model: Any = "polynomial",
        knobs: Mapping[str, Iterable[Any]] | None = None,
        task: Literal["regression", "classification"] | None = None,
        types: Mapping[Any, str] | None = None,
        metric: str | Callable | None = None,
        cv: Any = None,
        test_size: float = 0.2,
        test_rows: Any = None,
        test: Any = None,
        groups: Any = "auto",
        time: Any = "auto",
        scaling: Literal["standard", "terms", "none"] = "standard",
        positive: Any = None,
        target_error: float | None = None,
        max_rows: int | Literal["auto"] | None = "auto",
        n_jobs: int | None = None,
        random_state: int = 0,
        reshuffles: int = 0,
        rows: int | None = None,
        features: Iterable[Any] | None = None,
        threshold: float | None = None,
        transform: Literal["log", "log1p"] | None = None,
        calendar: bool = False,
        dataset: str = "wave",
        dataset_rows: int | None = None,
        noise: float | None = None,
        sample: int = 0,
        panels: Sequence[str] | None = None,
        controls: Sequence[str] | None = None,
        tab: str = "",
        enlarged: str = "",
        column: Any = None,
        guess: bool = False,
        many_fits: bool = False,
        pinned: bool = False,
        playing: bool = False,
        revealed: bool = False,
        held_back: bool = True,
        projector: bool = False,
        background: bool | None = None,
        state: str | Path | None = None,
        **params: Any,
    ) -> None:
        settings, self._given = self._given, {}
        view = opened(X, y, settings) if state is None else restore(state, X, y, settings)
        check_names(view, settings)
        front_end.prepare()
        threads = front_end.has_threads()

        super().__init__()
        self._state = State(view)
        self._header = Header(self._state)
        self._message = widgets.HTML()
        self._sidebar = Sidebar(self._state, lambda find: self._refresher.search(find))
        self._data, self._tools = data_tools(self._state), chart_tools(self._state)
        scale = PROJECTOR_SCALE if projector else 1
        page = Page(self._state)
        self._board = Board(
            self._state, self._sidebar.widget, self._tools.widget, page.widget, scale
        )
        in_background = threads if background is None else background
        self._refresher: Refresher = Refresher(
            self._state, self._board, page, in_background, self._set_busy
        )
        self.snapshot = Snapshot(
            self._picture, self._tables, self._refresher.idle.wait, threads, page
        )
        style = styled(widgets.HTML(f"<style>{self.snapshot.style}</style>"), "bv-style")
        above = self._header.widget, self._data.widget, self._message, self._refresher.widget
        self.children = page.widget, style, *above, self._board.widget
        styled(self, "bv-explorer")
        flag(self, "bv-projector", projector)
        self._open = True
        self._state.observe(self._follow, "view")
        self._state.observe(self._follow_controls, "message")
        with self._state.lock:
            self._follow()

    def __repr__(self) -> str:
        return f"<BiasVarianceExplorer: {about_data(self._state.view) if self._open else 'closed'}>"

    def _ipython_display_(self, **_: Any) -> None:
        self.snapshot.display(widget_bundle(self, repr(self)))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        picture = {"image/png": self._picture()} if self._refresher.idle.is_set() else {}
        return {**widget_bundle(self, repr(self)), **picture}

    @property
    def evaluator(self) -> Evaluator:
        """The evaluator of the model on screen. Changing an option makes a new one."""
        return self._state.view.evaluator

    @property
    def params(self) -> dict[str, Any]:
        """Each knob's value, `rows`, `features` and, once they have been set, `threshold`,
        `transform` and `calendar`. Passed to `evaluator`'s methods, they give the model shown."""
        return self._state.view.params

    @property
    def panels(self) -> dict[str, Any]:
        """Each panel's widget, by name. Any that you take is kept up to date, in any cell."""
        return self._board.by_name(self._refresher.refresh) if self._open else {}

    def update(self, **settings: Any) -> None:
        """Change params, options or what is shown, as the controls would.

        Parameters
        ----------
        **settings
            Any keyword of the constructor but `projector`, `background` and `state`. A bad one
            raises ValueError, and nothing changes.

        Examples
        --------
        >>> explorer = BiasVarianceExplorer()
        >>> explorer.update(model="tree", depth=3, metric="mae")
        >>> explorer.close()
        """
        self._require_open()
        with self._state.lock:
            view = changed(self._state.view, settings)
            check_names(view, settings)
            self._state.show(view)

    def restart(self, X: Any = None, y: Any = None, **settings: Any) -> None:
        """Start again in place, as a new explorer would.

        Parameters
        ----------
        X, y : optional
            As for the constructor.
        **settings
            As for the constructor, without `projector`, `background` and `state`.

        Examples
        --------
        >>> explorer = BiasVarianceExplorer()
        >>> explorer.restart(datasets.load("iris"), lam=10)
        >>> explorer.close()
        """
        self._require_open()
        view = opened(X, y, settings)
        check_names(view, settings)
        with self._state.lock:
            self._state.first = view
            self._state.show(replace(view, looks=view.looks | self._state.view.looks))

    def wait(self, timeout: float | None = None) -> bool:
        """Block until the screen is up to date and at rest.

        Parameters
        ----------
        timeout : float, optional
            After this many seconds, give up and return False.

        Examples
        --------
        >>> explorer = BiasVarianceExplorer()
        >>> explorer.wait(60)
        True
        >>> explorer.close()
        """
        return self._refresher.wait(timeout)

    def code(self) -> str:
        """A scikit-learn program that defines the present model, as `Evaluator.code` does.

        Examples
        --------
        >>> explorer = BiasVarianceExplorer()
        >>> "model = " in explorer.code()
        True
        >>> explorer.close()
        """
        return self.evaluator.code(**self.params)

    def save(self, path: str | Path) -> None:
        """Write the settings as JSON, for `state=` to restore.

        Parameters
        ----------
        path : str or Path
            A new file, or an earlier settings file. A file of another kind is never replaced,
            and one that is replaced keeps its permissions.

        Examples
        --------
        >>> explorer = BiasVarianceExplorer()
        >>> explorer.save("wave.json")
        >>> BiasVarianceExplorer(state="wave.json").close()
        >>> explorer.close()
        """
        save(path, self._state.view)

    def report(self, path: str | Path) -> None:
        """Write the charts and the advice. This needs no browser.

        A picture has the charts on screen and the verdict; the HTML page adds the remedies, notes
        and settings. Each states the threshold and the positive class, and the test error while
        you have it revealed. For Chinese or Japanese names a picture needs a font on this
        machine; HTML and SVG do not.

        Parameters
        ----------
        path : str or Path
            It ends in .html, .png, .svg or .pdf. Only an earlier report is ever replaced, and it
            keeps its permissions.

        Examples
        --------
        >>> explorer = BiasVarianceExplorer()
        >>> explorer.report("wave.png")
        >>> explorer.close()
        """
        with self._state.lock:
            view, panels = self._state.view, [panel for panel, _ in self._board.active()]
        report.write_report(path, view, panels)

    def handout(self, path: str | Path, controls: Sequence[str] | None = None) -> None:
        """Write one HTML file that stays interactive with no kernel, server or network.

        Of the data, it holds only the points that are drawn, and never a test row.

        Parameters
        ----------
        path : str or Path
            It ends in .html. A file of another kind is never replaced.
        controls : list of str, optional
            Of each knob's name, "rows", "threshold", "noise", "dataset_rows", "new_sample",
            "many_fits", "play" and "guess". By default the model's knobs, and those four buttons.
            The sliders may have 2,000 states between them.

        Examples
        --------
        >>> explorer = BiasVarianceExplorer(lam=0.01)
        >>> explorer.handout("wave.html", controls=["degree", "guess"])
        >>> explorer.close()
        """
        self._require_open()
        view = self._state.view
        title = (
            f"Bias and variance: {view.dataset.name if view.dataset else view.problem.target.name}"
        )
        write_handout(path, title, [Slide(view, view.candidate.family.label)], controls)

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
                    view.problem.engine.clear()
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
        message = html.escape(self._state.message)
        self._message.value = message and f'<div class="bv-message" role="alert">{message}</div>'
        for part in self._header, self._data, self._sidebar, self._tools:
            part.follow(self._state.view)

    def _set_busy(self, busy: bool) -> None:
        flag(self, "bv-busy", busy)
        (self.snapshot.give_way if busy else self.snapshot.schedule)()

    def _shown(self) -> tuple[View, list[Content | None]]:
        with self._state.lock:
            boxes = self._board.active()
            return self._state.view, [box.content for _, box in boxes if not box.is_stale]

    def _picture(self) -> bytes:
        return report.still(*self._shown(), "png", dpi=100)

    def _tables(self) -> str:
        return report.sections(c for c in self._shown()[1] if isinstance(c, Sheet) and c.title)
