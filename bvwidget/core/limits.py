"""The largest inputs that are accepted. Each is checked before anything large is allocated."""

from bvwidget.core.errors import InputError

ROWS = 10_000_000
COLUMNS = 20_000
CELLS = 500_000_000
CLASSES = 200
DEGREE = 50
#: More than SPLITS splits are accepted only if splits × rows is at most SPLIT_ROWS.
SPLITS, SPLIT_ROWS = 100, 30_000_000
#: Training rows × polynomial terms.
TERM_CELLS = 2_000_000_000
#: Numbers that one fit may hold in memory at once: 2 GB.
HELD_CELLS = 250_000_000
#: More than ONE_HOT_COLUMNS one-hot columns are accepted only if rows × columns is at most
#: ONE_HOT_CELLS.
ONE_HOT_COLUMNS, ONE_HOT_CELLS = 5_000, 50_000_000


def require(amount: int, limit: int, what: str, way_out: str) -> None:
    """Refuse an amount past its limit."""
    if amount > limit:
        raise InputError(f"{amount:,} {what} is past the limit of {limit:,}. {way_out}")
