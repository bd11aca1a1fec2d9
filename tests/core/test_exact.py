import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlr_core import Basis, Exact, FitError, Problem
from tests.core.reference import exact_fit, loss_from_rows, table, weights_for


def fit(X, y, weights=None, method="auto", **options):
    return Exact(method).solve(Problem(X, y, weights, **options)).estimates


def polynomial(x, y, degree):
    basis = Basis.around([x], [(0,) * power for power in range(1, degree + 1)], [True])
    return Problem(basis.expand([x]), y, basis=basis)


@pytest.mark.parametrize("method", ["auto", "normal", "qr", "svd"])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("weighted", [True, False])
def test_agrees_with_mpmath(method, intercept, weighted):
    X, y = table(0, 30)
    weights = weights_for(y) if weighted else None
    expected = exact_fit(X + 5, y, weights, intercept)[0]
    assert_allclose(fit(X + 5, y, weights, method, fit_intercept=intercept), expected, rtol=1e-14)


@pytest.mark.parametrize("method", ["auto", "normal", "qr", "svd"])
@pytest.mark.parametrize("intercept", [True, False])
def test_large_tables_agree_with_lapack(method, intercept):
    X, y = table(1, 9000, 60)
    roots = np.sqrt(weights_for(y))
    A = np.column_stack([np.full(len(y), float(intercept)), X])
    expected = np.linalg.lstsq(A * roots[:, None], y * roots)[0]
    assert_allclose(fit(X, y, roots**2, method, fit_intercept=intercept), expected, atol=1e-11)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("rows", [50, 20_000])
def test_units_offsets_and_order_do_not_matter(seed, rows):
    X, y = table(seed, rows)
    X = np.round(X * 1024)  # so that adding an offset is exact
    random = np.random.default_rng(seed)
    slopes = fit(X, y)[1:]
    units, target_unit = 10.0 ** random.integers(-200, 200, 4), 10.0 ** random.integers(-90, 90)
    assert_allclose(fit(X * units, y * target_unit)[1:] * units / target_unit, slopes, rtol=1e-12)
    assert_allclose(fit(X + 10.0 ** random.integers(0, 16, 4), y)[1:], slopes, rtol=1e-12)
    order, columns = random.permutation(rows), random.permutation(4)
    assert_allclose(fit(X[order][:, columns], y[order])[1:], slopes[columns], rtol=1e-12)


@pytest.mark.parametrize("unit", [1e-300, 1e-200, 1e200, 1e300])
@pytest.mark.parametrize("method", ["auto", "qr"])
def test_extreme_magnitudes(unit, method):
    X, y = table(2)
    assert_allclose(fit(X * unit, y * unit, None, method) / [unit, 1, 1, 1, 1], fit(X, y), 1e-13)
    assert_allclose(fit(X, y, np.full(len(y), unit), method), fit(X, y), 1e-13)


@pytest.mark.parametrize("rows", [50, 20_000])
def test_a_coefficient_that_overflows_is_refused(rows):
    X, y = table(2, rows)
    with pytest.raises(FitError, match="units"):
        fit(X * 1e-200, y * 1e200)


@pytest.mark.parametrize("gap", [1e-2, 1e-4, 1e-7, 1e-10])
@pytest.mark.parametrize("offset", [0, 1000])
def test_nearly_dependent_columns_keep_their_digits(gap, offset):
    X, y = table(3, 40)
    X[:, 2] = X[:, 0] - X[:, 1] + gap * X[:, 2]
    assert_allclose(fit(X + offset, y), exact_fit(X + offset, y)[0], rtol=1e-12)


def test_refinement_spans_blocks():
    X, y = table(4, 30)
    X[:, 1] = X[:, 0] + 1e-7 * X[:, 1]
    repeated = fit(np.repeat(X, 1000, axis=0), np.repeat(y, 1000))
    assert_allclose(repeated, exact_fit(X, y)[0], rtol=1e-13)


@pytest.mark.parametrize("method", ["auto", "qr"])
@pytest.mark.parametrize("seed", range(4))
def test_two_pairs_of_nearly_equal_columns(method, seed):
    X, y = table(seed, 30)
    X[:, 1::2] = X[:, ::2] + 1e-9 * X[:, 1::2]
    assert_allclose(fit(X, y, None, method), exact_fit(X, y)[0], rtol=1e-11)


@pytest.mark.parametrize("gap", [1e-4, 1e-6, 1e-8])
@pytest.mark.parametrize("order", ["C", "F"])
def test_a_long_ill_conditioned_table_keeps_its_digits(gap, order):
    X, y = table(13, 40, 14)
    X[:, -1], weights = X[:, 0] + gap * X[:, -1], weights_for(y)
    expected, _, diagonal = exact_fit(X, y, weights)
    long = np.repeat(X, 501, axis=0).copy(order)
    problem = Problem(long, np.repeat(y, 501), np.repeat(weights, 501))
    assert_allclose(problem.optimum.estimates, expected, rtol=2e-21 / gap + 1e-15)
    assert_allclose(501 * (problem.whitener**2).sum(axis=1), diagonal[1:], rtol=1e-14 / gap)


def test_normal_refuses_what_it_cannot_solve():
    X, y = table(5)
    X[:, 1] = X[:, 0] + 1e-6 * X[:, 1]
    with pytest.raises(FitError, match="auto"):
        fit(X, y, method="normal")


def test_residuals_a_hundred_million_times_the_coefficients():
    x = np.arange(21.0)
    sixth_difference = np.pad([1, -6, 15, -20, 15, -6, 1], 7)  # orthogonal to every quintic
    problem = polynomial(x, np.polyval(np.ones(6), x) + 1e8 * sixth_difference, 5)
    assert_allclose(problem.optimum.estimates, np.ones(6), rtol=1e-14)


@pytest.mark.parametrize(("low", "high", "degree"), [(-9, -3, 10), (1950, 2025, 5), (1e9, 4e10, 3)])
def test_polynomials_and_their_variances(low, high, degree):
    random = np.random.default_rng(6)
    x = random.uniform(low, high, 50)
    y = np.sin(6 * (x - low) / (high - low)) + 0.01 * random.normal(size=50)
    problem = polynomial(x, y, degree)
    expected, rss, diagonal = exact_fit(x[:, None], y, monomials=problem.basis.monomials)
    assert_allclose(problem.optimum.estimates, expected, rtol=1e-11)
    assert problem.residual_sum_of_squares == pytest.approx(rss, rel=1e-12)
    root = problem.to_raw(np.vstack([-problem.centre @ problem.whitener, problem.whitener]).T)
    assert_allclose((root**2).sum(axis=0)[1:], diagonal[1:], rtol=1e-11)


def test_interactions_convert_back():
    X, y = table(7, 40, 3)
    X = np.column_stack([X[:, :2] + [2000, -50], X[:, 2] > 0])
    monomials = [(0,), (1,), (2,), (0, 0), (1, 0), (0, 2)]
    basis = Basis.around(X.T, monomials, [True, True, False])
    problem = Problem(basis.expand(X.T), y, basis=basis)
    expected = exact_fit(X, y, monomials=monomials)[0]
    assert basis.centres[2] == 0
    assert_allclose(problem.optimum.estimates, expected, rtol=1e-12)
    assert_allclose(problem.to_raw(problem.optimum.parameters), expected, rtol=1e-10)


def test_weights_are_repetitions_and_zero_is_absence():
    X, y = table(8)
    counts = np.arange(len(y)) % 4
    X[0], y[0] = 1e300, np.nan
    repeated = fit(np.repeat(X, counts, axis=0), np.repeat(y, counts))
    assert_allclose(fit(X, y, counts), repeated, rtol=1e-14)


@pytest.mark.parametrize("copies", [1, 1000])
@pytest.mark.parametrize("noise", [1, 1e-2, 1e-9])
def test_sums_of_squares_do_not_cancel(copies, noise):
    X, y = table(9, 30, noise=noise)
    problem = Problem(np.tile(X, (copies, 1)), np.tile(y, copies))
    assert_allclose(problem.residual_sum_of_squares, copies * exact_fit(X, y)[1], rtol=1e-10)
    assert_allclose(problem.total_sum_of_squares, copies * 30 * y.var(), rtol=1e-13)


@pytest.mark.parametrize("rows", [1, 3, 5, 6, 50])
@pytest.mark.parametrize("intercept", [True, False])
def test_loss_and_hessian_match_the_rows(rows, intercept):
    X, y = table(10, rows)
    X[:, 2], X[:, 3] = X[:, 0] + X[:, 1], 7
    weights = weights_for(y)
    problem = Problem(X, y, weights, fit_intercept=intercept)
    parameters = np.random.default_rng(0).normal(size=(2, 3, 5)) * [intercept, 1, 1, 1, 1]
    assert_allclose(problem.loss(parameters), loss_from_rows(X, y, parameters, weights), 1e-11)
    A = np.column_stack([np.full(rows, intercept), X])
    assert_allclose(problem.hessian, A.T * weights @ A / weights.sum(), atol=1e-11)


def test_too_few_rows():
    with pytest.raises(FitError, match="rows"):
        fit(*table(11, 4, 4))
    X, y = table(11, 5, 4)
    assert_allclose(fit(X, y), exact_fit(X, y)[0], rtol=1e-14)


def test_correlated_data_with_large_means_is_read_once_and_not_copied(monkeypatch):
    monkeypatch.delattr("mlr_core.problem.householder")
    monkeypatch.delattr("mlr_core.problem.rotated_root")
    monkeypatch.delattr("mlr_core.problem.refine")
    X, y = table(12, 200_000, 20, correlation=0.99)
    X += 1e6
    tracemalloc.start()
    slopes = fit(X, y)[1:]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 10
    assert_allclose(slopes, np.linalg.lstsq(X - X.mean(axis=0), y - y.mean())[0], rtol=1e-10)
