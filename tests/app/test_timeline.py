"""What the Fit page's timeline is given to draw."""

import base64
import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from streamlit.testing.v1 import AppTest

from mlr_app.analysis.lab import maths
from mlr_app.analysis.lab.contours import Contours
from mlr_app.analysis.lab.race import enter, sweep
from mlr_app.analysis.lab.runs import chosen_run, iteration_stops, nearby_runs
from mlr_app.analysis.lab.scene import Scene
from mlr_app.analysis.solvers.kinds import SOLVERS
from mlr_app.figures.race import race_chart, sweep_chart
from mlr_app.paths import HOME
from mlr_app.project.choices import View
from mlr_app.ui.fit.lessons import lesson_workspace, open_lesson
from mlr_app.ui.fit.timeline.frames import timeline_data
from mlr_app.ui.session import Session
from mlr_app.ui.workspace import Workspace
from mlr_core import GradientDescent

MODELS = {
    "one feature": {"features": ("size",)},
    "one feature through zero": {"features": ("size",), "intercept": False},
    "one category": {"features": ("area",)},
    "only categories": {"features": ("area", "floor"), "categorical": ("floor",)},
    "no intercept": {"features": ("size", "age", "area"), "intercept": False},
    "logs": {"features": ("size", "age", "w"), "logged": ("sales", "size")},
    "dates": {"features": ("day", "size")},
    "dependent and constant": {"features": ("size", "twice", "same")},
    "powers": {"features": ("size", "age", "area"), "degree": 3, "hold_out": 0.2},
    "interactions": {
        "features": ("size", "age", "area"),
        "interactions": (("size", "area"), ("size", "age")),
        "weights": "w",
    },
}


def opened(frame, **model):
    workspace = Workspace("table.csv", frame.to_csv(index=False).encode())
    workspace.change_spec(**{"target": "sales"} | model)
    return workspace


@pytest.fixture
def wide_shop(shop):
    days = pd.date_range("2024-01-01", periods=len(shop))
    return shop.assign(day=days, twice=2 * shop["size"], same=7)


def unpacked(packed):
    return np.frombuffer(base64.b64decode(packed["bytes"])).reshape(-1, packed["width"])


@pytest.mark.parametrize("solver", ["gd", "sgd", "auto", "lasso"])
@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_every_kind_of_model_draws_its_own_residuals_and_loss(wide_shop, model, solver):
    workspace = opened(wide_shop, **model)
    workspace.choose(solver_name=solver, view=View(sticks=True))
    data, result = timeline_data(workspace), workspace.analysis.result
    json.dumps(data, allow_nan=False)
    last = np.searchsorted(data["run"]["steps"], 1000, "right") - 1
    final = {name: unpacked(track)[last] for name, track in data["run"]["tracks"].items()}
    weights = workspace.analysis.design.training.weights
    assert 2 * final["loss"][0] == pytest.approx(np.average(result.residuals**2, weights=weights))

    optimum, sticks = workspace.analysis.at_optimum.result, data["scene"]["sticks"]
    shape = Scene.of(optimum).shape(optimum.solution.parameters[None])[0]
    gaps = sticks["tips"][-1] - unpacked(sticks["basis"]) @ shape
    assert gaps == pytest.approx(optimum.residuals, abs=1e-8)


def test_the_surface_is_the_prediction_with_the_other_features_held(shop):
    workspace = opened(shop, features=("size", "w", "age", "area"), powers=(("age", 2),))
    workspace.choose(solver_name="auto", view=View(axes=("age", "size")))
    data = timeline_data(workspace)
    heights = unpacked(data["scene"]["basis"]) @ unpacked(data["run"]["tracks"]["shape"])[0]
    age, size = data["scene"]["vertices"]
    held = {"w": shop["w"].mean(), "area": shop["area"].mode()[0]}
    reference = smf.ols("sales ~ size + w + age + I(age**2) + area", shop).fit()
    expected = reference.predict(pd.DataFrame({"age": age, "size": size} | held))
    assert heights == pytest.approx(expected.to_numpy())
    assert "adjusted to typical values of w and area" in data["scene"]["caption"]


@pytest.mark.parametrize("standardise", [True, False])
def test_the_loss_is_level_along_a_contour_once_the_rest_is_refitted(shop, standardise):
    workspace = opened(shop, features=("size", "age", "w"))
    workspace.tune(standardise=standardise)
    contours = Contours.of(workspace.analysis.result, ("age", "size"))
    columns = shop[["age", "size", "w", "sales"]]
    table = ((columns - columns.mean()) / columns.std(ddof=0) if standardise else columns).values

    def refitted_loss(place):
        rest = np.column_stack([np.ones(len(table)), table[:, 2]])
        return np.linalg.lstsq(rest, table[:, 3] - table[:, :2] @ place)[1][0]

    through_start = contours.ellipse
    places = [contours.optimum + through_start @ [np.cos(at), np.sin(at)] for at in range(6)]
    assert [*map(refitted_loss, places)] == pytest.approx([refitted_loss([0, 0])] * 6)


def test_thinning_keeps_the_early_steps_and_both_sides_of_a_zigzag(shop):
    workspace = opened(shop, features=("size", "age"))
    workspace.tune(learning_rate=1e-5, iterations=20_000)
    steps = chosen_run(workspace.analysis.result).steps
    assert len(steps) < 500
    assert steps[:100].tolist() == list(range(100))
    assert steps[-1] == 20_000
    assert np.mean(steps[steps > 2000] % 2) == pytest.approx(0.5, abs=0.05)


def test_a_run_of_the_fan_is_the_run_that_a_release_would_make(shop):
    workspace = opened(shop, features=("size", "age"))
    problem, rates = (
        workspace.analysis.design.problem,
        timeline_data(workspace)["sliders"]["learning_rate"]["stops"],
    )
    runs = nearby_runs(GradientDescent(iterations=5000), problem, iteration_stops(workspace.solver))
    for rate, run in list(zip(rates, runs, strict=True))[::4]:
        history = GradientDescent(rate, iterations=5000).solve(problem).history
        assert run.steps[-1] == len(history.loss) - 1
        assert run.parameters == pytest.approx(history.parameters[run.steps])


@pytest.mark.parametrize(("rows", "features"), [(50_000, 2), (1_000, 300)])
def test_the_payload_stays_small(rows, features):
    values = np.random.default_rng(0).normal(size=(rows, features + 1)).round(3)
    frame = pd.DataFrame(values, columns=[*(f"x{at}" for at in range(features)), "sales"])
    assert len(json.dumps(timeline_data(opened(frame)))) < 750_000


@pytest.mark.parametrize("iterations", [2, 1000])
def test_the_worked_update_is_the_textbook_one_even_at_the_last_step(shop, iterations):
    workspace = opened(shop, features=("size", "age"))
    workspace.tune(learning_rate=1e-4, standardise=False, iterations=iterations)
    X, y = np.column_stack([np.ones(len(shop)), shop[["size", "age"]]]), shop["sales"].to_numpy()
    theta = 1e-4 * X.T @ y / len(y)
    gradient = X.T @ (X @ theta - y) / len(y)
    rows = maths.updates(workspace.solver, workspace.analysis.result, np.array([2]))[2]
    shown = np.array([[float(cell.replace(",", "")) for cell in row[1:]] for row in rows])
    expected = np.column_stack([theta, gradient, -1e-4 * gradient, theta - 1e-4 * gradient])
    assert shown == pytest.approx(expected, rel=1e-3)


def test_points_take_the_colours_of_the_category_that_matters_most(shop):
    shop = shop.assign(till=np.resize(["left", "right"], len(shop)))
    workspace = opened(shop, features=("till", "area", "size", "age"))
    assert timeline_data(workspace)["scene"]["groups"][0]["name"].startswith("area: ")


def test_long_names_stay_apart_in_the_equation(shop):
    name = "The district in which the shop stands, as the council drew it on its latest map"
    workspace = opened(shop.rename(columns={"area": name}), features=(name,))
    names = timeline_data(workspace)["equation"]["names"]
    assert max(map(len, names)) < len(name)
    assert len(set(names)) == len(names) > 2


def test_compare_draws_the_mse_that_the_fit_page_shows(shop):
    workspace = opened(shop, features=("size", "age"))
    workspace.tune(iterations=3)
    design, solver = workspace.analysis.design, workspace.solver
    problem, least = design.problem, workspace.analysis.at_optimum.result.scores.mse
    race = race_chart(problem, [enter(design, solver)])
    assert race.data[0].y[-1] == pytest.approx(workspace.analysis.result.scores.mse - least)
    rates = sweep_chart(problem, {"descent": sweep(problem, solver)})
    workspace.tune(learning_rate=float(rates.data[0].x[20]))
    assert rates.data[0].y[20] == pytest.approx(workspace.analysis.result.scores.mse)
    assert rates.layout.shapes[0].y0 == pytest.approx(least)


@pytest.mark.parametrize("page", ["diagnose", "predict"])
@pytest.mark.parametrize(("iterations", "notes"), [(2, 1), (1000, 0)])
def test_a_page_says_when_the_optimum_stands_in_for_the_descent(page, iterations, notes):
    workspace = Workspace.of_sample("deliveries")
    workspace.tune(iterations=iterations)
    run_page(workspace)
    app = run_page(workspace, page)
    assert not app.exception
    assert sum("exact least-squares fit" in note.value for note in app.markdown) == notes


def run_page(workspace, page="fit"):
    app = AppTest.from_file(str(HOME / "pages" / f"{page}.py"), default_timeout=60)
    app.session_state.session, app.session_state.maths = Session(workspace), True
    app.session_state.settings = True
    return app.run()


@pytest.mark.parametrize(
    ("solver", "numbers"),
    {
        **{name: [] for name in SOLVERS},
        "momentum": ["Momentum"],
        "adam": ["β₁", "β₂"],
        "sgd": ["Batch size", "Decay", "Seed"],
        "elastic-net": ["L1 ratio"],
    }.items(),
)
def test_each_solver_shows_its_own_settings_and_its_maths(solver, numbers):
    workspace = Workspace.of_sample("penguins")
    workspace.choose(solver_name=solver)
    app = run_page(workspace)
    assert not app.exception
    assert [number.label for number in app.number_input] == numbers
    assert [metric.label for metric in app.metric] == ["MSE", "RMSE", "MAE", "R²"]
    assert len(app.latex) == (4 if solver in ("gd", "momentum", "adam", "sgd") else 2)


@pytest.mark.parametrize(
    ("solver", "setting", "placeholder", "default"),
    [("momentum", "momentum", "auto 0.", None), ("adam", "beta1", "0.9", 0.9)],
)
def test_a_default_is_shown_and_can_be_had_back(solver, setting, placeholder, default):
    workspace = Workspace.of_sample("houses")
    workspace.choose(solver_name=solver)
    app = run_page(workspace)
    assert app.number_input[0].placeholder.startswith(placeholder)
    for typed, used in [(0.5, 0.5), (None, default)]:
        app.session_state.settings = True
        app.number_input[0].set_value(typed).run()
        assert getattr(workspace.solver, setting) == used


@pytest.mark.parametrize(
    ("solver", "settings", "has_gaps"),
    [("gd", {}, False), ("gd", {"iterations": 5}, True), ("qr", {}, False), ("ridge", {}, True)],
)
def test_gaps_to_the_exact_fit_are_shown_only_where_there_are_any(solver, settings, has_gaps):
    workspace = Workspace.of_sample("deliveries")
    workspace.choose(solver_name=solver)
    workspace.tune(**settings)
    assert ("Gap" in run_page(workspace).dataframe[0].value) == has_gaps


def test_the_exact_solvers_are_one_entry_with_no_contours():
    workspace = Workspace.of_sample("deliveries")
    workspace.choose(solver_name="svd")
    menu = run_page(workspace).selectbox(key="solver")
    assert len(menu.options) == len(SOLVERS) - 3
    assert menu.format_func(menu.value) == "Exact least squares"
    assert not {"contours", "constraint", "sliders"} & timeline_data(workspace).keys()


def test_a_lesson_can_be_closed_and_does_not_outlive_its_run():
    workspace = lesson_workspace("rate")
    app = run_page(workspace)
    assert app.title[0].value == "Lesson: Rate too high"
    next(button for button in app.button if button.label == "Close").click().run()
    assert app.title[0].value == "Linear regression"
    assert workspace.solver.learning_rate == 1.2

    for change in (lambda w: w.tune(learning_rate=0.5), lambda w: w.choose_features(["stops"])):
        change(workspace := lesson_workspace("rate"))
        assert open_lesson(workspace) is None


def test_the_equation_writes_the_drawn_features_however_many_come_before():
    values = np.random.default_rng(0).normal(size=(200, 13)).round(3)
    frame = pd.DataFrame(values, columns=[*(f"x{at}" for at in range(12)), "sales"])
    workspace = opened(frame)
    workspace.change_view(axes=("x10", "x11"))
    equation = timeline_data(workspace)["equation"]
    assert equation["names"][-2:] == ["x10", "x11"]
    assert equation["rest"] == "+ 6 more terms"


def test_the_line_is_within_the_axes_from_the_first_step(shop):
    workspace = opened(shop, features=("size",))
    assert timeline_data(workspace)["scene"]["heights"][0] > 0
    workspace.tune(scaling="z-score")
    low, high = timeline_data(workspace)["scene"]["heights"]
    assert low < 0 < shop["sales"].max() < high
