"""What can be touched on the Fit page: the start, the surface, kept runs, penalties and points."""

import io
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import ElasticNet

from mlr_app.analysis.lab.sandbox import Sandbox
from mlr_app.analysis.lab.scene import Scene
from mlr_app.api import analyse
from mlr_app.errors import InputError
from mlr_app.ui.fit.timeline.frames import timeline_data
from mlr_app.ui.fit.timeline.requests import carry_out
from mlr_app.ui.link import query_for, workspace_for
from mlr_app.ui.workspace import Workspace
from tests.app.test_timeline import MODELS, opened, unpacked, wide_shop  # noqa: F401

SCALINGS = [
    {},
    {"scaling": "z-score", "cost": "mse"},
    {"scaling": "min-max"},
    {"standardise": False},
]


def ask(workspace, to, **details):
    carry_out({"to": to} | details, workspace)
    return timeline_data(workspace)


def tracks_of(run):
    return {name: unpacked(track) for name, track in run["tracks"].items()}


def blended(blend, values):
    """As the script in the browser does it."""
    z = [1, *(np.array(values) - blend["centre"]) / blend["unit"]]
    weights = [a * b for a, b in combinations_with_replacement(z, 2)]
    parts = [tracks_of(part) for part in blend["parts"]]
    return {name: np.tensordot(weights, [part[name] for part in parts], 1) for name in parts[0]}


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("solver", ["gd", "momentum", "adam"])
def test_a_dragged_start_shows_the_run_that_its_release_makes(shop, solver, scaling):
    workspace = opened(shop, features=("size", "age", "area"), hold_out=0.2)
    workspace.choose(solver_name=solver)
    workspace.tune(iterations=25, **scaling)
    before = timeline_data(workspace)
    place = np.multiply(before["contours"]["optimum"], [1.7, -0.4]).tolist()
    dragged = blended(before["starts"], place)
    after = ask(workspace, "start", place=place)

    assert after["contours"]["ellipse"] == before["contours"]["ellipse"]
    assert len(dragged["loss"]) == (1 if solver == "adam" else 26)
    for name, track in tracks_of(after["run"]).items():
        assert dragged[name] == pytest.approx(track[: len(dragged[name])], rel=1e-7, abs=1e-9)
    assert dragged["place"][0, :2] == pytest.approx(place)


def test_the_contours_and_the_loss_follow_the_scaling_and_the_cost(shop):
    workspace = opened(shop, features=("size",))
    workspace.tune(scaling="min-max", cost="mse", start=(30.0, 10.0))
    data, y = timeline_data(workspace), shop["sales"]
    x = (shop["size"] - shop["size"].min()) / np.ptp(shop["size"])
    contours, first = data["contours"], {k: v[0] for k, v in tracks_of(data["run"]).items()}
    assert data["loss"]["title"] == "MSE"
    assert first["loss"][0] == pytest.approx(np.mean((30 + 10 * x - y) ** 2))
    assert contours["optimum"] == pytest.approx(np.polyfit(x, y, 1)[::-1])
    a, b = contours["optimum"] + np.dot(contours["ellipse"], [0.6, 0.8])
    assert np.mean((a + b * x - y) ** 2) == pytest.approx(np.mean(y**2))
    least = data["loss"]["least"]
    assert first["place"][2] == pytest.approx((first["loss"][0] - least) / (np.mean(y**2) - least))


@pytest.mark.parametrize("scaling", [{}, {"scaling": "z-score"}])
@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_a_surface_passes_through_its_handles_and_descent_starts_there(wide_shop, model, scaling):  # noqa: F811
    workspace = opened(wide_shop, **model)
    workspace.tune(iterations=5, **scaling)
    data = ask(workspace, "hand", on=True)
    hand, scene = data["hand"], data["scene"]
    heights = hand["centre"] + np.cos(np.arange(len(hand["centre"]))) * hand["unit"]
    dragged = blended(hand, heights)
    first = tracks_of(ask(workspace, "shape", heights=heights.tolist())["run"])

    shape, rows = first["shape"][0], workspace.analysis.design.training
    assert unpacked(scene["basis"])[hand["vertices"]] @ shape == pytest.approx(heights)
    sticks = scene["sticks"]["tips"][-1] - unpacked(scene["sticks"]["basis"]) @ shape
    assert 2 * first["loss"][0, 0] == pytest.approx(np.average(sticks**2, weights=rows.weights))
    assert dragged["loss"][0] == pytest.approx(first["loss"][0])


def test_a_start_gives_way_to_other_features(shop):
    workspace = opened(shop, features=("size", "age"))
    ask(workspace, "start", place=[1.0, 1.0])
    ask(workspace, "keep")
    workspace.choose_features(["size", "w"])
    assert {workspace.solver.start, workspace.choices.view.kept[0].start} == {None}

    ask(workspace, "start", place=[1.0, 1.0])
    ask(workspace, "keep")
    workspace.change_spec(degree=2)
    data = timeline_data(workspace)
    for run in (data["run"], *(each["run"] for each in data["kept"])):
        assert tracks_of(run)["place"][0, :2] == pytest.approx([0, 0])
    assert len(data["kept"]) == 2


def test_four_runs_are_kept_told_apart_and_linked():
    workspace = Workspace.of_sample("deliveries")
    for settings in [{}, {"cost": "mse"}, {"learning_rate": 0.2}, {"learning_rate": 0.3}, {}]:
        workspace.tune(**{"learning_rate": 0.1} | settings)
        data = ask(workspace, "keep")
    assert [each["title"].removeprefix("Gradient descent, ") for each in data["kept"]] == [
        "rate 0.1, cost half-mse",
        *(f"rate {rate}, cost mse" for rate in (0.1, 0.2, 0.3)),
    ]
    assert not data["canKeep"]
    half, _, doubled, _ = (tracks_of(each["run"])["loss"] for each in data["kept"])
    assert half[0] == pytest.approx(doubled[0])  # all are drawn in the cost of the chosen run
    assert len(ask(workspace, "forget", place=1)["kept"]) == 3
    assert workspace_for(query_for(workspace)).choices == workspace.choices


@pytest.mark.parametrize(("solver", "l1"), [("ridge", 0), ("lasso", 1), ("elastic-net", 0.5)])
def test_each_stop_of_the_penalty_is_where_a_contour_touches_the_constraint(shop, solver, l1):
    columns = ["size", "age", "w"]
    workspace = opened(shop, features=tuple(columns))
    workspace.choose(solver_name=solver)
    data = timeline_data(workspace)
    stop = data["sliders"]["alpha"]["stops"].index(2.0)
    frame = {name: track[stop] for name, track in tracks_of(data["path"]).items()}
    Z = ((shop[columns] - shop[columns].mean()) / shop[columns].std(ddof=0)).to_numpy()
    y = shop["sales"].to_numpy() - shop["sales"].mean()
    slopes = np.linalg.solve(Z.T @ Z / len(y) + 2 * np.eye(3), Z.T @ y / len(y))
    if l1:
        slopes = ElasticNet(alpha=2, l1_ratio=l1, tol=1e-12).fit(Z, y).coef_
    assert data["constraint"]["names"] == ("size", "age")
    assert frame["place"] == pytest.approx(slopes[:2])

    def mse(place):
        return np.mean((Z @ [*place, slopes[2]] - y) ** 2)

    def penalty(place):
        return l1 * np.abs(place).sum() + (1 - l1) / 2 * np.square(place).sum()

    *centre, radius, _ = frame["contours"]
    on_ring = centre + radius * np.dot(data["constraint"]["ellipse"], [0.6, -0.8])
    assert mse(on_ring) == pytest.approx(mse(slopes[:2]))
    angles = np.array(data["constraint"]["angles"])
    edge = (frame["edge"] * [np.cos(angles), np.sin(angles)]).T * np.sign(slopes[:2])
    assert [*map(penalty, edge)] == pytest.approx([penalty(slopes[:2])] * len(edge))
    assert min(map(mse, edge)) >= mse(slopes[:2])


def rows_of(sandbox):
    return pd.read_csv(io.BytesIO(sandbox.csv))


def test_the_sandbox_makes_what_was_asked_for():
    rows = rows_of(Sandbox(features=2, rows=200, noise=0.0, correlation=-0.8))
    assert len(rows) == 200
    assert rows["x"].corr(rows["z"]) == pytest.approx(-0.8, abs=1e-3)
    assert rows["y"].tolist() == pytest.approx(3 + 1.4 * rows.x - 0.8 * (rows.z - 5), abs=0.02)
    plain, bent = rows_of(Sandbox(rows=300)), rows_of(Sandbox(rows=300, curvature=1.0))
    assert np.std(plain.y - 3 - 1.4 * plain.x) == pytest.approx(2, rel=0.1)
    assert np.polyfit(plain.x, bent.y - plain.y, 2)[0] == pytest.approx(0.45, abs=0.01)
    assert (rows_of(Sandbox(rows=300, outliers=4)).y != plain.y).sum() == 4


@pytest.mark.parametrize(
    "points",
    [
        [(1.25, 4.31), (2.5, 6.12), (3.17, 7.4), (6.92, 17.83)],
        [(1, 1), (2, 2), (3, 3)],
        [(1, 3), (2, 5), (3, 6), (4, 9), (5, -99), (6, -99)],
    ],
    ids=["like a total", "a straight line", "like a code"],
)
def test_every_point_of_the_sandbox_is_data(points):
    workspace = Workspace.of_sample("sandbox")
    placed = tuple((row, x, y) for row, (x, y) in enumerate(points))
    workspace.choose(sandbox=Sandbox(rows=len(points), placed=placed))
    line = np.polyfit(*np.transpose(points), 1)[::-1]
    assert workspace.analysis.at_optimum.result.estimates == pytest.approx(line, abs=1e-9)


def test_edited_points_are_fitted_and_travel_in_the_link():
    workspace = Workspace.of_sample("sandbox")
    expected = rows_of(workspace.choices.sandbox).drop(index=7)
    expected.loc[3], expected.loc[30] = [1.5, 20.0], [9.0, -2.0]
    axes = timeline_data(workspace)["scene"]["heights"]
    for row, place in [(3, [1.5, 20]), (None, [2, 2]), (None, [9, -2]), (7, None), (-1, None)]:
        assert ask(workspace, "edit", row=row, place=place)["scene"]["heights"] == axes
    fitted = workspace_for(query_for(workspace)).analysis.result.estimates
    assert fitted == pytest.approx(np.polyfit(expected.x, expected.y, 1)[::-1])


@pytest.mark.parametrize("query", [{"sandbox.rows": "1000000"}, {"sandbox.placed": "[[0,1e99,0]]"}])
def test_a_link_to_an_impossible_sandbox_is_refused(query):
    with pytest.raises(InputError, match="sandbox"):
        workspace_for({"sample": "sandbox"} | query)


def test_the_picture_is_not_of_features_that_cancel_in_a_few_odd_rows():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(400, 2)), columns=["area", "age"])
    rows["pool"] = (np.arange(400) < 3) * 1.0
    rows["depth"] = rows["pool"] * random.normal(1, 0.01, 400)
    rows["y"] = rows.area + rows.age + 200 * (rows.pool - rows.depth) + random.normal(0, 0.1, 400)
    scene = Scene.of(analyse(rows, target="y").result)
    assert [axis.feature.name for axis in scene.axes] == ["area", "age"]
