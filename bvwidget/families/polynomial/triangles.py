"""A split's rows, reduced to the little that least squares needs of them.

If [1, terms, y] = QR, then ‖[1, terms, y]·v‖ = ‖R·v‖ for any v. So R, which is no taller than
it is wide, gives both the fit and its squared error, and its leading columns serve each lower
degree.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from bvwidget.core.progress import checkpoint
from bvwidget.core.splits import Split
from bvwidget.families.polynomial.design import TermSolver

#: Rows are worked on in blocks of about this many numbers, which stay in the processor's cache.
BLOCK_CELLS = 120_000


@dataclass(frozen=True)
class Triangles:
    """R of the training and of the validation rows, for some splits (the first axis)."""

    degree: int
    train: np.ndarray
    validation: np.ndarray
    #: Rows by side and split.
    rows: np.ndarray
    #: The scaler of the numeric columns, by column and split.
    shift: np.ndarray
    scale: np.ndarray
    #: Subtracted from y, by split.
    level: np.ndarray


def groups(solver: TermSolver, splits: Sequence[Split], degree: int) -> Iterator[Sequence[Split]]:
    """Runs of splits that are small enough to be reduced as one padded array."""
    start, longest, terms = 0, 0, solver.terms(degree) + 1
    for end, split in enumerate(splits):
        longest = max(longest, len(split.train), len(split.validation))
        full = (end - start + 1) * longest * terms > BLOCK_CELLS
        if end > start and (full or not solver.inputs.plain):
            yield splits[start:end]
            start, longest = end, max(len(split.train), len(split.validation))
    yield splits[start:]


def reduce(solver: TermSolver, splits: Sequence[Split], degree: int) -> Triangles:
    if len(splits) == 1:
        return _reduce_in_blocks(solver, splits[0], degree)
    train, real = _padded([split.train for split in splits])
    validation, real_validation = _padded([split.validation for split in splits])
    rows = np.array([real.sum(axis=1), real_validation.sum(axis=1)])
    X = np.ascontiguousarray(solver.inputs.take(train).transpose(2, 0, 1))
    mean = (X * real).sum(axis=2) / rows[0]
    variance = ((X - mean[..., None]) ** 2 * real).sum(axis=2) / rows[0]
    shift, scale = solver.scaler(mean, variance, rows[0])
    level = solver.target.values[train[:, 0]]

    def triangle(X: np.ndarray, index: np.ndarray, real: np.ndarray) -> np.ndarray:
        design = solver.design(X, shift, scale, degree, spare=1)
        design[-1] = solver.target.values[index] - level[:, None]
        design *= real
        return design.transpose(1, 2, 0)

    X_validation = solver.inputs.take(validation).transpose(2, 0, 1)
    held_out = triangle(X_validation, validation, real_validation)
    if held_out.shape[1] > 4 * held_out.shape[2]:  # else the rows themselves are as good
        held_out = np.linalg.qr(held_out, mode="r")
    R = np.linalg.qr(triangle(X, train, real), mode="r")
    return Triangles(degree, R, held_out, rows, shift, scale, level)


def _padded(sets: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Row sets as one rectangle, and which of its entries are real. Padding repeats a real row."""
    sizes = np.array([len(rows) for rows in sets])
    real = np.arange(sizes.max()) < sizes[:, None]
    index = np.repeat([rows[:1] for rows in sets], sizes.max(), axis=1)
    index[real] = np.concatenate(sets)
    return index, real


def _reduce_in_blocks(solver: TermSolver, split: Split, degree: int) -> Triangles:
    terms = solver.terms(degree) + 1
    step = max(BLOCK_CELLS // terms, 8 * terms)
    level = solver.target.values[split.train[:1]]

    def blocks(side: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        rows = getattr(split, side)
        for start in range(0, len(rows), step):
            checkpoint()
            part = slice(start, start + step) if len(rows) > step else slice(None)
            yield solver.inputs.encoded(split, side, part).T, rows[part]

    mean, variance = _moments(X[: solver.numbers] for X, _ in blocks("train"))
    shift, scale = solver.scaler(mean, variance, len(split.train))

    def triangle(side: str) -> np.ndarray:
        R = None
        for X, rows in blocks(side):
            design = solver.design(X, shift, scale, degree, spare=1)
            design[-1] = solver.target.values[rows] - level
            R = _qr(design if R is None else np.hstack([R.T, design]))
        assert R is not None
        return R[None]

    rows = np.array([[len(split.train)], [len(split.validation)]])
    sides = triangle("train"), triangle("validation")
    return Triangles(degree, *sides, rows, shift[:, None], scale[:, None], level)


def _moments(blocks: Iterator[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of each column, from those of its blocks."""
    parts = [(X.shape[1], X.mean(axis=1), X.var(axis=1)) for X in map(np.ascontiguousarray, blocks)]
    sizes, means, variances = (np.array(part) for part in zip(*parts, strict=True))
    mean = sizes @ means / sizes.sum()
    return mean, sizes @ (variances + (means - mean) ** 2) / sizes.sum()


def _qr(design: np.ndarray) -> np.ndarray:
    """R of a design. LAPACK's recursive QR is several times faster on tall blocks."""
    side = min(design.shape)
    packed = lapack.dgeqrt(min(side, 32), design.T, overwrite_a=True)[0]
    return np.triu(packed[:side])
