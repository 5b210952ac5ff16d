"""A multi-layer perceptron."""

from sklearn.compose import TransformedTargetRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler

from bvwidget.core.data.prepared import Data
from bvwidget.core.family import Family, Grid, Params
from bvwidget.core.inputs import Inputs, Steps, layout
from bvwidget.core.knob import Knob, not_negative, whole


class Network(Family):
    label = "neural network"
    is_slow = True

    def knobs(self, data: Data, rows: int) -> list[Knob]:
        lams = (0.0, 1e-5, 1e-4, 0.001, 0.01, 0.1, 1.0, 10.0, 100.0)
        return [
            Knob("width", "width", (1, 2, 4, 8, 16, 32, 64), +1, whole(1, 4_096)),
            Knob(
                "depth",
                "layers",
                (1, 2, 3),
                +1,
                whole(1, 20),
                moves=("fewer layers", "more layers"),
            ),
            Knob("lam", "λ", lams, -1, not_negative, dilution=+1),
        ]

    def steps(self, params: Params, inputs: Inputs) -> Steps:
        # With Adam's defaults, a large network on small data is too undertrained to overfit.
        network = (MLPClassifier if inputs.data.target.has_classes else MLPRegressor)(
            hidden_layer_sizes=(params["width"],) * params["depth"],
            activation="tanh",
            alpha=params["lam"],
            solver="lbfgs",
            max_iter=400,
            tol=1e-3,
            random_state=inputs.data.seed,
        )
        if not inputs.data.target.has_classes:
            network = TransformedTargetRegressor(network, transformer=StandardScaler())
        return [*layout(), *inputs.scaler(), ("model", network)]

    def max_rows(self, data: Data) -> int:
        return 2_000

    def shortlist(self, knobs: dict[str, Knob], inputs: Inputs, rows: int) -> list[Grid]:
        return [{"width": (16,), "depth": (1,), "lam": (10.0, 1.0, 0.1, 0.01)}]
