"""Mystery models: simulated cases whose fault is clear, with each of the six remedies measured.

A case is drawn, measured, and drawn again until it is clear. docs/teaching.md gives the method.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from bvwidget.analysis.curves import validation_error
from bvwidget.analysis.mismatch import train_dev
from bvwidget.charts.error_sum import sum_of
from bvwidget.charts.transitions import changed
from bvwidget.charts.view import View
from bvwidget.lessons.simulation import WIDTH, World, first_columns

#: In a clear case each remedy removes at least the first share of the error, or under the second.
GAIN, NO_GAIN = 0.15, 0.05
#: A good fit has at most the first share of avoidable error, and a fault is at least the second.
GOOD, FAULT = 0.12, 0.3
#: A fault is so many times the other two together.
RULES = 4
#: "More rows" are so many times as many.
GROWTH = 4
#: The numbers of columns that a model may take. Only the first three tell of the target.
COLUMNS = 1, 2, 3, 8, WIDTH
#: After so many unclear draws, the next family takes the case.
DRAWS = 3


class Model(NamedTuple):
    """A family and two of its knobs, each with its values from the stiffest fit to the closest."""

    settings: Mapping[str, Any]
    capacity: str
    capacities: Sequence[float]
    penalty: str
    penalties: Sequence[float]


class Setup(NamedTuple):
    """Places among a model's values, and the size of its data. The defaults fit well."""

    #: Why the error is what it is, in words.
    cause: str
    capacity: int = 1
    penalty: int = 3
    columns: int = 3
    #: One of these is drawn.
    rows: Sequence[int] = (300,)
    #: The range of the noise's standard deviation.
    noise: tuple[float, float] = 0.45, 0.85


_LAMS = 1e6, 1e5, 10, 0.1, 0.01, 0.001
MODELS = (
    Model({"model": "polynomial"}, "degree", (1, 2, 4, 5), "lam", _LAMS),
    Model({"model": "splines"}, "knots", (2, 3, 10, 15), "lam", _LAMS),
    Model({"model": "svm"}, "sigma", (300, 3, 1, 0.5), "C", (1e-4, 3e-4, 1, 10, 100, 300)),
    Model(
        {"model": "neural", "epochs": 100, "learning_rate": 0.03},
        "width",
        (1, 6, 16, 24),
        "lam",
        (1e4, 3e3, 3, 1, 0.001, 0),
    ),
)
SETUPS = {
    "bias": (
        Setup("the model is too simple", capacity=0, rows=(60, 100, 200, 300)),
        Setup("the regularisation is too heavy", penalty=1, rows=(60, 100, 200)),
        Setup("a feature that matters is left out", columns=2, rows=(150, 300)),
    ),
    "variance": (
        Setup("the model is too flexible for its rows", capacity=2, penalty=4, rows=(50, 80, 120)),
        Setup("most of its features are noise", penalty=4, columns=8, rows=(60, 100, 150)),
        Setup("it fits noisy features closely", capacity=2, penalty=4, columns=8, rows=(200, 300)),
    ),
    "good": (Setup("nearly all of the error is the floor", noise=(0.7, 1.2)),),
    "mismatch": (Setup("the validation rows come from another source", rows=(100, 200, 300)),),
}
#: The kind of case that each remedy is meant for.
REMEDIES = {
    "More rows": "variance",
    "More features": "bias",
    "Fewer features": "variance",
    "A more flexible model": "bias",
    "More regularisation": "variance",
    "Less regularisation": "bias",
}


@dataclass(frozen=True)
class Mystery:
    #: A key of `SETUPS`.
    kind: str
    cause: str
    view: View
    #: By remedy: the model with that remedy applied, in the amount that serves it best.
    tried: Mapping[str, View]
    #: For a mismatch: the same model, trained on rows like the validation rows.
    matched: View | None

    @property
    def cures(self) -> list[str]:
        return [name for name, view in self.tried.items() if gain(self.view, view) >= GAIN]


def mysteries(rounds: int, seed: int) -> Iterator[Mystery]:
    """Yield cases in a random order, with the kinds, their causes, tasks and families in turn."""
    rng = np.random.default_rng(seed)
    kinds = rng.permutation(list(SETUPS)) if rounds < len(SETUPS) else list(SETUPS)
    first, models = rng.integers(6, size=len(kinds)), rng.permutation(len(MODELS))
    for number in rng.permutation(rounds).tolist():
        turn, place = divmod(number, len(kinds))
        kind, has_classes = str(kinds[place]), bool((turn + place + first[0]) % 2)
        setup = SETUPS[kind][(turn + first[place]) % len(SETUPS[kind])]
        for draw in count():
            model = MODELS[models[(place + turn + draw // DRAWS) % len(MODELS)]]
            draws = np.random.default_rng([seed, number, draw])
            if mystery := _drawn(kind, setup, model, has_classes, draws):
                yield mystery
                break


def levels_of(view: View) -> dict[str, float]:
    """Return the four errors on the learning curve, in the order in which they usually rise."""
    found = sum_of(view)
    held = train_dev(view.problem, view.candidate).error
    assert view.known_floor is not None
    return {
        "floor": view.known_floor,
        "train": found.train,
        "train-dev": held,
        "validation": found.validation,
    }


def gain(before: View, after: View) -> float:
    """Return the share of the validation error that a change removes."""
    return 1 - validation_error(after.problem, after.candidate) / validation_error(
        before.problem, before.candidate
    )


def moved_part(before: View, after: View) -> str:
    """Return the part of the sum that moved furthest in the direction that the error did."""
    was, now, sign = sum_of(before).avoidable, sum_of(after).avoidable, np.sign(gain(before, after))
    return max(was, key=lambda part: sign * (was[part] - now[part]))


def _drawn(
    kind: str, setup: Setup, model: Model, has_classes: bool, rng: np.random.Generator
) -> Mystery | None:
    """Return a case on newly drawn data, or None if it is not clearly of this kind."""
    rows = int(rng.choice(setup.rows))
    params = {
        model.capacity: model.capacities[setup.capacity],
        model.penalty: model.penalties[setup.penalty],
        "features": first_columns(setup.columns),
        "rows": rows,
    }
    world = World.drawn(GROWTH * rows, rng.uniform(*setup.noise), has_classes, rng)
    shift = rng.uniform(1.2, 1.8) * (kind == "mismatch")
    view = world.view({**model.settings, **params}, -shift / 2, shift / 2)
    if not _is_clear(view, kind):
        return None
    tried = {}
    for (name, meant_for), amounts in zip(
        REMEDIES.items(), _amounts(setup, model, rows), strict=True
    ):
        best = _best_amount(view, amounts)
        if gain(view, best) >= NO_GAIN and (gain(view, best) < GAIN or meant_for != kind):
            return None
        tried[name] = best
    matched = world.view({**model.settings, **params}, shift / 2, shift / 2) if shift else None
    mystery = Mystery(kind, setup.cause, view, tried, matched)
    has_cure = bool(mystery.cures) == (kind in REMEDIES.values())
    return mystery if has_cure and all(_acts_as_taught(mystery, name) for name in tried) else None


def _acts_as_taught(mystery: Mystery, remedy: str) -> bool:
    """Whether a remedy that gains cuts its own kind of error, and one that loses adds the other."""
    before, after = mystery.view, mystery.tried[remedy]
    if abs(saved := gain(before, after)) < GAIN:
        return True
    part = moved_part(before, after)
    return part != "mismatch" and (part == REMEDIES[remedy]) == (saved > 0)


def _best_amount(view: View, amounts: Sequence[Mapping[str, Any]]) -> View:
    """Return the model after the first change, or after later ones for as long as they gain."""
    best = changed(view, amounts[0])
    for amount in amounts[1:]:
        if gain(view, best) <= 0 or gain(best, further := changed(view, amount)) <= 0:
            break
        best = further
    return best


def _is_clear(view: View, kind: str) -> bool:
    """Whether the sum, and the gaps that a student reads off the curve, both show this kind."""
    found = sum_of(view)
    gaps = np.maximum(np.diff(list(levels_of(view).values())), 0)
    for sizes in found.avoidable, dict(zip(found.avoidable, gaps, strict=True)):
        fault = sizes.get(kind, 0) / found.validation
        others = sum(sizes.values()) / found.validation - fault
        if not (others <= GOOD if kind == "good" else fault >= max(FAULT, RULES * others)):
            return False
    return True


def _amounts(setup: Setup, model: Model, rows: int) -> list[list[dict[str, Any]]]:
    """Return, for each of the `REMEDIES`, the changes that it may make, the smallest first."""
    wider = min(columns for columns in COLUMNS if columns > setup.columns)
    return [
        [{"rows": GROWTH * rows}],
        [{"features": first_columns(wider)}],
        [
            {"features": first_columns(columns)}
            for columns in COLUMNS[::-1]
            if columns < setup.columns
        ],
        [{model.capacity: value} for value in model.capacities[setup.capacity + 1 :]],
        [{model.penalty: value} for value in model.penalties[: setup.penalty][::-1]],
        [{model.penalty: value} for value in model.penalties[setup.penalty + 1 :]],
    ]
