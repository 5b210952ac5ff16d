import numpy as np
import pandas as pd
import polars as pl
import pytest

from bvwidget import Evaluator
from bvwidget.families import FAMILIES
from tests.oracle import expected, got, take
from tests.tables import houses

TABLE = houses()
PRICES, DEAR = TABLE.price.tolist(), (TABLE.price > TABLE.price.median()).tolist()
WORDS = ["Yes" if dear else "No" for dear in DEAR]
SPELLED = [[word, word.upper(), f" {word}"][max(i % 6 - 3, 0)] for i, word in enumerate(WORDS)]
#: Raw cells, and what they mean. The first three rows of each are left out.
TARGETS = {
    "numbers": ([None] * 3 + PRICES[3:], PRICES),
    "total": ([sum(PRICES[3:]), None, None, *PRICES[3:]], PRICES),
    "dollars": ([f"${sum(PRICES[3:]):,.1f}", "?", "", *(f"${p}" for p in PRICES[3:])], PRICES),
    "commas": (["?"] * 3 + [str(price).replace(".", ",") for price in PRICES[3:]], PRICES),
    "spellings": (["Total:", None, "n/a", *SPELLED[3:]], WORDS),
    "booleans": ([None] * 3 + DEAR[3:], DEAR),
    "ones": ([None] * 3 + [int(dear) for dear in DEAR[3:]], [float(dear) for dear in DEAR]),
    "codes": ([None] * 3 + ["NA", "EU", "AS"] * 29, ["NA", "EU", "AS"] * 30),
    "fees": (["?"] * 3 + ["$5", "$10", "5"] + ["$5", "$10", "$5"] * 28, ["$5", "$10", "$5"] * 30),
}
FORMS = {
    "pandas": lambda X, y: (X.set_axis(X.index[::-1]), pd.Series(y, index=X.index[::-1])),
    "arrays": lambda X, y: (X.to_numpy(), pd.Series(y).to_numpy()),
    "lists": lambda X, y: (X.to_numpy().tolist(), y),
    "polars": lambda X, y: (pl.from_pandas(X), pl.Series(y)),
}
X = TABLE.drop(columns="price")


def exported(ev):
    defined = {}
    exec(ev.code(), defined)
    return defined


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("kind", TARGETS)
def test_prepare_gives_the_rows_and_values_that_were_scored(kind, form):
    cells, meant = TARGETS[kind]
    raw = FORMS[form](X, cells)
    prepare = exported(Evaluator(*raw))["prepare"]
    for rows, kept in (range(90), range(3, 90)), ([7, 0, 5], [7, 5]), ([8, 9], [8, 9]):
        table, y = prepare(*(take(part, list(rows)) for part in raw))
        assert type(table) is type(raw[0])
        assert [row[0] for row in np.array(table, dtype=object)] == X.area[list(kept)].tolist()
        np.testing.assert_array_equal(y, np.array(meant)[kept], strict=False)
        assert y.dtype.kind == np.array(meant).dtype.kind


@pytest.mark.parametrize("kind", ["dollars", "spellings"])
@pytest.mark.parametrize("model", FAMILIES)
def test_the_code_predicts_from_a_raw_table_as_the_estimator_does(model, kind):
    cells, meant = TARGETS[kind]
    table = X.assign(price=cells)
    ev = Evaluator(table, "price", model=model, cv=2)
    defined = exported(ev)
    ours = ev.estimator().fit(table[3:], meant[3:])
    theirs = defined["model"].fit(*defined["prepare"](table, table.price))
    np.testing.assert_array_equal(theirs.predict(table), ours.predict(table))
    np.testing.assert_allclose(expected(ev, table, np.array(meant), model=theirs), got(ev), 1e-3)


def test_prepare_is_there_only_when_needed():
    for y in PRICES, WORDS, DEAR, pd.Categorical(WORDS):
        assert "prepare" not in Evaluator(X, y).code()
    table, y = exported(Evaluator(X, SPELLED))["prepare"](X, [*SPELLED[:-1], "Maybe"])
    assert table is X and y.tolist() == [*WORDS[:-1], "Maybe"]
