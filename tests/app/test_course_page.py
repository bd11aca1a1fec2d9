"""Homework on the pages: the course's fold-out, few rows, the report and Compare."""

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from mlr_app.analysis.lab.race import sweep
from mlr_app.api import analyse
from mlr_app.export.report import report_html
from mlr_app.figures.race import sweep_chart
from mlr_app.paths import HOME
from mlr_app.ui.session import Session
from mlr_app.ui.workspace import Workspace
from mlr_core import SGD, GradientDescent, Lasso, Momentum, Status

THREE_ROWS = b"size,beds,floors,age,price\n2104,5,1,45,460\n1416,3,2,40,232\n852,2,1,35,178\n"


def opened(workspace):
    return {"session": Session(workspace), "course": True, "maths": True}


def page(workspace, name="fit", **state):
    app = AppTest.from_file(str(HOME / "pages" / f"{name}.py"), default_timeout=60)
    for key, value in (opened(workspace) | state).items():
        app.session_state[key] = value
    return app.run()


def test_the_fold_out_sets_the_conventions_and_shows_every_step():
    workspace = Workspace("homework.csv", THREE_ROWS)
    workspace.tune(learning_rate=0.1, iterations=5)
    for key, value in [("scaling", "min-max"), ("cost", "mse")]:
        page(workspace).selectbox(f"course {key}").set_value(value).run()
    page(workspace).text_input("course start").set_value("[-1. 0 0 0 0]").run()
    app = page(workspace)
    assert not app.exception
    steps = next(each.value for each in app.dataframe if "step" in each.value)
    prices = np.array([460, 232, 178])
    assert steps.loc[0, "cost"] == pytest.approx(np.mean((prices + 1) ** 2))
    assert steps.loc[1, "intercept"] == pytest.approx(-1 + 0.2 * np.mean(prices + 1))


@pytest.mark.parametrize("solver", ["gd", "momentum", "adam", "sgd"])
@pytest.mark.parametrize("settings", [{}, {"standardise": False, "learning_rate": 0.1}])
def test_every_page_takes_a_descent_with_too_few_rows(solver, settings):
    workspace = Workspace("homework.csv", THREE_ROWS)
    workspace.choose(solver_name=solver)
    workspace.tune(**settings)
    app = AppTest.from_file(str(HOME / "mlr_app" / "ui" / "shell.py"), default_timeout=60)
    for key, value in (opened(workspace) | {"compare tab": "Learning rates"}).items():
        app.session_state[key] = value
    assert any("step" in each.value for each in app.run().dataframe)
    for path in sorted(HOME.glob("pages/*.py")):
        assert not app.switch_page(str(path)).run().exception, path.name
    assert app.session_state.session.workspace is workspace
    assert not page(workspace, "compare").exception
    assert b"The descent" in report_html(workspace.analysis)


def test_a_start_for_other_terms_gives_way():
    workspace = Workspace.of_sample("deliveries")
    workspace.tune(start=(1.0,) * 9)
    assert workspace.analysis.result.is_finished
    assert not page(workspace, "compare").exception


def test_the_report_shows_the_descent_as_it_ran_and_the_optimum_to_believe(shop):
    run = analyse(shop, "sales", solver="gd", scaling="min-max", learning_rate=0.01, iterations=7)
    text = report_html(run).decode().split("<script>")[0]
    for said in (
        "min-max of the features",
        "did not reach the optimum",
        "chart-loss",
        "Std. error",
    ):
        assert said in text
    assert analyse(shop, "sales").equation in text
    assert run.figures["loss"].data[0].y == pytest.approx(run.history["cost"])


def test_the_reports_surface_is_the_fit(shop):
    design = np.column_stack([np.ones(len(shop)), shop["size"], shop["age"]])
    first, *slopes = np.linalg.lstsq(design, shop["sales"])[0]
    plane = analyse(shop, "sales", ["size", "age"]).figures["scene"].data[0]
    assert plane.z == pytest.approx(first + slopes @ np.array([plane.x, plane.y]))
    line = analyse(shop, "sales", ["size"]).figures["scene"].data[-1]
    expected = np.polyval(np.polyfit(shop["size"], shop["sales"], 1), line.x[:-1])
    assert line.y[:-1] == pytest.approx(expected)


@pytest.mark.parametrize("descent", [GradientDescent, Momentum, SGD])
def test_the_sweeps_cross_is_where_runs_start_to_diverge(descent):
    problem = Workspace.of_sample("bodies").analysis.design.problem
    (line,) = sweep_chart(problem, {"descent": sweep(problem, descent())}).data
    (cross,) = line.x[line.marker.size > 0]
    assert descent(cross).solve(problem).status is not Status.DIVERGED
    assert descent(1.02 * cross).solve(problem).status is Status.DIVERGED


@pytest.mark.parametrize("cost", ["half-mse", "mse"])
def test_the_sweep_ends_at_the_least_mse_whatever_the_cost(cost):
    analysis = Workspace.of_sample("deliveries").analysis.at_optimum
    problem = analysis.design.problem
    (line,) = sweep_chart(problem, {"descent": sweep(problem, GradientDescent(cost=cost))}).data
    assert np.nanmin(line.y) == pytest.approx(np.mean(analysis.result.residuals**2))


def test_an_adopted_penalty_follows_the_model():
    workspace = Workspace.of_sample("houses")
    page(workspace, "compare", **{"compare tab": "Penalties"}).button[0].click().run()
    assert workspace.solver == Lasso()
    in_prices = workspace.analysis.result.solution.alpha
    workspace.change_spec(logged=("price",))
    assert workspace.analysis.result.scores.r2 > 0.7
    workspace.tune(alpha=in_prices)
    assert "every slope is zero" in " ".join(workspace.analysis.notes)
