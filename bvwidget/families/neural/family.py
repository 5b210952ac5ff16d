"""The network's knobs, and its model in scikit-learn's terms."""

from typing import Any

from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler

from bvwidget.core.data.prepared import Data
from bvwidget.core.errors import unknown
from bvwidget.core.model.family import Family, Grid, Params
from bvwidget.core.model.inputs import Inputs, Steps, layout
from bvwidget.core.model.knob import Knob, not_negative, positive, whole
from bvwidget.core.model.solver import Solver
from bvwidget.families.neural.adam import ACTIVATIONS
from bvwidget.families.neural.solver import EPOCHS, FEW_ROWS, USUAL, NetworkSolver


def _activation(name: str, value: Any) -> str:
    if not isinstance(value, str) or value not in ACTIVATIONS:
        raise unknown(name, value, ACTIVATIONS)
    return value


_OTHERS = {
    "activation": Knob("activation", "activation", tuple(ACTIVATIONS), 0, _activation, "tanh"),
    "learning_rate": Knob(
        "learning_rate",
        "learning rate",
        (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1),
        +1,
        positive,
        USUAL["learning_rate"],
    ),
}


class Network(Family):
    label = "neural network"
    is_slow = True

    def knobs(self, data: Data, rows: int) -> list[Knob]:
        few = rows <= FEW_ROWS
        epochs = tuple(n for n in EPOCHS if few or n <= 300)
        widths = (1, 2, 4, 8, 16, 32, 64) if few else (1, 2, 4, 8, 16, 32)
        lams = (
            (0.0, 1e-4, 0.001, 0.01, 0.1, 1.0, 10.0) if few else (0.0, 0.01, 0.1, 1.0, 10.0, 100.0)
        )
        return [
            Knob(
                "epochs",
                "epochs",
                epochs,
                +1,
                whole(1, 100_000),
                start=300 if few else 200,
                moves=("stop earlier", "train longer"),
                is_nested=True,
                is_time=True,
            ),
            Knob("width", "width", widths, +1, whole(1, 4_096), start=8),
            Knob(
                "depth",
                "layers",
                (1, 2, 3),
                +1,
                whole(1, 20),
                start=1,
                moves=("fewer layers", "more layers"),
            ),
            Knob("lam", "λ", lams, -1, not_negative, 0.001 if few else 0.1, dilution=+1),
        ]

    def other_knob(self, name: str) -> Knob | None:
        return _OTHERS.get(name)

    def other_names(self) -> list[str]:
        return list(_OTHERS)

    def steps(self, params: Params, inputs: Inputs) -> Steps:
        params = {**USUAL, **params}
        network = (MLPClassifier if inputs.data.target.has_classes else MLPRegressor)(
            hidden_layer_sizes=(params["width"],) * params["depth"],
            activation=params["activation"],
            alpha=params["lam"],
            batch_size=len(inputs.data.target.values),  # so every epoch is one step on all rows
            learning_rate_init=params["learning_rate"],
            max_iter=params["epochs"],
            shuffle=False,
            n_iter_no_change=params["epochs"],  # only the epochs end it
            random_state=inputs.data.seed,
        )
        if not inputs.data.target.has_classes:
            network = TransformedTargetRegressor(network, transformer=StandardScaler())
        return [*layout(), *inputs.scaler(), ("model", network)]

    def solver(self, inputs: Inputs) -> Solver:
        return NetworkSolver(self, inputs)

    def max_rows(self, data: Data) -> int:
        return 2_000

    def shortlist(self, knobs: dict[str, Knob], inputs: Inputs, rows: int) -> list[Grid]:
        epochs = 20, 50, 100, 200, 300, 500
        return [{"width": (16,), "depth": (1,), "lam": (10.0, 1.0, 0.1, 0.01), "epochs": epochs}]

    def quick_shortlist(self, knobs: dict[str, Knob], inputs: Inputs, rows: int) -> list[Grid]:
        return [{"width": (16,), "depth": (1,), "lam": (1.0, 0.1), "epochs": (50, 100, 200, 300)}]

    def notes(self, params: Params, inputs: Inputs) -> list[str]:
        if len(inputs.data.target.rows) <= 2 * FEW_ROWS:
            return []
        return ["To answer sooner, width stops at 32 and epochs at 300. knobs= can go further."]
