import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from mlr_app import limits
from mlr_app.analysis.solvers.kinds import SOLVERS


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_arrives_with_its_defaults(fitted, shop, solver):
    ours = fitted(shop, "--feature size --feature age --solver", solver)
    exact = np.linalg.lstsq(np.c_[np.ones(150), shop[["size", "age"]]], shop["sales"])[0]
    assert (ours.status, ours.exit) == ("ok", 0)
    loose = solver in ("sgd", "ridge", "lasso", "elastic-net")
    assert_allclose(ours.terms["estimate"], exact, rtol=0.05 if loose else 1e-6)


def test_unscaled_descent_reports_what_the_textbook_loop_reaches(fitted, shop):
    X, theta = np.c_[np.ones(150), shop["size"]], np.zeros(2)
    for _ in range(200):
        theta -= 1e-4 * X.T @ (X @ theta - shop["sales"]) / 150
    ours = fitted(
        shop, "--feature size --solver gd --no-scale --learning-rate 1e-4 --iterations 200"
    )
    assert (ours.status, ours.exit) == ("not_converged", 0)
    assert_allclose(ours.terms["estimate"], theta)
    assert ours.metrics["mse"] == pytest.approx(np.mean((X @ theta - shop["sales"]) ** 2))


def test_divergence_exits_with_one_and_names_the_learning_rate(fitted, shop):
    ours = fitted(shop, "--solver gd --learning-rate 50")
    assert (ours.status, ours.exit) == ("diverged", 1)
    assert "learning rate" in ours.said


def test_the_text_gives_the_equation_and_scores(run):
    printed = run("1,5,0\n4,1,10\n2,2,5\n7,3,14\n").out
    assert "column 3 = 3 + 2 × column 1 - column 2" in printed
    assert all(word in printed for word in ["MSE", "RMSE", "MAE", "R² 1", "4 of 4"])


def test_default_features_leave_out_what_cannot_help_and_say_why(fitted, shop):
    rows = np.arange(150)
    extras = {
        "row": rows + 1,
        "CustomerId": np.random.default_rng(0).permutation(rows) + 5000,
        "flat": 3,
        "comment": [f"note {row}" for row in rows],
        "patchy": shop["age"].where(rows > 60),
    }
    ours = fitted(shop.assign(**extras)[[*extras, *shop]].assign(order_id=rows * 3))
    assert (ours.target, ours.features) == ("sales", ["size", "age", "area", "floor", "w"])
    assert all(f'"{name}"' in ours.said for name in [*extras, "order_id"])


@pytest.mark.parametrize(
    ("table", "features"),
    [
        ("1,3.1\n2,4.9\n3,7.2\n4,8.8\n", ["column 1"]),
        ("1,7,3.1\n2,5,4.9\n3,9,7.2\n4,4,8.8\n5,3,9.5\n", ["column 1", "column 2"]),
        ("years,size,pay\n1,7,3.1\n2,5,4.9\n3,9,7.2\n4,4,8.8\n", ["years", "size"]),
        ("no,size,pay\n1,7,3.1\n2,5,4.9\n3,9,7.2\n4,4,8.8\n", ["size"]),
        (",size,pay\n9,7,3.1\n2,5,4.9\n31,9,7.2\n4,4,8.8\n", ["size"]),
    ],
)
def test_a_short_count_is_a_feature_unless_its_name_says_otherwise(fitted, table, features):
    assert fitted(table).features == features


def test_the_only_feature_is_kept_despite_its_gaps(fitted):
    ours = fitted("x,y\n1,2\n,3\n4,9\n7,12\n9,20\n")
    assert (ours.features, ours.rows_used) == (["x"], 4)


def test_left_out_rows_are_named_by_line(fitted, shop):
    shop.loc[5, "age"] = np.nan
    ours = fitted(shop, "--exclude-line 20")
    assert (ours.rows_read, ours.rows_used) == (150, 148)
    assert "line 7" in ours.said
    assert "line 20" in ours.said


def test_an_ambiguous_column_is_refused_with_options_that_settle_it(run, fitted):
    table = "price;sold\n1.200;3\n2.400;5\n3.100;9\n4.500;10\n"
    refused = run(table)
    assert refused.exit == 2
    assert all(words in refused.err for words in ["price", "--decimal ,", "--decimal ."])
    small, large = (fitted(table, "--decimal", mark).terms["estimate"]["price"] for mark in ",.")
    assert large == pytest.approx(1000 * small)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--target area", "must be numbers"),
        ("--target nothing", "nothing"),
        ("--target sales --feature sales", "cannot be a feature"),
        ("--feature size --log age", "not a feature"),
        ("--log area", "category"),
        ("--reference area south", "north"),
        ("--interaction size size", "itself"),
        ("--exclude-line 1", "line 1"),
        ("--hold-out nan", "held-out"),
        ("--alpha 1", "--solver ridge"),
        ("--solver gd --learning-rate -1", "learning rate"),
        ("--solver gd --iterations 1 --save model.json", "not saved"),
        ("--save table.csv", "overwritten"),
        ("--save nowhere/model.json", "cannot be written"),
        (f"--degree {limits.DEGREE + 1}", str(limits.DEGREE)),
        (f"--solver gd --iterations {limits.ITERATIONS + 1}", "limit"),
        ("--categorical size --categorical age --interaction size age", "limit"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(run, shop, options, cause):
    refused = run(shop, options)
    assert (refused.exit, refused.out) == (2, "")
    assert cause in refused.err
    assert [path.name for path in Path().iterdir()] == ["table.csv"]


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({"sales": 4.0}, "--target sales", "nothing to explain"),
        ({"sales": np.arange(150) * 1e200}, "--target sales", "other units"),
        ({"w": -1}, "--weights w", "negative"),
        ({"age": np.nan}, "--feature size --feature age", '"age" is 100.0% blank'),
        ({"w": 0}, "--weights w", "No rows"),
        ({"age": 0}, "--feature age --log age", "zero or negative"),
    ],
)
def test_unusable_columns_are_refused(run, shop, change, options, cause):
    refused = run(shop.assign(**change), options)
    assert refused.exit == 2
    assert cause in refused.err


def test_too_many_levels_are_refused(run):
    rows = np.arange(limits.LEVELS + 1)
    table = pd.DataFrame({"name": [f"n{row}x{row}" for row in rows], "y": rows % 7})
    assert f"limit is {limits.LEVELS}" in run(table, "--feature name").err


def test_two_models_are_compared_with_an_f_test(fitted, shop):
    ours = fitted(shop, "--feature size --feature age --compare-with '--feature size'")
    t_of_age = ours.terms["t"]["age"]
    assert ours.comparison["f_test"]["f_statistic"] == pytest.approx(t_of_age**2)


def test_every_export_is_written(run, shop):
    run(shop, "--save m.json --report r.html --residuals r.csv --formula f.txt --script s.py")
    assert len(pd.read_csv("r.csv")) == 150
    starts = {"m.json": "{", "r.html": "<!doctype html", "f.txt": "=", "s.py": '"""'}
    for name, start in starts.items():
        assert Path(name).read_text("utf-8").lower().startswith(start)


def test_a_failed_save_leaves_the_old_file_whole(run, shop, monkeypatch):
    run(shop, "--save model.json")
    before = Path("model.json").read_bytes()

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    assert "No space" in run(shop, "--feature age --save model.json").err
    assert Path("model.json").read_bytes() == before
    assert sorted(path.name for path in Path().iterdir()) == ["model.json", "table.csv"]


def test_a_file_cannot_drive_the_terminal(run, shop):
    printed = run(shop.rename(columns={"size": "size\x1b]0;title\x07"})).out
    assert "title" in printed
    assert not {"\x1b", "\x07"} & set(printed)


@pytest.mark.parametrize("seed", range(60))
def test_any_table_and_model_gives_a_fit_or_a_refusal(run, seed):
    rng = np.random.default_rng(seed)
    rows = rng.choice([2, 3, 5, 12, 60])
    kinds = [
        lambda: rng.normal(size=rows) * 10.0 ** rng.choice([-200, -8, 0, 0, 9, 200]),
        lambda: rng.integers(0, 3, rows),
        lambda: rng.lognormal(0, 3, rows),
        lambda: rng.choice(["red", "blue", ""], rows, p=[0.6, 0.38, 0.02]),
        lambda: np.datetime64("2020-01-01") + rng.integers(0, 900, rows).astype("m8[D]"),
    ]
    columns = {name: kinds[rng.integers(5)]() for name in "abc"} | {"y": kinds[seed % 3]()}
    choices = ["--degree 3", "--no-intercept", "--robust", "--hold-out 0.3", "--log y", "--json"]
    choices += ["--interaction a b", "--weights c", "--save m.json", "--categorical a"]
    options = rng.choice(choices, 3, replace=False)
    outcome = run(pd.DataFrame(columns), *options, "--solver", rng.choice(list(SOLVERS)))
    assert outcome.err.startswith("Error: ") if outcome.exit == 2 else "y" in outcome.out
