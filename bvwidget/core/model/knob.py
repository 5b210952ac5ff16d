"""A knob: one setting of a model, with the values to sweep."""

import pickle
import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import joblib
import numpy as np

from bvwidget.core.errors import InputError, InvalidValue
from bvwidget.core.formatting import plain

Check = Callable[[str, Any], Any]


def anything(name: str, value: Any) -> Any:
    """Accept any value, leaving its validation to the estimator."""
    return plain(value)


@dataclass(frozen=True)
class Knob:
    """`flexibility` is +1 if later values fit more closely, −1 if less, 0 if neither."""

    name: str
    label: str
    values: tuple[Any, ...]
    flexibility: int = 0
    check: Check = anything
    #: The value of a param that is left out; `...` for the middle of the range.
    start: Any = ...
    #: The values in the order that the user gave them.
    given: tuple[Any, ...] = ()
    #: +1 if twice the rows halve its effect (λ, k), −1 if they double it (C), else 0.
    dilution: int = 0
    #: The names of the remedies that lower and raise it, if not "lower …" and "higher …".
    moves: tuple[str, str] | None = None
    #: Whether one fit at its highest value also gives the fits at all lower ones, as in boosting.
    is_nested: bool = False
    #: Whether it measures training time, such as epochs, so that Play animates the training.
    is_time: bool = False
    #: The exponent p for which its best value grows as rows ** p.
    growth: float = 0
    #: Whether 1 is a count and 1.0 a share, so that they are different settings.
    takes_shares: bool = False

    @property
    def default(self) -> Any:
        return self.values[(len(self.values) - 1) // 2] if self.start is ... else self.start

    def is_ordered(self, value: Any) -> bool:
        """Whether a value is comparable with the knob's others. None counts as unlimited."""
        return is_number(value) or value is None or not any(map(is_number, self.values))

    def diluted(self, value: Any, share: float) -> Any:
        """Return the value that acts here as `value` would on 1 / `share` times the rows."""
        if not self.dilution or not is_number(value):
            return value
        scaled = value * share**self.dilution
        return max(1, round(scaled)) if all(type(v) is int for v in self.values) else scaled

    def shrunk(self, value: int, share: float) -> int:
        """Return the best value for a `share` of the rows, given that `value` is best for all."""
        return max(min(value, 2), round(value * share**self.growth))

    def valid(self, value: Any) -> Any:
        """Return the value as the model takes it, or raise InvalidValue."""
        try:
            return self.check(self.name, value)
        except InputError as error:
            invalid = InvalidValue(str(error))
            invalid.on_screen = re.sub(rf"^{re.escape(self.name)}\b", self.label, str(error))
            raise invalid from None

    def checked(self, values: Iterable[Any]) -> tuple[Any, ...]:
        """Valid values to sweep, in the order given."""
        if isinstance(values, str) or not np.iterable(values):
            raise InputError(f"The values of {self.name} must be a list; got {values!r}.")
        checked = tuple(map(self.valid, values))
        if not checked:
            raise InputError(f"The list of values for {self.name} is empty. Give at least one.")
        return checked

    def over(self, values: Iterable[Any]) -> Knob:
        """Return this knob with other values, deduplicated: sorted numbers, then the rest."""
        given = tuple({freeze(value): value for value in self.checked(values)}.values())
        numbers = sorted(value for value in given if is_number(value))
        rest = [value for value in given if not is_number(value)]
        if numbers:
            rest.sort(key=lambda value: value is not None)
        flexibility = self.flexibility if numbers else 0
        return replace(self, values=(*numbers, *rest), flexibility=flexibility, given=given)

    def including(self, value: Any) -> Knob:
        """Return this knob with `value` added. 10 replaces 10.0, unless `takes_shares`."""
        if freeze(value) in map(freeze, self.values):
            return self
        may_replace = is_number(value) and not self.takes_shares
        kept = [v for v in self.values if not (may_replace and is_number(v) and v == value)]
        return self.over([*kept, value])

    def position(self, value: Any) -> int:
        return [freeze(known) for known in self.values].index(freeze(value))


def freeze(value: Any) -> Hashable:
    """Return a cache key for a value. It has the type, as 1 and 1.0 differ to a forest."""
    if value is None or isinstance(value, int | float | str):
        return type(value).__name__, value
    try:
        return joblib.hash(value)
    except pickle.PicklingError, TypeError, AttributeError:  # it holds a lambda, or a lock
        return _Same(value)


@dataclass(frozen=True)
class _Same:
    """A hashable wrapper that compares by identity, and keeps its object alive."""

    value: Any

    def __hash__(self) -> int:
        return id(self.value)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and other.value is self.value


def is_number(value: Any) -> bool:
    return isinstance(value, int | float | Real) and not isinstance(value, bool)


def whole(low: int, high: float = np.inf) -> Check:
    """Return a validator that accepts whole numbers from `low` to `high`."""

    def check(name: str, value: Any) -> int:
        if is_number(value) and low <= value <= high and value % 1 == 0:
            return int(value)
        span = f"of {low:,} or more" if high == np.inf else f"from {low:,} to {high:,}"
        raise InputError(f"{name} must be a whole number {span}; got {plain(value)!r}.")

    return check


def not_negative(name: str, value: Any) -> float:
    if is_number(value) and 0 <= value < np.inf:
        return float(value)
    raise InputError(f"{name} must be a finite number, 0 or more; got {plain(value)!r}.")


def positive(name: str, value: Any) -> float:
    if is_number(value) and 0 < value < np.inf:
        return float(value)
    raise InputError(f"{name} must be a finite number above 0; got {plain(value)!r}.")


def steps_around(centre: float, each_side: int) -> tuple[float, ...]:
    """Values of the series 1, 3, 10, 30, … on both sides of the one nearest to `centre`."""
    middle = round(2 * np.log10(centre)) if 0 < centre < np.inf else 0
    places = range(middle - each_side, middle + each_side + 1)
    return tuple(float(f"{(1, 3)[i % 2]}e{i // 2}") for i in places)


def counts_up_to(most: int) -> tuple[int, ...]:
    """Whole numbers from 1, evenly spread on a log scale."""
    series = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200)
    return tuple(count for count in series if count <= max(most, 2))


def round_steps(top: float, steps: int) -> tuple[float, ...]:
    """Values of the series 1, 2, 5, 10, 20, … that end at the first power of ten from `top`."""
    last = 3 * int(np.ceil(np.log10(top)))
    return tuple(float(f"{(1, 2, 5)[i % 3]}e{i // 3}") for i in range(last - steps + 1, last + 1))
