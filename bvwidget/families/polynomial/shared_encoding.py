"""One encoding of a raw table, from which each split's own follows.

Here every category has a column, a missing value has the z-score 0, and each numeric column has a
missing-value indicator. A split's design is then this one times a matrix T, which drops the
categories and indicators that its training rows lack, and adds (z-score of its median)^d to the dth
power wherever a value is missing. So its R is that of R·T. Cross terms are not linear in this way:
where there are some, the incomplete rows stay apart, and each split adds them itself.
"""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from bvwidget.core.data.encoding import Encoding
from bvwidget.core.splitting.splits import Split
from bvwidget.families.polynomial.design import TermSolver
from bvwidget.families.polynomial.qr import blocks, extended, r_factor
from bvwidget.families.polynomial.terms import cross_degree


class SharedEncoding:
    def __init__(
        self, solver: TermSolver, degree: int, shift: np.ndarray, scale: np.ndarray
    ) -> None:
        self._solver, self._degree, self._shift, self._scale = solver, degree, shift, scale
        inputs = solver.inputs
        has_missing = [column.has_missing for column in inputs.numbers]
        self._common = Encoding.of(shift, has_missing, [column.occurs for column in inputs.one_hot])
        crossed = solver.numbers > 1 and cross_degree(solver.numbers, degree) > 1
        self.keeps_missing_apart = crossed and bool(inputs.filled)

    def shared(self, rows: np.ndarray) -> np.ndarray:
        return rows[~self._has_missing()[rows]] if self.keeps_missing_apart else rows

    def encode(self, X: np.ndarray) -> np.ndarray:
        return X if self._solver.inputs.plain else self._common(X)

    def for_split(self, R: np.ndarray, split: Split, rows: np.ndarray, level: float) -> np.ndarray:
        """Convert R from the shared encoding to the split's own, adding any rows kept apart."""
        solver, inputs = self._solver, self._solver.inputs
        if inputs.plain:
            return R
        R = extended(None, R @ self._change(inputs.encoding(split)))
        rows = rows[self._has_missing()[rows]] if self.keeps_missing_apart else rows[:0]
        parts = blocks(solver, rows, partial(inputs.encode, split), level, R.shape[1])
        return r_factor(solver, parts, self._shift, self._scale, self._degree, R)

    def _has_missing(self) -> np.ndarray:
        table, filled = self._solver.inputs.table, self._solver.inputs.filled

        def find() -> np.ndarray:
            return np.any([np.isnan(table.values[:, table.positions[c.name]]) for c in filled], 0)

        return self._solver.inputs.cache.remember("missing", find)

    def _change(self, own: Encoding) -> csr_array:
        """Return the matrix T. In both designs, the ones take the place of the numeric columns."""
        numbers, common, first_term = self._solver.numbers, self._common, self._solver.first_term
        columns, marked = self._solver.terms(self._degree) + 1, common.marked
        known, terms = (common.slots >= 0) & (own.slots >= 0), np.arange(first_term, columns)
        entries: list[tuple] = [
            ([0], [0], 1.0),
            (1 + np.searchsorted(marked, own.marked), 1 + np.arange(len(own.marked)), 1.0),
            (1 + common.slots[known] - numbers, 1 + own.slots[known] - numbers, 1.0),
            (terms, terms, 1.0),
        ]
        z, marks = ((own.fill - self._shift) * self._scale)[marked], 1 + np.arange(len(marked))
        for d in range(0 if self.keeps_missing_apart else self._degree):
            entries.append((marks, first_term + d * numbers + marked, z ** (d + 1)))
        source, to, value = np.hstack([np.broadcast_arrays(*entry) for entry in entries])
        return csr_array((value, (source.astype(int), to.astype(int))), shape=(columns, columns))
