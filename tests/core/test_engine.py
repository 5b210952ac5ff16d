import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from bvwidget import Evaluator
from bvwidget.core.evaluation.cache import Cache
from bvwidget.core.evaluation.progress import Cancelled, watched
from bvwidget.families.polynomial.logistic import LogisticSolver
from tests.oracle import bands, wave


def test_nothing_is_fitted_twice(monkeypatch):
    fitted, fit = [], LogisticSolver.fit
    monkeypatch.setattr(
        LogisticSolver,
        "fit",
        lambda self, split, many: fitted.extend(many) or fit(self, split, many),
    )
    ev = Evaluator(*bands(), cv=3)
    ev.validation_curve("lam", [1, 2])
    ev.validation_curve("degree", [1, 2], lam=2)
    ev.confusion(lam=2)
    ev.with_options(metric="f1").grid(lam=[2, 1])
    assert len(fitted) == 3 * 3


def test_changing_a_result_changes_no_later_one():
    ev = Evaluator(*wave())
    first = ev.validation_curve("degree")
    before = first.copy()
    first.iloc[:] = 0
    ev.splits[0][0][:] = 0
    assert ev.validation_curve("degree").equals(before)
    np.testing.assert_allclose(ev.grid(lam=3), Evaluator(*wave()).grid(lam=3), rtol=1e-12)


def test_the_cache_keeps_to_its_bytes():
    cache = Cache(100_000)
    for key in range(100):
        cache.put(key, np.zeros(1_000))
    assert 90_000 < cache.bytes <= 100_000
    assert cache.get(0) is None and cache.get(99) is not None


@pytest.mark.parametrize("data", [wave, bands])
def test_thread_limits_are_restored_even_after_cancelling(data):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    def cancel(_):
        assert threads() == {1}
        raise Cancelled

    with threadpool_limits(2, "blas"):
        ev = Evaluator(*data())
        with pytest.raises(Cancelled), watched(cancel):
            ev.best()
        assert threads() == {2}
        assert ev.best() == Evaluator(*data()).best()
        assert threads() == {2}


def test_small_data_keeps_a_small_cache():
    arrays = Evaluator(*bands(200)).problem.engine.arrays
    for key in range(300):
        arrays.put(key, None, size=2**20)
    assert 16 * 2**20 <= arrays.bytes <= 24 * 2**20
