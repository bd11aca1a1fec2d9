"""The Excel workbook, and the formula, as openpyxl reads them and LibreOffice computes them."""

import io
import shutil
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from mlr_app import limits
from mlr_app.analysis.design.spec import Spec
from mlr_app.api import analyse
from mlr_app.export import formula
from mlr_app.export.workbook import READY_ROWS, workbook_xlsx
from tests.app.models import AWKWARD, ELABORATE, analysis_of, dated, scored

LABELS = [*AWKWARD, "=2+2", "Zürich", "Maße", "Masse", "a*", "10"]
NEW_TERMS = Spec(
    "sales",
    ("size", "age", "share", "town", "shop", "floor", "stamp"),
    logged=("sales", "size"),
    splines=(("size", 4), ("age", 3), ("stamp", 3)),
    date_parts=tuple(("stamp", part) for part in ("year", "quarter", "month", "weekday", "hour")),
    interactions=(("share", "town"), ("age", "year(stamp)")),
    categorical=("floor",),
    pooled=("shop", "town"),
    clamped=("size", "share"),
    fill_gaps=True,
)
SPECS = {
    "elaborate": ELABORATE,
    "new terms": NEW_TERMS,
    "in parts": NEW_TERMS,
    "no intercept": Spec("sales", ("area", "share"), intercept=False, degree=3),
    "recoded": Spec("sales", ("rate", "quarter"), categorical=("rate", "quarter")),
    "never blank": Spec("sales", ("age",), date_parts=(("day", "month"),), fill_gaps=True),
}


@pytest.fixture
def rows(shop):
    """Generated rows with percentages, times, awkward labels and gaps."""
    rng = np.random.default_rng(5)
    rows = dated(pd.concat([shop] * 2, ignore_index=True))
    count = len(rows)
    rows["stamp"] = rows["day"] + pd.to_timedelta(rng.choice([0, 7, 13, 23], count), "h")
    rows["quarter"] = rows["day"].dt.to_period("Q").dt.start_time
    rows["share"] = [f"{each:.1f}%" for each in rng.uniform(1, 99, count)]
    rows["rate"] = rng.choice(["0%", "7%", "29%"], count)
    rows["town"] = rng.choice(LABELS, count)
    rows["shop"] = rng.choice(["Åby", "Big", *map("n{}".format, range(60))], count, p=_shares())
    rows["floor"] -= 1
    for place, name in enumerate(["size", "share", "town", "shop", "floor", "stamp"]):
        rows.loc[place + 8 :: 19, name] = None
    return rows


def test_a_zoned_example_is_the_clock_time_that_its_parts_came_from():
    when = pd.date_range("2024-03-01 09:00", periods=40, freq="12h", tz="Asia/Tokyo")
    frame = pd.DataFrame({"when": when, "y": np.random.default_rng(0).normal(size=40)})
    book = workbook_xlsx(analyse(frame, date_parts=[("when", "hour")]))
    assert (
        str(openpyxl.load_workbook(io.BytesIO(book))["Predict"]["B2"].value)
        == "2024-03-01 09:00:00"
    )


def _shares():
    return [0.35, 0.35, *[0.005] * 60]


def opened(analysis, **how):
    return openpyxl.load_workbook(io.BytesIO(workbook_xlsx(analysis)), **how)


def sheet_frame(sheet):
    header, *cells = sheet.values
    return pd.DataFrame(cells, columns=header)


def test_the_tables_are_numbers_and_a_users_text_is_never_a_formula(shop):
    rows = shop.assign(area=np.resize(["=1+1", "+A1", "@SUM(A1)"], len(shop)))
    rows = rows.rename(columns={"sales": "=sales", "area": "=area", "size": "{=A1}"})
    analysis = analysis_of(rows, Spec("=sales", ("{=A1}", "=area"), hold_out=0.2))
    book = opened(analysis)
    computed = [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    assert {(cell.parent.title, cell.column) for cell in computed} == {("Predict", 1)}
    assert book["Predict"]["C1"].value == "=area"
    assert_allclose(
        sheet_frame(book["Coefficients"])["Estimate"], analysis.coefficients["estimate"]
    )
    assert_allclose(sheet_frame(book["ANOVA"])["Sum of squares"], analysis.anova["sum_of_squares"])
    residuals = sheet_frame(book["Residuals"])
    assert_allclose(residuals["Fitted"] + residuals["Residual"], shop["sales"])
    assert dict(book["Summary"].values)["R²"] == pytest.approx(analysis.scores["r2"])


def test_too_many_residuals_are_cut_with_a_note(shop, run, monkeypatch):
    assert limits.EXPORTED_RESIDUALS < 2**20  # Excel's rows
    monkeypatch.setattr(limits, "EXPORTED_RESIDUALS", 100)
    assert run(shop, "--solver lasso --workbook fit.xlsx").exit == 0
    book = openpyxl.load_workbook("fit.xlsx")
    assert book["Residuals"].max_row == 101
    assert any("first 100 of 150 rows" in str(said) for _, said in book["Summary"].values)


def as_typed(cell):
    if pd.isna(cell):
        return None
    return float(cell[:-1]) / 100 if isinstance(cell, str) and cell.endswith("%") else cell


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_computes_the_predictions(rows, tmp_path, monkeypatch):
    new = rows[:READY_ROWS].copy()
    new.loc[0, ["area", "town"]] = "moon"
    new.loc[1, ["day", "rate"]] = None
    new.loc[5, "age"] = None
    new.loc[2, "shop"] = " ÅBY "
    new.loc[3, ["size", "shop"]] = 500, "never seen"
    expected = {}
    for name, spec in SPECS.items():
        analysis = analysis_of(rows, spec)
        with monkeypatch.context() as patch:
            patch.setattr(formula, "LONGEST_SUM", 300 if name == "in parts" else 3_500)
            (tmp_path / f"as written {name}.xlsx").write_bytes(workbook_xlsx(analysis))
        book = openpyxl.load_workbook(tmp_path / f"as written {name}.xlsx")
        inputs, pasted = list(analysis.model.encoding.inputs), book.create_sheet("Pasted")
        for row, cells in enumerate(new[inputs].itertuples(index=False), start=2):
            for column, cell in enumerate(map(as_typed, cells), start=1):
                places = [book["Predict"].cell(row, column + 1)]
                for place in places + [pasted.cell(2, column)] * (row == 6):
                    place.value = cell
                    place.data_type = "s" if isinstance(cell, str) else place.data_type
        if spec is not NEW_TERMS:  # which is too long for one cell
            pasted["Z2"] = formula.spreadsheet_formula(analysis.model)
        book.save(tmp_path / f"{name}.xlsx")
        expected[name] = scored(analysis.model, new[[*inputs, "w"]])["prediction"].to_numpy()
        expected[f"as written {name}"] = opened(analysis, data_only=True)["Predict"]["A2"].value

    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "computed"]
    files = [f"{name}.xlsx" for name in expected]
    subprocess.run([*command, *files], cwd=tmp_path, check=True, capture_output=True, timeout=300)
    for name, predictions in expected.items():
        book = openpyxl.load_workbook(tmp_path / "computed" / f"{name}.xlsx", data_only=True)
        got = [cell.value for cell in book["Predict"]["A"][1:]]
        if name not in SPECS:
            assert got[0] == pytest.approx(predictions) and not any(got[5:]), name
            parts = [cell.value for cell in book["Predict"][2][len(NEW_TERMS.inputs) + 1 :]]
            assert "in parts" not in name or sum(map(bool, parts)) > 5  # computed on opening
            continue
        got = [np.nan if cell in ("#N/A", None) else cell for cell in got]
        assert_allclose(got, predictions, rtol=1e-9, err_msg=name)
        if SPECS[name] is not NEW_TERMS:
            assert book["Pasted"]["Z2"].value == pytest.approx(predictions[4], rel=1e-9), name
