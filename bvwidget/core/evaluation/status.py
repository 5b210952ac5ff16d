"""How a fit, or a point of a curve, turned out."""

from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from bvwidget.core.errors import reason


class Fitting(Enum):
    """Whether to run the fits that are not cached yet."""

    NONE = auto()
    ALL = auto()


class Code(IntEnum):
    """The outcome of a fit. A point that averages several fits gets the highest of their codes."""

    OK = 0
    UNDEFINED = 1
    NOT_CONVERGED = 2
    SEPARABLE = 3
    FAILED = 4
    PENDING = 5


_MESSAGES = {
    Code.OK: "",
    Code.UNDEFINED: "The metric is undefined on some splits, which are left out.",
    Code.NOT_CONVERGED: "The fit did not converge.",
    Code.SEPARABLE: "At λ = 0 some or all rows are separable, so the widest margin is taken.",
    Code.FAILED: "The fit failed: ",
    Code.PENDING: "Still to come.",
}


@dataclass(frozen=True)
class Status:
    code: Code
    detail: str = ""
    #: Whether a retry would give the same result, so that it can be cached.
    is_lasting: bool = True

    @classmethod
    def of_failure(cls, error: Exception) -> Status:
        may_pass = isinstance(error.__cause__ or error, MemoryError | OSError)
        return cls(Code.FAILED, reason(error), not may_pass)

    @property
    def is_ok(self) -> bool:
        return self.code is Code.OK

    @property
    def is_failed(self) -> bool:
        return self.code is Code.FAILED

    @property
    def message(self) -> str:
        return _MESSAGES[self.code] + self.detail


OK, UNDEFINED = Status(Code.OK), Status(Code.UNDEFINED)
NOT_CONVERGED, SEPARABLE = Status(Code.NOT_CONVERGED), Status(Code.SEPARABLE)
PENDING = Status(Code.PENDING, is_lasting=False)
