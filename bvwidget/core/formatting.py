"""Numbers, names and lists as they appear in sentences."""

import re
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

_LARGE = (1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")


def number(value: float, digits: int = 3, suffix_from: float = 1e7) -> str:
    """A number to read: to a few significant digits, and if it is large as 27.8M or 2.78B."""
    if abs(value) >= suffix_from and abs(near := rounded(value, digits)) < 1e15:
        size, suffix = next(large for large in _LARGE if abs(near) >= large[0])
        return f"{near / size:g}{suffix}"
    return digits_of(value, digits)


def rounded(value: float, digits: int = 3) -> float:
    """To so many significant digits."""
    return float(f"{value:.{digits}g}")


def digits_of(value: float, digits: int) -> str:
    """A number that could be typed again, with an exponent only where it is shorter."""
    if np.isnan(value):
        return "undefined"
    if 10**digits <= abs(value) < 1e7:
        return f"{value:,.0f}"
    mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def exact(value: float) -> str:
    """A number that someone chose, with all its digits but those of rounding."""
    return f"{value:.10g}"


def as_given(value: float | np.floating) -> str:
    """One of the user's numbers, with the digits that tell it from any other."""
    return f"{value:.0f}" if value % 1 == 0 and abs(float(value)) < 1e16 else str(value)


def show(value: Any) -> str:
    """A knob's value, whatever its type."""
    if isinstance(value, bool) or not isinstance(value, Real):
        return " ".join(str(value).split())
    return f"{value:,}" if isinstance(value, Integral) else digits_of(float(value), 4)


def count(amount: int, noun: str) -> str:
    """'1 row', '2,000 rows', '3 classes'."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{amount:,} {noun if amount == 1 else plural}"


def abridged(text: str, most: int = 100) -> str:
    """Text without its middle, if a whole document was pasted into a cell."""
    return text if len(text) <= most else f"{text[: most - 11]}…{text[-10:]}"


def listing(items: Iterable[Any], most: int = 8) -> str:
    """Quoted items joined by commas, cut short when there are many."""
    names = [abridged(repr(plain(item))) for item in items]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def plain(value: Any) -> Any:
    """The Python value behind a NumPy scalar."""
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value


def printable(text: str) -> str:
    """Return the text with a space for each character that XML forbids."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)
