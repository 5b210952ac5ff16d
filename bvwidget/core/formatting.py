"""Numbers, names and lists as they appear in sentences."""

import re
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

_LARGE = (1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")


def number(value: float, digits: int = 3, suffix_from: float = 1e7) -> str:
    """Format a number to a few significant digits, and a large one as 27.8M or 2.78B."""
    if abs(value) >= suffix_from and abs(near := rounded(value, digits)) < 1e15:
        size, suffix = next(large for large in _LARGE if abs(near) >= large[0])
        return f"{near / size:g}{suffix}"
    return digits_of(value, digits)


def rounded(value: float, digits: int = 3) -> float:
    """Round to `digits` significant digits."""
    return float(f"{value:.{digits}g}")


def digits_of(value: float, digits: int) -> str:
    """Format a number to `digits` significant digits, without a suffix such as M."""
    if np.isnan(value):
        return "undefined"
    if 10**digits <= abs(value) < 1e7:
        return f"{value:,.0f}"
    mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def exact(value: float) -> str:
    """Format a setting to ten significant digits, which hides floating-point noise."""
    return f"{value:.10g}"


def as_given(value: float | np.floating) -> str:
    """Format a value from the user's data with all the digits needed to identify it."""
    return f"{value:.0f}" if value % 1 == 0 and abs(float(value)) < 1e16 else str(value)


def show(value: Any) -> str:
    """Format a knob's value, of any type."""
    if isinstance(value, bool) or not isinstance(value, Real):
        return " ".join(str(value).split())
    return f"{value:,}" if isinstance(value, Integral) else digits_of(float(value), 4)


def count(amount: int, noun: str) -> str:
    """Format an amount with its noun: '1 row', '2,000 rows', '3 classes'."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{amount:,} {noun if amount == 1 else plural}"


def abridged(text: str, most: int = 100) -> str:
    """Shorten text to `most` characters by replacing its middle with an ellipsis."""
    return text if len(text) <= most else f"{text[: most - 11]}…{text[-10:]}"


def listing(items: Iterable[Any], most: int = 8) -> str:
    """Quoted items joined by commas, cut short when there are many."""
    names = [abridged(repr(plain(item))) for item in items]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def plain(value: Any) -> Any:
    """Convert a NumPy scalar to a Python one, and return anything else unchanged."""
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value


def printable(text: str) -> str:
    """Return the text with a space for each character that XML forbids."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)
