import weakref
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from mlr_core import SGD, Adam, FitError, GradientDescent, Momentum, Problem, Status
from tests.core.reference import loss_from_rows, table, weights_for

FULL_BATCH = [GradientDescent(), Momentum(), Momentum(nesterov=True), Adam()]
ALL = [*FULL_BATCH, SGD()]


def textbook(name, gradient, rate, steps):
    theta, m, v, path = np.zeros(5), 0, 0, [np.zeros(5)]
    for t in range(1, steps + 1):
        g = gradient(theta)
        if name == "adam":
            m, v = 0.9 * m + 0.1 * g, 0.999 * v + 0.001 * g**2
            move = m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
        else:
            m = 0.8 * m + g
            moves = {"plain": g, "heavy": m, "nesterov": g + 0.8 * m, "decay": g / (0.9 + 0.1 * t)}
            move = moves[name]
        theta = theta - rate * move
        path.append(theta)
    return np.array(path)


@pytest.mark.parametrize(
    ("name", "solver"),
    [
        ("plain", GradientDescent()),
        ("heavy", Momentum(momentum=0.8)),
        ("nesterov", Momentum(momentum=0.8, nesterov=True)),
        ("adam", Adam()),
        ("decay", SGD(batch_size=60, decay=0.1)),
    ],
)
@pytest.mark.parametrize("standardise", [True, False])
def test_follows_the_textbook_loop_over_rows(name, solver, standardise):
    X, y = table(0)
    X, weights = X * [1, 2, 0.5, 1] + 1, weights_for(y)
    both = np.column_stack([X, y])
    if standardise:
        both -= np.average(both, axis=0, weights=weights)
        both /= np.sqrt(np.average(both**2, axis=0, weights=weights))
    A = np.column_stack([np.ones(60), both[:, :-1]])

    def gradient(theta):
        value = A.T @ (weights * (A @ theta - both[:, -1])) / weights.sum()
        return value * [not standardise, 1, 1, 1, 1]  # rounding would set Adam's intercept moving

    solver = replace(solver, learning_rate=0.01, iterations=70, standardise=standardise)
    problem = Problem(X, y, weights)
    solution = solver.solve(problem)
    working = solver.coordinates(problem).to_working(solution.history.parameters)
    assert solution.status is Status.NOT_CONVERGED
    assert_allclose(working, textbook(name, gradient, 0.01, 70), atol=1e-11)
    assert_allclose(
        solution.history.loss, loss_from_rows(X, y, solution.history.parameters, weights)
    )
    hessian = A.T * weights @ A / weights.sum()
    assert_allclose(solver.curvatures(problem), np.linalg.eigvalsh(hessian))


@pytest.mark.parametrize("solver", ALL, ids=repr)
@pytest.mark.parametrize("seed", range(8))
def test_defaults_converge_in_any_units(solver, seed):
    random = np.random.default_rng(seed)
    rows, columns = [20, 200, 5000][seed % 3], [1, 2, 4, 7][seed % 4]
    X, y = table(seed, rows, columns, noise=[1, 0.01, 10][seed // 3])
    units, target_unit = (
        10.0 ** random.integers(-150, 150, columns),
        10.0 ** random.integers(-99, 99),
    )
    solution = solver.solve(Problem((X + 100) * units, y * target_unit))
    centred = X - X.mean(axis=0)
    slopes, (rss,), *_ = np.linalg.lstsq(centred, y - y.mean())
    gaps = np.abs(solution.estimates[1:] * units / target_unit - slopes)
    assert solution.status is Status.OK
    if isinstance(solver, SGD):
        variances = np.linalg.inv(centred.T @ centred).diagonal() * rss / (rows - columns - 1)
        assert (gaps <= 0.1 * np.sqrt(variances)).all()
    else:
        assert np.linalg.norm(gaps * X.std(axis=0)) <= 1.01e-8 * np.linalg.norm(slopes * X.std(0))


@pytest.mark.parametrize("solver", ALL, ids=repr)
@pytest.mark.parametrize("case", ["perfect", "flat target", "rare level", "no intercept"])
def test_defaults_converge_on_awkward_tables(solver, case):
    X, y = table(1, 400, 3, noise=case != "perfect")
    if case == "rare level":
        X[:, 2] = np.arange(400) == 5
    problem = Problem(X, y * (case != "flat target"), fit_intercept=case != "no intercept")
    solution = solver.solve(problem)
    assert solution.status is Status.OK
    assert_allclose(
        solution.history.loss[-1], problem.loss(problem.optimum.parameters), 1e-4, 1e-12
    )


@pytest.mark.parametrize("solver", ALL, ids=repr)
def test_default_rates_make_progress_without_standardising(solver):
    X, y = table(2)
    solution = replace(solver, standardise=False).solve(
        Problem((X + 9) * [1e8, 1, 1e-3, 1], y + 50)
    )
    assert solution.status is Status.NOT_CONVERGED
    assert solution.history.loss[-1] < solution.history.loss[0] / 10


def test_a_loss_that_stops_moving_is_not_convergence():
    X, y = table(2)
    solution = GradientDescent(standardise=False).solve(Problem(X * [1e8, 1, 1, 1], y))
    assert solution.history.loss[-1] == pytest.approx(solution.history.loss[-2], rel=1e-12)
    assert solution.status is Status.NOT_CONVERGED


@pytest.mark.parametrize("solver", FULL_BATCH[:3], ids=repr)
def test_the_rate_limit_is_where_divergence_starts(solver):
    problem = Problem(*table(3))
    rates = solver.rate_limit(problem) * np.array([0.999, 1.001])
    below, above = replace(solver, iterations=2000).fan(problem, rates, [1500, 2000]).loss
    assert below[1] < below[0] and above[1] > above[0]
    statuses = replace(solver, iterations=20).fan(problem, rates).statuses
    assert statuses == (Status.NOT_CONVERGED, Status.DIVERGED)


@pytest.mark.parametrize("solver", ALL, ids=repr)
@pytest.mark.parametrize("rate", [1e8, 1e308])
def test_a_diverged_run_stops_early_and_stays_finite(solver, rate):
    solution = replace(solver, learning_rate=rate).solve(Problem(*table(4)))
    assert solution.status is Status.DIVERGED
    assert len(solution.history.loss) < 10
    assert np.isfinite(solution.history.loss).all()
    assert np.isfinite(solution.history.parameters).all()


@pytest.mark.parametrize("solver", ALL, ids=repr)
@pytest.mark.parametrize("record", [None, [0, 1, 63, 64, 65, 128, 399, 400], [400], []])
def test_a_run_in_the_fan_equals_solve(solver, record):
    problem, solver = Problem(*table(5)), replace(solver, iterations=400)
    fan = solver.fan(problem, [1e-4, 0.03, 0.1, 0.4, 1e4, 1e300], record)
    assert len(set(fan.statuses)) == 3
    for i, rate in enumerate(fan.rates):
        solution = replace(solver, learning_rate=rate).solve(problem)
        shown = np.minimum(fan.steps, fan.lengths[i])
        assert (fan.statuses[i], fan.lengths[i]) == (
            solution.status,
            len(solution.history.loss) - 1,
        )
        assert_allclose(fan.loss[i], solution.history.loss[shown], rtol=1e-7)
        assert_allclose(fan.parameters[i], solution.history.parameters[shown], rtol=1e-7)


def test_sgd_is_seeded_and_visits_every_row_once_a_pass():
    X, y = np.eye(6), np.arange(1.0, 7)
    problem = Problem(X, y, fit_intercept=False)
    solver = SGD(0.5, 12, standardise=False, batch_size=1, decay=0)
    history = solver.solve(problem).history
    assert_allclose(history.parameters[[6, 12], 1:], [y / 2, y * 3 / 4])
    assert_allclose(history.passes[[0, 6, 12]], [0, 1, 2])
    assert_array_equal(solver.solve(problem).history.loss, history.loss)
    assert (replace(solver, seed=1).solve(problem).history.loss != history.loss).any()


@pytest.mark.parametrize(
    ("solver", "settings"),
    [
        *[(GradientDescent, {"learning_rate": bad}) for bad in (0, -1, np.nan, np.inf, "0.1")],
        *[(Adam, {"iterations": bad}) for bad in (0, 1.5, None)],
        (Momentum, {"momentum": 1}),
        (SGD, {"batch_size": 0}),
        (SGD, {"decay": -1}),
        (SGD, {"seed": -1}),
    ],
)
def test_bad_settings_are_refused(solver, settings):
    with pytest.raises(FitError, match="must be"):
        solver(**settings)


def test_a_problem_is_freed_as_soon_as_it_is_dropped():
    problem = Problem(*table(7))
    for solver in ALL:
        solver.solve(problem)
    reference = weakref.ref(problem)
    del problem
    assert reference() is None


def test_refusals():
    X, y = table(6)
    with pytest.raises(FitError, match="Standardise"):
        GradientDescent(standardise=False).solve(Problem(X * 1e200, y))
    with pytest.raises(FitError, match="must rise"):
        GradientDescent().fan(Problem(X, y), [0.1], [5, 2])
