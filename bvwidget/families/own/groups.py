"""Groups for the splitters inside a user's estimator."""

from collections.abc import Generator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn import get_config
from sklearn.utils.metadata_routing import get_routing_for_object

from bvwidget.families.own.adapters import package
from bvwidget.families.own.inspection import parts
from bvwidget.families.own.steps import WithGroups


@contextmanager
def given_groups(model: Any, groups: np.ndarray) -> Generator[dict[str, Any]]:
    """Pass `groups` to the model's inner splitters during a fit. Yield arguments for `fit`.

    Without metadata routing, most wrappers would not pass an argument on to a splitter.
    """
    is_routed = get_config()["enable_metadata_routing"]
    if is_routed and get_routing_for_object(model).consumes("fit", ["groups"]):
        yield {"groups": groups}
        return
    held = [(part, part.cv) for part in parts(model).values() if _splits_by_group(part)]
    for part, cv in held:
        part.cv = WithGroups(cv, groups)
    try:
        yield {}
    finally:
        for part, cv in held:
            part.cv = cv


def _splits_by_group(part: Any) -> bool:
    cv: Any = getattr(part, "cv", None)
    if isinstance(cv, str) or not hasattr(cv, "split"):
        return False
    # scikit-learn's other splitters warn when they are given groups.
    asks = get_routing_for_object(cv).consumes("split", ["groups"])
    return bool(asks) or package(type(cv)) != "sklearn"
