"""How often the advice is right, on problems whose truth is known.

python -m benchmarks.advice [--count N] [--seed N]             benchmarks/known_truth.py
python -m benchmarks.advice --others [--count N] [--seed N]    benchmarks/worlds.py
"""

import argparse
import time
import warnings

import numpy as np
import pandas as pd
from scipy.special import logit
from threadpoolctl import threadpool_limits

from benchmarks import known_truth, worlds
from benchmarks.common import machine, table
from bvwidget import Evaluator

METHODS = "diagnose", "remedies", "forecast"


def truth(problem):
    bias, variance = problem.bias / problem.err_n, problem.variance / problem.err_n
    low, high = sorted((bias, variance))
    if bias + variance <= 0.1:
        return "good"
    if high >= max(0.25, 3 * low):
        return "bias" if bias > variance else "variance"
    return "both" if low >= 0.25 and high <= 2 * low else "unclear"


def polynomial_error(problem, ev, params, seed):
    """The median true error over fresh training sets, the same ones for any params."""
    if params.keys() & {"model", "transform"}:
        return other_error(problem, ev, params, seed)
    rng, columns = np.random.default_rng(seed), list(params.get("features", range(problem.world.d)))
    errors, cut = [], logit(params.get("threshold", 0.5)) * (1 if ev.problem.positive else -1)
    for _ in range(7):
        X, y = problem.world.draw(rng, round(0.8 * len(problem.y)))
        fit = known_truth.fit(
            X[:, columns], y, problem.task, params["degree"], max(params["lam"], 1e-9)
        )
        errors.append(problem.world.error(lambda X, fit=fit: fit(X[:, columns]) - cut))
    return np.median(errors)


def other_error(problem, ev, params, seed):
    """The same for any model, by scikit-learn."""
    rng, errors = np.random.default_rng(seed), []
    for _ in range(7):
        X, y = problem.world.draw(rng, round(0.8 * len(problem.y)))
        if params.get("transform") and y.min() <= 0:
            continue
        model = ev.estimator(**params).fit(X, y)
        shift = 0 if problem.task == "regression" else 0.5
        errors.append(problem.world.error(lambda X, m=model, s=shift: m.predict(X) - s))
    return np.median(errors)


def assess(problem, model, params, true_error, is_timed):
    """One row of results, and a row for each remedy. One problem in nine is timed, each method on
    a new Evaluator."""
    metric = "mse" if problem.task == "regression" else "error"
    row, answers = {"truth": truth(problem), "model": model, "rows": len(problem.y)}, {}
    for method in METHODS:
        start = time.process_time()
        if is_timed or not answers:
            options = {"task": problem.task, "model": model, "metric": metric, "n_jobs": 1}
            ev = Evaluator(problem.X, problem.y, **options)
        answers[method] = getattr(ev, method)(**params)
        row[method] = time.process_time() - start if is_timed else np.nan
    ahead = answers["forecast"]
    row |= {
        "verdict": answers["diagnose"].verdict,
        "miss": abs(ahead.error / problem.err_2n - 1),
        "covered": ahead.low <= problem.err_2n <= ahead.high,
    }
    now, remedies = true_error(ev, params), []
    for remedy in answers["remedies"].query("outcome != 'untested'").itertuples():
        if remedy.params is None:
            gain = 1 - problem.err_2n / problem.err_n
        else:
            gain = 1 - true_error(ev, params | remedy.params) / now
        advised = remedy.outcome in ("helps", "probably")
        remedies.append({"model": model, "rows": row["rows"], "advised": advised, "gain": gain})
    return row, remedies


def known_problems(count, seed):
    for i, p in enumerate(known_truth.problems(count, seed)):
        params = {"degree": p.degree, "lam": p.lam}
        yield assess(
            p,
            "polynomial",
            params,
            lambda ev, q, p=p, i=i: polynomial_error(p, ev, q, i),
            i % 9 == 0,
        )


def other_problems(count, seed):
    for i in range(count):
        p = worlds.case(i, seed)

        def true_error(ev, params, p=p, i=i):
            return worlds.true_scores(ev, p.world, params, round(0.8 * len(p.y)), i)[0]

        yield assess(p, p.model, p.params, true_error, i % 9 == 0)


def figures(results, remedies):
    clear = results[results.truth != "unclear"]
    both = clear[clear.truth == "both"]
    swapped = (clear.truth + clear.verdict).isin(["biasvariance", "variancebias"])
    shares = {
        "Right, of clear cases": clear.truth == clear.verdict,
        "Unsure": clear.verdict == "unsure",
        "Bias and variance swapped": swapped,
        '"Both" found': both.verdict == "both",
        "Advised remedies that help": remedies.gain[remedies.advised] > 0,
        "Remedies worth a tenth, found": remedies.advised[remedies.gain >= 0.1],
        "Forecast range covers": results.covered,
    }
    return {
        **{
            name: f"{100 * hits.mean():.1f}% of {len(hits):,}" if len(hits) else "none"
            for name, hits in shares.items()
        },
        "Forecast's median miss": f"{100 * results.miss.median():.1f}%",
        **{f"`{method}`, cold": f"{results[method].mean():.2f} s" for method in METHODS},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--others", action="store_true")
    parser.add_argument("--count", type=int, default=1_000)
    parser.add_argument("--seed", type=int, default=2029)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        run = other_problems if arguments.others else known_problems
        rows, lists = zip(*run(arguments.count, arguments.seed), strict=True)
    results, remedies = pd.DataFrame(rows), pd.DataFrame([r for found in lists for r in found])
    if arguments.others:
        parts = {model: f"model == '{model}'" for model in results.model.unique()}
    else:
        parts = {"30–50 rows": "rows <= 50", "100–1,000 rows": "rows > 50"}
    columns = {"All": figures(results, remedies)}
    columns |= {name: figures(results.query(q), remedies.query(q)) for name, q in parts.items()}
    print(machine(), end="\n\n")
    table(["", *columns], pd.DataFrame(columns).itertuples())
