"""The adviser's predictions, against real runs."""

from dataclasses import replace

import numpy as np
import pytest

from mlr_core import SGD, Adam, GradientDescent, Momentum, Problem, Status
from mlr_core.advice import Pace, forecast, rate_ladder, survey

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
        Pace.OSCILLATES: {Status.OK, Status.NOT_CONVERGED},
        Pace.DIVERGES: {Status.DIVERGED},
    }
    for pace, status in zip(
        outlook.paces, descent.fan(problem, outlook.rates).statuses, strict=True
    ):
        assert status in allowed[pace]
    assert {Pace.CRAWLS, Pace.CONVERGES} <= set(outlook.paces)


def test_batch_descent_oscillates_just_where_its_steps_turn_back():
    problem, descent = generated(5), GradientDescent(iterations=2)
    outlook, space = survey(descent, problem), descent.coordinates(problem)
    steepest = np.linalg.eigh(space.hessian).eigenvectors[:, -1]
    moves = np.diff(space.to_working(descent.fan(problem, outlook.rates).parameters) @ steepest)
    turns_back = (moves[:, 0] * moves[:, 1] < 0).tolist()
    assert [pace in (Pace.OSCILLATES, Pace.DIVERGES) for pace in outlook.paces] == turns_back


def test_a_survey_that_would_take_long_is_not_made():
    rng = np.random.default_rng(0)
    problem = Problem(rng.normal(size=(200_000, 2)), rng.normal(size=200_000))
    assert survey(SGD(), problem) is None
    assert survey(SGD(batch_size=32), problem)
    assert survey(GradientDescent(iterations=100_000), problem)
