"""A first look at the screen, from one split and few of its rows."""

import copy
from dataclasses import replace

from bvwidget.charts.curve.overlays import pinned_view
from bvwidget.charts.panel import Content, Panel, Stage
from bvwidget.charts.plot import Key, Line, Plot
from bvwidget.charts.sheet import Sheet
from bvwidget.charts.theme import INK
from bvwidget.charts.view import View
from bvwidget.core.model.candidate import SearchSpace
from bvwidget.core.problem import Problem, memoized

#: A rough look trains on this share of the training rows of all the splits, within these bounds.
SHARE, FEWEST_ROWS, MOST_ROWS = 1 / 40, 400, 2_000
#: A sample of a split is worth its own fits if the split has so many times its rows.
WORTH_SAMPLING = 5
OPACITY = 0.5


def rough_view(view: View) -> View | None:
    """Return the same settings on a rough problem, or None if that would save nothing."""
    splitting = view.problem.splitting_of(view.candidate)
    most = min(splitting.most, view.candidate.rows)
    is_quick = view.problem.is_quick(view.candidate)
    rows = int(min(max(SHARE * most * len(splitting.splits), FEWEST_ROWS), MOST_ROWS))
    if most >= WORTH_SAMPLING * (MOST_ROWS if is_quick else rows):
        return _on_rows(view, MOST_ROWS if is_quick else int(float(f"{rows:.1g}")))
    return None if is_quick or len(splitting.splits) == 1 else _on_rows(view, None)


def is_sampled(rough: View) -> bool:
    """Whether it has fewer rows, so that it shares no fit with the final screen."""
    return rough.problem.rough_rows is not None


def rough_content(panel: Panel, rough: View, stage: Stage) -> Content | None:
    """Return the panel's content, marked as rough; None if so few rows give it none."""
    content, rows = panel.content(rough, stage), rough.problem.rough_rows
    mark = "rough" if rows is None else f"rough: {rows:,} rows"
    if isinstance(content, Plot):
        layers = {
            name: replace(layer, opacity=OPACITY * layer.opacity)
            if isinstance(layer, Line)
            else layer
            for name, layer in content.layers.items()
        }
        return replace(content, layers=layers, remarks=[Key("◌", mark, INK), *content.remarks])
    if isinstance(content, Sheet) and content.badge and content.badge[1] != "unsure":
        return Sheet(lines=[f"◌ {mark} · {content.lines[0]}"], badge=content.badge)
    return None


def _on_rows(view: View, rows: int | None) -> View:
    evaluator, candidate = copy.copy(view.evaluator), view.candidate
    problem = view.problem.rough(candidate.space, rows)
    evaluator.problem, evaluator.space = problem, _space(problem, candidate.space)
    kept = min(candidate.rows, evaluator.space.rows.default)
    pinned = pinned_view(view)
    return replace(
        view,
        evaluator=evaluator,
        candidate=replace(candidate, space=evaluator.space, rows=kept),
        pinned=pinned and _on_rows(pinned, rows),
        final=view,
    )


@memoized(by_scoring=False)
def _space(problem: Problem, space: SearchSpace) -> SearchSpace:
    """Return the same knobs, with the rough problem's numbers of rows."""
    sized = space if problem.rough_rows is None else problem.space(space.family)
    return replace(space, rows=sized.rows, max_rows=None)
