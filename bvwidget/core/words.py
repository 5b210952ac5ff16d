"""Numbers, names and lists as they appear in sentences."""

import difflib
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np


def number(value: float, digits: int = 3) -> str:
    """A number to a few significant digits, with an exponent only where it is shorter."""
    if np.isnan(value):
        return "undefined"
    if 10**digits <= abs(value) < 1e7:
        return f"{value:,.0f}"
    mantissa, _, exponent = f"{value:.{digits}g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def show(value: Any) -> str:
    """A knob's value, whatever its type."""
    if isinstance(value, bool) or not isinstance(value, Real):
        return " ".join(str(value).split())
    return f"{value:,}" if isinstance(value, Integral) else number(float(value), 4)


def count(amount: int, noun: str) -> str:
    """'1 row', '2,000 rows', '3 classes'."""
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{amount:,} {noun if amount == 1 else plural}"


def listing(items: Iterable[Any], most: int = 8) -> str:
    """Quoted items joined by commas, cut short when there are many."""
    names = [repr(plain(item)) for item in items]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def plain(value: Any) -> Any:
    """The Python value behind a NumPy scalar."""
    return value.item() if isinstance(value, np.number | np.bool_ | np.str_) else value


def unknown(what: str, name: Any, known: Iterable[Any]) -> ValueError:
    """The error for a name that is not among those known, with the nearest as a hint."""
    choices = {str(choice).lower(): choice for choice in known}
    nearest = difflib.get_close_matches(str(name).lower(), choices, n=1, cutoff=0.5)
    hint = f" Did you mean {choices[nearest[0]]!r}?" if nearest else ""
    return ValueError(f"Unknown {what} {name!r}.{hint} Choose from {listing(known, 16)}.")


def reason(error: BaseException) -> str:
    """An exception as one line."""
    text = " ".join(str(error).split())[:300]
    return text if type(error) is ValueError else f"{type(error).__name__}: {text}"
