"""A decision tree."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from bvwidget.core.data.prepared import Data
from bvwidget.core.family import Family, Grid, Params
from bvwidget.core.inputs import Inputs, Steps
from bvwidget.core.knob import Knob, whole


class Tree(Family):
    label = "decision tree"

    def knobs(self, data: Data, rows: int) -> list[Knob]:
        depths = range(1, int(np.log2(rows)) + 5)
        return [Knob("depth", "depth", tuple(depths), +1, whole(1, 10_000))]

    def steps(self, params: Params, inputs: Inputs) -> Steps:
        kind = DecisionTreeClassifier if inputs.data.target.has_classes else DecisionTreeRegressor
        return [("model", kind(max_depth=params["depth"], random_state=inputs.data.seed))]

    def shortlist(self, knobs: dict[str, Knob], inputs: Inputs, rows: int) -> list[Grid]:
        return [{"depth": [d for d in knobs["depth"].values if d < 6 or d % 2 == 0]}]
