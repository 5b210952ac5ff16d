"""Colours that stay apart for colour-blind readers (Okabe and Ito's)."""

import numpy as np

TRAIN, VALIDATION, MISMATCH = "#0072B2", "#D55E00", "#AA4499"
#: style.css swaps these two for the colours of Jupyter's theme: ipywidgets 7 takes no var(…).
INK, PAPER = "#212121", "#fefefe"
GREY, GHOST, HIGHLIGHT, SPRAY, TRUTH = "#808080", "#A9A9C8", "#F0E442", "#56B4E9", "#009E73"
PROJECTOR_SCALE = 1.5
#: Written in the metadata of our pictures. Only a picture that has it may be overwritten.
CREATOR = "bvwidget report picture"
_CLASSES = (
    *("#009E73", "#AA4499", "#E69F00", "#56B4E9", "#882255"),
    *("#999933", "#332288", "#CC6677", "#44AA99", "#777777"),
)


def class_colours(codes: np.ndarray) -> list[str]:
    return [_CLASSES[code % len(_CLASSES)] for code in codes.tolist()]


def rgb(colour: str) -> np.ndarray:
    return np.frombuffer(bytes.fromhex(colour[1:]), dtype=np.uint8)


def shades(strength: np.ndarray, colour: str) -> np.ndarray:
    """Return opaque RGBA pixels, from near white at a strength of 0 to the colour at 1."""
    mixed = 247 + strength[..., None] * (rgb(colour) - 247.0)
    return np.dstack([mixed, np.full(strength.shape, 255)]).astype(np.uint8)
