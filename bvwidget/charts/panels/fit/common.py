"""What the kinds of fit chart share."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from bvwidget.analysis.resampling import many_fits, true_mean
from bvwidget.charts.axes import around, shorten
from bvwidget.charts.plot import Axis, Dash, Key, Layer
from bvwidget.charts.scatter import Shown, known_values
from bvwidget.charts.theme import GHOST, GREY, INK, SPRAY, TRUTH
from bvwidget.charts.view import View
from bvwidget.core.model.decision import Decision

MANY = 20


@dataclass(frozen=True)
class Answer:
    """What some models say at the points of a grid, and how to draw it."""

    name: str
    #: By model, point and output.
    response: np.ndarray
    decision: Decision
    colour: str
    dash: Dash = "solid"
    width: float = 2.5
    opacity: float = 1.0


def answers(shown: Shown, points: np.ndarray) -> Iterator[Answer]:
    """From back to front. The last is the model, or the mean of many."""
    view, problem, pinned = shown.view, shown.view.problem, shown.view.pinned
    candidate, decision = view.candidate, view.candidate.decision
    if pinned is not None and pinned.candidate.features == candidate.features:
        split = pinned.problem.plan(pinned.candidate).splits[:1]
        if pinned.problem.solver(pinned.candidate).inputs.continuous:
            response = pinned.problem.engine.predict_at(split, pinned.candidate, points).response
            yield Answer("pinned", response, pinned.candidate.decision, GHOST, width=3)
    if view.many_fits:
        fits = many_fits(problem, candidate, points, MANY).response
        yield Answer(f"{MANY} fits", fits, decision, SPRAY, width=1.2, opacity=0.55)
    if problem.truth is not None and len(problem.table.columns) == points.shape[1]:
        colour = GREY if problem.target.has_classes else TRUTH  # a class may have that colour
        same = decision if candidate.family.has_probabilities else problem.scoring.usual_decision()
        yield Answer("truth", true_mean(problem, points)[None], same, colour, "dashed", 2)
    if view.many_fits:
        yield Answer("mean", fits.mean(axis=0)[None], decision, INK)
    else:
        response = problem.engine.predict_at([shown.split], candidate, points).response
        yield Answer("model", response, decision, INK)


def on_top(
    lines: Mapping[str, Layer], points: Mapping[str, Layer], model: Answer
) -> dict[str, Layer]:
    """The model's own lines over the points, and the others under them."""
    own = {name: line for name, line in lines.items() if name.partition(" ")[0] == model.name}
    return {**{n: line for n, line in lines.items() if n not in own}, **points, **own}


def keys(found: list[Answer]) -> list[Key]:
    return [
        Key("╍" if a.dash == "dashed" else "━", a.name, a.colour)
        for a in found
        if a.name != "model"
    ]


def column(shown: Shown, i: int) -> tuple[np.ndarray, Axis]:
    """The values of the shown rows in one of the features, and its axis."""
    table, name = shown.view.problem.table, shown.view.candidate.features[i]
    values, about = table.values[:, table.positions[name]], table.column(name)
    known = known_values(shown.view, values)
    label = shorten(about.label, 28) + (" (days since 1970)" if about.is_date else "")
    return np.nan_to_num(values[shown.predicted.rows], nan=np.median(known)), around(
        label, known, margin=0.04
    )


def target_axis(view: View, prefix: str = "") -> Axis:
    target = view.problem.target
    return around(prefix + shorten(target.name, 18), known_values(view, target.values), True, 0.15)
