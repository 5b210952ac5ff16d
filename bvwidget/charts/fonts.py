"""Fonts for text in any script, as matplotlib's own has no Chinese, Japanese or Korean."""

from contextlib import suppress
from functools import lru_cache

from matplotlib import font_manager

USUAL = "DejaVu Sans"


def families_for(text: str) -> tuple[list[str], bool]:
    """Return the font families that `text` needs, and whether they cover every character."""
    missing = frozenset(map(ord, "".join(text.split()))) - _characters(font_manager.findfont(USUAL))
    others, is_whole = _covering(missing)
    return [USUAL, *others], is_whole


@lru_cache(maxsize=16)
def _covering(missing: frozenset[int]) -> tuple[tuple[str, ...], bool]:
    found = []
    for font in font_manager.fontManager.ttflist if missing else ():
        # matplotlib's last resort has a box for everything.
        if missing and "Last" not in font.name and missing & (known := _characters(font.fname)):
            found.append(font.name)
            missing -= known
    return tuple(found), not missing


@lru_cache(maxsize=4)
def _characters(path: str) -> frozenset[int]:
    with suppress(OSError, RuntimeError):
        return frozenset(font_manager.get_font(path).get_charmap())
    return frozenset()
