"""Making a user's estimator give the same numbers each time."""

from typing import Any

from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.preprocessing import TargetEncoder

from bvwidget.families.own.inspection import chain, parts


def give_seed(model: Any, seed: int, has_classes: bool) -> None:
    """Seed whatever has no seed in our clone of it, the splitters among its parameters too."""
    for part in parts(model).values():
        params = part.get_params(deep=False)
        if unseeded := [n for n, v in params.items() if n.endswith("random_state") and v is None]:
            part.set_params(**dict.fromkeys(unseeded, seed))
        elif isinstance(part, TargetEncoder) and _shuffles_unseeded(params):
            stratified = has_classes and params["target_type"] != "continuous"
            part.set_params(cv=(StratifiedKFold if stratified else KFold)(part.cv, shuffle=True))
        cv: Any = getattr(part, "cv", None)
        if getattr(cv, "random_state", 0) is None and getattr(cv, "shuffle", True):
            cv.random_state = seed
    last = chain(model)[-1]
    if vars(last).get("random_state", 0) is None:  # SVR's is no parameter, and is not cloned
        last.random_state = seed


def _shuffles_unseeded(params: dict[str, Any]) -> bool:
    """From scikit-learn 1.9, a TargetEncoder's seed belongs to its splitter."""
    unset = params.get("random_state", "deprecated") == "deprecated"
    return unset and isinstance(params["cv"], int) and params.get("shuffle") is not False
