"""Speed and memory of the core beside its peers. Run `python -m benchmarks.engine`."""

import importlib
import time
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import statsmodels.api as sm
from sklearn import linear_model

from benchmarks.timing import best_time, duration, print_table, ratio
from mlr_core import (
    SGD,
    ElasticNet,
    GradientDescent,
    Lasso,
    LinearRegression,
    Matrix,
    Problem,
    Ridge,
    Vector,
    cross_validated_error,
)

SHAPES = [(100, 2), (1000, 5), (10_000, 10), (10**6, 2), (10**6, 20), (200_000, 100), (20_000, 500)]
FAST_PEERS = {
    "scikit-learn-intelex": ("sklearnex.linear_model", "LinearRegression", {}),
    "polars-ds": ("polars_ds.linear_models", "LR", {"has_bias": True}),
}


def generate(rows: int, columns: int, mean: float = 1000) -> tuple[Matrix, Vector]:
    """Features with large means and a correlation of 0.5, and a noisy target."""
    random = np.random.default_rng(0)
    X = (random.normal(size=(rows, columns)) + random.normal(size=(rows, 1))) / np.sqrt(2)
    y = X @ random.normal(size=columns) + random.normal(size=rows)
    return X + mean, y


def settled_time(work: Callable[[], object]) -> float:
    """The best time, after a pause in which the last library's worker threads stop spinning."""
    time.sleep(0.15)
    return best_time(work, repeats=30, budget=0.5)


def fit_time(model: Any, X: Matrix, y: Vector) -> float:
    return settled_time(lambda: model.fit(X, y))


def against(ours: float, theirs: float) -> str:
    return f"{duration(theirs)} ({ratio(theirs / ours)})"


def exact_fits() -> Iterator[list[str]]:
    peers = [linear_model.LinearRegression()]
    for module, name, settings in FAST_PEERS.values():
        try:
            peers.append(getattr(importlib.import_module(module), name)(**settings))
        except ImportError:
            peers.append(None)
    for rows, columns in SHAPES:
        table, y = generate(rows, columns)
        for order, X in (("C", table), ("Fortran", np.asfortranarray(table))):
            ours = fit_time(LinearRegression(), X, y)
            product = settled_time(partial(np.matmul, X.T, X))
            yield [
                f"{rows:,} x {columns}",
                order,
                duration(ours),
                f"{ours / product:.2f}x" if columns >= 20 else "",
                *(against(ours, fit_time(p, X, y)) if p else "not installed" for p in peers),
            ]


def loop_over_rows(X: Matrix, y: Vector, steps: int) -> list[float]:
    """Vectorised gradient descent as the textbooks give it, on features standardised already."""
    slopes, intercept, losses = np.zeros(X.shape[1]), 0.0, []
    for _ in range(steps):
        residuals = X @ slopes + intercept - y
        losses.append(residuals @ residuals / (2 * len(y)))
        slopes -= 0.001 * (residuals @ X) / len(y)
        intercept -= 0.001 * residuals.mean()
    return losses


def other_fits() -> Iterator[list[str]]:
    table, y = generate(10**6, 20, mean=0)
    for order, X in (("C", table), ("Fortran", np.asfortranarray(table))):
        for work, ours, peer, theirs in _other_times(X, y):
            yield [work, order, duration(ours), peer, against(ours, theirs)]


def _other_times(X: Matrix, y: Vector) -> Iterator[tuple[str, float, str, float]]:
    descent = GradientDescent(0.001, 1000)  # too slow a rate to stop early
    assert len(descent.solve(Problem(X, y)).history.loss) == 1001
    ours = settled_time(lambda: descent.solve(Problem(X, y)))
    theirs = 10 * settled_time(lambda: loop_over_rows(X, y, 100))
    yield "1,000 descent steps", ours, "NumPy loop over rows (100 steps, times 10)", theirs

    ridge, lasso = LinearRegression(Ridge()), LinearRegression(Lasso())
    ours = fit_time(ridge, X, y)
    peer = linear_model.RidgeCV(alphas=ridge.path_.alphas * len(y))
    yield "Ridge, 100 penalties x 10 folds", ours, "RidgeCV (leave-one-out)", fit_time(peer, X, y)
    ours, peer = fit_time(lasso, X, y), linear_model.LassoCV(alphas=100, cv=10)
    yield "Lasso, 100 penalties x 10 folds", ours, "LassoCV", fit_time(peer, X, y)

    sgd, peer = LinearRegression(SGD()), linear_model.SGDRegressor(random_state=0)
    ours, theirs = fit_time(sgd, X, y), fit_time(peer, X, y)
    least = 1 - LinearRegression().fit(X, y).score(X, y)
    our_gap, their_gap = ((1 - model.score(X, y)) / least - 1 for model in (sgd, peer))
    work = f"SGD (loss {our_gap:.0e} above the least)"
    yield work, ours, f"SGDRegressor ({their_gap:.0e} above)", theirs

    X = X.copy(order="K")
    last = X[:, -1].copy()
    for gap in (1e-6, 1e-8):  # the second needs another pass of refinement
        X[:, -1] = X[:, 0] + gap * last
        ours, theirs = (
            fit_time(LinearRegression(), X, y),
            settled_time(lambda: np.linalg.lstsq(X, y)),
        )
        yield (
            f"Ill-conditioned fit, two columns {gap:.0e} apart",
            ours,
            "numpy.linalg.lstsq",
            theirs,
        )


def with_category(rows: int, levels: int) -> tuple[Matrix, Vector]:
    """Three numbers, and an indicator column for each level but the first."""
    random = np.random.default_rng(0)
    X = np.zeros((rows, levels + 2), order="F")
    X[np.arange(rows), random.integers(levels, size=rows) + 2] = 1
    X[:, :3] = random.normal(size=(rows, 3))
    return X, X @ random.normal(size=levels + 2) + random.normal(size=rows)


def fit_and_cross_validate(X: Matrix, y: Vector) -> tuple[Vector, float]:
    problem = Problem(X, y)
    return problem.optimum.estimates, cross_validated_error(problem)


def wide_fits() -> Iterator[list[str]]:
    random = np.random.default_rng(0)
    X = random.normal(size=(6000, 800))  # uncorrelated, which suits coordinate descent best
    y = X @ random.normal(size=800) + random.normal(size=6000)
    for solver, peer in [
        (Lasso(), linear_model.LassoCV(cv=10)),
        (ElasticNet(), linear_model.ElasticNetCV(cv=10)),
    ]:
        ours = fit_time(LinearRegression(solver), X, y)
        work = f"{type(solver).__name__}, 100 penalties x 10 folds"
        yield [
            "6,000 x 800",
            work,
            duration(ours),
            type(peer).__name__,
            against(ours, fit_time(peer, X, y)),
        ]
    for name, table in [
        ("6,000 x 800", (X, y)),
        ("100,000 rows, 450 levels", with_category(100_000, 450)),
    ]:
        ours = settled_time(partial(fit_and_cross_validate, *table))
        theirs = settled_time(lambda X=table[0], y=table[1]: sm.OLS(y, sm.add_constant(X)).fit())
        work = "Exact fit and its 10-fold error"
        yield [name, work, duration(ours), "statsmodels, the fit alone", against(ours, theirs)]


def memory() -> Iterator[list[str]]:
    table, y = generate(10**6, 20)
    for order, X in (("C", table), ("Fortran", np.asfortranarray(table))):
        tracemalloc.start()
        LinearRegression().fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield [order, f"{peak / 1e6:.1f} MB", f"{peak / X.nbytes:.1%}"]


def main() -> None:
    print_table(
        "Exact fit (in brackets, the peer's time over ours)",
        ["Table", "Order", "MLR Lab", "Over one `X.T @ X`", "scikit-learn", *FAST_PEERS],
        exact_fits(),
    )
    print_table(
        "Other fits, 1,000,000 x 20", ["Work", "Order", "MLR Lab", "Peer", "Its time"], other_fits()
    )
    print_table("Wide tables", ["Table", "Work", "MLR Lab", "Peer", "Its time"], wide_fits())
    print_table(
        "Extra memory of the exact fit, 1,000,000 x 20", ["Order", "Peak", "Of X"], memory()
    )


if __name__ == "__main__":
    main()
