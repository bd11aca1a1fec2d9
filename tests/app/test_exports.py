"""The CSV files, the formula, the script and the report."""

import csv
import html
import io
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from mlr_app.analysis.design.spec import Spec
from mlr_app.analysis.prediction.scoring import NUMBERS, predict, read_rows
from mlr_app.errors import InputError
from mlr_app.export import report, tables
from mlr_app.export.formula import formula_guide, spreadsheet_formula
from mlr_app.export.script import python_script
from mlr_app.export.tables import predictions_csv, residuals_csv
from mlr_app.reading import Kind, ReadOptions
from mlr_core import SGD, ElasticNet, Exact, GradientDescent, Lasso, Ridge
from tests.app.models import (
    AWKWARD,
    DECIDED,
    ELABORATE,
    analysis_of,
    as_bytes,
    dated,
    model_of,
    result_of,
    scored,
)
from tests.app.spreadsheet import NOT_AVAILABLE, evaluate

PLAIN = Spec("sales", ("size", "age", "area"))


def exported(model, rows, detail=True):
    table = read_rows(model, as_bytes(rows), DECIDED)
    content = predictions_csv(table, predict(model, table), detail=detail)
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_predictions_keep_every_digit_and_their_line(shop, monkeypatch):
    monkeypatch.setattr(tables, "BLOCK_CELLS", 100)
    model = model_of(shop, PLAIN)
    rows = exported(model, "Title\n\n" + shop.to_csv(index=False))
    assert [int(row["line"]) for row in rows] == list(range(4, 154))
    numbers = [[float(row[name]) for name in NUMBERS] for row in rows]
    assert numbers == scored(model, shop)[NUMBERS].to_numpy().tolist()


def test_text_cannot_become_a_formula_and_numbers_stay_numbers(shop):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "＝1", "-1-1", '=F("a,b")']
    harmless = ["-5", "-1.5e-3", "+3", "-1,5", "-58%", "-$4", "a=b", 'say "hi"', "two\nlines", "价"]
    model = model_of(shop.rename(columns={"size": "=size"}), Spec("sales", ("=size",)))
    rows = exported(model, pd.DataFrame({"text": formulas + harmless, "=size": -4}))
    assert [row["text"] for row in rows] == [f"'{text}" for text in formulas] + harmless
    assert rows[0]["'=size"] == "-4"
    sums = exported(model, "=size,sum\n40,-1-1\n41,-2\n")
    assert [row["sum"] for row in sums] == ["'-1-1", "-2"]


def test_a_note_that_starts_with_a_name_is_not_a_formula(shop):
    model = model_of(shop.rename(columns={"age": "=a"}), Spec("sales", ("=a",), logged=("=a",)))
    assert exported(model, "=a\n0\n")[0]["note"].startswith("'=a must be positive")


def test_columns_named_like_ours_are_kept_apart(shop):
    model = model_of(shop.rename(columns={"size": "lower"}), Spec("sales", ("lower",)))
    (row,) = exported(model, "line,lower,Note,lower (in file)\nred,40,hi,old\n")
    assert list(row.items())[:5] == [
        ("line", "2"),
        ("line (in file)", "red"),
        ("lower (in file) (in file)", "40"),
        ("Note (in file)", "hi"),
        ("lower (in file)", "old"),
    ]
    assert float(row["lower"]) < float(row["prediction"])
    assert exported(model, "line,lower\nred,40\n", detail=False)[0]["line"] == "red"


def test_residuals_match_statsmodels(shop):
    spec = replace(PLAIN, logged=("sales",), hold_out=0.2, excluded_lines=(2,))
    got = pd.read_csv(io.BytesIO(residuals_csv(result_of(shop, spec))), index_col="line")
    assert got.index.tolist() == list(range(3, 152))
    used = got[got["part"] == "fitted"]
    theirs = smf.ols("np.log(sales) ~ size + age + area", used).fit()
    np.testing.assert_allclose(got["fitted"], np.exp(theirs.predict(got)))
    np.testing.assert_allclose(got["residual"], got["sales"] - got["fitted"])
    np.testing.assert_allclose(used["log_residual"], theirs.resid)
    influence = theirs.get_influence()
    np.testing.assert_allclose(used["leverage"], influence.hat_matrix_diag)
    np.testing.assert_allclose(used["standardised_residual"], influence.resid_studentized_internal)


def test_the_evaluator_has_excels_quirks():
    assert evaluate("=-A2^2", [3]) == 9
    assert evaluate('=(A2="b")+2*B2', ["B", None]) == 1


@pytest.mark.parametrize(
    ("spec", "solver"),
    [
        (ELABORATE, None),
        (ELABORATE, Lasso(0.01)),
        (Spec("sales", ("area", "size"), intercept=False, degree=2), None),
        (Spec("sales", ("negative", "day"), degree=5), None),
        (Spec("sales", ("month", "area"), categorical=("month",)), None),
        (Spec("sales", ("odd", "cased")), None),
    ],
)
def test_the_formula_gives_the_predictions(shop, spec, solver):
    rng = np.random.default_rng(0)
    rows = dated(shop).assign(
        negative=-2000 - shop["size"],
        odd=rng.choice([*AWKWARD, "Maße", "Masse", "two\nlines", '"x' * 200], len(shop)),
        cased=rng.choice(["a", "A", "a*", "a b", "a  b"], len(shop)),
    )
    rows["month"] = rows["day"].dt.to_period("Q").dt.start_time
    model = model_of(rows, spec, solver)
    formula = spreadsheet_formula(model)
    got = [evaluate(formula, row) for row in rows[list(spec.features)][:30].itertuples(index=False)]
    np.testing.assert_allclose(got, scored(model, rows[:30])["prediction"], rtol=1e-13)


def test_the_formula_refuses_blanks_and_unseen_labels(shop):
    rows = shop.assign(floor=shop["floor"] - 1)
    model = model_of(rows, Spec("sales", ("size", "area", "floor"), categorical=("floor",)))
    formula = spreadsheet_formula(model)
    assert evaluate(formula, [40, " WEST ", 0]) == evaluate(formula, [40, "west", 0]) > 0
    for row in (
        [None, "west", 0],
        ["40 m", "west", 0],
        [40, "moon", 0],
        [40, "west", None],
        [40, "west", 5],
    ):
        assert evaluate(formula, row) == NOT_AVAILABLE
    assert '"size" in A2, "area" in B2 and "floor" in C2' in formula_guide(model)


def test_wide_formulas_go_past_column_z_until_excel_would_refuse_them():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 31))).add_prefix("x")
    spec = Spec("x30", tuple(rows.columns[:30]))
    model = model_of(rows, spec)
    got = evaluate(spreadsheet_formula(model), rows.iloc[0, :30].tolist())
    assert got == pytest.approx(scored(model, rows[:1])["prediction"].item(), rel=1e-12)
    assert '"x26" in AA2' in formula_guide(model)
    with pytest.raises(InputError, match="at most 8,192"):
        spreadsheet_formula(model_of(rows, replace(spec, degree=12)))


@pytest.mark.parametrize(
    "solver", [Exact("qr"), Ridge(), ElasticNet(0.01, 0.3), SGD(iterations=20, seed=4)]
)
def test_the_script_reproduces_the_fit_of_a_messy_file(shop, solver, tmp_path, monkeypatch, capsys):
    target, size, area, floor = AWKWARD
    rows = shop.rename(columns={"sales": target, "size": size, "area": area, "floor": floor})
    rows.loc[4, size] = -200
    text = "Shop survey\n\n" + rows.to_csv(index=False, sep=";", decimal=",")
    spec = Spec(
        target,
        (size, area, floor),
        powers=((size, 2),),
        logged=(target,),
        weights="w",
        excluded_lines=(np.int64(9),),
        hold_out=0.25,
        seed=5,
    )
    options = ReadOptions(missing=("-200",), kinds=((floor, Kind.LABEL),))
    analysis, name = analysis_of(text, spec, solver, options), "it's {my} 表.csv"
    monkeypatch.chdir(tmp_path)
    Path(name).write_bytes(text.encode())
    Path("fit.py").write_bytes(python_script(analysis, name))
    again = runpy.run_path("fit.py")["analysis"].result
    np.testing.assert_allclose(again.estimates, analysis.result.estimates, rtol=1e-12)
    assert f"{floor}[10]" in capsys.readouterr().out


@pytest.fixture
def report_of(monkeypatch):
    """The report's text without Plotly's script, which the browser test covers."""
    monkeypatch.setattr("plotly.offline.get_plotlyjs", str)
    return lambda analysis: report.report_html(analysis).decode()


def test_the_report_has_the_numbers_and_keeps_text_as_text(shop, report_of):
    rows = shop[["sales", "size", "area", "age"]].set_axis(AWKWARD, axis=1)
    page = report_of(
        analysis_of(
            "<u>A title\n\n" + rows.to_csv(index=False), Spec(AWKWARD[0], tuple(AWKWARD[1:]))
        )
    )
    theirs = smf.ols("sales ~ size + age + area", shop).fit()
    for number in (theirs.params["size"], theirs.bse["age"], theirs.rsquared):
        assert f">{number:.4g}<" in page
    assert page.count("</script>") == 2
    assert not any(tag in page for tag in ("<b>", "<i>", "<u>", "<!--"))
    for text in (*AWKWARD, "<i>.csv", "The header is on line 3", "contains the plotted rows"):
        assert text in html.unescape(page)


@pytest.mark.parametrize(
    ("rows", "solver", "said"),
    [
        (2, GradientDescent(learning_rate=50), "The solver diverged"),
        (2, GradientDescent(iterations=1), "stopped short"),
        (150, Lasso(1e6), "alpha 1,000,000"),
        (3, None, "cannot be checked"),
        (2, Ridge(1.0), "cannot be checked"),
    ],
)
def test_unusual_fits_are_exported_without_statistics(shop, report_of, rows, solver, said):
    analysis = analysis_of(shop[:rows], Spec("sales", ("size", "age")), solver)
    page, result = report_of(analysis), analysis.result
    assert said in page
    assert "Std. error" not in page
    assert residuals_csv(result).splitlines()[0].endswith(b"sales,fitted,residual")
