"""Quick previews of the panels, computed on one split or a sample of it."""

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
#: Up to this many non-test rows, a preview uses a whole split, whose fits are needed anyway.
UNSAMPLED_ROWS = 8_000
OPACITY = 0.5


def rough_view(view: View) -> View | None:
    """Return the same settings on a rough problem, or None if that would save nothing."""
    problem, candidate = view.problem, view.candidate
    splits, is_quick = len(problem.splitting_of(candidate).splits), problem.is_quick(candidate)
    if len(problem.splitting.rows) <= UNSAMPLED_ROWS:
        return None if is_quick or splits == 1 else _on_rows(view, None)
    rows = MOST_ROWS if is_quick else round(SHARE * splits * candidate.rows, -2)
    return _on_rows(view, int(min(max(rows, FEWEST_ROWS), MOST_ROWS)))


def is_sampled(rough: View) -> bool:
    """Whether the rough view uses a sample of the rows, and so shares no fit with the final one."""
    return rough.problem.is_subsampled


def rough_content(panel: Panel, rough: View, stage: Stage) -> Content | None:
    """Return the panel's content, with a chart marked as rough; None if it cannot be computed."""
    content = panel.content(rough, stage)
    if not isinstance(content, Plot):
        return content if isinstance(content, Sheet) else None
    lines = {name: layer for name, layer in content.layers.items() if isinstance(layer, Line)}
    pale = {name: replace(line, opacity=OPACITY * line.opacity) for name, line in lines.items()}
    mark = Key("◌", f"rough: {rough.candidate.rows:,} rows" if is_sampled(rough) else "rough", INK)
    return replace(content, layers={**content.layers, **pale}, remarks=[mark, *content.remarks])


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
    sized = problem.space(space.family) if problem.is_subsampled else space
    return replace(space, rows=sized.rows, max_rows=None)
