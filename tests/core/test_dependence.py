import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlr_core import Basis, Exact, GradientDescent, Problem
from tests.core.reference import exact_fit, table


@pytest.mark.parametrize("rows", [12, 20_000])
@pytest.mark.parametrize("mean", [0, 1e3, 1e9, 1e12])
@pytest.mark.parametrize("share", [1, 1e-3])
def test_a_total_rounded_to_cents_is_named(rows, mean, share):
    X, y = table(0, rows, 3)
    wages, rent = np.round(1e5 * X[:, 0] + 100 * mean), np.round(1e5 * X[:, 1] * share + 30 * mean)
    problem = Problem(np.column_stack([wages, X[:, 2], rent, wages + rent]) / 100, y)
    assert problem.estimable.tolist() == [True, True, True, False]
    assert_allclose(problem.dependencies[3], [0, 1, 0, 1, 0], rtol=1e-3 if mean > 1e3 else 1e-10)
    assert problem.optimum.estimates[4] == 0


def test_a_total_that_is_a_cent_out_is_kept():
    X, y = table(1, 100, 2)
    X = np.round(1000 * X + 50_000, 2)
    total = X.sum(axis=1)
    total[7] += 0.01
    assert Problem(np.column_stack([X, total]), y).estimable.all()


def test_a_conversion_saved_with_fifteen_digits():
    X, y = table(2, 50, 1)
    fahrenheit = [float(f"{value * 1.8 + 32:.15g}") for value in X[:, 0]]
    problem = Problem(np.column_stack([X, fahrenheit]), y)
    assert_allclose(problem.dependencies[1], [32, 1.8, 0], rtol=1e-12)


def test_single_precision_is_judged_by_its_own_rounding():
    X, y = table(3, 200, 3)
    X = X.astype(np.float32) + 20
    X[:, 2] = X[:, 0] + X[:, 1]
    assert_allclose(Problem(X, y).dependencies[2], [0, 1, 1, 0], rtol=1e-5)


@pytest.mark.parametrize("intercept", [True, False])
def test_constants_and_a_full_set_of_indicators(intercept):
    X, y = table(4, 30, 1)
    levels = np.eye(3)[np.arange(30) % 3]
    almost_flat = np.where(np.arange(30) % 2, 0.1 + 0.2, 0.3)
    problem = Problem(
        np.column_stack([np.zeros(30), X, levels, almost_flat]), y, fit_intercept=intercept
    )
    expected = {0: [0] * 7, 5: [0, 0, 0, 0.3, 0.3, 0.3, 0]}
    if intercept:
        expected |= {4: [1, 0, 0, -1, -1, 0, 0], 5: [0.3, 0, 0, 0, 0, 0, 0]}
    assert problem.dependencies.keys() == expected.keys()
    for column, multipliers in expected.items():
        assert_allclose(problem.dependencies[column], multipliers, rtol=1e-13)


@pytest.mark.parametrize(
    "solver", [*map(Exact, ["auto", "normal", "qr", "svd"]), GradientDescent()]
)
def test_solvers_fit_the_other_columns(solver):
    X, y = table(5, 30, 2)
    wider = np.column_stack([X[:, 0], 3 * X[:, 0], X[:, 1]])
    expected = np.insert(exact_fit(X, y)[0], 2, 0)
    assert_allclose(solver.solve(Problem(wider, y)).estimates, expected, rtol=1e-7)


def test_powers_of_a_column_with_two_values():
    X, y = table(6, 30, 1)
    x = np.where(X[:, 0] > 0.4, 2020.0, 2010.0)
    basis = Basis.around([x], [(0,), (0, 0), (0, 0, 0)], [True])
    problem = Problem(basis.expand([x]), y, basis=basis)
    assert_allclose(problem.dependencies[1], [-2010 * 2020, 4030, 0, 0], rtol=1e-12)
    assert_allclose(problem.dependencies[2], [-2010 * 2020 * 4030, 12_180_700, 0, 0], rtol=1e-12)
    assert_allclose(problem.optimum.estimates, [*exact_fit(x[:, None], y)[0], 0, 0], rtol=1e-12)


def test_the_share_of_a_dependent_factor_is_folded_back():
    X, y = table(7, 40, 2)
    X = np.round(10 * X + [300, 80])
    X = np.column_stack([X, X.sum(axis=1)])
    basis = Basis.around(X.T, [(0,), (1,), (2,), (2, 2)], [True] * 3)
    problem = Problem(basis.expand(X.T), y, basis=basis)
    expected = np.insert(exact_fit(X, y, monomials=[(0,), (1,), (2, 2)])[0], 3, 0)
    assert_allclose(problem.dependencies[2], [0, 1, 1, 0, 0], rtol=1e-13)
    assert_allclose(problem.optimum.estimates, expected, rtol=1e-11)
    assert_allclose(problem.to_raw(problem.optimum.parameters), expected, rtol=1e-11)
