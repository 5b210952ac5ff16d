"""Training networks in batches across splits and λ, with earlier epochs saved on the way."""

from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bvwidget.core import limits
from bvwidget.core.errors import InputError
from bvwidget.core.evaluation.status import OK
from bvwidget.core.model.family import Params
from bvwidget.core.model.prediction import Prediction, join, of_classes
from bvwidget.core.model.solver import Models, Settings, Solver
from bvwidget.core.quiet import quietly
from bvwidget.core.splitting.splits import Split
from bvwidget.families.neural import adam
from bvwidget.families.polynomial.terms import spread

#: Defaults of the params without a slider. From a rate of 0.02, long runs turn chaotic, and
#: rounding decides where they end.
USUAL: dict[str, Any] = {"activation": "tanh", "learning_rate": 0.01}
_DECADE = 12, 14, 16, 18, 20, 23, 26, 30, 35, 40, 45, 50, 60, 70, 80, 90, 100
EPOCHS = *range(1, 11), *_DECADE, *(10 * n for n in _DECADE)
#: Up to so many training rows, a call to NumPy costs more than its arithmetic.
FEW_ROWS = 400
#: A batch has at most about so many activations in a layer, so that they stay in the CPU's cache.
BATCH_CELLS = 40_000
#: A network with at most this many weights saves them at every epoch on the slider.
KEPT_WEIGHTS = 400


class Network(NamedTuple):
    """The hyperparameters of one training run, apart from the number of epochs."""

    hidden: tuple[int, ...]
    activation: str
    rate: float
    lam: float

    @classmethod
    def of(cls, params: Params) -> Network:
        p = {**USUAL, **params}
        return cls((p["width"],) * p["depth"], p["activation"], p["learning_rate"], p["lam"])


@dataclass(frozen=True)
class Rows:
    """A split's z-scored training rows, and the scaler that produced them."""

    X: np.ndarray
    Y: np.ndarray
    scaled: Callable[[np.ndarray], np.ndarray]
    #: The classes that they hold, or the mean and the spread of a numeric target.
    about_y: np.ndarray

    def units(self, network: Network) -> tuple[int, ...]:
        return self.X.shape[1], *network.hidden, self.Y.shape[1]


#: The epochs that were kept, and the weights at each.
Run = tuple[np.ndarray, np.ndarray]
Jobs = Sequence[tuple[Split, Settings]]


class NetworkSolver(Solver):
    shares = ("epochs", "lam")

    def is_local(self, rows: int) -> bool:
        return rows <= FEW_ROWS and rows * self.inputs.width <= 10 * FEW_ROWS

    def check(self, settings: Settings, rows: int) -> None:
        super().check(settings, rows)
        units = max(params["width"] * params["depth"] for params in settings)
        way_out = "Use a smaller network, or fewer rows."
        limits.require(rows * units, limits.HELD_CELLS, "rows × units", way_out)

    @contextmanager
    def fitting(self, model: Any, rows: np.ndarray) -> Generator[dict]:
        """scikit-learn would warn that the batch is all the rows, and that the epochs ran out."""
        with quietly():
            yield {}

    def prepare(self, jobs: Jobs) -> None:
        self._runs(jobs)

    def fit(self, split: Split, settings: Settings) -> Models:
        rows, runs = self._rows(split), self._runs([(split, settings)])
        if self.target.has_classes and len(rows.about_y) < 2:
            raise InputError("these training rows hold only one class.")
        alike: dict[Network, list[tuple[int, np.ndarray]]] = defaultdict(list)
        for i, params in enumerate(settings):
            network = Network.of(params)
            epochs, weights = runs[split.key, network]
            alike[network._replace(lam=0)].append(
                (i, weights[epochs.searchsorted(params["epochs"])])
            )
        order = np.argsort([i for members in alike.values() for i, _ in members])
        parts: list[Callable] = [
            self._predictor(rows, network, np.array([weights for _, weights in members]))
            for network, members in alike.items()
        ]
        return Models(lambda X: join([part(X) for part in parts], 0)[order], [OK] * len(settings))

    def _predictor(self, rows: Rows, network: Network, weights: np.ndarray) -> Callable:
        def predict(X: np.ndarray) -> Prediction:
            X, units = rows.scaled(X), rows.units(network)
            step = max(1, 10 * BATCH_CELLS // (max(1, len(X)) * max(units[1:])))
            some = (weights[i : i + step] for i in range(0, len(weights), step))
            with np.errstate(all="ignore"):
                Z = np.concatenate([adam.outputs(w, units, network.activation, X) for w in some])
                if not self.target.has_classes:
                    return Prediction(Z[:, 0] * rows.about_y[1] + rows.about_y[0])
                adam.to_probabilities(Z)
            shares = (np.concatenate([1 - Z, Z], axis=1) if units[-1] == 1 else Z).swapaxes(1, 2)
            seen = rows.about_y
            return of_classes(seen[shares.argmax(axis=2)], shares, seen, len(self.target.classes))

        return predict

    def _rows(self, split: Split) -> Rows:
        def make() -> Rows:
            X, y = self.inputs.encoded(split, "train"), self.y[split.train]
            scaled = self.inputs.scaled(split)
            if self.target.has_classes:
                about_y = np.unique(y)
                Y = y[:, None] == (about_y if len(about_y) > 2 else about_y[-1:])
            else:
                level = y.mean(keepdims=True)
                about_y = np.r_[level, spread(y.var(keepdims=True), level, len(y))]
                Y = (y[:, None] - level) / about_y[1]
            return Rows(scaled(X), Y.astype(float), scaled, about_y)

        return self.inputs.cache.remember(("rows", split.key), make)

    def _runs(self, jobs: Jobs) -> dict[tuple[Hashable, Network], Run]:
        """Return the runs by split and network, training those whose epochs are not cached."""
        wanted: dict[tuple[Split, Network], set[int]] = defaultdict(set)
        for split, settings in jobs:
            for params in settings:
                wanted[split, Network.of(params)].add(params["epochs"])
        runs, alike = {}, defaultdict(list)
        for (split, network), epochs in wanted.items():
            run = self.inputs.cache.get((split.key, network))
            if run is not None and epochs.issubset(run[0].tolist()):
                runs[split.key, network] = run
            else:
                units = self._rows(split).units(network)
                shared = units, network.activation, network.rate, frozenset(epochs)
                alike[shared].append((split, network))
        seed, has_classes = self.inputs.data.seed, self.target.has_classes
        for (units, activation, rate, asked), members in alike.items():
            is_small = np.dot(units[:-1], units[1:]) <= KEPT_WEIGHTS
            kept = sorted(asked | {n for n in EPOCHS if is_small and n < max(asked)})
            for batch in _batches(members, max(units)):
                sets = [(rows.X, rows.Y) for rows in (self._rows(split) for split, _ in batch)]
                lams = np.array([network.lam for _, network in batch])
                with np.errstate(all="ignore"):
                    found = adam.train(sets, lams, units, activation, rate, seed, has_classes, kept)
                for (split, network), weights in zip(batch, found, strict=True):
                    run = np.array(kept), weights.copy()
                    runs[split.key, network] = self.inputs.cache.put((split.key, network), run)
        return runs


def _batches(members: list[tuple[Split, Network]], width: int) -> Iterator[list]:
    """Yield batches of networks with similar numbers of rows, as each is padded to the longest."""
    members = sorted(members, key=lambda member: -len(member[0].train))
    while members:
        longest = len(members[0][0].train)
        most = max(1, BATCH_CELLS // (longest * width))
        padding = np.cumsum([longest - len(split.train) for split, _ in members[:most]]) * width
        size = int((padding <= BATCH_CELLS / 10).sum())
        yield members[:size]
        members = members[size:]
