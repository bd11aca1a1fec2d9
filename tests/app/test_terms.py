"""Splines, date parts, pooled labels, filled gaps, conditions and sandwich errors."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats

from mlr_app.analysis.design.spec import NeedsChoice
from mlr_app.api import InputError, analyse, load_model
from mlr_app.export.formula import spreadsheet_formula
from mlr_app.export.model_file import dump_model, parse_model
from tests.app.spreadsheet import NOT_AVAILABLE, evaluate

FIXTURES = Path(__file__).parents[1] / "fixtures"
EVERY_TERM = {
    "features": ["temp", "ads", "wind", "town", "floor"],
    "logged": ["sold", "ads"],
    "splines": {"temp": 4, "ads": 3},
    "date_parts": [("when", "month"), ("when", "weekday"), ("when", "hour")],
    "interactions": [("temp", "weekday(when)")],
    "categorical": "floor",
    "pooled": "town",
    "fill_gaps": True,
    "cluster": "shop",
}


def kiosks(rows=400, seed=0):
    """Generated sales, in time order, with gaps and with rare labels."""
    rng = np.random.default_rng(seed)
    when = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(rows) * 12, "h")
    temp, ads, wind = rng.uniform(-5, 35, rows), rng.lognormal(1, 0.6, rows), rng.gamma(3, 2, rows)
    towns = ["Ash", "Birch", "Cedar", *(f"Hamlet {n}" for n in range(20))]
    town = rng.choice(towns, rows, p=[0.3] * 3 + [0.005] * 20)
    noise = pd.Series(rng.normal(size=rows)).ewm(alpha=0.3).mean() * 12
    sold = 150 + 30 * np.sin(temp / 7) + 3 * ads - wind + 9 * (when.day_of_week > 4) + noise
    frame = pd.DataFrame({"when": when, "temp": temp, "ads": ads, "wind": wind, "town": town})
    frame = frame.assign(floor=rng.integers(0, 3, rows), shop=rng.integers(0, 25, rows), sold=sold)
    for name in ("wind", "town", "floor"):
        frame[name] = frame[name].mask(rng.random(rows) < 0.1)
    return frame.round(dict.fromkeys(["temp", "ads", "wind", "sold"], 2))


def terms_of(analysis):
    return analysis.coefficients.set_index("term")


@pytest.mark.parametrize("df", [2, 4, 9])
def test_a_spline_is_the_textbook_natural_one_even_beyond_its_ends(df):
    frame, new = kiosks(), np.array([-40, -5, 12.3, 35, 80])
    knots = np.quantile(frame["temp"], np.linspace(0, 1, df + 1))

    def basis(x):  # The Elements of Statistical Learning, equations 5.4 and 5.5
        cubes = np.maximum(x[:, None] - knots, 0) ** 3
        d = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
        return np.column_stack([np.ones(len(x)), x, d[:, :-1] - d[:, -1:]])

    theirs = sm.OLS(frame["sold"], basis(frame["temp"].to_numpy())).fit()
    ours = analyse(frame, "sold", ["temp"], splines={"temp": df})
    expected = theirs.get_prediction(basis(new)).summary_frame()[["mean", "obs_ci_lower"]]
    got = ours.predict(pd.DataFrame({"temp": new}))[["prediction", "lower"]]
    np.testing.assert_allclose(got, expected, rtol=1e-7)
    assert ours.term_tests.iloc[0].tolist()[1:3] == [df, pytest.approx(theirs.fvalue)]


def test_tied_values_cost_a_spline_its_knots_and_say_so():
    frame = kiosks().assign(flag=lambda rows: (rows["temp"] > 30) * 1.0)
    ours = analyse(frame, "sold", ["flag"], splines={"flag": 4})
    assert list(terms_of(ours).index) == ["intercept", "flag"]
    assert any("Tied values" in note for note in ours.notes)


def zoned(zone):
    """Times across a change of the clocks. `y` has a trend and a peak at nine by the clock."""
    when = pd.Series(pd.date_range("2024-03-08", "2024-04-09", freq="h", tz=zone))
    clock = when.dt.tz_localize(None)
    days = (clock - clock[0]) / pd.Timedelta(days=1)
    return pd.DataFrame({"when": when, "y": days + 5 * (clock.dt.hour == 9)}).iloc[::-1]


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "Europe/Berlin", "America/St_Johns"])
@pytest.mark.parametrize("form", ["frame", "csv", "parquet"])
def test_a_date_with_parts_goes_by_the_clock_that_was_written(zone, form, tmp_path):
    data = frame = zoned(zone)
    if form != "frame":
        getattr(frame, f"to_{form}")(data := tmp_path / f"times.{form}", index=False)
    ours = analyse(data, "y", ["when"], date_parts=[("when", "hour")], hold_out=0.2)
    estimates = terms_of(ours)["estimate"]
    assert estimates[["when", "hour(when)[9]"]].tolist() == pytest.approx([1, 5])
    model = parse_model(dump_model(ours.model))
    for rows in (data, frame.assign(when=frame["when"].dt.tz_localize(None))):
        assert model.predict(rows)["prediction"].tolist() == pytest.approx(frame["y"].tolist())
    day = analyse(data, "y", ["when"], where=[("when", "=", "2024-03-09")])
    assert sorted(day.design.training.y)[::23] == pytest.approx([1, 6 + 9 / 24])


def test_a_date_without_parts_counts_in_utc():
    model = load_model(FIXTURES / "model-v1.json")
    rows = pd.DataFrame({"day": ["2024-06-01 09:00+09:00", "2024-06-01 00:00", "2024-06-01 09:00"]})
    rows = rows.assign(size=50, age=9, area="west", floor=1)
    tokyo, midnight, nine = model.predict(rows)["prediction"]
    assert tokyo == midnight != nine


def test_date_parts_are_categories_that_need_no_trend():
    frame = kiosks()
    parts = [("when", "quarter"), ("when", "weekday"), ("when", "hour")]
    ours = analyse(frame, "sold", ["ads"], date_parts=parts, references={"weekday(when)": "Wed"})
    model = (
        "sold ~ ads + C(when.dt.quarter) + C(when.dt.day_of_week, Treatment(2)) + C(when.dt.hour)"
    )
    theirs = smf.ols(model, frame).fit()
    assert ours.scores["r2"] == pytest.approx(theirs.rsquared)
    sunday = theirs.params["C(when.dt.day_of_week, Treatment(2))[T.6]"]
    assert terms_of(ours).loc["weekday(when)[Sun]", "estimate"] == pytest.approx(sunday)
    autumn = ours.predict(pd.DataFrame({"ads": [2.0], "when": [pd.Timestamp("2024-11-05")]}))
    assert autumn["prediction"].isna().all()
    assert 'quarter(when) "Q4"' in autumn["note"].iloc[0]


def test_gaps_take_the_training_median_or_a_level():
    frame = kiosks()
    ours = analyse(
        frame, "sold", ["wind", "floor"], categorical="floor", fill_gaps=True, hold_out=0.3
    )
    training = frame.iloc[ours.design.training.lines - 1]
    filled = frame.assign(
        gap=frame["wind"].isna(),
        wind=frame["wind"].fillna(training["wind"].median()),
        floor=frame["floor"].fillna(-1),
    )
    theirs = smf.ols("sold ~ wind + gap + C(floor)", filled.loc[training.index]).fit()
    assert len(training) == 280
    predicted = ours.predict(frame)
    assert predicted["prediction"].tolist() == pytest.approx(theirs.predict(filled).tolist())
    assert predicted["note"][filled["gap"]].str.contains("median").all()


def test_columns_with_the_same_gaps_share_one_marker():
    frame = kiosks().assign(gust=lambda rows: rows["wind"] ** 2)
    ours = analyse(frame, "sold", ["wind", "gust"], fill_gaps=True)
    assert list(terms_of(ours).index) == ["intercept", "wind", "gust", "blank(wind)[yes]"]


def test_when_under_half_the_rows_are_complete_the_defaults_ask(run):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(100, 6)).round(2)).add_prefix("x")
    frame = frame.mask(rng.random(frame.shape) < 0.2).assign(y=rng.normal(size=100).round(2))
    asked = run(frame)
    assert asked.exit == 2
    assert "--fill-gaps" in asked.err and "--drop-gaps" in asked.err
    used = [
        json.loads(run(frame, flag, "--json").out)["rows_used"]
        for flag in ("--fill-gaps", "--drop-gaps")
    ]
    assert used == [100, len(frame.dropna())]
    assert run(frame, *(f"--feature x{n}" for n in range(6))).exit == 0


def test_rare_and_new_labels_share_a_level():
    frame = kiosks().dropna()
    ours = analyse(frame, "sold", ["town"], pooled="town")
    rare = frame["town"].map(frame["town"].value_counts()) < 5
    new = ours.predict(pd.DataFrame({"town": ["Elsewhere", "ash"]}))["prediction"]
    assert new.tolist() == pytest.approx(
        [frame["sold"][rare].mean(), frame["sold"][frame["town"] == "Ash"].mean()]
    )


def test_clamping_and_pooling_give_every_new_row_a_prediction_in_the_file_and_the_formula():
    frame = kiosks().dropna().query("town in ['Ash', 'Birch', 'Cedar']")
    shapes = {"logged": "ads", "splines": {"ads": 3}, "clamped": "ads", "pooled": "town"}
    ours = analyse(frame, "sold", ["ads", "town"], fill_gaps=True, **shapes)
    (low, high), usual = frame["ads"].agg(["min", "max"]).tolist(), frame["town"].mode()[0]
    rows = [[0, "Elsewhere"], [1e9, None], [low, usual], [high, usual]]
    got = parse_model(dump_model(ours.model)).predict(pd.DataFrame(rows, columns=["ads", "town"]))
    assert got["prediction"][:2].tolist() == pytest.approx(got["prediction"][2:].tolist())
    assert all("nearest end" in note and f'"{usual}" was used' in note for note in got["note"][:2])
    values = [evaluate(spreadsheet_formula(ours.model), row) for row in rows]
    assert values == pytest.approx(got["prediction"].tolist())


@pytest.mark.parametrize("logged", [(), "sold"])
def test_a_clamped_target_keeps_predictions_in_its_range(logged):
    frame, far = kiosks(), [-1000, 1000]
    ours = analyse(frame, "sold", ["ads"], clamped="sold", logged=logged)
    got = parse_model(dump_model(ours.model)).predict(pd.DataFrame({"ads": far}))["prediction"]
    ends = pytest.approx([frame["sold"].min(), frame["sold"].max()])
    assert got.tolist() == ends == [evaluate(spreadsheet_formula(ours.model), [x]) for x in far]


def test_too_many_labels_offer_to_be_pooled():
    frame = kiosks(1500).assign(code=[f"c{n if n < 600 else n % 7}" for n in range(1500)])
    with pytest.raises(NeedsChoice) as refusal:
        analyse(frame, "sold", ["code"])
    assert refusal.value.remedies[0].spec.pooled == ("code",)
    assert len(analyse(frame, "sold", ["code"], pooled="code").coefficients) == 8


@pytest.mark.parametrize(
    ("condition", "query"),
    [
        (("temp", ">=", -2.5), "temp >= -2.5"),
        (("town", "=", " ash"), "town == 'Ash'"),
        (("town", "!=", "Ash"), "town != 'Ash' and town == town"),
        (("floor", "!=", "1"), "floor in (0, 2)"),
        (("when", "<=", "2024-03-01"), "when < '2024-03-02'"),
        (("when", "=", "2024-02"), "'2024-02-01' <= when < '2024-03-01'"),
        (("sold", "<", "150"), "sold < 150"),
    ],
)
def test_a_condition_keeps_the_rows_that_meet_it(condition, query):
    frame = kiosks()
    ours = analyse(frame, "sold", ["ads"], where=[condition])
    assert (ours.design.training.lines - 1).tolist() == frame.query(query).index.tolist()
    assert not any(check.is_problem for check in ours.checks if check.name == "coverage")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"where": [("temp", ">", "__import__('os')")]}, "cannot be compared"),
        ({"where": [("temp", "=>", "3")]}, "no comparison"),
        ({"where": [("town", "<", "Ash")]}, "no order"),
        ({"where": [("town", "=", "Oak")]}, "No row has"),
        ({"where": [("temp", ">", "99")]}, "No rows are left"),
        ({"date_parts": [("temp", "month")]}, "does not hold dates"),
        ({"date_parts": [("when", "weekdays")]}, 'Did you mean "weekday"'),
        ({"splines": {"town": 3}}, "is a category"),
        ({"splines": {"temp": 3}, "powers": {"temp": 2}}, "both"),
        ({"cluster": "shop", "robust": True}, "Choose one"),
        ({"newey_west": -1}, "0 or more"),
    ],
)
def test_refusals(options, said):
    with pytest.raises(InputError, match=said):
        analyse(kiosks(), "sold", ["temp", "town"], **options)


@pytest.mark.parametrize(
    ("zeros", "flags"), [(2, "--exclude-line 2 --exclude-line 3"), (40, "--where sold '>' 0")]
)
def test_a_logarithm_of_zero_says_how_to_exclude_those_rows(run, zeros, flags):
    frame = kiosks()[["temp", "sold"]]
    frame.loc[: zeros - 1, "sold"] = 0
    assert flags in run(frame, "--log sold").err
    assert json.loads(run(frame, "--log sold --json", flags).out)["rows_used"] == 400 - zeros


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("lags", [None, 0, 7])
def test_clustered_and_newey_west_errors_match_statsmodels(weighted, lags, monkeypatch):
    monkeypatch.setattr("mlr_app.analysis.inference.uncertainty.BLOCK_NUMBERS", 1)
    frame = kiosks(600).assign(w=lambda rows: 1 + rows["shop"] % 3 * weighted)
    errors = {"cluster": "shop"} if lags is None else {"newey_west": lags}
    ours = analyse(frame, "sold", ["temp", "ads"], weights="w", **errors)
    kind, keywords = ("cluster", {"groups": frame["shop"]})
    if lags is not None:
        kind, keywords = "HAC", {"maxlags": lags, "use_correction": True}
    model = smf.wls("sold ~ temp + ads", frame, weights=frame["w"])
    theirs = model.fit(cov_type=kind, cov_kwds=keywords, use_t=True)
    expected = np.column_stack([theirs.bse, theirs.pvalues, theirs.conf_int()])
    np.testing.assert_allclose(
        ours.coefficients[["std_error", "p_value", "lower", "upper"]], expected, rtol=1e-8
    )
    df = 24 if lags is None else 597  # as in Stata: the clusters less one
    p_value = stats.f.sf(theirs.fvalue, 2, df)
    assert ours.scores["f_p_value"] == pytest.approx(p_value, rel=1e-6, abs=0)


def test_more_terms_than_clusters_have_no_joint_test():
    ours = analyse(kiosks(), "sold", ["temp", "shop"], categorical="shop", cluster="shop")
    assert np.isnan(ours.scores["f_statistic"])
    assert ours.term_tests["p_value"].notna().tolist() == [True, False]


def test_autocorrelation_has_a_remedy_that_handles_it():
    ours = analyse(kiosks().dropna(), "sold", ["temp", "ads", "wind"], splines={"temp": 5})
    check = next(check for check in ours.checks if check.name == "autocorrelation")
    mended = ours.with_spec(check.remedies[0].spec)
    assert (check.outcome, mended.spec.newey_west > 0) == ("problem", True)
    assert next(c.outcome for c in mended.checks if c.name == "autocorrelation") == "handled"


def test_every_term_goes_through_the_model_file_the_formula_and_the_script(run):
    frame, new = kiosks(), kiosks(60, seed=1)
    new.loc[:3, "temp"] = [-30, 60, np.nan, 5]
    new.loc[3, "when"] = pd.Timestamp("2024-12-25")
    ours = analyse(frame, "sold", **EVERY_TERM)
    predicted, loaded = ours.predict(new), parse_model(dump_model(ours.model))
    pd.testing.assert_frame_equal(loaded.predict(new), predicted, check_exact=True)
    assert predicted["prediction"].isna().tolist() == [row == 3 for row in range(60)]

    cells = new[list(loaded.encoding.inputs)].astype(object).where(new.notna(), None)
    values = [evaluate(spreadsheet_formula(loaded), row) for row in cells.itertuples(index=False)]
    assert values.pop(3) == NOT_AVAILABLE
    assert values == pytest.approx(predicted["prediction"].dropna().tolist(), rel=1e-9)

    options = "--spline temp 4 --date-part when month --pool town --fill-gaps --where temp > 0"
    printed = run(frame, options, "--target sold --newey-west 3 --script again.py").out
    namespace = {}
    exec(Path("again.py").read_text("utf-8"), namespace)
    assert namespace["analysis"].summary() + "\n" == printed


def test_version_2_gives_its_pinned_predictions():
    pinned = pd.read_csv(FIXTURES / "model-v2-predictions.csv")
    got = load_model(FIXTURES / "model-v2.json").predict(FIXTURES / "model-v2-predictions.csv")
    numbers = ["prediction", "lower", "upper"]
    np.testing.assert_allclose(got[numbers], pinned[numbers], rtol=1e-11)


def test_the_formula_takes_a_percent_cell_as_a_spreadsheet_holds_it(run):
    rows = "".join(f"{share}%,{3 * share + share % 4}\n" for share in range(5, 60, 5))
    assert run("discount,sold\n" + rows, "--formula f.txt --save m.json").exit == 0
    expected = load_model("m.json").predict(pd.DataFrame({"discount": ["25%"]}))["prediction"]
    formula = Path("f.txt").read_text("utf-8").splitlines()[0]
    assert evaluate(formula, [0.25]) == pytest.approx(expected.iloc[0])
    assert expected.iloc[0] == pytest.approx(76.5, abs=1)
