"""The chosen columns, as the steps of a model receive them.

First come the numbers, which a model may scale or expand. The rest are taken as they are: the
missing-value indicators, one-hot categories, and the scores of text and of many categories.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, OrdinalEncoder, StandardScaler

from bvwidget.core import limits
from bvwidget.core.data import sentinels
from bvwidget.core.data.cleaning import clean
from bvwidget.core.data.encoding import Encoding, Order, median
from bvwidget.core.data.prepared import Data
from bvwidget.core.data.scores import Scorer, count_scores, is_scored, scoring_step
from bvwidget.core.data.table import Features
from bvwidget.core.errors import foreign_code
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.formatting import listing
from bvwidget.core.splitting.splits import Split
from bvwidget.core.steps import AnyNames

Steps = list[tuple[str, Any]]


def layout() -> Steps:
    """Return a step that makes X C-contiguous, as some fits amplify layout-dependent rounding."""
    return [("layout", FunctionTransformer(np.ascontiguousarray))]


def table_step(X: Any, function: Callable, arguments: dict[str, Any]) -> Any:
    """Return a transformer that calls `function`, and accepts X's types of column name."""
    mixed = len({type(name) is str for name in getattr(X, "columns", ())}) > 1
    return (AnyNames if mixed else FunctionTransformer)(function, kw_args=arguments)


class Inputs:
    """Preprocessing: `steps` for the raw X, and faster equivalents on the table's matrix."""

    #: Whether the model gets rows of X as it was given.
    is_raw = False
    #: Whether the model handles categories natively, and so gets ordinal codes, not one-hot
    #: columns.
    is_ordinal = False

    def __init__(
        self, data: Data, features: Features, cache: Cache, fill: bool = True, order: Order = "C"
    ) -> None:
        table = data.table
        self.data, self.table, self.features, self.cache = data, table, features, cache
        self.numbers = table.numbers(features)
        self.categories = [c for c in map(table.column, features) if not c.is_number]
        #: Each categorical or text column is either one-hot encoded or scored (target-encoded).
        self.one_hot = [column for column in self.categories if not is_scored(column)]
        self.scored = [column for column in self.categories if is_scored(column)]
        self._columns = [*self.numbers, *self.one_hot, *self.scored]
        self._positions = [table.positions[column.name] for column in self._columns]
        self._all = self._positions == list(range(len(table.columns)))
        #: Whether any row, test rows included, has a missing value to impute.
        self._fills = fill and bool(table.any_missing[self._positions].any())
        #: Whether `steps` include an imputer: new rows can have missing values though the table has
        #: none.
        self._imputes = fill
        self.filled = [column for column in self.numbers if column.has_missing and fill]
        #: Whether the training and validation rows reach the model's own steps as they are.
        self.plain = not (self.categories or self.filled)
        #: The layout of rows that need encoding. By column, "F", is quicker to work on.
        self._order: Order = "C" if self.plain else order
        #: Whether the model can predict synthetic numeric rows, such as a grid.
        self.continuous = not self.categories
        #: Whether the model can be fitted on a subset of the columns.
        self.separable = True
        self._one_hot_width = sum(1 if self.is_ordinal else c.distinct for c in self.one_hot)
        #: The most columns that the model can receive.
        self.width = len(self.numbers) + len(self.filled) + self._one_hot_width
        self.width += len(self.scored) * count_scores(data)

    def check(self) -> None:
        """Refuse more one-hot columns than a fit has the memory for."""
        one_hot = 0 if self.plain else self._one_hot_width
        if one_hot * len(self.data.target.rows) > limits.ONE_HOT_CELLS:
            limits.require(
                one_hot,
                limits.ONE_HOT_COLUMNS,
                f"one-hot columns, from {len(self.one_hot):,} columns of categories,",
                "Pass fewer columns or rows, or as model a pipeline with an encoder of its own.",
            )

    def steps(self) -> Steps:
        columns = {c.name: c.reading.how for c in self._columns}
        steps = [("clean", table_step(self.table.given.X, clean, {"columns": columns}))]
        fill = SimpleImputer(
            strategy="median", add_indicator=bool(self.filled), keep_empty_features=True
        )
        if not self.categories:
            return [*steps, ("fill", fill)] if self._imputes else steps
        count, end = len(self.numbers), len(self.numbers) + len(self.one_hot)
        parts: list[tuple[str, Any, Any]] = []
        if self.numbers:
            parts.append(("numbers", fill if self._imputes else "passthrough", slice(0, count)))
        if self.one_hot:
            encoder = (
                OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
                if self.is_ordinal
                else OneHotEncoder(handle_unknown="ignore", sparse_output=False)
            )
            parts.append(("categories", encoder, slice(count, end)))
        for i, column in enumerate(self.scored, end):
            parts.append((f"scores_{i}", scoring_step(self.data, column), [i]))
        return [*steps, ("encode", ColumnTransformer(parts))]

    def scaler(self) -> Steps:
        """A step that z-scores the numeric columns, unless the `scaling` option says not to."""
        if self.data.scaling == "none" or not self.numbers:
            return []
        if not (self.categories or self.filled):
            return [("scale", StandardScaler())]
        numbers = ("numbers", StandardScaler(), slice(0, len(self.numbers)))
        return [("scale", ColumnTransformer([numbers], remainder="passthrough"))]

    def scaled(self, split: Split) -> Callable[[np.ndarray], np.ndarray]:
        """Return a function that gives exactly what `scaler` would, fitted to the split."""

        def learn() -> tuple[np.ndarray, np.ndarray]:
            X, count = self.encoded(split, "train"), len(self.numbers)
            mean, unit = np.zeros(X.shape[1]), np.ones(X.shape[1])
            if self.scaler():
                with foreign_code():
                    fitted = StandardScaler().fit(X[:, :count])
                mean[:count], unit[:count] = fitted.mean_, fitted.scale_
            return mean, unit

        mean, unit = self.cache.remember(("scaling", split.key), learn)
        return lambda X: (X - mean) / unit

    def notes(self) -> list[str]:
        in_folds = "learned within each split, for a training row from the other rows only: {}."
        sentences = {
            "Gaps are filled with the median of each split's training rows, and marked in a "
            "column of their own: {}.": self.filled,
            "Categories are one-hot encoded within each split: {}.": ()
            if self.is_ordinal
            else self.one_hot,
            f"Each of many categories becomes the mean target of its rows, {in_folds}": [
                c for c in self.scored if not c.is_text
            ],
            f"Text becomes a score of its words and pairs of words, {in_folds}": [
                c for c in self.scored if c.is_text
            ],
            "A gap is a category of its own in {}.": [
                c for c in self.categories if c.has_missing and not c.is_text
            ],
        }
        return self.reading_notes(self._columns, sentences)

    def reading_notes(self, used: list[Any], sentences: dict[str, Any]) -> list[str]:
        """Return notes on how `used` were parsed, and `sentences` filled with their columns."""
        read = defaultdict(list)
        for column in used:
            read[column.reading.remark].append(column)
        notes = [
            sentence.format(listing([column.name for column in columns], 12))
            for sentence, columns in (read | sentences).items()
            if sentence and columns
        ]
        for c in used:
            if c.reading.odd:
                odd = listing(c.reading.odd, 12)
                notes.append(f"In {c.name!r}, these cells cannot be read and count as gaps: {odd}.")
            if c.sentinels:
                far = sentinels.written(c.sentinels, c.is_date)
                notes.append(f"In {c.name!r}, these lie far off and count as gaps: {far}.")
        return notes

    def take(self, rows: np.ndarray) -> Any:
        """Cleaned rows. `rows` may have any shape; columns are the last axis."""
        values = self.table.values
        if 4 * len(self._positions) < values.shape[1]:  # else whole rows are quicker to fetch
            return values[rows[..., None], self._positions]
        X = values.take(rows, axis=0)
        if self._order == "F":
            return X.T[self._positions].T
        return X if self._all else X.take(self._positions, axis=-1)

    def place(self, name: Hashable) -> Any:
        """Return a feature's column index, or key, in what `take` returns."""
        return self._positions.index(self.table.positions[name])

    def rows_or(self, points: np.ndarray) -> Any:
        """Return the cleaned rows at `points` if it is 1-D, and else `points`, which are rows."""
        return self.take(points) if points.ndim == 1 else points

    def encoding(self, split: Split) -> Encoding:
        """Return the imputer and encoders, fitted to the split's training rows."""

        def learn() -> Encoding:
            self.check()
            fill, has_missing = np.full(len(self.numbers), np.nan), [False] * len(self.numbers)
            counts = []
            for i, column in enumerate((*self.numbers, *self.one_hot)):
                position = self._positions[i]
                if column.levels is not None:
                    codes = self.table.values[split.train, position].astype(np.intp)
                    counts.append(np.bincount(codes, minlength=len(column.levels)))
                elif self._fills and self.table.any_missing[position]:
                    values = self.table.values[split.train, position]
                    fill[i], has_missing[i] = median(values), np.isnan(values).any()
            scores = [self._scorer(split).by_level(column) for column in self.scored]
            return Encoding.of(fill, has_missing, counts, scores, self.is_ordinal)

        return self.cache.remember(("encoding", split.key), learn)

    def encode(self, split: Split, X: Any) -> Any:
        """Encode cleaned rows for prediction, as the pipeline's `transform` would."""
        if self.plain and not (self._fills and np.isnan(X).any()):  # test rows can have NaN
            return X
        return self.encoding(split)(X, order=self._order)

    def encoded(self, split: Split, side: str) -> Any:
        """The model's input for the split's "train" or "validation" rows.

        Training rows are for fitting, as `fit_transform` gives them: their scores are out of fold.
        """
        X = self.take(getattr(split, side))
        if side == "train" and self.scored and not self.plain:
            return self.encoding(split)(X, self.out_of_fold(split), self._order)
        return self.encode(split, X)

    def out_of_fold(self, split: Split) -> list[np.ndarray]:
        """Return each scored column's scores of the split's training rows, for fitting."""
        return [self._scorer(split).out_of_fold(column) for column in self.scored]

    def _scorer(self, split: Split) -> Scorer:
        return Scorer(self.data, self.cache, split.train, split.is_resample)
