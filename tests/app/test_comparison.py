import json
import tracemalloc
from dataclasses import asdict, replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from mlr_app.analysis.comparison import compare
from mlr_app.analysis.design.matrix import build_design
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.inference.fitting import fit
from mlr_app.analysis.inference.statistics import cross_validated_rmse
from mlr_app.api import Analysis
from mlr_app.errors import InputError
from mlr_app.reading import read_table
from mlr_core import Exact, GradientDescent, Ridge

EXACT = Exact()
SMALL = Spec("sales", ("size",))
LARGE = Spec("sales", ("size", "age", "area"))


def table_of(frame):
    return read_table(frame.to_csv(index=False).encode())


def compared(frame, pinned, current, solver=EXACT):
    table = table_of(frame)
    return compare(Analysis(table, pinned), Analysis(table, current, solver))


def missing(model):
    return {name for name, value in model.scores.items() if np.isnan(value)}


@pytest.mark.parametrize(
    ("small", "large", "formulas"),
    [
        (SMALL, LARGE, ("size", "size + age + area")),
        (SMALL, replace(SMALL, degree=3), ("size", "size + I(size**2) + I(size**3)")),
        (replace(SMALL, intercept=False), SMALL, ("size - 1", "size")),
        (
            replace(SMALL, intercept=False),
            Spec("sales", ("size", "age"), intercept=False),
            ("size - 1", "size + age - 1"),
        ),
        (
            Spec("sales", ("floor",)),
            Spec("sales", ("floor",), categorical=("floor",)),
            ("floor", "C(floor)"),
        ),
        (
            replace(LARGE, references=(("area", "west"),)),
            replace(LARGE, interactions=(("size", "area"),)),
            ("size + age + area", "size * area + age"),
        ),
    ],
)
@pytest.mark.parametrize("weights", [None, "w"])
def test_nested_models_get_statsmodels_f_test(shop, small, large, formulas, weights):
    inner, outer = (
        smf.wls(f"sales ~ {f}", shop, weights=shop.get(weights, 1.0)).fit() for f in formulas
    )
    small, large = replace(small, weights=weights), replace(large, weights=weights)
    for pair in ((small, large), (large, small)):
        test = compared(shop, *pair).f_test
        f_statistic, p_value, df = outer.compare_f_test(inner)
        assert (test.f_statistic, test.df) == pytest.approx((f_statistic, df), rel=1e-8, abs=1e-12)
        assert test.p_value == pytest.approx(p_value, rel=1e-8, abs=0)


def test_robust_errors_make_the_f_test_robust(shop):
    outer = smf.ols("sales ~ size + age + area", shop).fit(cov_type="HC3")
    expected = outer.f_test("age = 0, area[T.north] = 0, area[T.west] = 0").fvalue
    comparison = compared(shop, LARGE, replace(SMALL, robust=True))
    assert comparison.f_test.f_statistic == pytest.approx(expected)
    assert comparison.notes[0].startswith("What the pinned model adds explains more")


@pytest.mark.parametrize(
    ("current", "reason"),
    [
        (Spec("sales", ("age", "area")), "special case"),
        (replace(LARGE, logged=("size",)), "special case"),
        (SMALL, "same model"),
        (replace(LARGE, logged=("sales",)), "logarithm"),
        (replace(LARGE, weights="w"), "different weights"),
    ],
)
def test_other_pairs_get_the_reason_instead(shop, current, reason):
    comparison = compared(shop, SMALL, current)
    assert comparison.f_test is None
    assert reason in comparison.notes[0]


def test_a_logged_target_is_compared_in_its_original_units_only(shop):
    rows = shop.head(10)  # with ten folds, each row is left out on its own
    logged = smf.ols("np.log(sales) ~ size", rows).fit()
    left_out = np.log(rows["sales"]) - logged.get_influence().resid_press
    misses = rows["sales"] - np.exp(logged.fittedvalues)
    comparison = compared(rows, SMALL, replace(SMALL, logged=("sales",)))
    assert [
        comparison.current.scores[name] for name in ("rmse", "mae", "cross_validated_rmse")
    ] == pytest.approx(
        [
            np.sqrt(np.mean(misses**2)),
            misses.abs().mean(),
            np.sqrt(np.mean((rows["sales"] - np.exp(left_out)) ** 2)),
        ]
    )
    assert (
        missing(comparison.pinned)
        == missing(comparison.current)
        == {"r2", "adjusted_r2", "aic", "bic"}
    )
    assert list(comparison.table().index) == ["Coefficients", "Cross-validated RMSE", "RMSE", "MAE"]


def test_the_cross_validated_error_is_the_one_shown_elsewhere(shop):
    spec = replace(LARGE, weights="w", seed=3)
    expected = cross_validated_rmse(fit(build_design(table_of(shop), spec)))
    comparison = compared(shop, replace(spec, seed=0), spec)
    assert comparison.pinned.scores["cross_validated_rmse"] == pytest.approx(expected)
    assert "equally well" in comparison.verdict


def test_both_are_refitted_to_the_rows_that_they_share(shop):
    shop.loc[:19, "age"] = np.nan
    comparison = compared(shop, replace(SMALL, excluded_lines=(50,)), LARGE)
    shared = shop.drop(index=[*range(20), 48])
    assert comparison.rows == 129
    assert comparison.pinned.scores["r2"] == pytest.approx(
        smf.ols("sales ~ size", shared).fit().rsquared
    )
    assert "the 129 that they share" in comparison.notes[1]
    assert comparison.notes[2] == "Only the current model has age and area."


def test_held_out_rows_stay_out_of_the_choice(shop):
    assert compared(shop, SMALL, replace(LARGE, hold_out=0.2)).rows == 120


@pytest.mark.parametrize("change", [{"weights": "w"}, {"intercept": False}])
def test_r2_is_withheld_where_it_means_two_things(shop, change):
    comparison = compared(shop, SMALL, replace(SMALL, **change))
    assert missing(comparison.pinned) == missing(comparison.current) == {"r2", "adjusted_r2"}


def test_a_penalised_fit_has_errors_but_no_test(shop):
    comparison = compared(shop, SMALL, LARGE, Ridge(alpha=0.01))
    assert comparison.f_test is None
    assert missing(comparison.current) == {"adjusted_r2", "aic", "bic"}
    assert comparison.current.description == "sales from size, age and area; ridge with alpha 0.01"
    assert comparison.verdict.startswith("The current model predicts new rows better")


def test_a_descent_is_compared_at_its_optimum(shop):
    stopped = compared(shop, SMALL, LARGE, GradientDescent(iterations=1))
    assert json.dumps(asdict(stopped)) == json.dumps(asdict(compared(shop, SMALL, LARGE)))


def test_rounding_does_not_choose_between_perfect_fits(shop):
    comparison = compared(shop.assign(sales=shop["size"] * 3), SMALL, LARGE)
    assert (comparison.verdict, comparison.f_test) == ("Both models fit perfectly.", None)


def test_different_targets_and_disjoint_rows_are_refused(shop):
    with pytest.raises(InputError, match="same target"):
        compared(shop, SMALL, Spec("age", ("size",)))
    shop.loc[:74, "age"], shop.loc[75:, "size"] = np.nan, np.nan
    with pytest.raises(InputError, match="no row in common"):
        compared(shop, SMALL, Spec("sales", ("age",)))


def test_no_two_models_are_described_alike(shop):
    many = [f"x{n}" for n in range(10)]
    shop[many] = np.random.default_rng(0).normal(size=(len(shop), 10))
    base = Spec("sales", (*many, "size", "area", "floor"))
    lines = tuple(range(2, 14))
    variants = {
        "features": [base.features[:-1], (*base.features, "age")],
        "intercept": [False],
        "degree": [2],
        "powers": [(("size", 2),), (("size", 3),)],
        "splines": [(("size", 2),), (("size", 3),)],
        "interactions": [(("size", "area"),), (("size", "floor"),)],
        "logged": [("size",), ("sales",)],
        "categorical": [("floor",)],
        "references": [(("area", "west"),), (("area", "north"),)],
        "pooled": [("area",)],
        "clamped": [("size",)],
        "weights": ["w"],
        "excluded_lines": [(*lines, 20), (*lines, 21)],
        "where": [(("age", "<", "20"),), (("age", "<", "25"),)],
        "hold_out": [0.2, 0.201],
        "seed": [1],
        "robust": [True],
        "cluster": ["floor"],
        "newey_west": [1, 2],
        "fill_gaps": [True],
        "searched": [True],
    }
    assert variants.keys() == vars(base).keys() - {"target", "date_parts"}
    for name, values in variants.items():
        for pair in combinations([base, *(replace(base, **{name: each}) for each in values)], 2):
            both = compared(shop, *pair)
            assert both.pinned.description != both.current.description, name
    table = table_of(shop)
    solvers = [EXACT, Exact("qr"), Ridge(alpha=0.01), Ridge(alpha=0.010001)]
    for pair in combinations(solvers, 2):
        both = compare(*(Analysis(table, base, solver) for solver in pair))
        assert both.pinned.description != both.current.description


@pytest.mark.parametrize("other", ["--feature shop", "--exclude-line 2"])
@pytest.mark.parametrize("levels", [60, 90], ids=["dense", "sparse"])
def test_the_command_holds_one_design_at_a_time(run, other, levels):
    rng = np.random.default_rng(0)
    shops = [f"s{n}" for n in rng.integers(0, levels, 100_000)]
    frame = pd.DataFrame({"shop": shops, "x": rng.normal(size=100_000).round(2)})
    text, peaks = frame.assign(y=frame["x"] + rng.normal(size=100_000)).to_csv(index=False), []
    for options in ("", f"--compare-with '{other}'"):
        tracemalloc.start()
        assert run(text, options).exit == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.25 * peaks[0]


def test_the_command_builds_each_design_once(run, shop, monkeypatch):
    built = []

    def recording(table, spec):
        built.append(spec.features)
        return build_design(table, spec)

    monkeypatch.setattr("mlr_app.analysis.analysis.build_design", recording)
    options = "--target sales --feature size --compare-with '--feature age'"
    assert run(shop.to_csv(index=False), options).exit == 0
    assert built == [("age",), ("size",)]
