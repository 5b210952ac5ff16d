"""A knob: one setting of a model, with the values to sweep."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import joblib
import numpy as np

from bvwidget.core.words import plain

Check = Callable[[str, Any], Any]


def anything(name: str, value: Any) -> Any:
    """The check of a value that only the model can judge."""
    return plain(value)


@dataclass(frozen=True)
class Knob:
    """`flexibility` is +1 if later values fit more closely, −1 if less, 0 if neither."""

    name: str
    label: str
    values: tuple[Any, ...]
    default: Any
    flexibility: int = 0
    check: Check = anything

    def checked(self, values: Iterable[Any]) -> tuple[Any, ...]:
        """Valid values to sweep, in the order given."""
        if isinstance(values, str) or not np.iterable(values):
            raise ValueError(f"The values of {self.name} must be a list; got {values!r}.")
        checked = tuple(self.check(self.name, value) for value in values)
        if not checked:
            raise ValueError(f"The list of values for {self.name} is empty. Give at least one.")
        return checked

    def over(self, values: Iterable[Any]) -> "Knob":
        """This knob with other values: each once, and numbers in rising order, then None."""
        unique = list({freeze(value): value for value in self.checked(values)}.values())
        if all(is_number(value) or value is None for value in unique):
            unique.sort(key=lambda value: np.inf if value is None else value)
            return replace(self, values=tuple(unique))
        return replace(self, values=tuple(unique), flexibility=0)

    def including(self, value: Any) -> "Knob":
        """This knob, with a place for a value that may be off its grid."""
        known = freeze(value) in map(freeze, self.values)
        return self if known else self.over([*self.values, value])

    def position(self, value: Any) -> int:
        return [freeze(known) for known in self.values].index(freeze(value))


def freeze(value: Any) -> Hashable:
    """A cache key. It holds the type, because 1 and 1.0 are different settings to a forest."""
    if value is None or isinstance(value, int | float | str):
        return type(value).__name__, value
    return joblib.hash(value)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | Real) and not isinstance(value, bool)


def whole(low: int, high: float = np.inf) -> Check:
    """The check of a whole number in a range."""

    def check(name: str, value: Any) -> int:
        if is_number(value) and low <= value <= high and value % 1 == 0:
            return int(value)
        span = f"of {low:,} or more" if high == np.inf else f"from {low:,} to {high:,}"
        raise ValueError(f"{name} must be a whole number {span}; got {plain(value)!r}.")

    return check


def not_negative(name: str, value: Any) -> float:
    if is_number(value) and 0 <= value < np.inf:
        return float(value)
    raise ValueError(f"{name} must be a finite number, 0 or more; got {plain(value)!r}.")


def round_steps(top: float, steps: int) -> tuple[float, ...]:
    """Values of the series 1, 2, 5, 10, 20, … that end at the first power of ten from `top`."""
    last = 3 * int(np.ceil(np.log10(top)))
    return tuple(float(f"{(1, 2, 5)[i % 3]}e{i // 3}") for i in range(last - steps + 1, last + 1))
