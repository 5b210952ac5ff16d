import tracemalloc

import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut

from bvwidget import Evaluator
from tests.oracle import wave


def peak(run):
    tracemalloc.start()
    try:
        run()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("shape", [(10_000_001, 1), (10, 20_001), (1_000_000, 600)])
def test_too_much_data_is_refused_before_any_large_allocation(shape):
    def refused():
        with pytest.raises(ValueError, match="past the limit"):
            Evaluator(np.broadcast_to(1.0, shape), np.broadcast_to(1.0, shape[:1]))

    assert peak(refused) < 1e6


def test_classes_and_terms_have_limits():
    assert (
        len(Evaluator(wave(1_000)[0], np.arange(1_000) % 100, task="classification").confusion())
        == 100
    )
    with pytest.raises(ValueError, match="201 classes"):
        Evaluator(wave(402)[0], [f"kind {i // 2}" for i in range(402)])
    with pytest.raises(ValueError, match="rows × terms"):
        Evaluator(*wave(1_000, 10_000)).grid(degree=[1, 50])


def test_too_many_splits_are_refused_before_they_are_made():
    def refused():
        with pytest.raises(ValueError, match="16,000 splits"):
            Evaluator(*wave(20_000), cv=LeaveOneOut())

    assert peak(refused) < 1e7


def test_ridge_uses_a_million_rows_in_three_times_their_memory():
    X, y = wave(1_000_000, 8)

    def explore():
        ev = Evaluator(X, y)
        assert len(ev.test_rows) + sum(map(len, ev.splits[0])) == len(y)
        ev.validation_curve("degree", [1, 2, 3])
        ev.validation_curve("lam", degree=3)
        ev.learning_curve(degree=2)

    assert peak(explore) < 3 * X.nbytes
