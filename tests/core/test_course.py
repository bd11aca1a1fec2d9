"""Descent under the conventions of courses, against a student's own loop over the rows."""

import pickle
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from mlr_core import SGD, Adam, Basis, FitError, GradientDescent, Momentum, Problem, Status
from tests.core.reference import loss_from_rows, table, weights_for

ALL = [GradientDescent(), Momentum(), Momentum(nesterov=True), Adam(), SGD()]


def scaled(X, scaling, weights=None, intercept=True):
    mean = np.average(X, axis=0, weights=weights)
    centre, spread = {
        None: (0, 1),
        "z-score": (mean, np.sqrt(np.average((X - mean) ** 2, axis=0, weights=weights))),
        "min-max": (X.min(axis=0), np.ptp(X, axis=0)),
    }[scaling]
    return np.column_stack([np.ones(len(X)), (X - centre) / spread]) if intercept else X / spread


def homework(Z, y, theta, rate, steps, cost="half-mse", weights=None):
    shares = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    factor, positions, costs = 2 if cost == "mse" else 1, [], []
    for _ in range(steps + 1):
        errors = Z @ theta - y
        positions.append(theta)
        costs.append(factor * shares @ errors**2 / 2)
        theta = theta - rate * factor * Z.T @ (shares * errors)
    return np.array(positions), np.array(costs)


@pytest.mark.parametrize("scaling", [None, "z-score", "min-max"])
@pytest.mark.parametrize("cost", ["half-mse", "mse"])
@pytest.mark.parametrize("rows", [3, 30])
@pytest.mark.parametrize("case", ["plain", "weighted", "no intercept", "one batch"])
def test_the_history_is_the_student_s(scaling, cost, rows, case):
    X, y = table(0, rows)
    X, intercept = X * [1, 2, 0.5, 1] + 1, case != "no intercept"
    weights = weights_for(y) if case == "weighted" else None
    start = np.array([1, 2, -3, 0.5, 0])[not intercept :]
    solver = SGD(batch_size=rows, decay=0) if case == "one batch" else GradientDescent()
    solver = replace(solver, learning_rate=0.002, iterations=150, start=start, cost=cost)
    solver = replace(solver, scaling=scaling) if scaling else replace(solver, standardise=False)
    history = solver.solve(Problem(X, y, weights, fit_intercept=intercept)).history
    Z = scaled(X, scaling, weights, intercept)
    positions, costs = homework(Z, y, start, 0.002, 150, cost, weights)
    assert_allclose(history.positions, positions, rtol=1e-10, atol=1e-13)
    assert_allclose([history.cost, history.loss], [costs, costs], rtol=1e-11)
    assert_allclose(history.parameters[:, :1] + history.parameters[:, 1:] @ X.T, positions @ Z.T)


@pytest.mark.parametrize("scaling", ["z-score", "min-max"])
@pytest.mark.parametrize("solver", [GradientDescent(), SGD(batch_size=60, decay=0)], ids=repr)
@pytest.mark.parametrize("case", ["plain", "dependent factor", "few rows"])
def test_courses_scale_the_raw_powers_and_products(scaling, solver, case):
    variables, y = table(1, 4 if case == "few rows" else 60, 2)
    a, b = variables.T + np.array([[20], [-7]])
    b = 2 * a + 1 if case == "dependent factor" else b
    monomials, raw = [(0,), (1,), (1, 1), (0, 1)], np.column_stack([a, b, b * b, a * b])
    kept = [0, 2] if case == "dependent factor" else [0, 1, 2, 3]
    basis = Basis.around([a, b], monomials, [True, True])
    problem = Problem(basis.expand([a, b]), y, basis=basis)
    solution = replace(solver, learning_rate=0.1, iterations=40, scaling=scaling).solve(problem)
    Z = scaled(raw[:, kept], scaling)
    positions, costs = homework(Z, y, np.zeros(len(kept) + 1), 0.1, 40)
    assert_allclose(solution.history.positions, positions, rtol=1e-9, atol=1e-12)
    assert_allclose(solution.history.cost, costs, rtol=1e-9)
    assert_allclose(
        solution.estimates[0] + raw[:, kept] @ solution.estimates[1:][kept], Z @ positions[-1]
    )
    assert_allclose(loss_from_rows(problem.X, y, solution.history.parameters), costs, rtol=1e-9)


def test_the_standard_scaling_reports_both_its_own_cost_and_the_user_s():
    X, y = table(2)
    history = GradientDescent(0.1, 5).solve(Problem(X, y)).history
    positions, costs = homework(scaled(X, "z-score"), (y - y.mean()) / y.std(), np.zeros(5), 0.1, 5)
    assert_allclose(history.positions, positions, atol=1e-14)
    assert_allclose([history.cost, history.loss], [costs, costs * y.var()])
    assert_allclose(pickle.loads(pickle.dumps(history)).parameters_at([5]), history.parameters[5:])


@pytest.mark.parametrize("solver", [*ALL[:3], SGD()], ids=repr)
def test_default_rates_and_limits_halve_for_the_whole_mse(solver):
    problem, doubled = Problem(*table(3)), replace(solver, cost="mse")
    assert_allclose(doubled.rate_limit(problem), solver.rate_limit(problem) / 2)
    half, whole = solver.solve(problem).history, doubled.solve(problem).history
    assert_allclose(whole.positions, half.positions, atol=1e-14)
    assert_allclose(whole.loss, 2 * half.loss)


@pytest.mark.parametrize("solver", ALL, ids=repr)
@pytest.mark.parametrize("intercept", [True, False])
def test_with_fewer_rows_than_terms_every_column_takes_a_share(solver, intercept):
    X, y = table(4, 5, 12, correlation=0)
    solution = solver.solve(Problem(X, y, fit_intercept=intercept))
    assert solution.status is Status.OK
    assert_allclose(solution.estimates[0] + X @ solution.estimates[1:], y, atol=1e-5)
    if intercept and not isinstance(solver, Adam):  # the shortest of the perfect fits
        shortest = np.linalg.pinv(scaled(X, "z-score")[:, 1:], rcond=1e-10) @ y
        assert_allclose(solution.estimates[1:] * X.std(axis=0), shortest, atol=1e-5)


@pytest.mark.parametrize("scaling", ["z-score", "min-max"])
@pytest.mark.parametrize("rows", [3, 30])
def test_a_constant_column_or_a_row_without_weight_changes_nothing(scaling, rows):
    X, y = table(5, rows)
    solver = GradientDescent(0.1, 20, scaling=scaling)
    padded = np.column_stack([np.vstack([X, X[0] + 99]), np.full(rows + 1, 0.1)])
    solution = solver.solve(Problem(padded, np.append(y, 0), np.arange(rows + 1) < rows))
    assert_allclose(solution.estimates, [*solver.solve(Problem(X, y)).estimates, 0], atol=1e-13)


@pytest.mark.parametrize("solver", ALL, ids=repr)
def test_many_starts_at_once_equal_one_at_a_time(solver):
    problem = Problem(*table(6))
    optimum = solver.coordinates(problem).optimum
    starts = optimum + np.outer([0, 1e-7, 1, -2], [1, 1, -1, 0.5, 2])
    fan = solver.fan(problem, starts=starts)
    assert set(fan.statuses) == {Status.OK}
    for i, start in enumerate(starts):
        history = replace(solver, start=start).solve(problem).history
        assert len(history.cost) == fan.lengths[i] + 1
        assert_allclose(fan.positions[i, : len(history.cost)], history.positions, atol=1e-7)


def test_adam_s_default_rate_reaches_from_a_far_start():
    assert Adam(start=(1e4, 0, -1e4, 0, 0)).solve(Problem(*table(6))).status is Status.OK


def test_the_update_does_not_use_the_optimum():
    X, y = table(7)
    problem = Problem(X, y)
    gradient = GradientDescent(standardise=False).coordinates(problem).gradient(np.zeros(5))
    assert_allclose(gradient, -scaled(X, None).T @ y / 60)
    assert "optimum" not in vars(problem)


def test_a_long_history_is_held_once():
    problem = Problem(*table(8, 300, 150))
    tracemalloc.start()
    history = GradientDescent(1e-6, 10_000).solve(problem).history
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert history.positions.shape == (10_001, 151)
    assert peak < 1.5 * history.positions.nbytes


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"start": (1, 2)}, "2, where this descent needs 5. Give the intercept, then"),
        ({"start": ()}, "0, where"),
        ({"start": 1}, "list of numbers"),
        ({"start": (np.nan,) * 5}, "list of numbers"),
        ({"start": (1e200,) * 5}, "list of numbers"),
        ({"start": "one"}, "real numbers"),
        ({"scaling": "robust"}, "Choose from standard, z-score, min-max"),
        ({"cost": "sse"}, "Choose from half-mse, mse"),
    ],
)
def test_bad_conventions_are_refused(settings, message):
    with pytest.raises(FitError, match=message):
        GradientDescent(**settings).solve(Problem(*table(9)))


def test_rates_and_starts_must_pair_up():
    with pytest.raises(FitError, match="as many rates as starts"):
        GradientDescent().fan(Problem(*table(9)), [0.1, 0.2], starts=np.zeros((3, 5)))
