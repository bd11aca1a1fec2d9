from dataclasses import replace

import numpy as np
import pytest
import sklearn.metrics
from numpy.testing import assert_allclose, assert_array_equal

from mlr_core import (
    SGD,
    Exact,
    FitError,
    Lasso,
    Problem,
    Ridge,
    cross_validated_error,
    hold_out,
    metrics,
)
from mlr_core.threads import FEWEST_COLUMNS, fold_threads
from tests.core.reference import table, weights_for

SCORES = ["mean_squared_error", "root_mean_squared_error", "mean_absolute_error", "r2_score"]


def test_hold_out_is_a_seeded_sorted_partition():
    train, test = hold_out(100, 0.25, seed=3)
    assert len(test) == 25
    assert_array_equal(train, np.setdiff1d(np.arange(100), test))
    assert_array_equal(np.sort(test), hold_out(100, 0.25, seed=3)[1])
    assert set(test) != set(hold_out(100, 0.25, seed=4)[1])
    assert [len(hold_out(10, fraction)[1]) for fraction in (0, 0.001)] == [0, 1]
    with pytest.raises(FitError, match="no rows"):
        hold_out(2, 0.9)


@pytest.mark.parametrize("case", ["plain", "tight", "collinear", "dependent", "rare level", "wide"])
@pytest.mark.parametrize("solver", [Exact(), Ridge(0.1), SGD(iterations=30)], ids=repr)
@pytest.mark.parametrize("intercept", [True, False])
def test_leave_one_out_equals_refitting(case, solver, intercept):
    if case == "wide" and solver == Exact():
        with pytest.raises(FitError, match="Too few rows"):
            cross_validated_error(Problem(*table(0, 15, 20), fit_intercept=intercept), solver)
        return
    X, y = table(0, 15, 20 if case == "wide" else 3, noise=1e-7 if case == "tight" else 1)
    extra = {
        "collinear": X[:, 0] + 1e-5 * X[::-1, 0],
        "dependent": X[:, 0] + X[:, 1],
        "rare level": np.arange(15) == 3,
    }
    X, weights, errors = np.column_stack([X, extra.get(case, X[::-1, 0])]), weights_for(y), []
    for row in range(15):
        others = weights * (np.arange(15) != row)
        fit = solver.solve(Problem(X, y, others, fit_intercept=intercept)).estimates
        errors.append((y[row] - fit[0] - X[row] @ fit[1:]) ** 2)
    error = cross_validated_error(Problem(X, y, weights, fit_intercept=intercept), solver, folds=15)
    assert_allclose(error, np.average(errors, weights=weights), rtol=1e-6)


@pytest.mark.parametrize("noise", [1, 1e-8])
def test_sorted_rows_do_not_fool_the_folds(noise):
    x = np.linspace(-1, 1, 3000)
    problem = Problem(x[:, None], x + noise * x**2)
    in_sample = problem.residual_sum_of_squares / 3000
    assert in_sample < cross_validated_error(problem) < 1.02 * in_sample


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize("weighted", [True, False])
def test_scores_agree_with_scikit_learn(name, weighted):
    X, y = table(1)
    weights = weights_for(y) if weighted else None
    expected = getattr(sklearn.metrics, name)(y, X[:, 0], sample_weight=weights)
    assert getattr(metrics, name)(y, X[:, 0], sample_weight=weights) == pytest.approx(expected)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_scores_in_extreme_units(unit):
    actual, predicted = np.array([1, 2, 3]) * unit, np.array([1, 2, 4]) * unit
    assert_allclose(metrics.r2_score(actual, predicted), 0.5)
    assert_allclose(metrics.root_mean_squared_error(actual, predicted), unit / np.sqrt(3))


def test_scores_of_a_constant_target():
    assert metrics.r2_score([0.1] * 3, [0.1] * 3) == 1
    assert metrics.r2_score([0.1] * 3, [0.2] * 3) == 0


@pytest.mark.parametrize("predicted", [[1, 2], [1, 2, np.nan], [[1, 2, 3]], ["a", "b", "c"]])
def test_scores_refuse_bad_input(predicted):
    with pytest.raises(FitError, match="y_pred"):
        metrics.mean_squared_error([1, 2, 3], predicted)


@pytest.mark.parametrize("solver", [Exact(), Lasso(), Ridge(0.1)], ids=repr)
def test_folds_in_threads_give_the_same_digits(solver):
    random = np.random.default_rng(0)
    X = random.normal(size=(600, FEWEST_COLUMNS))
    y = X[:, :5].sum(axis=1) + random.normal(size=600)

    def outcome():
        problem = Problem(X, y)
        solution = solver.solve(problem)
        fixed = replace(solver, alpha=solution.alpha) if solution.path else solver
        return solution.parameters.tolist(), cross_validated_error(problem, fixed)

    alone = outcome()
    with fold_threads(3):
        assert outcome() == alone
