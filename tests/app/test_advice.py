import numpy as np
import pandas as pd
import pytest

from mlr_app import phrases
from mlr_app.analysis.inference.fitting import fit
from mlr_app.analysis.lab.advice import advise, pace
from mlr_app.api import analyse
from mlr_app.ui.workspace import Workspace
from mlr_core import SGD, Adam, Exact, GradientDescent, Lasso, Momentum
from mlr_core.advice import Pace, survey


def design_of(sample):
    return Workspace.of_sample(sample).analysis.design


@pytest.mark.parametrize("solver", [GradientDescent(), SGD(), Exact(), Lasso()])
def test_a_finished_run_needs_no_advice(solver):
    assert advise(fit(design_of("deliveries"), solver)) is None


@pytest.mark.parametrize(
    ("sample", "solver", "cause", "first_fix"),
    [
        ("deliveries", GradientDescent(5.0), "learning rate 5 is above", "Use 0."),
        ("deliveries", Momentum(50.0), "learning rate 50 is above", "Use "),
        ("deliveries", SGD(80.0), "learning rate 80 is too high", "Use 0."),
        ("deliveries", GradientDescent(1e-4), "crawls", "Use 0."),
        ("deliveries", GradientDescent(1e-6, 100_000), "crawls", "Use 0."),
        ("deliveries", Adam(1e-5), "crawls", "Use "),
        ("deliveries", GradientDescent(1.339), "side to side", "Use 0."),
        ("deliveries", GradientDescent(iterations=5), "too few", "Run 100 steps"),
        ("deliveries", GradientDescent(1e-4, standardise=False), "unscaled", "Standardise"),
        ("deliveries", GradientDescent(0.1, standardise=False), "learning rate", "Standardise"),
        ("deliveries", SGD(0.2, 200, batch_size=1, decay=0.0), "jittering", "Use "),
        ("bodies", GradientDescent(0.3, 300), "correlated", "Run 5,000 steps"),
        ("bodies", GradientDescent(3.0, 300), "learning rate", "Use 0.99 for 1,500 steps"),
    ],
)
def test_the_cause_is_named_and_every_fix_works(sample, solver, cause, first_fix):
    design = design_of(sample)
    advice = advise(fit(design, solver))
    assert cause in advice.text
    assert advice.fixes[0].label.startswith(first_fix)
    assert all(fit(design, fix.solver).is_finished for fix in advice.fixes)


def test_the_gap_to_the_optimum_is_stated():
    design = design_of("deliveries")
    stalled = fit(design, GradientDescent(1e-5, standardise=False))
    reached, least = (
        phrases.number((run.residuals**2).mean() / 2) for run in (stalled, fit(design))
    )
    assert f"half-MSE is {reached}, against {least} at the optimum" in advise(stalled).text


def test_where_no_descent_arrives_the_fix_is_an_exact_solver():
    workspace = Workspace.of_sample("harvest")
    workspace.change_spec(degree=12)
    assert [fix.solver for fix in advise(workspace.analysis.result).fixes] == [Exact()]


@pytest.mark.parametrize("solver", [GradientDescent, Adam, SGD, Momentum])
def test_changes_are_combined_until_a_descent_arrives(solver):
    design = design_of("bodies")
    fixes = advise(fit(design, solver(1e4, 20, standardise=False, cost="mse"))).fixes
    for fix in fixes:
        assert fix.solver.cost == "mse"
        result = fit(design, fix.solver)
        assert result.is_finished
        assert pace(fix.solver, result) is Pace.CONVERGES


def test_the_automatic_rate_crawls_down_a_narrow_valley_though_it_is_above_the_rounded_best():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 200))
    twins = {f"x{k}": a + 0.01 * np.roll(noise, k) for k in range(17)}
    frame = pd.DataFrame(twins | {"y": a + noise + b})
    result = analyse(frame, solver="gd").result
    assert result.solution.learning_rate > survey(result.descent, result.design.problem).best_rate
    assert pace(result.descent, result) is Pace.CRAWLS
