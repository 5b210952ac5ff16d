"""Errors that the user can correct, and how they and our own bugs are reported."""

import difflib
import logging
from collections.abc import Generator, Iterable
from contextlib import contextmanager
from typing import Any

from bvwidget.core.formatting import listing

logger = logging.getLogger("bvwidget")
# Without a handler, Python would print the traceback under the teacher's charts.
logger.addHandler(logging.NullHandler())
#: What other libraries call the weights of rows.
WEIGHTS = "sample_weight", "sample_weights", "weight", "weights", "row_weights"


class InputError(ValueError):
    """A fault in the user's data, settings or model. Its message says what to do."""


class UnknownName(InputError):
    """A name that is not among those known, with the nearest as a hint."""

    name: Any


class InvalidValue(InputError):
    """A value that a knob refuses. The message names the argument, and `on_screen` its slider."""

    on_screen: str


def unknown(
    what: str, name: Any, known: Iterable[Any], hints: Iterable[Any] = (), likeness: float = 0.5
) -> UnknownName:
    choices = {str(choice).lower(): choice for choice in (*hints, *known)}
    nearest = difflib.get_close_matches(str(name).lower(), choices, n=1, cutoff=likeness)
    hint = f" Did you mean {choices[nearest[0]]!r}?" if nearest else ""
    if isinstance(name, str) and name == "scoring":
        hint = " scikit-learn's scoring= is called metric= here, and takes the same values."
    if str(name) in WEIGHTS and "column" not in what and "weights" not in choices:
        hint = " Row weights are not supported: every row counts once."
    error = UnknownName(f"Unknown {what} {name!r}.{hint} Choose from {listing(known, 16)}.")
    error.name = name
    return error


def reason(error: BaseException) -> str:
    """Return an exception's message on one line, with its type unless it is a plain ValueError."""
    text = " ".join(str(error).split())[:300]
    speaks_for_itself = type(error) is ValueError or isinstance(error, InputError)
    return text if speaks_for_itself else f"{type(error).__name__}: {text}"


@contextmanager
def foreign_code() -> Generator[None]:
    """Convert exceptions from an estimator or a user's function into InputError."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:
        raise InputError(reason(error)) from error


def explain(error: Exception) -> str:
    """Return the message to show for an error. A bug is also logged, with its traceback."""
    if isinstance(error, InvalidValue):
        error = InputError(error.on_screen)
    if isinstance(error, InputError | MemoryError):
        return reason(error)
    logger.error("Unexpected error", exc_info=error)
    return f"This is a fault in bvwidget, not in your data. {reason(error)}"
