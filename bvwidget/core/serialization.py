"""Settings to and from JSON. Reading builds only plain values and scikit-learn's splitters."""

import hashlib
import inspect
import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn import model_selection

from bvwidget.core.data.dataset import Edit
from bvwidget.core.data.finding import Finding
from bvwidget.core.formatting import plain
from bvwidget.core.splitting.splits import Folds

_SPLITTERS = {
    name: getattr(model_selection, name)
    for name in model_selection.__all__
    if name.endswith(("Fold", "Split", "Out")) and name != "PredefinedSplit"
}
_CLASSES = {**_SPLITTERS, "Folds": Folds, "Edit": Edit, "Finding": Finding}


@dataclass(frozen=True)
class Withheld:
    """A placeholder for a value that cannot be saved, such as an estimator or a function."""

    description: str

    def request(self, name: str) -> str:
        """Return the sentence that asks for the setting again."""
        return (
            f"The file was saved with {name}={self.description}, which it cannot hold. "
            f"Pass {name}= again, beside state=."
        )


def encode(value: Any) -> Any:
    """Return a value as JSON data. Other types become an object with one key, the type's name."""
    value = plain(value)
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list | range | np.ndarray):
        return [encode(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": encode(list(value))}
    if isinstance(value, dict):
        return {"dict": [encode(list(item)) for item in value.items()]}
    kind = type(value)
    if _CLASSES.get(kind.__name__) is kind:
        held = {**getattr(value, "cvargs", {}), **vars(value)}
        return {
            kind.__name__: encode({name: held[name] for name in inspect.signature(kind).parameters})
        }
    if isinstance(value, Withheld):
        return {"withheld": value.description}
    described = value.__name__ if inspect.isfunction(value) else kind.__name__
    if hasattr(value, "get_params"):
        described = re.sub(r" at 0x\w+", "", " ".join(repr(value).split()))
    return {"withheld": described}


def digest(model: Any) -> str:
    """Return a hash of all an estimator's parameters, which its repr may abbreviate."""
    params = model.get_params() if hasattr(model, "get_params") else {}
    kinds = {
        n: type(v).__name__ if hasattr(v, "get_params") else encode(v) for n, v in params.items()
    }
    return hashlib.sha256(repr(sorted(kinds.items())).encode()).hexdigest()[:16]


def decode(value: Any) -> Any:
    if isinstance(value, list):
        return [decode(item) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind in _CLASSES:
        return _CLASSES[kind](**decode(content))
    return {"float": float, "tuple": tuple, "dict": dict}[kind](decode(content))


def withheld(value: Any) -> str | None:
    """The description of the first part of an encoded value that was not written, if any."""
    if isinstance(value, dict) and "withheld" in value:
        return str(value["withheld"])
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return next(filter(None, map(withheld, parts)), None)
