"""What the command reports, beside statsmodels on well-scaled data and mpmath on hard data."""

import mpmath
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.outliers_influence import variance_inflation_factor

from mlr_core import hold_out

BOTH = "--feature size --feature age"
MODELS = {
    "plain": (BOTH, "sales ~ size + age", ["intercept", "size", "age"]),
    "no intercept": (f"{BOTH} --no-intercept", "sales ~ 0 + size + age", ["size", "age"]),
    "reference": (
        "--feature area --reference area west",
        "sales ~ C(area, Treatment('west'))",
        ["intercept", "area[east]", "area[north]"],
    ),
    "numbers as categories": (
        "--feature floor --categorical floor",
        "sales ~ C(floor)",
        ["intercept", "floor[2]", "floor[10]"],
    ),
    "power": (
        f"{BOTH} --power size 2",
        "sales ~ size + I(size**2) + age",
        ["intercept", "size", "size^2", "age"],
    ),
    "product": (
        f"{BOTH} --interaction size age",
        "sales ~ size * age",
        ["intercept", "size", "age", "size:age"],
    ),
    "slope by category": (
        "--feature area --interaction size area",
        "sales ~ area + size + size:area",
        ["intercept", "area[north]", "area[west]", "size", "size:area[north]", "size:area[west]"],
    ),
    "logs": (
        f"{BOTH} --log sales --log size",
        "np.log(sales) ~ np.log(size) + age",
        ["intercept", "log(size)", "age"],
    ),
}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize("model", MODELS)
def test_statistics_match_statsmodels(fitted, shop, model, robust, weighted):
    options, formula, names = MODELS[model]
    ours = fitted(shop, options, "--robust" * robust, "--weights w" * weighted)
    theirs = smf.wls(formula, shop, weights=shop["w"] if weighted else 1.0).fit()
    errors = theirs.bse
    if robust:  # statsmodels' weighted HC3 is the plain one on rows scaled by root weights
        scaled = OLS(theirs.model.wendog, theirs.model.wexog)
        errors = scaled.fit(cov_type="HC3").bse

    assert list(ours.terms.index) == names
    assert_allclose(ours.terms["estimate"], theirs.params, rtol=1e-9)
    assert_allclose(ours.terms["std_error"], errors, rtol=1e-9)
    assert ours.metrics["r2"] == pytest.approx(theirs.rsquared, rel=1e-10)
    assert ours.metrics["adjusted_r2"] == pytest.approx(theirs.rsquared_adj, rel=1e-10)
    assert ours.metrics["aic"] == pytest.approx(theirs.aic + 2, rel=1e-10)
    assert ours.metrics["bic"] == pytest.approx(theirs.bic + np.log(len(shop)), rel=1e-10)
    if not robust:
        assert_allclose(ours.terms["p_value"], theirs.pvalues, rtol=1e-7)
        assert_allclose(ours.terms[["lower", "upper"]], theirs.conf_int(), rtol=1e-8)
        assert ours.metrics["f_statistic"] == pytest.approx(theirs.fvalue, rel=1e-9)


def test_the_robust_f_test_is_walds(fitted, shop):
    theirs = smf.ols("sales ~ size + age", shop).fit(cov_type="HC3", use_t=True)
    ours = fitted(shop, BOTH, "--robust")
    assert ours.metrics["f_statistic"] == pytest.approx(theirs.fvalue, rel=1e-9)
    assert_allclose(ours.terms["p_value"], theirs.pvalues, rtol=1e-7)


def test_a_feature_is_tested_with_its_levels_powers_and_interactions(fitted, shop):
    ours = fitted(shop, BOTH, "--interaction size area --power age 2")
    tests = {test["term"]: test for test in ours.term_tests}
    full = smf.ols("sales ~ size * area + age + I(age**2)", shop).fit()
    without = {
        "size": "area + age + I(age**2)",
        "age": "size * area",
        "area": "size + age + I(age**2)",
        "size:area": "size + area + age + I(age**2)",
    }
    assert list(tests) == list(without)
    for term, rest in without.items():
        expected = full.compare_f_test(smf.ols(f"sales ~ {rest}", shop).fit())
        assert_allclose([tests[term][key] for key in ("f_statistic", "p_value", "df")], expected)


def test_vif_and_standardised_coefficients(fitted, shop):
    shop["age"] += shop["size"] / 3
    ours = fitted(shop, BOTH).terms.loc[["size", "age"]]
    exog = smf.ols("sales ~ size + age", shop).exog
    assert_allclose(ours["vif"], [variance_inflation_factor(exog, at) for at in (1, 2)])
    numbers = shop[["size", "age", "sales"]]
    standard = smf.ols("sales ~ size + age", (numbers - numbers.mean()) / numbers.std()).fit()
    assert_allclose(ours["standardised"], standard.params[1:])


def test_powers_of_years_keep_their_digits_and_their_equation_computes(fitted):
    years = np.arange(1965, 2005)
    y = (np.sin(years / 9) * 10 + np.random.default_rng(1).normal(0, 0.3, 40)).round(2)
    ours = fitted(pd.DataFrame({"year": years, "y": y}), "--degree 4")
    with mpmath.workdps(120):
        X = mpmath.matrix([[int(year) ** power for power in range(5)] for year in years])
        inverse = (X.T * X) ** -1
        estimates = inverse * X.T * mpmath.matrix(y.tolist())
        variance = mpmath.norm(X * estimates - mpmath.matrix(y.tolist())) ** 2 / 35
        errors = [float(mpmath.sqrt(variance * inverse[at, at])) for at in range(5)]
        last = float((X * estimates)[39])
    assert_allclose(ours.terms["estimate"], [float(each) for each in estimates], rtol=1e-12)
    assert_allclose(ours.terms["std_error"], errors, rtol=1e-11)
    typed = ours.equation.removeprefix("y = ").replace("×", "*").replace("^", "**").replace(",", "")
    assert eval(typed, {"year": 2004}) == pytest.approx(last, abs=0.1)


def test_rows_of_zero_weight_count_for_nothing(fitted, shop):
    shop.loc[:29, ["w", "area"]] = 0, "unseen"
    options = "--feature size --feature area --weights w"
    with_zeros, without = fitted(shop, options), fitted(shop[30:], options)
    assert with_zeros.rows_used == 120
    assert with_zeros.coefficients == without.coefficients
    assert with_zeros.metrics == without.metrics


def test_held_out_rows_teach_the_model_nothing(fitted, shop):
    options = f"{BOTH} --degree 2 --solver ridge --hold-out 0.2 --seed 3"
    _, held = hold_out(len(shop), 0.2, 3)
    before = fitted(shop, options)
    shop.loc[held, ["size", "sales"]] *= 7
    after = fitted(shop, options)
    assert (before.rows_used, after.coefficients) == (120, before.coefficients)
    assert after.held_out["rmse"] > 5 * before.held_out["rmse"]


def test_held_out_scores_are_those_of_the_printed_estimates(fitted, shop):
    ours = fitted(shop, BOTH, "--hold-out 0.3")
    held = shop.iloc[hold_out(len(shop), 0.3, 0)[1]]
    intercept, *slopes = ours.terms["estimate"]
    errors = held["sales"] - intercept - held[["size", "age"]] @ slopes
    assert ours.held_out["mse"] == pytest.approx((errors**2).mean())
    assert ours.held_out["mae"] == pytest.approx(errors.abs().mean())


def test_a_dependent_column_is_named_and_keeps_its_row(fitted, shop):
    shop["total"] = (shop["size"] + 2 * shop["age"] + 5).round(2)
    ours = fitted(shop, BOTH, "--feature total --target sales")
    assert "total = 5 + size + 2 × age" in ours.said
    assert ours.terms.loc["total"].drop("meaning").isna().all()
    assert_allclose(
        ours.terms["std_error"][:3], fitted(shop, BOTH, "--target sales").terms["std_error"]
    )


@pytest.mark.parametrize(
    ("change", "options", "reason"),
    [
        (lambda shop: {"sales": 0.1 * shop["size"] + 0.3 * shop["age"]}, BOTH, "perfect"),
        (lambda shop: {}, f"{BOTH} --solver lasso --alpha 1", "penalty"),
        (lambda shop: {}, f"{BOTH} --solver gd --iterations 3", "did not reach"),
        (lambda shop: {"area": ["lone", *shop["area"][1:]]}, "--feature area --robust", "line 2"),
    ],
)
def test_what_is_not_valid_is_withheld_with_the_reason(fitted, shop, change, options, reason):
    ours = fitted(shop.assign(**change(shop)), options)
    assert ours.terms[["std_error", "p_value", "lower", "upper"]].isna().all(axis=None)
    assert ours.metrics["f_statistic"] is None
    assert reason in ours.said


def test_sentences_are_in_the_users_units(fitted):
    table = "km,van,cost\n1,no,12\n2,no,14\n3,yes,21\n4,yes,23\n6,no,22\n"
    said = fitted(table, "--feature km --feature van").terms["meaning"]
    assert said["km"].startswith("Rows with km one unit higher have cost higher by 2 on average")
    assert said["van[yes]"].startswith('Rows with van "yes" rather than "no" have cost higher by 5')
    doubling = fitted("day,cells\n1,2\n2,4\n3,8\n5,32\n", "--log cells").terms["meaning"]
    assert "cells higher by 100%" in doubling["day"]
