"""Problems with a known verdict for every family, with up to 20 columns, categories and several
classes.

Noise is the least possible error. Bias is the excess over it of the same model given LIMIT rows:
free of noise where the model can take that, and with the same smoothing per row (k, λ and a
forest's leaves grow with the rows, and C shrinks). The rest of the excess is variance. For classes,
the excess is in 0-1 loss and is shared out as the Brier excess is.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from bvwidget import Evaluator
from bvwidget.families import FAMILIES

FRESH, LIMIT, REFITS = 1_500, 4_000, 3
SHAPES = [
    lambda a, b: a + 0.5 * b,
    lambda a, b: np.sin(2 * a) + 0.5 * b,
    lambda a, b: a * b,
    lambda a, b: a**2 - b,
    lambda a, b: (a > 0.3) * 1.5 - (b > -0.5),
    lambda a, b: np.abs(a + b),
]


class World:
    def __init__(self, rng):
        self.columns, self.classes = rng.choice([2, 5, 20]), rng.choice([0, 0, 2, 3, 4])
        self.effects = rng.normal(0, 0.7, (4, 4)) if rng.random() < 0.4 else None
        self.shapes = [SHAPES[i] for i in rng.permutation(len(SHAPES))[: max(1, self.classes - 1)]]
        self.used = [rng.permutation(min(self.columns, 4))[:2] for _ in self.shapes]
        self.sharpness, self.noise_sd = rng.choice([1.5, 3.0]), rng.choice([0.3, 0.6, 1.0])
        self.X = self.inputs(rng, FRESH)
        self.truth = self.mean(self.X)
        self.noise = 1 - self.truth.max(axis=1).mean() if self.classes else self.noise_sd**2

    def inputs(self, rng, rows):
        X = pd.DataFrame(rng.uniform(-1.7, 1.7, (rows, self.columns))).add_prefix("x")
        return X if self.effects is None else X.assign(kind=rng.choice(list("abcd"), rows))

    def mean(self, X):
        Z = X.iloc[:, : self.columns].to_numpy()
        parts = zip(self.shapes, self.used, strict=True)
        signal = np.column_stack([shape(*Z[:, used].T) for shape, used in parts])
        if self.effects is not None:
            signal += self.effects[np.searchsorted(list("abcd"), X.kind), : signal.shape[1]]
        if not self.classes:
            return signal
        return softmax(self.sharpness * np.column_stack([np.full(len(X), 0.3), signal]), axis=1)

    def draw(self, rng, rows):
        X = self.inputs(rng, rows)
        mean = self.mean(X)
        if not self.classes:
            return X, mean[:, 0] + self.noise_sd * rng.normal(size=rows)
        return X, (rng.random((rows, 1)) > mean.cumsum(axis=1)[:, :-1]).sum(axis=1)

    def answers(self, model):
        """A fitted pipeline's predictions and, for classes, its probabilities."""
        predicted = model.predict(self.X)
        if not self.classes:
            return predicted, predicted[:, None]
        shares = np.zeros_like(self.truth)
        if hasattr(model, "predict_proba"):
            shares[:, model.classes_] = model.predict_proba(self.X)
        else:
            z = model.decision_function(self.X)
            z = expit(np.column_stack([-z, z]) if z.ndim == 1 else z)
            shares[:, model.classes_] = z / z.sum(axis=1, keepdims=True)
        return predicted, shares

    def scores(self, predicted, response):
        """The true error, and the squared distance from the truth."""
        distance = ((response - self.truth) ** 2).sum(axis=1).mean()
        if not self.classes:
            return distance + self.noise, distance
        return 1 - self.truth[np.arange(FRESH), predicted].mean(), distance


@dataclass
class Case:
    X: pd.DataFrame
    y: np.ndarray
    model: str
    params: dict
    world: World
    err_n: float
    err_2n: float
    bias: float
    variance: float

    @property
    def task(self):
        return "classification" if self.world.classes else "regression"


def true_scores(ev, world, params, rows, seed):
    """Medians over fresh training sets, the same ones for any params."""
    rng = np.random.default_rng(seed)
    fits = (ev.estimator(**params).fit(*world.draw(rng, rows)) for _ in range(REFITS))
    return np.median([world.scores(*world.answers(model)) for model in fits], axis=0)


def case(index, seed):
    rng = np.random.default_rng([seed, index, 7])
    world, rows = World(rng), int(rng.choice([100, 200, 400, 1_000]))
    model = list(FAMILIES)[index % len(FAMILIES)]
    X, y = world.draw(rng, rows)
    ev = Evaluator(X, y, model=model, task="classification" if world.classes else "regression")
    grids = {name: [value for value in values if value] for name, values in ev.knobs.items()}
    params = {name: values[rng.integers(len(values))] for name, values in grids.items()}
    if rng.random() < 0.25:  # else good fits are too rare to score
        params = {name: values[(len(values) - 1) // 2] for name, values in grids.items()}
    trained = round(0.8 * rows)
    error, distance = true_scores(ev, world, params, trained, index)
    doubled = true_scores(ev, world, params, 2 * trained, index)[0]
    limit = _limit(ev, world, params, LIMIT / trained, rng)
    excess = error - world.noise
    bias = excess * min(limit / distance, 1)
    return Case(X, y, model, params, world, error, doubled, bias, excess - bias)


def _limit(ev, world, params, times, rng):
    X, y = world.draw(rng, LIMIT)
    ev = (
        Evaluator(X, y, model=ev.options.model, task=ev.task, test_size=0)
        if "epochs" in params
        else ev
    )
    if ev.options.model in ("tree", "knn"):
        steps = ev.estimator(**params)[:-1].fit(X)
        if "k" in params:
            model = KNeighborsRegressor(round(params["k"] * times))
        else:
            model = DecisionTreeRegressor(max_depth=params["depth"], random_state=0)
        model.fit(steps.transform(X), world.mean(X))
        response = model.predict(steps.transform(world.X)).reshape(FRESH, -1)
        return world.scores(response.argmax(axis=1), response)[1]
    knobs = ev.space.knobs
    same = {name: knobs[name].diluted(value, times) for name, value in params.items()}
    same |= {"leaf": round(params["leaf"] * times)} if "leaf" in params else {}
    return world.scores(*world.answers(ev.estimator(**params | same).fit(X, y)))[1]
