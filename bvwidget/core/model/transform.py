"""The logarithmic transforms of a numeric target."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bvwidget.core.steps import Log1pTarget, LogTarget


class Logarithm(NamedTuple):
    step: type[LogTarget]
    inverse: Callable[[np.ndarray], np.ndarray]
    #: The target must lie above this.
    bound: int


#: By the value of the `transform` param.
LOGS = {"log": Logarithm(LogTarget, np.exp, 0), "log1p": Logarithm(Log1pTarget, np.expm1, -1)}
