"""The search for a better equation, and the honesty of its report. All tables are generated."""

import json
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from streamlit.testing.v1 import AppTest

from mlr_app.analysis.improve.fit import Fit
from mlr_app.analysis.improve.folds import deal_folds
from mlr_app.analysis.improve.path import walk
from mlr_app.analysis.improve.projection import Projection
from mlr_app.analysis.improve.search import search
from mlr_app.analysis.improve.space import Space
from mlr_app.analysis.wording.notes import SEARCHED
from mlr_app.api import Analysis, analyse, load_model
from mlr_app.export.report import report_html
from mlr_app.export.script import python_script
from mlr_app.paths import HOME
from mlr_app.ui.diagnose.improving import IMPROVE, TAB
from mlr_app.ui.session import Session
from mlr_app.ui.workspace import Workspace


def farms(rows=500, seed=0):
    """A curve, an interaction, a number that codes a category, and noise of 1."""
    rng = np.random.default_rng(seed)
    rain, sun, junk = rng.uniform(-3, 3, (3, rows))
    soil, plot = rng.choice(["clay", "loam", "sand"], rows), rng.integers(0, 6, rows)
    crop = 4 * np.sin(rain) + 2 * sun * (soil == "sand") + 3 * (plot % 2) + rng.normal(size=rows)
    columns = {"rain": rain, "sun": sun, "junk": junk, "soil": soil, "plot": plot, "crop": crop}
    return pd.DataFrame(columns).round(3)


def noise(rows, features, seed):
    values = np.random.default_rng(seed).normal(size=(rows, features + 1))
    return pd.DataFrame(values[:, 1:]).add_prefix("x").assign(y=values[:, 0])


def rmse(analysis, frame):
    misses = analysis.predict(frame)["prediction"] - frame[analysis.spec.target]
    return float(np.sqrt(np.mean(misses.to_numpy() ** 2)))


def test_it_finds_the_true_terms_and_reports_the_error_that_new_rows_give():
    found = analyse(farms(), "crop").improve()
    spec, errors = found.best.spec, found.steps["unseen_rmse"]
    assert ([*dict(spec.splines)], spec.categorical) == (["rain"], ("plot",))
    assert [set(pair) for pair in spec.interactions] == [{"sun", "soil"}]
    assert "junk" not in spec.features
    new = farms(5000, seed=1)
    assert [rmse(each, new) for each in found] == pytest.approx(errors.tolist(), rel=0.1)
    assert rmse(found.best, new) < 1.05
    assert found.gain == pytest.approx(1 - errors.iloc[-1] / errors[0])


@pytest.mark.parametrize(("rows", "features"), [(30, 3), (60, 25), (200, 8)])
def test_on_pure_noise_it_claims_no_gain(rows, features):
    outcomes = [analyse(noise(rows, features, seed)).improve() for seed in range(20)]
    assert {(found.gain, found.title) for found in outcomes} == {(0, "No clear gain")}
    # The best of many noise columns looks useful on its own rows, but not in the reported error.
    reported = [found.path.steps[-1].rmse / found.path.average_rmse for found in outcomes]
    assert np.mean(reported) > 1


def test_a_fold_never_reads_the_targets_that_score_it():
    def predictions(frame):
        analysis = analyse(frame, "crop")
        fold = deal_folds(Space(analysis.table, analysis.spec))[0]
        while fold.advance():
            pass
        return fold.tested, fold.predictions

    frame = farms()
    tested, first = predictions(frame)
    frame.loc[tested, "crop"] = 50 * frame["junk"]
    np.testing.assert_array_equal(predictions(frame)[1], first)


@pytest.mark.parametrize("options", [{}, {"weights": "w"}, {"intercept": False}, {"degree": 3}])
def test_the_search_fits_and_predicts_as_the_spec_that_it_hands_over(options):
    frame = farms().assign(
        w=lambda rows: 1 + rows.index % 4, crop=lambda rows: np.exp(rows.crop / 5)
    )
    frame.loc[::9, "sun"] = np.nan
    start = analyse(frame, "crop", **options)
    space, rows = Space(start.table, start.spec), np.arange(len(frame))
    fits = [Fit(space, rows, space.start), *search(space, rows)]
    assert len(fits) > 3
    for fit in fits:
        real = start.with_spec(fit.spec).predict(frame)["prediction"]
        np.testing.assert_allclose(fit.predict(rows, fit.clamped), real, rtol=1e-5)


def test_updates_give_the_leave_one_out_errors_of_a_fresh_fit():
    rng = np.random.default_rng(0)
    X, added, y = rng.normal(size=(6, 80)), rng.normal(size=(2, 80)), rng.normal(size=80)
    dependent = np.vstack([X, X[0] + X[1]])
    for removed, kept in (([2, 3], [0, 1, 4, 5]), ([6], range(6)), ([0], range(6))):
        got = Projection.of(dependent, y).changed(np.array(removed), added).left_out
        fresh = sm.OLS(y, np.vstack([X[kept], added]).T).fit().get_influence().resid_press
        np.testing.assert_allclose(got, fresh, atol=1e-5)


def test_the_same_seed_gives_the_same_path_and_another_only_other_errors():
    first, again, other = (analyse(farms(), "crop", seed=s).improve().steps for s in (0, 0, 1))
    pd.testing.assert_frame_equal(first, again)
    assert first["change"].equals(other["change"])
    assert not first["unseen_rmse"].equals(other["unseen_rmse"])


def test_it_keeps_to_the_rows_and_weights_that_the_user_chose():
    frame = farms().assign(w=2.0)
    options = {"weights": "w", "hold_out": 0.2, "excluded_lines": [7], "where": [("junk", "<", 2)]}
    start = analyse(frame, "crop", robust=True, **options)
    found = start.improve()
    assert "w" not in found.best.spec.features
    assert (found.best.spec.weights, found.best.spec.robust) == ("w", True)
    np.testing.assert_array_equal(found.best.design.training.lines, start.design.training.lines)

    unread = ~start.table.frame.index.isin(start.design.training.lines)
    frame.loc[unread, "crop"] -= 1000
    pd.testing.assert_frame_equal(analyse(frame, "crop", **options).improve().steps, found.steps)


@pytest.mark.parametrize("newest_first", [False, True])
def test_rows_in_time_order_are_tested_on_later_ones(newest_first):
    rng, days = np.random.default_rng(0), pd.date_range("2021-01-01", periods=1200)
    sold = 9 * (days.day_of_week > 4) + np.arange(1200) / 50 + rng.normal(size=1200)
    frame = pd.DataFrame({"day": days, "sold": sold})[:: -1 if newest_first else 1]
    start = analyse(frame, "sold")
    for fold in deal_folds(Space(start.table, start.spec)):
        assert frame["day"].iloc[fold.training].max() < frame["day"].iloc[fold.tested].min()
    found = start.improve()
    assert found.best.spec.date_parts == (("day", "weekday"),)
    assert "later rows, by day" in found.notes[0]
    later = found.best.predict(pd.DataFrame({"day": [days[-1] + pd.Timedelta(days=700)]}))
    assert later["prediction"][0] == pytest.approx(38 + 9 * (days[-1].day_of_week > 4), abs=1)


def test_it_adds_useful_columns_but_no_id_and_no_leak():
    rng, rows = np.random.default_rng(0), 400
    temp, wind = rng.uniform(0, 30, (2, rows))
    casual, members = rng.poisson(20 + 4 * temp), rng.poisson(400 + 9 * temp - 8 * wind)
    total = casual + members
    frame = pd.DataFrame({"temp": temp, "wind": wind, "casual": casual, "members": members})
    frame = frame.assign(
        row_id=(total + rng.normal(0, 40, rows)).argsort().argsort(),
        per_degree=total / temp,
        thousands=np.round(total / 1000, 2),
        band=pd.qcut(total, 4, labels=list("dbac")),
        total=total,
    )
    found = analyse(frame, "total", ["temp"]).improve()
    assert found.best.spec.features == ("temp", "wind")
    assert found.path.leaks == ("casual", "members", "per_degree", "thousands", "band")
    alone = analyse(frame[["temp", "members", "total"]], "total", ["temp"]).improve()
    assert alone.path.leaks == ("members",)


@pytest.mark.parametrize("reference", ["loam", "peat"])
def test_a_chosen_reference_level_stays_even_if_it_is_rare(reference):
    frame = farms()
    frame.loc[:1, "soil"] = "peat"
    frame["crop"] += 5 * (frame["soil"] == "loam")
    best = analyse(frame, "crop", references={"soil": reference}, improve=True)
    assert best.design.encoding.feature("soil").levels[0] == reference


def test_the_page_can_stop_a_search_and_take_what_it_had_found():
    app = AppTest.from_file(str(HOME / "pages" / "diagnose.py"), default_timeout=60)
    workspace = Workspace("farms.csv", farms().to_csv(index=False).encode())
    app.session_state.session = Session(workspace)

    def run(label=None):
        if label:
            next(each for each in app.button if each.label.startswith(label)).click()
        if label != "Improve the model" and app.tabs:
            app.session_state[TAB] = IMPROVE  # which a browser would send
        assert not app.run().exception

    app.run()
    run("Improve the model")
    run()
    run("Stop")
    assert "stopped before its end" in app.caption[-1].value
    assert len(app.radio[0].options) == 2
    run("Use the model at step 1")
    assert workspace.spec == analyse(workspace.table).improve()[1].spec


def test_every_new_row_gets_a_tame_prediction():
    frame = farms().assign(
        crop=lambda rows: np.exp(rows.crop / 5), sun=lambda rows: np.exp(rows.sun)
    )
    best = analyse(frame, "crop", improve=True)
    assert best.spec.logs_target and "sun" in best.spec.logged
    new = farms(4).assign(rain=[1e4, np.nan, 0, 0], sun=[1e9, 0, -5, np.nan], plot=[9, 1, None, 2])
    predictions = best.predict(new.assign(soil=["peat", None, "sand", "clay"]))["prediction"]
    assert predictions.between(0.999 * frame["crop"].min(), 1.001 * frame["crop"].max()).all()


def test_a_model_that_fits_very_closely_may_extrapolate():
    frame = noise(300, 2, seed=0)
    frame["y"] = 10 * frame["x0"] + frame["x0"] * frame["x1"] + frame["y"] / 100
    best = analyse(frame, improve=True)
    far = best.predict(pd.DataFrame({"x0": [8], "x1": [1]}))["prediction"]
    assert far[0] == pytest.approx(88, abs=0.1)


def test_a_model_that_needs_many_features_keeps_them_and_still_gains_a_curve():
    frame = noise(600, 60, seed=0)
    frame["y"] += frame.drop(columns="y").sum(axis=1) + frame["x3"] ** 2
    best = analyse(frame, improve=True)
    assert (len(best.spec.features), [*dict(best.spec.splines)]) == (60, ["x3"])


def test_a_category_of_many_common_labels_is_not_pooled_away():
    rng = np.random.default_rng(0)
    shops = rng.integers(0, 130, 2600)
    sold = rng.normal(size=130)[shops] + rng.normal(size=2600)
    best = analyse(
        pd.DataFrame({"shop": [f"s{n}" for n in shops], "y": sold}), "y", ["shop"], improve=True
    )
    assert len(best.coefficients) == 130


def test_a_search_that_predicts_worse_is_turned_down():
    frame = noise(400, 60, seed=0)
    frame["y"] = 6 * frame["y"] + frame.drop(columns="y").sum(axis=1)
    found = analyse(frame).improve()
    assert len(found[-1].spec.features) < len(found.best.spec.features) == 60
    assert (found.gain, found.best.spec.searched) == (0, False)
    assert "keeps its terms" in found.text


def test_a_table_that_cannot_be_fitted_as_it_is_can_be_improved():
    frame = noise(60, 150, seed=0)
    frame["y"] += 4 * frame["x7"]
    best = analyse(frame, improve=True)
    assert "x7" in best.spec.features and len(best.spec.features) < 15
    gappy = farms().mask(np.random.default_rng(0).random((500, 6)) < [0.2] * 5 + [0])
    assert len(analyse(gappy, "crop", improve=True).design.training) == 500


@pytest.mark.parametrize("rows", [5, 19])
def test_too_few_rows_leave_the_model_as_it_is(rows):
    start = analyse(noise(rows, 2, seed=0))
    found = start.improve()
    assert (found.best.spec, found.gain) == (start.spec, 0)
    assert "needs 20 rows" in found.best.summary()


@pytest.mark.parametrize("scale", [1e-100, 1, 1e100])
def test_a_perfect_fit_gains_nothing_in_any_units(scale):
    frame = noise(100, 3, seed=0)
    found = analyse(frame.assign(y=frame["x0"] - 2 * frame["x1"]) * scale).improve()
    assert (found.gain, found.best.spec.features, found.best.spec.splines) == (0, ("x0", "x1"), ())


def test_a_long_table_is_sampled(monkeypatch):
    monkeypatch.setattr("mlr_app.analysis.improve.sample.MOST_ROWS", 300)
    found = analyse(farms(2000), "crop").improve()
    assert (found.path.rows_searched, len(found.best.design.training)) == (300, 2000)
    assert "a sample of 300 of the 2,000 rows" in found.notes[1]


def test_a_walk_that_is_left_early_is_a_usable_path():
    start = analyse(farms(), "crop")
    _, early, *_, whole = walk(start.table, start.spec)
    assert (early.is_finished, whole.is_finished, early.steps) == (False, True, whole.steps[:2])
    assert Analysis(start.table, early.steps[early.chosen].spec).result.is_finished


def test_p_values_are_marked_wherever_they_are_shown():
    best = analyse(farms(), "crop", improve=True)
    assert SEARCHED in best.notes
    for shown in (best.summary(), best._repr_html_(), report_html(best).decode()):
        assert SEARCHED in " ".join(shown.split())
    assert b"searched=True" in python_script(best, "farms.csv")
    assert best.with_spec(best.spec.with_errors(robust=True)).spec.searched
    assert not best.spec.with_columns("sun", ("rain",)).searched
    assert SEARCHED not in best.with_spec(replace(best.spec, searched=False)).notes


@pytest.mark.parametrize("typed", ["", "--no-intercept --solver ridge --alpha 0.001 --decimal ."])
def test_the_command_saves_the_improved_model_and_prints_options_that_give_it(run, typed):
    frame = farms().rename(columns={"rain": "rain (mm) $x"})
    searched = json.loads(run(frame, typed, "--feature sun --improve --json --save m.json").out)
    found = searched.pop("improvement")
    assert found["gain"] > 0.5 and found["chosen"] == len(found["steps"]) - 1
    assert load_model("m.json").equation == searched["equation"]
    assert "--improve" not in shlex.split(found["options"])
    again = json.loads(run(frame, found["options"], "--json").out)
    for key in ("equation", "coefficients", "metrics", "solver", "searched"):
        assert again[key] == searched[key]
    printed = run(frame, typed, "--feature sun --improve").out
    assert found["options"] in printed
    assert all(step["change"] in printed for step in found["steps"])
