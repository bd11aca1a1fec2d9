"""The adviser's predictions, against real runs."""

from dataclasses import replace

import numpy as np
import pytest

from mlr_core import SGD, Adam, GradientDescent, Momentum, Problem, Status
from mlr_core.advice import Pace, forecast, pace_of, rate_ladder, survey
from tests.core.reference import table

LINEAR = [GradientDescent(), Momentum(), Momentum(momentum=0.6, nesterov=True)]


def generated(seed, intercept=True):
    rng = np.random.default_rng(seed)
    X = (rng.normal(size=(80, 3)) + rng.normal(size=(80, 1))) * [1, 2, 0.5] + [0.5, -1, 0]
    return Problem(X, 2 + X @ rng.normal(size=3) + rng.normal(size=80), fit_intercept=intercept)


@pytest.mark.parametrize("descent", LINEAR)
@pytest.mark.parametrize(("seed", "standardise"), [(0, True), (1, False), (2, True)])
def test_eigenvalues_foretell_the_steps_and_the_divergences(descent, seed, standardise):
    problem = generated(seed, intercept=seed != 2)
    descent = replace(descent, iterations=6000, standardise=standardise)
    rates = rate_ladder(descent, problem)
    foretold, fan = forecast(descent, problem, rates), descent.fan(problem, rates, [0])
    statuses = np.array(fan.statuses)
    arrived = statuses == Status.OK
    assert arrived.sum() > 5
    assert foretold.diverges.tolist() == (statuses == Status.DIVERGED).tolist()
    # A spiral may graze the optimum a little before it stays there.
    assert (foretold.steps[arrived] >= fan.lengths[arrived]).all()
    slack = 0.2 if isinstance(descent, Momentum) else 0
    assert foretold.steps[arrived] == pytest.approx(fan.lengths[arrived], rel=slack, abs=1)
    assert (foretold.steps[~arrived] > 6000).all()


@pytest.mark.parametrize("descent", [*LINEAR, Adam(), SGD(batch_size=40)])
def test_no_rate_on_the_slider_gets_lower_than_the_best(descent):
    problem, descent = generated(3), replace(descent, iterations=12)
    outlook = survey(descent, problem)

    def final_loss(rate):
        return replace(descent, learning_rate=rate).solve(problem).history.loss[-1]

    assert final_loss(outlook.best_rate) <= min(map(final_loss, outlook.rates))


@pytest.mark.parametrize("descent", [*LINEAR, Adam(), SGD()])
def test_each_zone_is_what_a_run_at_that_rate_does(descent):
    problem = generated(4)
    outlook = survey(descent, problem)
    allowed = {
        Pace.CRAWLS: {Status.NOT_CONVERGED},
        Pace.CONVERGES: {Status.OK},
        Pace.OSCILLATES: {Status.NOT_CONVERGED},
        Pace.DIVERGES: {Status.DIVERGED},
    }
    for pace, status in zip(
        outlook.paces, descent.fan(problem, outlook.rates).statuses, strict=True
    ):
        assert status in allowed[pace]
    assert {Pace.CRAWLS, Pace.CONVERGES} <= set(outlook.paces)


def test_batch_descent_oscillates_only_where_its_steps_turn_back():
    problem, descent = generated(5), GradientDescent(iterations=2)
    outlook, space = survey(descent, problem), descent.coordinates(problem)
    steepest = np.linalg.eigh(space.hessian).eigenvectors[:, -1]
    moves = np.diff(descent.fan(problem, outlook.rates).positions @ steepest)
    too_fast = ((moves[:, 0] * moves[:, 1] < 0) & (outlook.rates > outlook.best_rate)).tolist()
    assert [pace in (Pace.OSCILLATES, Pace.DIVERGES) for pace in outlook.paces] == too_fast
    assert Pace.OSCILLATES in outlook.paces


@pytest.mark.parametrize("descent", [*LINEAR, Adam(), SGD()])
@pytest.mark.parametrize("scaling", ["standard", "z-score"])
@pytest.mark.parametrize("seed", range(3))
def test_the_best_and_the_default_rate_arrive_and_count_as_converging(descent, scaling, seed):
    problem, descent = generated(seed), replace(descent, scaling=scaling)
    best = survey(descent, problem).best_rate
    rates = np.array([best, descent.rate_for(problem)])
    assert descent.fan(problem, rates, []).statuses == (Status.OK, Status.OK)
    paces = pace_of(descent, problem, rates, forecast(descent, problem, rates), best)
    assert paces == (Pace.CONVERGES, Pace.CONVERGES)


@pytest.mark.parametrize("rows", [3, 40])
@pytest.mark.parametrize("scaling", ["z-score", "min-max"])
def test_the_forecast_follows_the_start_the_cost_and_the_scaling(rows, scaling):
    problem = Problem(*table(0, rows))
    descent = GradientDescent(iterations=5000, scaling=scaling, start=(9, 1, -4, 0, 2), cost="mse")
    rates = descent.rate_limit(problem) * np.array([1e-4, 0.5, 0.9, 1.01])
    foretold, fan = forecast(descent, problem, rates), descent.fan(problem, rates, [5000])
    assert foretold.steps[1:3] == pytest.approx(fan.lengths[1:3], abs=1)
    assert foretold.diverges.tolist() == [status is Status.DIVERGED for status in fan.statuses]
    least = problem.residual_sum_of_squares / rows
    assert foretold.excess[0] == pytest.approx(fan.loss[0, 0] - least)


def test_a_survey_that_would_take_long_is_not_made():
    rng = np.random.default_rng(0)
    problem = Problem(rng.normal(size=(200_000, 2)), rng.normal(size=200_000))
    assert survey(SGD(), problem) is None
    assert survey(SGD(batch_size=32), problem)
    assert survey(GradientDescent(iterations=100_000), problem)
