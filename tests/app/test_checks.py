import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.stats.stattools import durbin_watson, jarque_bera

from mlr_app.analysis.checks import run_checks
from mlr_app.analysis.checks.check import Outcome
from mlr_app.analysis.checks.trial import Trial
from mlr_app.analysis.checks.verdict import next_step, verdict
from mlr_app.analysis.design.matrix import PLOTTED_ROWS, build_design
from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.inference.fitting import fit
from mlr_app.figures.diagnostics import check_figure, interval_figure
from mlr_app.reading import ColumnFormat, Kind, read_table
from mlr_app.ui.workspace import Workspace
from mlr_core import GradientDescent, Lasso, Ridge

SPEC = Spec("y", ("a", "b"))
ANY_TABLE = read_table(b"a,b\n1,2\n3,5\n4,4\n")
KINDS = {"f": Kind.NUMBER, "i": Kind.NUMBER, "M": Kind.DATE, "O": Kind.LABEL}


def fitted_to(frame, spec=SPEC, solver=None):
    """Goes around the reader, which would take most of the time. The first row is line 2."""
    kinds = {name: KINDS[column.dtype.kind] for name, column in frame.items()}
    labels = {name: "category" for name, kind in kinds.items() if kind is Kind.LABEL}
    formats = {name: ColumnFormat(kind) for name, kind in kinds.items()}
    frame = frame.astype(labels).set_axis(np.arange(len(frame)) + 2)
    return fit(build_design(replace(ANY_TABLE, frame=frame, formats=formats), spec), solver)


def checks_of(*arguments):
    return {check.name: check for check in run_checks(fitted_to(*arguments))}


def first_remedy(result):
    return next_step(result, run_checks(result))


def problems(*arguments):
    return {name for name, check in checks_of(*arguments).items() if check.is_problem}


def labels(check):
    return [remedy.label for remedy in check.remedies]


def generate(rows, fault=None, seed=0):
    rng = np.random.default_rng([seed, rows])
    a, b, noise = rng.normal(size=(3, rows))
    match fault:
        case "curvature":
            noise += 1.5 * a**2
        case "influence":
            noise[3] += 20 * np.sqrt(rows)
        case "variance":
            noise *= np.where(a > 0, 4, 1)
        case "normality":
            noise = rng.exponential(size=rows) ** 1.5
        case "collinearity":
            b = a + b / rows
        case "autocorrelation":
            noise = pd.Series(noise).ewm(alpha=0.25, adjust=False).mean().to_numpy()
    return pd.DataFrame({"day": np.arange(rows), "a": a, "b": b, "y": 2 * a - b + noise})


def textbook_fit(frame, **more):
    return sm.OLS(frame["y"], sm.add_constant(frame[["a", "b"]].assign(**more)))


@pytest.mark.parametrize(("rows", "runs"), [(80, 15), (600, 5), (30_000, 1)])
@pytest.mark.parametrize(
    "fault", ["curvature", "influence", "variance", "normality", "collinearity", "autocorrelation"]
)
def test_each_check_fires_on_its_fault(fault, rows, runs):
    fired = [fault in problems(generate(rows, fault, seed)) for seed in range(runs)]
    assert np.mean(fired) >= 0.85


@pytest.mark.parametrize(("rows", "runs"), [(10, 100), (40, 100), (500, 50)])
def test_clean_rows_rarely_raise_any_alarm(rows, runs):
    alarms = [bool(problems(generate(rows, seed=seed))) for seed in range(runs)]
    assert np.mean(alarms) <= 0.06


def test_a_million_rows_with_faults_too_small_to_matter_raise_no_alarm():
    rng, rows = np.random.default_rng(1), 1_000_000
    a, apart = rng.normal(size=(2, rows))
    noise = rng.standard_t(12, rows) * np.exp(0.08 * a)
    noise[1:] += 0.1 * noise[:-1]
    b = a + 0.1 * apart
    frame = pd.DataFrame({"day": np.arange(rows), "a": a, "b": b, "y": a + b + 0.05 * a**2 + noise})
    checks = checks_of(frame)
    assert {check.outcome for check in checks.values()} == {Outcome.FINE}
    assert checks["autocorrelation"].p_value < 1e-9
    assert checks["collinearity"].statistic > 90


@pytest.mark.parametrize("fault", ["curvature", "influence", "variance", "collinearity"])
def test_the_first_remedy_cures_its_fault(fault):
    frame = generate(200, fault)
    remedy = checks_of(frame)[fault].remedies[0]
    assert fault not in problems(frame, remedy.spec)


def test_curvature_reports_the_weaker_of_the_classical_and_robust_tests():
    frame = generate(100, "curvature")
    model = textbook_fit(frame, square=frame["a"] ** 2)
    t = min(abs(model.fit(cov_type=kind).tvalues["square"]) for kind in ("nonrobust", "HC3"))
    assert checks_of(frame)["curvature"].statistic == pytest.approx(t**2)


def test_variance_and_normality_match_statsmodels():
    frame = generate(200, "variance")
    residuals = textbook_fit(frame).fit().get_influence().resid_studentized_internal
    checks = checks_of(frame)
    glejser = sm.OLS(np.abs(residuals), sm.add_constant(frame["a"])).fit()
    assert checks["variance"].columns == ("a",)
    assert checks["variance"].statistic == pytest.approx(200 * glejser.rsquared)
    normality = (checks["normality"].statistic, checks["normality"].p_value)
    assert normality == pytest.approx(jarque_bera(residuals)[:2], rel=1e-6, abs=0)


def test_weighted_influence_matches_statsmodels():
    frame = generate(60, "influence").assign(w=np.linspace(0.5, 3, 60))
    roots = np.sqrt(frame["w"].to_numpy())
    X = sm.add_constant(frame[["a", "b"]].to_numpy()) * roots[:, None]
    expected = sm.OLS(frame["y"].to_numpy() * roots, X).fit().get_influence()
    spec = replace(SPEC, weights="w")
    residuals = fitted_to(frame, spec).standardised_residuals
    assert residuals == pytest.approx(expected.resid_studentized_internal)
    check = checks_of(frame, spec)["influence"]
    assert (check.lines, check.statistic) == ((5,), pytest.approx(abs(expected.dffits[0][3])))


def test_inflation_and_durbin_watson_match_statsmodels():
    frame = generate(50, "collinearity")
    model, checks = textbook_fit(frame), checks_of(frame)
    inflation = variance_inflation_factor(model.exog, 1)
    assert checks["collinearity"].statistic == pytest.approx(inflation)
    assert checks["autocorrelation"].statistic == pytest.approx(durbin_watson(model.fit().resid))


@pytest.mark.parametrize(
    ("shape", "label"),
    [
        (lambda a, b, kind: 3 * (a - 5) ** 2, "Add the square of a"),
        (lambda a, b, kind: (a - 5) ** 3, "Add the cube of a"),
        (lambda a, b, kind: 40 * np.log(a) - a - 50, "Use the logarithm of a"),
        (lambda a, b, kind: a * b - 20, "Add the interaction a × b"),
        (lambda a, b, kind: 4 * a * (kind == "z") - 20, "Add the interaction a × kind"),
    ],
)
def test_curvature_names_the_missing_term(shape, label):
    rng = np.random.default_rng(2)
    a, b, kind = *rng.uniform(0.2, 9.8, (2, 300)), rng.choice(["x", "z"], 300)
    y = shape(a, b, kind) + a + rng.normal(size=300) - 5
    frame = pd.DataFrame({"a": a, "b": b, "kind": kind, "y": y})
    remedy = first_remedy(fitted_to(frame, Spec("y", ("a", "b", "kind"))))
    assert remedy.label == label
    assert not problems(frame, remedy.spec)


def test_a_missing_intercept_is_found_only_when_it_is_missed():
    frame, spec = generate(100), replace(SPEC, intercept=False)
    assert not problems(frame, spec)
    shifted = checks_of(frame.assign(y=frame["y"] + 3), spec)
    assert labels(shifted["curvature"])[0] == "Add an intercept"


@pytest.mark.parametrize(
    ("sample", "label"),
    [("houses", "Use the logarithm of price"), ("harvest", "Add the square of fertiliser_kg")],
)
def test_one_remedy_cures_the_samples_made_for_it(sample, label):
    workspace = Workspace.of_sample(sample)
    remedy = workspace.analysis.next_step
    assert remedy.label == label
    workspace.choose(spec=remedy.spec)
    assert (
        verdict(
            workspace.analysis.at_optimum.result, run_checks(workspace.analysis.at_optimum.result)
        ).outcome
        is Outcome.FINE
    )


def test_a_target_that_can_be_negative_is_never_offered_its_logarithm():
    frame = generate(300).assign(y=lambda rows: np.exp(rows["y"] / 3))
    assert labels(checks_of(frame)["curvature"])[0] == "Use the logarithm of y"
    frame.loc[7, "y"] = 0
    offered = [label for check in checks_of(frame).values() for label in labels(check)]
    assert offered
    assert "Use the logarithm of y" not in offered


def test_a_mistyped_feature_is_an_odd_row_and_not_a_curve():
    for seed in range(20):
        frame = generate(200, seed=seed)
        frame.loc[3, "a"] = 80
        assert first_remedy(fitted_to(frame)).label == "Exclude line 5"


def test_a_few_bad_rows_among_many_are_all_found_and_drawn():
    frame, bad = generate(50_000), [17, 20_011, 49_000]
    frame.loc[bad, "y"] = 9_999
    result = fitted_to(frame, replace(SPEC, excluded_lines=(4,)))
    check = next(check for check in run_checks(result) if check.name == "influence")
    assert check.lines == (19, 20_013, 49_002)
    assert check.remedies[0].spec.excluded_lines == (4, *check.lines)
    sample, flagged = check_figure(result, check).data
    assert tuple(flagged.customdata) == check.lines
    assert len(sample.x) <= PLOTTED_ROWS + 2


def test_one_typo_in_an_exact_table_is_the_only_problem():
    frame = generate(30_000).assign(y=lambda rows: rows["a"] + rows["b"])
    frame.loc[0, "y"] += 1
    checks = checks_of(frame)
    assert checks["influence"].lines == (2,)
    assert checks["curvature"].outcome is checks["variance"].outcome is Outcome.SKIPPED


def test_the_right_weights_settle_unequal_variance():
    frame = generate(300, "variance").assign(w=lambda rows: np.where(rows["a"] > 0, 1 / 16, 1))
    assert "variance" in problems(frame)
    assert not problems(frame, replace(SPEC, weights="w"))


def test_leverage_one_is_named_and_rules_out_robust_errors():
    kind, spec = ["rare", *["usual"] * 199], Spec("y", ("a", "b", "kind"))
    clean = checks_of(generate(200).assign(kind=kind), spec)["influence"]
    assert clean.outcome is Outcome.FINE
    assert "line 2 (leverage 1)" in clean.text
    uneven = checks_of(generate(200, "variance").assign(kind=kind), spec)["variance"]
    assert (uneven.outcome, uneven.remedies) == (Outcome.PROBLEM, ())
    assert "leverage 1" in uneven.text


def test_categories_alone_can_differ_in_variance():
    frame = generate(200, "variance").assign(
        kind=lambda rows: np.where(rows["a"] > 0, "up", "down")
    )
    frame["y"] -= 2 * frame["a"] - frame["b"]
    check = checks_of(frame, Spec("y", ("kind",)))["variance"]
    assert "where kind is up as where it is not" in check.text


def test_powers_and_a_rare_reference_level_are_not_collinearity():
    frame = generate(300).assign(
        kind=["a", "a", *["b", "c"] * 149], a=lambda rows: rows["a"] + 2000
    )
    assert "collinearity" not in problems(frame, Spec("y", ("a", "b", "kind"), degree=4))


def test_a_feature_made_of_others_can_be_dropped():
    frame = generate(50).assign(total=lambda rows: rows["a"] + rows["b"])
    check = checks_of(frame, Spec("y", ("a", "b", "total")))["collinearity"]
    assert check.text.startswith("total = a + b")
    assert [remedy.spec for remedy in check.remedies] == [SPEC]


def test_overlapping_features_that_both_matter_are_not_dropped():
    checks = run_checks(Workspace.of_sample("bodies").analysis.at_optimum.result)
    assert [(check.name, check.remedies) for check in checks if check.is_problem] == [
        ("collinearity", ())
    ]


def test_only_time_orders_the_rows():
    frame = generate(200, "autocorrelation")
    dates = pd.date_range("2020-01-01", periods=200)
    ranked = generate(200).sort_values("y")
    for rows, outcome in [
        (frame.drop(columns="day").assign(sold=dates), Outcome.PROBLEM),
        (frame.iloc[::-1], Outcome.PROBLEM),
        (frame.rename(columns={"day": "holiday"}), Outcome.SKIPPED),
        (ranked, Outcome.SKIPPED),
        (ranked.assign(rank=np.arange(200)), Outcome.SKIPPED),
        (ranked.assign(year=ranked["day"] // 50).sort_values(["year", "y"]), Outcome.SKIPPED),
    ]:
        assert checks_of(rows)["autocorrelation"].outcome is outcome


def test_a_penalty_handles_collinearity_and_its_shrinkage_is_no_fault():
    checks = checks_of(generate(200, "collinearity"), SPEC, Ridge(alpha=5.0))
    assert checks.pop("collinearity").outcome is Outcome.HANDLED
    assert {check.outcome for check in checks.values()} == {Outcome.FINE}


def test_an_unfinished_descent_is_checked_at_its_optimum():
    frame = generate(100, "curvature")
    stopped = checks_of(frame, SPEC, GradientDescent(learning_rate=0.001, iterations=2))
    assert stopped["curvature"] == checks_of(frame)["curvature"]


@pytest.mark.parametrize(
    ("frame", "solver", "reason"),
    [
        (generate(50).assign(y=lambda rows: rows["a"] / 3), None, "perfect"),
        (generate(5), None, "too few rows"),
        (generate(2), Lasso(alpha=0.1), "too few rows"),
    ],
)
def test_without_residuals_checks_are_skipped_with_the_reason(frame, solver, reason):
    result = fitted_to(frame, SPEC, solver)
    checks = [
        check for check in run_checks(result) if check.name not in ("collinearity", "coverage")
    ]
    assert all(check.outcome is Outcome.SKIPPED and reason in check.text for check in checks)
    assert verdict(result, tuple(checks)).outcome is Outcome.SKIPPED
    assert check_figure(result, checks[1]) is None


@pytest.mark.parametrize(("scale", "offset"), [(1e-100, 0), (1e100, 0), (1, 1e9)])
def test_units_change_no_finding(scale, offset):
    frame = generate(150, "curvature")
    moved = frame.assign(a=frame["a"] * scale + offset, y=frame["y"] * scale - offset)
    for check, expected in zip(checks_of(moved).values(), checks_of(frame).values(), strict=True):
        assert (check.outcome, check.lines) == (expected.outcome, expected.lines)
        assert check.statistic == pytest.approx(expected.statistic, rel=1e-4, nan_ok=True)


def test_passing_the_checks_does_not_vouch_for_an_overfitted_or_empty_model():
    workspace = Workspace.of_sample("harvest")
    workspace.change_spec(degree=14)
    empty = fitted_to(generate(100).assign(y=generate(100, seed=1)["y"]))
    flattened = fitted_to(generate(100), SPEC, Lasso(alpha=100.0))
    for result, words in [
        (workspace.analysis.at_optimum.result, "lower degree"),
        (empty, "no more than chance"),
        (flattened, "smaller alpha"),
    ]:
        answer = verdict(result, run_checks(result))
        assert answer.outcome is Outcome.PROBLEM
        assert words in answer.text


def test_the_interval_chart_agrees_with_statsmodels_and_keeps_names_literal():
    frame, name = generate(40), "<b>%{y}"
    scores = (frame - frame.mean()) / frame.std()
    result = fitted_to(frame.rename(columns={"a": name}), Spec("y", (name, "b")))
    chart = interval_figure(result)
    upper = chart.data[0].x + chart.data[0].error_x.array
    assert upper == pytest.approx(textbook_fit(scores).fit().conf_int()[1].to_numpy()[1:])
    assert chart.layout.yaxis.ticktext == ("&lt;b&gt;&#37;{y}", "b")


def test_checks_load_neither_plotly_nor_scipy_stats():
    script = (
        "import sys, mlr_app.analysis.checks; print({'plotly', 'scipy.stats'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def headline(*arguments):
    result = fitted_to(*arguments)
    return verdict(result, run_checks(result))


ANSCOMBE_IV = pd.DataFrame(
    {
        "a": [8, 8, 8, 8, 8, 8, 8, 19, 8, 8, 8],
        "y": [6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.5, 5.56, 7.91, 6.89],
    }
)


def test_a_slope_that_rests_on_one_row_is_not_vouched_for():
    assert "a rests on line 9" in headline(ANSCOMBE_IV, Spec("y", ("a",))).text
    for seed in range(20):
        frame = generate(40, seed=seed).assign(y=lambda rows: rows["y"] - 2 * rows["a"])
        frame.loc[3, ["a", "y"]] += [40, 9]
        if "influence" not in problems(frame):  # then the other rows do lean the same way
            assert textbook_fit(frame.drop(index=3)).fit().pvalues["a"] < 0.1


def test_a_remote_row_that_the_others_confirm_is_no_problem():
    frame = generate(40)
    frame.loc[3, ["a", "y"]] += [40, 80]
    assert "influence" not in problems(frame)


@pytest.mark.parametrize(
    ("rows", "terms", "least", "most"), [(168, 90, 1, 1), (60, 30, 0.9, 1), (100, 12, 0, 0)]
)
def test_overfitting_leads_the_verdict(rows, terms, least, most):
    leads = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(rows, terms))).add_prefix("x")
        spec = Spec("y", tuple(frame))
        answer = headline(frame.assign(y=frame["x0"] * 3 + rng.normal(size=rows)), spec)
        leads.append("overfitted" in answer.title)
    assert least <= np.mean(leads) <= most


def test_many_lost_rows_lead_the_verdict_and_a_few_do_not():
    frame = generate(100, "curvature")
    assert "misses a pattern" in headline(frame.assign(b=frame["b"].where(frame.index >= 9))).title
    lost = headline(frame.assign(b=frame["b"].where(frame.index >= 30)))
    assert lost.text.startswith('30 of 100 rows are lost to gaps in "b"')
    assert lost.text.endswith("Also found: curvature.")
    assert not problems(generate(100), replace(SPEC, excluded_lines=tuple(range(2, 50))))


def test_a_numeric_column_that_the_defaults_left_out_is_a_problem():
    frame = generate(100).drop(columns="day")
    answer = headline(frame.assign(c=frame["a"].abs().where(frame.index >= 40)))
    assert answer.outcome is Outcome.PROBLEM
    assert 'column "c"' in answer.text


def test_a_perfect_fit_names_the_columns_that_add_up_to_the_target():
    frame = generate(50).assign(y=lambda rows: rows["a"] + 2 * rows["day"])
    assert "y = 2 × day + a." in headline(frame, Spec("y", ("day", "a", "b"))).text


def test_leverage_among_many_levels_matches_statsmodels():
    frame = generate(900).assign(kind=[f"k{n % 149 if n else 'lone'}" for n in range(900)])
    result = fitted_to(frame, Spec("y", ("a", "b", "kind")))
    X = sm.add_constant(pd.get_dummies(frame[["a", "b", "kind"]], drop_first=True, dtype=float))
    assert result.design.problem.sparse_rows
    expected = sm.OLS(frame["y"], X).fit().get_influence().hat_matrix_diag
    assert result.leverage == pytest.approx(expected, abs=1e-11)


def test_a_missing_square_is_found_among_hundreds_of_features():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.lognormal(0, 0.5, (1500, 150))).add_prefix("x")
    spec = Spec("y", tuple(frame))
    frame["y"] = frame.sum(axis=1) + 0.5 * frame["x77"] ** 2 + rng.normal(size=1500)
    assert labels(checks_of(frame, spec)["curvature"])[0] == "Add the square of x77"


@pytest.mark.parametrize(("rows", "terms"), [(8, 5), (10, 8), (12, 6), (20, 10)])
def test_under_two_rows_a_coefficient_is_always_overfitted(rows, terms):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(rows, terms))).add_prefix("x")
        spec = Spec("y", tuple(frame))
        answer = headline(frame.assign(y=frame["x0"] * 3 + rng.normal(size=rows)), spec)
        assert "overfitted" in answer.title


@pytest.mark.parametrize("places", [0, 2, 6])
def test_a_rounded_formula_is_named_and_not_vouched_for(places):
    a, b, c, noise = np.random.default_rng(0).uniform(10, 500, (4, 50))
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "y": 1.2 * a + b})
    spec = Spec("y", ("a", "b", "c"))
    answer = headline(frame.round(places), spec)
    assert answer.outcome is Outcome.SKIPPED
    assert "but for rounding: y = 1.2 × a + b." in answer.text
    noisy = frame.assign(y=frame["y"] + noise / 50).round(places)
    assert headline(noisy, spec).outcome is Outcome.FINE


def test_an_r2_that_one_row_makes_is_not_vouched_for():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=30), "b": ["lone", *"pq" * 14, "p"]})
    frame["y"] = [50, *rng.normal(size=29)]
    without = sm.formula.ols("y ~ a + b", frame[1:]).fit().rsquared
    assert f"line 2 alone: it is 0.99 with that row, and {without:.2f}" in headline(frame).text


def test_a_remedy_that_the_rows_cannot_bear_is_not_offered():
    frame = generate(12).drop(columns="day")
    gappy = {f"c{k}": (frame["a"] ** (k + 2)).where((frame.index + k) % 6 > 2) for k in range(6)}
    coverage = checks_of(frame.assign(**gappy))["coverage"]
    assert coverage.is_problem
    assert not coverage.remedies


def test_one_far_row_does_not_make_whole_numbers_look_like_a_formula():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=30), "y": rng.integers(1, 4, 30)})
    frame.loc[0] = 1000
    assert "lean on a few rows" in headline(frame, Spec("y", ("a",))).title


@pytest.mark.parametrize(("x_level", "y_level"), [(1e12, 1e11), (1.7e15, 0), (0, 1e13)])
def test_large_means_change_no_check(x_level, y_level):
    a, b, noise = np.random.default_rng(1).normal(size=(3, 200))
    a = (100 * a).round()
    plain = pd.DataFrame({"a": a, "b": b, "y": (a + 100 * b + 10 * noise).round()})
    moved = plain.assign(a=a + x_level, y=plain["y"] + y_level)
    for name in ("variance", "normality", "curvature"):
        assert checks_of(moved)[name].outcome is Outcome.FINE
    residuals = [Trial.of(fitted_to(frame)).residuals for frame in (moved, plain)]
    assert residuals[0] == pytest.approx(residuals[1], abs=1e-3)
