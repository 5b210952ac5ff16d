"""The chosen columns, as the steps of a model receive them: numbers, then encoded categories."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from bvwidget.core.cache import Cache
from bvwidget.core.cleaning import clean
from bvwidget.core.roles import MOST_CATEGORIES
from bvwidget.core.splits import Split
from bvwidget.core.steps import AnyNames
from bvwidget.core.table import Features, Table
from bvwidget.core.words import listing

Steps = list[tuple[str, Any]]

#: Besides its categories, a column has room for "missing" and for "all the rare ones".
MOST_ENCODED = MOST_CATEGORIES + 2


class Inputs:
    """`steps` take the raw X. The other methods give the same rows from the table's matrix."""

    def __init__(self, table: Table, features: Features, cache: Cache, fill: bool = True) -> None:
        self.table, self.features, self.cache = table, features, cache
        self.numbers = table.numbers(features)
        self.categories = [c for c in map(table.column, features) if not c.is_number]
        self._positions = [table.positions[c.name] for c in (*self.numbers, *self.categories)]
        self._all = self._positions == list(range(len(table.columns)))
        self._fills = fill and bool(table.gaps[self._positions].any())
        self._filled = [column for column in self.numbers if column.has_gaps and fill]
        #: Whether the training and validation rows reach the model's own steps as they are.
        self.plain = not (self.categories or self._filled)
        #: Whether the model can be asked about made-up numbers.
        self.continuous = not self.categories
        #: Whether it can be given only some of the columns.
        self.separable = True
        #: The most columns that the model can receive.
        self.width = len(self.numbers) + sum(min(c.distinct, MOST_ENCODED) for c in self.categories)

    def steps(self) -> Steps:
        columns = {c.name: c.reading.how for c in (*self.numbers, *self.categories)}
        mixed = len({type(name) is str for name in getattr(self.table.given.X, "columns", ())}) > 1
        steps = [
            (
                "clean",
                (AnyNames if mixed else FunctionTransformer)(clean, kw_args={"columns": columns}),
            )
        ]
        if self.categories:
            return [*steps, ("encode", ColumnTransformer(self._transformers()))]
        return [*steps, ("fill", self._transformers()[0][1])] if self._fills else steps

    def notes(self) -> list[str]:
        many = [c for c in self.categories if c.distinct >= MOST_ENCODED]
        sentences = {
            "Gaps are filled with the median of each split's training rows: {}.": self._filled,
            "Categories are one-hot encoded within each split: {}.": self.categories,
            "A gap is a category of its own in {}.": [c for c in self.categories if c.has_gaps],
            f"All but the {MOST_ENCODED - 1} commonest categories are merged in {{}}.": many,
        }
        read = list(self.table.notes)
        return read + [
            s.format(listing([c.name for c in cs], 12)) for s, cs in sentences.items() if cs
        ]

    def take(self, rows: np.ndarray) -> Any:
        """Cleaned rows. `rows` may have any shape; columns are the last axis."""
        if self._all:
            return self.table.values.take(rows, axis=0)
        return self.table.values[rows[..., None], self._positions]

    def rows_or(self, points: np.ndarray) -> Any:
        """Cleaned rows, from either row positions or made-up rows."""
        return self.take(points) if points.ndim == 1 else points

    def encoder(self, split: Split) -> Callable[[Any], Any]:
        """From cleaned rows to the model's input, as learned on the split's training rows."""

        def learn() -> list[tuple[Any, slice]]:
            X = self.take(split.train)
            return [
                (step if step == "passthrough" else step.fit(X[:, part]), part)
                for _, step, part in self._transformers()
            ]

        def encode(X: np.ndarray) -> np.ndarray:
            if self.plain and not (self._fills and np.isnan(X).any()):  # test rows can have gaps
                return X
            key = "encoder", self.features, split.key
            learned = self.cache.remember(key, learn, 4_000 + 200 * self.width)
            parts = [
                X[:, part] if step == "passthrough" else step.transform(X[:, part])
                for step, part in learned
            ]
            return np.ascontiguousarray(np.hstack(parts))

        return encode

    def encoded(self, split: Split, side: str, part: slice = slice(None)) -> Any:
        """The model's input for a part of the split's "train" or "validation" rows."""

        def compute() -> Any:
            return self.encoder(split)(self.take(getattr(split, side)[part]))

        if self.plain or part != slice(None):
            return compute()
        # A copy, because a user's model may work in place.
        return self.cache.remember((side, "encoded", self.features, split.key), compute).copy()

    def _transformers(self) -> list[tuple[str, Any, slice]]:
        count = len(self.numbers)
        fill = SimpleImputer(strategy="median", keep_empty_features=True)
        one_hot = OneHotEncoder(
            handle_unknown="infrequent_if_exist", max_categories=MOST_ENCODED, sparse_output=False
        )
        numbers = ("numbers", fill if self._fills else "passthrough", slice(0, count))
        categories = ("categories", one_hot, slice(count, len(self.features)))
        return [numbers] * bool(count) + [categories] * bool(self.categories)
