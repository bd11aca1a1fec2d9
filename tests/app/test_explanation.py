"""Effects, importance, profiles and the ANOVA table, beside statsmodels and brute force."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import patsy
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

from mlr_app import phrases
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.exploration import feature_facts
from mlr_app.analysis.inference import effects, importance
from mlr_app.analysis.prediction.typed_row import is_ignored, starting_values, typed_answer
from mlr_app.analysis.wording.effects import what_matters
from mlr_app.api import InputError, analyse, load_model
from mlr_core import GradientDescent, Lasso
from tests.app.models import ELABORATE, analysis_of, dated, model_of, scored

COVARIANCES = {
    "classical": ({}, lambda rows: {}),
    "HC3": ({"robust": True}, lambda rows: {"cov_type": "HC3"}),
    "clustered": (
        {"cluster": "w"},
        lambda rows: {"cov_type": "cluster", "cov_kwds": {"groups": rows["w"]}},
    ),
    "Newey-West": (
        {"newey_west": 3},
        lambda rows: {"cov_type": "HAC", "cov_kwds": {"maxlags": 3, "use_correction": True}},
    ),
}
SPLINE = "cr(size, knots=inner, constraints='center')"
MODELS = {
    "plain": ({}, "sales ~ size + age + area"),
    "no intercept": ({"intercept": False}, "sales ~ 0 + area + size + age"),
    "powers": ({"powers": {"size": 3}}, "sales ~ size + I(size**2) + I(size**3) + age + area"),
    "clamped": ({"clamped": ["size"]}, "sales ~ size + age + area"),
    "spline": ({"splines": {"size": 3}}, f"sales ~ {SPLINE} + age + area"),
    "logs and products": (
        {"logged": ["sales", "age"], "interactions": [("size", "area"), ("size", "age")]},
        "np.log(sales) ~ size * area + size * np.log(age)",
    ),
}
FEATURES = ["size", "age", "area"]


def their_effect(fit, before, after, weights=None):
    """The difference between two average predictions, as statsmodels tests it."""
    info = fit.model.data.model_spec
    first, second = (patsy.dmatrix(info, rows) for rows in (before, after))
    test = fit.t_test(np.average(second - first, axis=0, weights=weights))
    return np.array([test.effect[0], *test.conf_int()[0]]), float(test.pvalue)


def assert_effect(analysis, feature, change, expected):
    (ends, p_value), table = expected, analysis.effects.set_index(["feature", "change"])
    ours = table.loc[(feature, change)]
    ends = 100 * np.expm1(ends) if analysis.spec.logs_target else ends
    assert_allclose(ours[["effect", "lower", "upper"]].astype(float), ends, rtol=1e-7)
    assert ours["p_value"] == pytest.approx(p_value, rel=1e-5)


@pytest.mark.parametrize("covariance", COVARIANCES)
@pytest.mark.parametrize("model", MODELS)
def test_average_effects_match_statsmodels(shop, model, covariance):
    (terms, formula), (errors, their_errors) = MODELS[model], COVARIANCES[covariance]
    inner = shop["size"].quantile([1 / 3, 2 / 3]).tolist()  # noqa: F841 (the formula reads it)
    theirs = smf.ols(formula, shop).fit(use_t=True, **their_errors(shop))
    ours = analyse(shop, "sales", FEATURES, references={"area": "east"}, **terms, **errors)

    sizes = (shop.assign(size=shop["size"] + step) for step in (-0.5, 0.5))
    assert_effect(ours, "size", "one unit higher", their_effect(theirs, *sizes))
    areas = (shop.assign(area=level) for level in ("east", "west"))
    assert_effect(ours, "area", '"west" rather than "east"', their_effect(theirs, *areas))
    if "logged" in terms:
        ages = (shop.assign(age=shop["age"] * 1.1**power) for power in (-0.5, 0.5))
        assert_effect(ours, "age", "10% higher", their_effect(theirs, *ages))


def test_weighted_effects_of_date_parts_and_filled_gaps(shop):
    rows = dated(shop)
    rows.loc[::7, "age"] = np.nan
    terms = {"date_parts": [("day", "quarter")], "interactions": [("size", "quarter(day)")]}
    terms |= {"powers": {"size": 2}, "references": {"quarter(day)": "Q1"}}
    ours = analyse(rows, "sales", ["size", "age"], fill_gaps=True, weights="w", **terms)
    rows = rows.assign(gap=rows["age"].isna() * 1, age=rows["age"].fillna(rows["age"].median()))
    rows["q"] = rows["day"].dt.quarter
    theirs = smf.wls("sales ~ size * C(q) + I(size**2) + age + gap", rows, weights=rows["w"]).fit()
    for feature, change, before, after in (
        ("quarter(day)", '"Q3" rather than "Q1"', {"q": 1}, {"q": 3}),
        ("age", "blank rather than at its median", {"gap": 0}, {"gap": 1}),
        ("size", "one unit higher", {"size": rows["size"] - 0.5}, {"size": rows["size"] + 0.5}),
    ):
        expected = their_effect(theirs, rows.assign(**before), rows.assign(**after), rows["w"])
        assert_effect(ours, feature, change, expected)
    assert sorted(ours.importance["feature"]) == ["age", "quarter(day)", "size"]


def test_no_sentence_tells_an_effect_at_zero(shop):
    smokes = shop["area"] == "west"
    shop = shop.assign(smoker=np.where(smokes, "yes", "no"))
    shop["sales"] += smokes * 10 * (shop["size"] - 30)
    ours = analyse(shop, "sales", ["size", "smoker"], interactions=[("size", "smoker")])
    meanings = dict(zip(ours.coefficients["term"], ours.sentences, strict=True))
    assert ours.coefficients.set_index("term").loc["smoker[yes]", "estimate"] < 0
    assert '"yes" rather than "no" have sales higher by 2' in meanings["smoker[yes]"]
    assert not [each for each in (*ours.sentences, *ours.effects["meaning"]) if " is 0" in each]


@pytest.mark.parametrize("scale", [1e-9, 1e-3, 1, 1e6])
@pytest.mark.parametrize("degree", [1, 2, 9])
def test_sentences_are_numbers_in_any_unit(shop, scale, degree):
    rows = shop.assign(size=(shop["size"] + 500) * scale)
    terms = {"logged": "sales", "degree": degree, "interactions": [("size", "area")]}
    for ours in (analyse(rows, "sales", FEATURES, **terms), analyse(rows, logged="sales")):
        said = " ".join([*ours.sentences, *ours.effects["meaning"]])
        assert "n/a" not in said and "nan" not in said and "inf" not in said


def test_a_logged_feature_of_narrow_range_takes_a_small_step(shop):
    ours = analyse(shop.assign(year=1900 + shop["size"] * 2), "sales", ["year"], logged="year")
    expected = ours.coefficients["estimate"][1] * np.log(1.01)
    assert ours.effects.loc[0, ["change", "effect"]].tolist() == [
        "1% higher",
        pytest.approx(expected),
    ]
    assert f"1% higher have sales higher by {phrases.number(expected)} " in ours.sentences[1]


def test_a_curve_that_turns_says_so():
    x = np.linspace(-3, 3, 80)
    rows = pd.DataFrame({"x": x, "y": x**2 + np.random.default_rng(0).normal(0, 0.1, 80)})
    assert "both rises and falls" in analyse(rows, degree=2).effects["meaning"].item()


def test_importance_is_how_far_a_feature_moves_the_predictions(shop):
    rows = shop[:40]
    spec = Spec("sales", tuple(FEATURES), powers=(("age", 2),), interactions=(("size", "area"),))
    ours = analysis_of(rows, spec)
    predict = smf.ols("sales ~ size * area + age + I(age**2)", rows).fit().predict
    for name, size in ours.importance.set_index("feature")["importance"].items():
        averaged = np.mean([predict(rows.assign(**{name: each})) for each in rows[name]], axis=0)
        moves = predict(rows) - averaged
        assert size == pytest.approx((moves - moves.mean()).abs().mean())


@pytest.mark.parametrize("intercept", [True, False])
def test_importance_ignores_reference_levels_and_one_odd_row(shop, intercept):
    shop["roof"] = ["clay", *np.resize(["slate", "tile"], len(shop) - 1)]
    shop.loc[0, "sales"] += 1_000
    # Its level "none" is area's "north", so the fit drops a level, which the reference decides.
    shop["yard"] = np.where(shop["area"] == "north", "none", np.resize([*"aab"], len(shop)))
    terms = {"intercept": intercept, "interactions": [("size", "area")]}
    tables = [
        analyse(
            shop, "sales", ["size", "area", "roof", "yard"], references=chosen, **terms
        ).importance.set_index("feature")["importance"]
        for chosen in ({}, {"roof": "tile", "yard": "none"}, {"yard": "b", "area": "west"})
    ]
    assert tables[0].index[0] == "size"
    for other in tables[1:] if intercept else tables[1:2]:  # or area's reference is another model
        pd.testing.assert_series_equal(other, tables[0], rtol=1e-8)


def test_two_features_that_cancel_on_a_few_rows_do_not_lead(shop):
    rows = pd.concat([shop] * 4, ignore_index=True).assign(pool=0.0, has_pool="no")
    rows.loc[:1, ["pool", "has_pool", "sales"]] = [[500, "yes", 100], [501, "yes", 300]]
    ours = analyse(rows, "sales", ["size", "pool", "has_pool"])
    assert ours.effects["effect"].abs().max() > 10_000
    assert ours.importance["feature"][0] == "size"


def test_a_redundant_feature_has_no_effect_of_its_own(shop):
    shop["total"] = shop["size"] + shop["age"]
    ours = analyse(shop, "sales", ["size", "age", "total"])
    table = ours.effects.set_index("feature")
    assert np.isnan(table.loc["total", "effect"])
    assert "includes what goes with total" in table.loc["size", "meaning"]
    assert ours.importance.iloc[-1].tolist()[:2] == ["total", 0]
    ignored = [is_ignored(ours.model, each) for each in ours.model.encoding.features]
    assert ignored == [False, False, True]


def test_a_flags_square_or_a_level_of_one_row_costs_no_effect(shop):
    rows = shop.assign(flag=shop["w"] // 3, area=["zoo", *shop["area"][1:]])
    ours = analyse(rows, "sales", ["flag", "age", "area"], powers={"flag": 2})
    expected = smf.ols("sales ~ flag + age + area", rows).fit().params["flag"]
    flag = ours.effects.set_index("feature").loc["flag"]
    assert (flag["change"], flag["effect"]) == ("1 rather than 0", pytest.approx(expected))
    assert "curve" not in flag["meaning"]
    ours = analyse(rows, "sales", ["size"], interactions=[("size", "area")])
    assert ours.effects["effect"][0] == pytest.approx(2, abs=0.3)  # as the rows were generated
    assert "without size:area[zoo]" in ours.effects["meaning"][0]


def test_a_sample_of_the_rows_gives_nearly_the_same(shop, monkeypatch):
    rows, spec = pd.concat([dated(shop)] * 20), replace(ELABORATE, robust=False)
    whole = analysis_of(rows, spec)
    expected = whole.importance.set_index("feature"), whole.effects.set_index(["feature", "change"])
    monkeypatch.setattr(effects, "AVERAGED_ROWS", 1_500)
    monkeypatch.setattr(importance, "SAMPLED_ROWS", 1_500)
    sampled = analysis_of(rows, spec)
    got = sampled.importance.set_index("feature")["importance"]
    assert_allclose(got[expected[0].index], expected[0]["importance"], rtol=0.08)
    got = sampled.effects.set_index(["feature", "change"])["effect"]
    assert got["age"].item() == pytest.approx(expected[1]["effect"]["age"].item(), rel=1e-12)
    assert got["size"].item() == pytest.approx(expected[1]["effect"]["size"].item(), rel=0.05)


def test_other_fits_have_effects_and_no_intervals(shop):
    spec = Spec("sales", ("size", "w"))
    lasso = analysis_of(shop, spec, Lasso(10.0))
    assert lasso.effects["lower"].isna().all() and lasso.anova.empty
    assert lasso.effects["meaning"].iloc[-1].endswith("get the same prediction.")
    diverged = analysis_of(shop, spec, GradientDescent(learning_rate=50))
    assert len(diverged.effects) == len(diverged.importance) == 2


def test_a_profile_is_in_the_users_units_with_a_line_for_each_level(shop):
    ours = analyse(shop, "sales", FEATURES, logged="sales", interactions=[("size", "area")])
    got = ours.profile("size", at={"age": 5})
    assert got["where"].unique().tolist() == ["area = east", "area = north", "area = west"]
    rows = pd.DataFrame({"size": got["value"], "area": got["where"].str[7:], "age": 5})
    theirs = smf.ols("np.log(sales) ~ size * area + age", shop).fit().get_prediction(rows)
    expected = np.exp(theirs.summary_frame()[["mean", "mean_ci_lower", "mean_ci_upper"]])
    assert_allclose(got[["prediction", "lower", "upper"]], expected)
    for at, said in (({"area": "wset"}, '"west"'), ({"age": "old"}, "number"), ({"ag": 1}, "age")):
        with pytest.raises(InputError, match=said):
            ours.profile("size", at=at)


def test_the_command_gives_effects_and_profiles(shop, run):
    options = "--feature size --feature area --profile area"
    content, printed = json.loads(run(shop, options, "--json").out), run(shop, options).out
    assert [row["value"] for row in content["profiles"]["area"]] == ["east", "north", "west"]
    assert content["importance"][0]["feature"] == "size"
    assert content["effects"][0]["meaning"] in " ".join(printed.split())
    assert phrases.number(content["profiles"]["area"][2]["upper"]) in printed
    assert 'Did you mean "size"' in run(shop, "--profile sizes").err


@pytest.mark.parametrize("intercept", [True, False])
def test_the_anova_table_and_the_residual_standard_error(shop, intercept):
    X = shop[["size", "age"]]
    theirs = sm.WLS(shop["sales"], sm.add_constant(X) if intercept else X, shop["w"]).fit()
    ours = analyse(shop, "sales", list(X), weights="w", intercept=intercept)
    assert ours.scores["residual_std_error"] == pytest.approx(theirs.scale**0.5)
    assert ours.anova["df"].tolist() == [2, theirs.df_resid, 2 + theirs.df_resid]
    assert_allclose(ours.anova["sum_of_squares"], [theirs.ess, theirs.ssr, theirs.ess + theirs.ssr])
    assert_allclose(ours.anova["mean_square"][:2], [theirs.mse_model, theirs.mse_resid])
    assert ours.anova["f_statistic"][0] == pytest.approx(theirs.fvalue)
    assert ours.with_spec(ours.spec.with_errors(robust=True)).anova["f_statistic"].isna().all()


def test_whole_numbers_start_whole_even_in_a_saved_model(shop, tmp_path):
    rows = shop.assign(flag=shop["w"] // 3, share=np.linspace(0, 1, len(shop)))
    analyse(rows, "sales", ["flag", "w", "share"]).save(tmp_path / "model.json")
    starts = starting_values(load_model(tmp_path / "model.json"))
    assert starts == {
        "flag": round(rows["flag"].mean()),
        "w": round(rows["w"].mean()),
        "share": 0.5,
    }


def test_whole_starting_values_keep_the_ties_between_them():
    rng = np.random.default_rng(1)
    rows = pd.DataFrame(rng.integers(0, 900, (60, 5)), columns=[*"abcd", "y"])
    rows = rows.assign(ab=rows["a"] + rows["b"], cd=rows["c"] + 2 * rows["d"])
    model = analyse(rows, "y").model
    starts = starting_values(model)
    assert (starts["ab"], starts["cd"]) == (
        starts["a"] + starts["b"],
        starts["c"] + 2 * starts["d"],
    )
    assert not any(value % 1 for value in starts.values())
    assert typed_answer(model, {})["note"] == ""


def test_a_typed_row_is_predicted_as_a_row_of_a_file_is(shop):
    rows = dated(shop)
    rows.loc[::7, "age"] = np.nan
    spec = Spec("sales", ("age", "day"), date_parts=(("day", "month"),), fill_gaps=True)
    model, day = model_of(rows, spec), (pd.Timestamp("2024-08-05") - pd.Timestamp(0)).days
    expected = scored(model, "age,day\n,2024-08-05\n4,2024-08-05\n")
    for age, (_, row) in zip(["", 4], expected.iterrows(), strict=True):
        answer = typed_answer(model, {"age": age, "day": day})
        assert answer["prediction"] == pytest.approx(row["prediction"])
        assert answer["note"] == row["note"]
    cleared = typed_answer(model_of(shop, Spec("sales", ("age",))), {"age": ""})
    assert np.isnan(cleared["prediction"]) and "no value for age" in cleared["note"]


def test_the_checklist_ranks_columns_and_gives_many_labels_no_credit(shop):
    rows = shop.assign(name=[f"shop {n}" for n in range(len(shop))], fixed=1)
    rows.loc[:14, "age"] = np.nan
    facts = {each["name"]: each for each in feature_facts(analyse(rows, "sales").table, "sales")}
    assert next(iter(facts)) == "size"
    assert (facts["age"]["facts"], facts["area"]["facts"]) == ("number, 10% gaps", "3 labels")
    for name in ("size", "age"):
        adjusted = smf.ols(f"sales ~ {name}", rows).fit().rsquared_adj
        assert facts[name]["strength"] == pytest.approx(adjusted**0.5, abs=1e-3)
    assert facts["name"]["strength"] == facts["fixed"]["strength"] == 0


def test_long_names_stay_distinguishable():
    names = [f"Concentration of {each} in the mixture (kg per m³)" for each in ("ash", "slag")]
    names += ["short", "a" * 40, "a" * 41, "Concentration of slag in the mixture (kg per m³)"]
    short = phrases.abbreviate(names, 24)
    assert len(set(short)) == len(set(names))
    assert "ash" in short[0] and short[2] == "short" and max(map(len, short)) <= 26


def test_the_headline_says_why_it_passes_over_the_longest_bar():
    a, b, c, twin, noise = np.random.default_rng(1).normal(size=(5, 100))
    frame = pd.DataFrame({"a": a, "twin": a + twin / 1000, "b": b, "c": c})
    frame["y"] = 5 * a + 2 * b + c + noise
    ours = analyse(frame)
    assert what_matters(ours.result) == (
        f"Of the clear effects, b matters most, then c. {ours.importance['feature'][0]} ranks "
        "higher, but may be chance, or overlap with others."
    )
    assert what_matters(analyse(frame, "y", list("abc")).result) == "a matters most, then b and c."
