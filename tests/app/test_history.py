"""A descent's history, from the command, from Python and as a NumPy script."""

import io
import itertools
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mlr_app import limits
from mlr_app.analysis.lab import maths
from mlr_app.api import InputError, analyse
from mlr_app.export.descent_script import descent_script
from tests.app.models import AWKWARD

COURSE = "--target sales --feature size --feature age --feature area --iterations 30"


def textbook(frame, scaling, cost, start, rate, momentum=0.0, weights=None, intercept=True):
    X = np.column_stack([frame["size"], frame["age"], *(frame["area"] == a for a in levels(frame))])
    y, w = frame["sales"].to_numpy(), np.ones(len(frame)) if weights is None else weights
    mean = w @ X / w.sum()
    if scaling == "z-score":
        X = (X - mean * intercept) / np.sqrt(w @ (X - mean) ** 2 / w.sum())
    if scaling == "min-max":
        X = (X - X.min(axis=0) * intercept) / np.ptp(X, axis=0)
    X = np.column_stack([np.ones(len(X)), X]) if intercept else X
    theta, velocity, factor, rows = np.array(start, float), 0, 1 + (cost == "mse"), []
    for step in range(31):
        errors = X @ theta - y
        rows.append([step, factor * w @ errors**2 / (2 * w.sum()), *theta])
        velocity = momentum * velocity + factor * X.T @ (w * errors) / w.sum()
        theta = theta - rate * velocity
    return np.array(rows)


def levels(frame):
    return sorted(set(frame["area"]))[1:]


@pytest.mark.parametrize("scaling", ["z-score", "min-max", None])
@pytest.mark.parametrize("cost", ["half-mse", "mse"])
@pytest.mark.parametrize(("momentum", "weighted"), [(0, False), (0.9, True)])
def test_the_history_is_the_textbook_loop(run, shop, scaling, cost, momentum, weighted):
    rate = 0.05 if scaling else 1e-5
    outcome = run(
        shop,
        f"{COURSE} --learning-rate {rate} --cost {cost} --start -1,2,0.5,0,-3 --history h.csv",
        f"--scaling {scaling}" if scaling else "--no-scale",
        f"--solver momentum --momentum {momentum}" if momentum else "--solver gd",
        "--weights w" if weighted else "",
    )
    assert outcome.exit == 0, outcome.err
    history = pd.read_csv("h.csv")
    assert [*history] == ["step", "cost", "intercept", "size", "age", "area[north]", "area[west]"]
    weights = shop["w"].to_numpy() if weighted else None
    expected = textbook(shop, scaling, cost, [-1, 2, 0.5, 0, -3], rate, momentum, weights)
    np.testing.assert_allclose(history, expected, rtol=1e-9)


def test_a_diverged_run_has_a_history_but_no_model(run, shop):
    options = f"{COURSE} --solver gd --learning-rate 9 --history h.csv"
    assert run(shop, options, "--save m.json").exit == 2
    assert not Path("h.csv").exists()
    assert run(shop, options).exit == 1
    assert pd.read_csv("h.csv")["cost"].is_monotonic_increasing


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--history h.csv", "takes no steps"),
        ("--solver lasso --descent-script d.py", "takes no steps"),
        ("--solver gd --start 1,2", "wrong number of values"),
        ("--solver gd --start 1,x", "not a list of numbers"),
        ("--solver gd --start nan,1,1,1,1,1,1", "list of numbers"),
        ("--solver gd --no-scale --scaling z-score", "contradict"),
        ("--solver qr --cost mse", "belongs to gd"),
    ],
)
def test_refusals_name_the_cause(run, shop, options, words):
    outcome = run(shop, options)
    assert outcome.exit == 2
    assert words in outcome.err


def test_a_term_does_not_take_the_place_of_the_step_or_the_cost(shop):
    frame = shop.rename(columns={"size": "cost", "age": "step"})
    history = analyse(frame, "sales", ["cost", "step"], "gd", intercept=False).history
    assert [*history] == ["step", "cost", "cost (term)", "step (term)"]


def test_the_maths_uses_the_runs_cost_and_scaling(shop):
    settings = {"scaling": "min-max", "cost": "mse", "start": [1, 2, 3, 4, 5], "iterations": 30}
    result = analyse(
        shop, "sales", ["size", "age", "area"], "gd", learning_rate=0.05, **settings
    ).result
    expected = textbook(shop, "min-max", "mse", [1, 2, 3, 4, 5], 0.05)
    assert f"The MSE. This fit ends at J = {expected[-1, 1]:,.0f}" in maths.cost(result).text
    assert r"\frac{2}{150}" in maths.gradient(result.descent, result).formula
    before, after = expected[:2, 3]
    row = [before, (before - after) / 0.05, after - before, after]
    shown = maths.updates(result.descent, result, np.array([1]))[1][1]
    assert shown == ["size", *(f"{value:.4g}" for value in row)]


SCALINGS = [{}, {"scaling": "z-score"}, {"scaling": "min-max"}, {"standardise": False}]
MODELS = [
    {},
    {"weights": "w", "cost": "mse", "start": [1, -2, 3, 0, 0.5]},
    {"intercept": False, "weights": "w"},
    {"powers": {"size": 2}, "logged": "sales", "hold_out": 0.2, "seed": 3},
]
SOLVERS = [("gd", {}), ("momentum", {}), ("momentum", {"nesterov": True}), ("adam", {})]
SOLVERS += [("sgd", {}), ("sgd", {"batch_size": 7})]


def printed_by_script(analysis, path, capsys):
    path.write_bytes(descent_script(analysis.result))
    runpy.run_path(str(path))
    return pd.read_csv(io.StringIO(capsys.readouterr().out))


@pytest.mark.parametrize(("solver", "own"), SOLVERS)
def test_the_script_reproduces_the_history(shop, solver, own, tmp_path, capsys):
    for scaling, model in itertools.product(SCALINGS, MODELS):
        options = own | scaling | model | {"iterations": 60}
        analysis = analyse(shop, "sales", ["size", "age", "area"], solver, **options)
        printed = printed_by_script(analysis, tmp_path / "descent.py", capsys)
        pd.testing.assert_frame_equal(printed, analysis.history, rtol=1e-7, atol=1e-9, obj=options)


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("intercept", [True, False])
def test_the_script_takes_few_rows_and_any_names(scaling, intercept, tmp_path, capsys):
    frame = pd.DataFrame([[1, 5, 2.5, 0, 7], [2, 5, 0.5, 0, 9], [4, 5, 3.5, 0, 8]])
    frame.columns = [*AWKWARD, "y"]
    analysis = analyse(frame, "y", AWKWARD, "gd", intercept=intercept, iterations=20, **scaling)
    printed = printed_by_script(analysis, tmp_path / "descent.py", capsys)
    np.testing.assert_allclose(printed, analysis.history, rtol=1e-7, atol=1e-9)
    assert printed.columns[-1] == AWKWARD[-1]


def test_a_script_of_too_many_rows_is_refused(shop, monkeypatch):
    monkeypatch.setattr(limits, "SCRIPT_CELLS", 100)
    with pytest.raises(InputError, match="limit of 100"):
        descent_script(analyse(shop, solver="gd").result)
