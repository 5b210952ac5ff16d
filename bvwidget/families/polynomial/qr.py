"""A split's rows, reduced to the little that least squares needs of them.

If [1, terms, y] = QR, then ‖[1, terms, y]·v‖ = ‖R·v‖ for any v. So R, which is no taller than
it is wide, gives both the fit and its squared error, and its leading columns serve each lower
degree.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import lapack

from bvwidget.core.evaluation.progress import checkpoint
from bvwidget.core.model.inputs import Inputs
from bvwidget.core.splitting.splits import Split
from bvwidget.families.polynomial.design import TermSolver, block_rows

type Blocks = Iterator[tuple[np.ndarray, list[np.ndarray]]]


@dataclass(frozen=True)
class QRFactors:
    """R of the training and of the validation rows, for some splits (the first axis)."""

    degree: int
    train: np.ndarray
    validation: np.ndarray
    #: Rows by side and split.
    rows: np.ndarray
    #: The scaler of the numeric columns, by column and split.
    shift: np.ndarray
    scale: np.ndarray
    #: The offset subtracted from y, by split.
    level: np.ndarray
    #: Training rows are fitted with out-of-fold scores. This is their R with the scores that they
    #: are predicted from, where those differ. It is not triangular.
    rescored: np.ndarray | None = None

    @property
    def predicted_train(self) -> np.ndarray:
        return self.train if self.rescored is None else self.rescored


def reduce_together(solver: TermSolver, splits: Sequence[Split], degree: int) -> QRFactors:
    """Return the QR factors of small splits, computed at once in one padded array."""
    train, real = _padded([split.train for split in splits])
    validation, real_validation = _padded([split.validation for split in splits])
    rows = np.array([real.sum(axis=1), real_validation.sum(axis=1)])
    X = np.ascontiguousarray(_encoded(solver.inputs, splits, train))
    mean = (X[: solver.numbers] * real).sum(axis=2) / rows[0]
    variance = ((X[: solver.numbers] - mean[..., None]) ** 2 * real).sum(axis=2) / rows[0]
    shift, scale = solver.scaler(mean, variance, rows[0])
    level = solver.target.values[train[:, 0]]

    def designs(X: np.ndarray, index: np.ndarray, real: np.ndarray) -> np.ndarray:
        design = solver.design(X, shift, scale, degree, spare=1)
        design[-1] = solver.target.values[index] - level[:, None]
        design *= real
        return design.transpose(1, 2, 0)

    held_out = designs(_encoded(solver.inputs, splits, validation), validation, real_validation)
    if held_out.shape[1] > 4 * held_out.shape[2]:  # else the rows themselves are as good
        held_out = _r(held_out)
    R = _r(designs(X, train, real))
    return QRFactors(degree, R, held_out, rows, shift, scale, level)


def _encoded(inputs: Inputs, splits: Sequence[Split], index: np.ndarray) -> np.ndarray:
    """Return the encoded rows at `index`, with shape (columns, splits, rows)."""
    X = inputs.take(index)
    if not inputs.plain:
        cleaned, X = X, np.zeros((*index.shape, inputs.width))
        for place, split, rows in zip(X, splits, cleaned, strict=True):
            encoded = inputs.encode(split, rows)
            place[:, : encoded.shape[1]] = encoded
    return X.transpose(2, 0, 1)


def _r(designs: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.qr(designs, mode="r"))


def _padded(sets: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Return the row sets padded to one length with a real row, and a mask of the non-padding."""
    sizes = np.array([len(rows) for rows in sets])
    real = np.arange(sizes.max()) < sizes[:, None]
    index = np.repeat([rows[:1] for rows in sets], sizes.max(), axis=1)
    index[real] = np.concatenate(sets)
    return index, real


def reduce_alone(solver: TermSolver, split: Split, degree: int) -> QRFactors:
    """Return the QR factors of one split, computed a block of rows at a time."""
    inputs, level = solver.inputs, solver.target.values[split.train[:1]]
    encode = partial(inputs.encode, split)
    read = partial(blocks, solver, encode=encode, level=level, terms=solver.terms(degree))
    filled = read(split.train, encode=encode if inputs.filled else np.asarray)
    mean, variance = _moments(X[: solver.numbers] for X, _ in filled)
    shift, scale = solver.scaler(mean, variance, len(split.train))
    # Out-of-fold scores follow y as further columns, so that one pass serves both kinds of score.
    out_of_fold = [scores[:, 0] for scores in inputs.out_of_fold(split)]
    train = r_factor(solver, read(split.train, extra=out_of_fold), shift, scale, degree)
    validation = r_factor(solver, read(split.validation), shift, scale, degree)[None]
    rescored = None
    if count := len(out_of_fold):
        end = 1 + inputs.encoding(split).width - solver.numbers
        rescored, fitted = train[None, :, :-count], train[:, :-count].copy()
        fitted[:, end - count : end] = train[:, -count:]
        train = extended(None, fitted)
    rows = np.array([[len(split.train)], [len(split.validation)]])
    scaler = shift[:, None], scale[:, None]
    return QRFactors(degree, train[None], validation, rows, *scaler, level, rescored)


def blocks(
    solver: TermSolver,
    rows: np.ndarray,
    encode: Callable[[np.ndarray], np.ndarray],
    level: float | np.ndarray,
    terms: int,
    extra: Sequence[np.ndarray] = (),
) -> Blocks:
    """Yield blocks of rows as (encoded columns, [y − `level`, *`extra`])."""
    step = block_rows(terms)
    for start in range(0, len(rows), step):
        part = slice(start, start + step)
        last = [solver.target.values[rows[part]] - level, *(column[part] for column in extra)]
        yield encode(solver.inputs.take(rows[part])).T, last


def r_factor(
    solver: TermSolver,
    parts: Blocks,
    shift: np.ndarray,
    scale: np.ndarray,
    degree: int,
    R: np.ndarray | None = None,
) -> np.ndarray:
    """Return the R factor of these blocks' designs, updating `R` if it is given."""
    for X, last in parts:
        checkpoint()
        design = solver.design(X, shift, scale, degree, spare=len(last))
        design[-len(last) :] = last
        R = extended(R, design.T)
    assert R is not None
    return R


def extended(R: np.ndarray | None, rows: np.ndarray) -> np.ndarray:
    """Return the R factor of `R` stacked on `rows`. `rows` is overwritten."""
    columns = rows.shape[1]
    width = min(columns, 16)  # of LAPACK's panels, by measurement
    if R is not None and len(R) == columns:
        return lapack.dtpqrt(0, width, R, rows, overwrite_b=True)[0]
    rows = rows if R is None else np.vstack([R, rows])
    packed = lapack.dgeqrt(min(width, len(rows)), rows, overwrite_a=True)[0]
    return np.triu(packed[:columns])


def _moments(parts: Iterator[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of each column, from those of its blocks."""
    found = [(X.shape[1], X.mean(axis=1), X.var(axis=1)) for X in map(np.ascontiguousarray, parts)]
    sizes, means, variances = (np.array(part) for part in zip(*found, strict=True))
    mean = sizes @ means / sizes.sum()
    return mean, sizes @ (variances + (means - mean) ** 2) / sizes.sum()
