"""Predictions and their intervals against statsmodels, and the notes on doubtful rows."""

import io
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from click.testing import CliRunner

from mlr_app.analysis.design.matrix import OpenQuestion
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.prediction import scoring
from mlr_app.analysis.prediction.model import Model
from mlr_app.analysis.prediction.scoring import NUMBERS, blank_target_rows, predict, predict_values
from mlr_app.analysis.prediction.typed_row import in_words, spelled, starting_values, typed_answer
from mlr_app.cli import main
from mlr_app.errors import InputError
from mlr_app.reading import ReadOptions
from mlr_core import Ridge
from tests.app.models import ELABORATE, dated, model_of, result_of, scored

PLAIN = Spec("sales", ("size", "age", "area"))
SUM = "size + age + area"
THEIRS = ["mean", "obs_ci_lower", "obs_ci_upper", "mean_ci_lower", "mean_ci_upper"]
COMBINATION = "Extrapolation: no fitted row has a combination of values like this."


@pytest.mark.parametrize(
    ("spec", "formula"),
    [
        (PLAIN, f"sales ~ {SUM}"),
        (replace(PLAIN, intercept=False), f"sales ~ 0 + {SUM}"),
        (replace(PLAIN, weights="w"), f"sales ~ {SUM}"),
        (replace(PLAIN, robust=True), f"sales ~ {SUM}"),
        (replace(PLAIN, logged=("sales",)), f"np.log(sales) ~ {SUM}"),
        (replace(PLAIN, degree=2), f"sales ~ {SUM} + I(size**2) + I(age**2)"),
        (
            Spec(
                "sales",
                ("area", "floor"),
                categorical=("floor",),
                interactions=(("area", "floor"),),
            ),
            "sales ~ area * C(floor)",
        ),
        (Spec("sales", ("size", "day")), "sales ~ size + years"),
        (
            ELABORATE,
            "np.log(sales) ~ size * (area + np.log(age)) + I((size / 50)**2) + I((size / 50)**3)"
            " + C(floor) + years + I(years**2)",
        ),
    ],
)
def test_both_intervals_match_statsmodels(shop, spec, formula):
    rows = dated(shop)
    rows["years"] = (rows["day"] - pd.Timestamp("2025-01-01")).dt.days / 365
    old, new = rows[:120], rows[120:]
    weights = old["w"] if spec.weights else np.ones(len(old))
    errors = "HC3" if spec.robust else "nonrobust"
    theirs = smf.wls(formula, old, weights=weights).fit(cov_type=errors, use_t=True)
    own = new["w"].to_numpy() if spec.weights else 1.0
    expected = theirs.get_prediction(new, weights=own).summary_frame()[THEIRS]
    ours = scored(model_of(old, spec), new[new.columns[::-1]])[NUMBERS]
    np.testing.assert_allclose(ours, np.exp(expected) if spec.logs_target else expected, rtol=1e-9)


def test_a_row_without_a_weight_gets_the_average_one(shop):
    model = model_of(shop, replace(PLAIN, weights="w"))
    average = scored(model, shop.assign(w=shop["w"].mean()))[NUMBERS]
    np.testing.assert_allclose(scored(model, shop.drop(columns="w"))[NUMBERS], average)
    np.testing.assert_allclose(scored(model, shop.assign(w=0))[NUMBERS], average)


def test_powers_of_years_keep_their_digits():
    def truth(year):
        return sum(Fraction(year - 2000) ** power / 10**power for power in range(7))

    rows = pd.DataFrame({"year": range(1990, 2021)}).assign(y=lambda f: f["year"].map(truth))
    model = model_of(rows.astype(float), Spec("y", ("year",), degree=6))
    got = scored(model, "year\n2005.5\n")["prediction"].item()
    assert got == pytest.approx(float(truth(2005.5)), rel=1e-12)


def test_names_in_any_order_or_positions_without_a_header(shop):
    model = model_of(shop, PLAIN)
    expected = scored(model, "size,age,area\n40,5,west\n").to_numpy().tolist()
    for text in (
        "id;AREA; Age ;size\n7; West ;5;40,0",
        "40,5,west",
        "ｓｉｚｅ,area,age\n40,west,5",
    ):
        assert scored(model, text).to_numpy().tolist() == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("length,age,area\n40,5,west\n", 'needs "size", and the rows have "length"'),
        ("40,5,west,99\n41,6,east,98\n", "4 values and no header"),
        ("Size,SIZE,age,area\n40,41,5,west\n", "could be"),
    ],
)
def test_columns_are_never_guessed(shop, text, message):
    with pytest.raises(InputError, match=message):
        scored(model_of(shop, PLAIN), text)


def test_features_that_differ_in_case_do_not_share_a_column(shop):
    model = model_of(shop.rename(columns={"size": "a", "age": "A"}), Spec("sales", ("a", "A")))
    with pytest.raises(InputError, match='needs "A"'):
        scored(model, "a,other\n40,5\n")


def test_unusable_rows_stay_in_place_with_the_reason(shop, monkeypatch):
    monkeypatch.setattr(scoring, "BLOCK_NUMBERS", 16)
    spec = Spec("sales", ("size", "area", "floor"), logged=("size",), categorical=("floor",))
    model = model_of(shop, spec)
    text = "size,area,floor\n40,moon,1\n,west,1\n40,west,2\n0,west,7\nbig,,1\n40,west,2.0\n"
    got = scored(model, text)
    assert got["note"].to_dict() == {
        2: 'No fitted row has area "moon".',
        3: "No number for size.",
        4: "",
        5: 'No fitted row has floor "7". size must be positive, as the model takes its logarithm.',
        6: 'size "big" is not a plain number. No label for area.',
        7: "",
    }
    assert got.loc[[2, 3, 5, 6], NUMBERS].isna().all(axis=None)
    alone = predict_values(model, [{"size": 40, "area": 2, "floor": 1}] * 2)[NUMBERS]
    np.testing.assert_allclose(got.loc[[4, 7], NUMBERS], alone, rtol=1e-14)


def test_a_long_note_is_cut_short(shop):
    got = scored(model_of(dated(shop), ELABORATE), "id,size,age,area,floor,day\n1,,,,,\n")
    assert got["note"].item().endswith("No label for area. And 2 more.")


def test_an_overflow_is_blank_and_explained(shop):
    got = scored(model_of(shop, replace(PLAIN, logged=("sales",))), "1e9,5,west")
    assert got[NUMBERS].isna().all(axis=None)
    assert got["note"].item().endswith("too large to compute.")


def test_markers_carry_over_and_doubt_is_a_question(shop):
    model = model_of(shop, PLAIN, options=ReadOptions(missing=("-200",)))
    assert scored(model, "-200,5,west")["note"].item() == "No number for size."
    with pytest.raises(OpenQuestion, match="day first"):
        scored(model_of(dated(shop), Spec("sales", ("day",))), "day\n01/02/2025\n")


def test_values_beyond_the_range_and_odd_combinations_are_flagged():
    rng = np.random.default_rng(0)
    height = rng.uniform(150, 200, 200)
    rows = pd.DataFrame({"height": height, "span": height + rng.normal(0, 2, 200)}).round()
    model = model_of(rows.assign(y=rng.normal(size=200)), Spec("y", ("height", "span")))
    got = scored(model, "height,span\n190,191\n160,190\n230,200\n")
    beyond = "Extrapolation: height was fitted from 150 to 200."
    assert got["note"].tolist() == ["", COMBINATION, beyond]
    assert got[NUMBERS].notna().all(axis=None)


def test_a_value_that_is_odd_for_its_label_is_flagged_despite_a_rare_label():
    rng = np.random.default_rng(0)
    kind = np.array(["mouse"] * 100 + ["dog"] * 100 + ["cat"])
    mass = np.where(kind == "dog", 20, 1) + rng.uniform(0, 1, 201)
    rows = pd.DataFrame({"kind": kind, "mass": mass, "y": rng.normal(size=201)})
    got = scored(model_of(rows, Spec("y", ("kind", "mass"))), "dog,20.5\nmouse,20.5\n")
    assert got["note"].tolist() == ["", COMBINATION]


def test_what_the_fit_could_not_estimate_is_flagged(shop):
    tied = model_of(
        shop.assign(total=shop["size"] + shop["age"]), Spec("sales", ("size", "age", "total"))
    )
    assert scored(tied, "50,10,60\n50,10,61\n")["note"].tolist() == ["", COMBINATION]
    assert predict_values(tied, [starting_values(tied)])["note"].item() == ""
    pair = ("area", "floor")
    for area, floor in (("east", 1), ("west", 10)):
        rows = shop[(shop["area"] != area) | (shop["floor"] != floor)]
        model = model_of(rows, Spec("sales", pair, categorical=("floor",), interactions=(pair,)))
        assert scored(model, f"north,2\n{area},{floor}\n")["note"].tolist() == ["", COMBINATION]


@pytest.mark.parametrize("seed", range(12))
def test_fitted_rows_are_never_flagged(seed):
    rng = np.random.default_rng(seed)
    count = rng.choice([8, 40, 300])
    scales, offsets = 10.0 ** rng.integers(-6, 7, 3), rng.choice([0, 1e6], 3)
    rows = pd.DataFrame((rng.standard_t(2, (count, 3)) + offsets) * scales, columns=list("abc"))
    rows = rows.assign(tied=2 * rows["a"], fixed=3, kind=rng.choice(list("pqrs"), count))
    spec = Spec(
        "y",
        tuple(rows.columns),
        intercept=bool(seed % 3),
        degree=1 + seed % 2,
        interactions=(("a", "kind"),),
        weights="w" if seed % 4 == 0 else None,
    )
    rows = rows.assign(y=rng.normal(size=count), w=rng.lognormal(0, 3, count))
    result = result_of(rows, spec, Ridge(0.1) if count == 8 else None)
    got = predict(Model.of(result), result.design.table)
    assert set(got["note"]) == {""}
    np.testing.assert_allclose(got["prediction"], result.fitted, rtol=1e-6, atol=1e-6)


def test_a_penalised_model_predicts_without_intervals(shop):
    model = model_of(shop, PLAIN, Ridge(0.5))
    answer = scored(model, "40,5,west").iloc[0]
    assert answer[NUMBERS].isna().tolist() == [False, True, True, True, True]
    assert in_words(answer, model.encoding.target) == []
    assert "penalty" in scoring.prediction_notes(model)[0]


def test_rows_with_a_blank_target(shop):
    result = result_of(shop.assign(sales=shop["sales"].drop([3, 9])), PLAIN)
    model, table = Model.of(result), result.design.table
    got = predict(model, table, blank_target_rows(model, table))
    assert got.index.tolist() == [5, 11]
    np.testing.assert_allclose(got[NUMBERS], scored(model, shop.loc[[3, 9]])[NUMBERS], rtol=1e-14)


def test_typed_values_start_round_and_ordinary(shop):
    model = model_of(dated(shop), ELABORATE)
    values = starting_values(model)
    assert values["size"] == round(shop["size"].mean())
    assert predict_values(model, [values])["note"].item() == ""


def test_a_narrow_interval_is_spelled_with_enough_digits():
    answer = pd.Series([2020.3141, 2020.1, 2020.5, 2020.3127, 2020.3155], NUMBERS)
    assert spelled(answer)["mean_lower"] == "2,020.3127"


def test_the_command_prints_the_file_then_the_predictions(shop, run):
    run(shop, "--feature size --feature area --target sales --log sales --save model.json")
    Path("new.csv").write_text("id;area;size\n007;west;40,5\n008;moon;41\n")
    outcome = CliRunner().invoke(main, ["predict", "model.json", "new.csv"])
    got = pd.read_csv(io.StringIO(outcome.stdout), dtype={"id": str})
    assert list(got.columns) == ["id", "area", "size", "prediction", "lower", "upper", "note"]
    assert got["id"].tolist() == ["007", "008"]
    theirs = smf.ols("np.log(sales) ~ size + area", shop).fit()
    expected = np.exp(theirs.predict(pd.DataFrame({"size": [40.5], "area": ["west"]})).item())
    assert got["prediction"].tolist() == pytest.approx([expected, np.nan], rel=1e-12, nan_ok=True)
    assert "median" in outcome.stderr


@pytest.mark.parametrize("weeks", [4, 5])
def test_the_starting_date_has_only_parts_that_were_fitted(weeks):
    days = pd.bdate_range("2024-01-01", periods=5 * weeks)
    times = [day + pd.Timedelta(hours=hour) for day in days for hour in (9, 17)]
    frame = pd.DataFrame({"at": times, "y": np.random.default_rng(0).normal(size=len(times))})
    spec = Spec("y", ("at",), date_parts=(("at", "weekday"), ("at", "hour")))
    answer = typed_answer(model_of(frame, spec), {})
    assert np.isfinite(answer["prediction"]), answer["note"]


def test_rows_that_are_no_table_are_refused(shop):
    with pytest.raises(InputError, match="Give a DataFrame"):
        model_of(shop, PLAIN).predict({"size": 50, "age": 3, "area": "west"})
