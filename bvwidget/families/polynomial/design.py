"""The design matrix that the ridge and logistic solvers share."""

import numpy as np

from bvwidget.core.model.inputs import Inputs
from bvwidget.core.model.solver import Recipe, Solver
from bvwidget.families.polynomial.terms import count_terms, expand, spread

#: The default top degree, by the most numeric columns that it is used for.
TOP_DEGREES = {0: 1, 1: 12, 2: 8, 3: 6, 6: 5, 50: 4, 500: 3}
#: Rows are worked on in blocks of about this many numbers, which stay in the processor's cache.
BLOCK_CELLS = 120_000


def top_degree(columns: int) -> int:
    return next((degree for most, degree in TOP_DEGREES.items() if columns <= most), 2)


def block_rows(terms: int) -> int:
    return max(BLOCK_CELLS // terms, 8 * terms)


class TermSolver(Solver):
    """The base of the polynomial solvers. For speed, arrays have columns first and rows last."""

    def __init__(self, family: Recipe, inputs: Inputs) -> None:
        super().__init__(family, inputs)
        self.numbers = len(inputs.numbers)
        #: The place of the first term in the design, after the ones and what is not expanded.
        self.first_term = 1 + inputs.width - self.numbers

    def terms(self, degree: int | None = None) -> int:
        """Return the most columns that the design can have, by default at the top degree."""
        return self.first_term + count_terms(self.numbers, degree or top_degree(self.numbers))

    def scaler(
        self, mean: np.ndarray, variance: np.ndarray, rows: np.ndarray | int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the shift to subtract from the numeric columns, and the scale to multiply by."""
        if self.inputs.data.scaling == "standard":
            return mean, 1 / spread(variance, mean, rows)
        return np.zeros_like(mean), np.ones_like(mean)

    def term_scale(
        self, mean: np.ndarray, variance: np.ndarray, rows: np.ndarray | int
    ) -> np.ndarray:
        """What to multiply the centred terms by."""
        scale = 1 / spread(variance, mean, rows)
        return np.sign(scale) if self.inputs.data.scaling == "none" else scale

    def design(
        self, X: np.ndarray, shift: np.ndarray, scale: np.ndarray, degree: int, spare: int = 0
    ) -> np.ndarray:
        """Return the design: ones, non-numeric inputs, polynomial terms, and `spare` empty columns.

        Where a split has met fewer categories than there are, columns of zeros make up for them.
        """
        categories = max(len(X), self.inputs.width) - self.numbers
        terms = count_terms(self.numbers, degree)
        design = np.empty((1 + categories + terms + spare, *X.shape[1:]))
        design[0] = 1
        design[1 : 1 + len(X) - self.numbers] = X[self.numbers :]
        design[1 + len(X) - self.numbers : 1 + categories] = 0
        Z = np.subtract(X[: self.numbers], shift[..., None], order="C")
        Z *= scale[..., None]
        expand(Z, degree, design[1 + categories :])
        return design
