"""The user's own estimator, which stays on offer once another model is on screen."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bvwidget.core.errors import InputError
from bvwidget.core.model.family import Family
from bvwidget.core.serialization import Withheld, digest, encode, withheld


@dataclass(frozen=True, eq=False)
class OwnChoice:
    label: str
    #: The estimator, and the `knobs` option that came with it. Either may be `Withheld`.
    model: Any
    knobs: Any
    #: A hash of the estimator's parameters.
    digest: str
    #: None if a settings file was opened without the estimator.
    family: Family | None = None

    @classmethod
    def of(cls, family: Family, knobs: Any) -> OwnChoice:
        return cls(family.label, family.model, knobs, digest(family.model), family)


def supplied(settings: Mapping[str, Any], own: OwnChoice | None) -> dict[str, Any]:
    """Return the settings, with each `Withheld` placeholder replaced by the user's own object."""
    found = dict(settings)
    for name, value in settings.items():
        if isinstance(value, Withheld):
            matches = [v for v in _known(name, own) if withheld(encode(v)) == value.description]
            if not matches or isinstance(matches[0], Withheld):
                raise InputError(value.request(name))
            found[name] = matches[0]
    if own and own.knobs and "knobs" not in found and found.get("model") is own.model:
        return supplied(found | {"knobs": own.knobs}, own)
    return found


def _known(name: str, own: OwnChoice | None) -> list[Any]:
    if own is None:
        return []
    knobs = own.knobs if isinstance(own.knobs, Mapping) else {}
    return {"model": [own.model], "knobs": [own.knobs]}.get(name) or list(knobs.get(name, ()))
