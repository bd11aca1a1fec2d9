import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import linear_model
from sklearn.preprocessing import StandardScaler

from mlr_core import ElasticNet, Exact, FitError, Lasso, Momentum, Problem, Ridge, Status
from mlr_core.lasso import pivoted_path
from tests.core.reference import exact_fit, table, weights_for


@pytest.mark.parametrize("l1_ratio", [0, 0.3, 1])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.filterwarnings("ignore:.*(l1_ratio|converge)")
def test_agrees_with_scikit_learn(l1_ratio, intercept):
    X, y = table(0, 80, 6)
    X, weights = (X + 1) * [1e3, 1, 1e-3, 5, 1, 1], weights_for(y)
    deviation = np.sqrt(np.cov(X.T, aweights=weights, ddof=0).diagonal())
    peer = linear_model.ElasticNet(0.7, l1_ratio=l1_ratio, fit_intercept=intercept, tol=1e-14)
    peer.fit(X / deviation, y, weights)
    solution = ElasticNet(0.7, l1_ratio).solve(Problem(X, y, weights, fit_intercept=intercept))
    assert_allclose(solution.estimates, [peer.intercept_, *peer.coef_ / deviation], rtol=1e-8)


@pytest.mark.parametrize("weighted", [True, False])
def test_alpha_converts_to_scikit_learn_s_as_documented(weighted):
    X, y = table(9)
    X, weights = X * [100, 1, 0.01, 5], weights_for(y) if weighted else np.ones(60)
    scaled = StandardScaler().fit(X, sample_weight=weights).transform(X)
    for ours, peer in [
        (Ridge(0.3), linear_model.Ridge(0.3 * weights.sum())),
        (Lasso(0.3), linear_model.Lasso(0.3, tol=1e-14)),
    ]:
        fit = ours.solve(Problem(X, y, weights)).estimates
        assert_allclose(fit[0] + X @ fit[1:], peer.fit(scaled, y, weights).predict(scaled))


@pytest.mark.parametrize("case", ["collinear", "total", "twins", "wide", "indicators", "powers"])
@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
@pytest.mark.parametrize("alpha", [0.3, 1e-3, 1e-7])
def test_optimality_conditions_hold_on_degenerate_tables(case, l1_ratio, alpha):
    X, y = table(1, 15 if case == "wide" else 90, 30 if case == "wide" else 5)
    extra = {
        "collinear": X + 1e-5 * np.roll(X, 1, axis=0),
        "total": X[:, 0] + X[:, 1],
        "twins": -X,
        "wide": X[:, 0] ** 2,
        "indicators": np.eye(3)[np.arange(len(y)) % 3],
        "powers": np.vander(X[:, 0] + 5, 12)[:, :-1],
    }
    X = np.column_stack([X, extra[case]])
    solution = ElasticNet(alpha, l1_ratio).solve(Problem(X, y))
    slopes = solution.estimates[1:] * X.std(axis=0)
    residuals = y - solution.estimates[0] - X @ solution.estimates[1:]
    force = (X / X.std(axis=0)).T @ residuals / len(y) - alpha * (1 - l1_ratio) * slopes
    assert solution.status is Status.OK
    assert_allclose(force[slopes != 0], alpha * l1_ratio * np.sign(slopes[slopes != 0]), atol=1e-8)
    assert (np.abs(force) <= alpha * l1_ratio + 1e-8).all()


@pytest.mark.parametrize("correlation", [0, 0.5, 0.99])
@pytest.mark.parametrize("rows", [50, 400])
def test_the_lasso_s_whole_path_is_optimal(correlation, rows):
    X, y = table(10, rows, 80, correlation, noise=5)
    X /= X.std(axis=0)
    problem = Problem(X, y)
    alphas = Lasso().penalties(problem)[:, None]
    fits = Lasso().fits(problem, alphas)
    downhill = (y - fits[:, :1] - fits[:, 1:] @ X.T) @ X / rows
    assert (np.abs(downhill) <= alphas + 1e-9).all()
    assert np.abs(downhill - alphas * np.sign(fits[:, 1:]))[fits[:, 1:] != 0].max() < 1e-9


@pytest.mark.parametrize("correlation", [0, 0.8])
def test_pivoting_alone_follows_the_lasso_s_path(correlation):
    X, y = table(11, 300, 60, correlation, noise=5)
    alphas, expected, _ = linear_model.lasso_path(X, y, alphas=30, tol=1e-12, max_iter=10**6)
    assert_allclose(list(pivoted_path(X.T @ X / 300, X.T @ y / 300, alphas)), expected.T, atol=1e-8)


def test_lasso_picks_one_of_two_identical_columns():
    X, y = table(2)
    twice = Lasso(0.05).solve(Problem(np.column_stack([X, X]), y)).estimates
    assert_allclose(twice, [*Lasso(0.05).solve(Problem(X, y)).estimates, 0, 0, 0, 0], rtol=1e-10)


def test_ridge_keeps_its_digits_at_a_tiny_penalty():
    X, y = table(3, 40, 3)
    X[:, 1] = X[:, 0] + 1e-6 * X[:, 1]
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    penalty_rows = np.sqrt(40 * 1e-13) * np.eye(3)
    expected = exact_fit(np.vstack([X, penalty_rows]), np.pad(y, (0, 3)), intercept=False)[0]
    assert_allclose(Ridge(1e-13).solve(Problem(X, y)).estimates[1:], expected[1:], rtol=1e-7)


@pytest.mark.parametrize("solver", [Ridge, Lasso, ElasticNet])
def test_the_ends_of_the_penalty(solver):
    X, y = table(4)
    problem = Problem(np.column_stack([X, np.full(60, 0.1)]), y)
    assert_allclose(solver(0).solve(problem).estimates, [*exact_fit(X, y)[0], 0], rtol=1e-13)
    assert_allclose(solver(1e300).solve(problem).estimates, [y.mean(), 0, 0, 0, 0, 0], atol=1e-13)
    assert solver(0.1).solve(problem).estimates[-1] == 0


@pytest.mark.parametrize("solver", [Ridge, Lasso, ElasticNet])
def test_the_path_equals_refitting_without_each_row(solver):
    X, y = table(5, 10, 3)  # ten folds of ten rows leave one out, however they are dealt
    weights = weights_for(y)
    problem = Problem(X, y, weights)
    path = solver().path(problem)
    assert path.parameters.shape == (100, 4)
    assert solver().solve(problem).alpha == path.best_alpha == path.alphas[path.cv_error.argmin()]
    for i in (0, 20, 50, 99):
        fixed, errors = solver(path.alphas[i]), []
        for row in range(10):
            fit = fixed.solve(Problem(X, y, weights * (np.arange(10) != row))).estimates
            errors.append((y[row] - fit[0] - X[row] @ fit[1:]) ** 2)
        assert_allclose(path.cv_error[i], np.average(errors, weights=weights), rtol=1e-9)
        assert_allclose(path.parameters[i], fixed.solve(problem).parameters, atol=1e-10)


@pytest.mark.parametrize("solver", [Ridge(), Lasso(), ElasticNet()], ids=repr)
@pytest.mark.parametrize("unit", [1e-200, 1e-6, 1e6, 1e200])
def test_the_chosen_penalty_recovers_a_clear_signal_in_any_units(solver, unit):
    X, y = table(6, 2000, noise=0.1)
    X, y = X[np.argsort(y)], np.sort(y)
    solution = solver.solve(Problem(X, y * unit))
    assert_allclose(solution.estimates / unit, Problem(X, y).optimum.estimates, rtol=5e-3)


@pytest.mark.parametrize("solver", [Ridge, Lasso, ElasticNet])
@pytest.mark.parametrize("alphas", [[0.1, 30, 0.001, 0.1], [1e-9, 2]])
def test_many_penalties_at_once_equal_one_at_a_time(solver, alphas):
    problem = Problem(*table(7))
    expected = [solver(alpha).solve(problem).parameters for alpha in alphas]
    assert_allclose(solver().fits(problem, alphas), expected, atol=1e-11)


@pytest.mark.parametrize(
    ("solver", "name", "penalty"),
    [
        (Exact(), "least squares", "MSE / 2"),
        (Momentum(), "least squares", "MSE / 2"),
        (Lasso(0), "least squares", "MSE / 2"),
        (Ridge(0.5), "ridge", "0.5 * sum(b^2) / 2"),
        (Lasso(2), "lasso", "2 * sum(|b|)"),
        (ElasticNet(2, 0.3), "elastic net", "2 * (0.3 * sum(|b|) + 0.7 * sum(b^2) / 2)"),
    ],
)
def test_a_solution_says_what_it_minimised(solver, name, penalty):
    objective = solver.solve(Problem(*table(8))).objective
    assert (objective.name, objective.alpha) == (name, getattr(solver, "alpha", None))
    assert objective.is_least_squares == (name == "least squares")
    assert penalty in objective.formula


@pytest.mark.parametrize("settings", [{"alpha": -1}, {"alpha": np.nan}, {"l1_ratio": 1.1}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(FitError, match="must be"):
        ElasticNet(**settings)


@pytest.mark.parametrize("shared", [0.0, 0.5])
def test_a_wide_elastic_net_meets_its_optimality_conditions(shared):
    random = np.random.default_rng(2)
    X = random.normal(size=(1500, 210)) + shared * random.normal(size=(1500, 1))
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    y = X[:, :40] @ random.normal(size=40) + random.normal(size=1500)
    alphas = [3, 0.3, 0.03, 0.001]
    for alpha, fit in zip(alphas, ElasticNet().fits(Problem(X, y), alphas), strict=True):
        slopes = fit[1:]
        downhill = X.T @ (y - fit[0] - X @ slopes) / len(y) - alpha / 2 * slopes
        active = slopes != 0
        assert downhill[active] == pytest.approx(alpha / 2 * np.sign(slopes[active]), abs=1e-10)
        assert np.abs(downhill[~active]).max(initial=0) <= alpha / 2 + 1e-10
