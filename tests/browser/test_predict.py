"""The Predict page, and the report that it makes."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from playwright.sync_api import expect

from mlr_app.paths import HOME

HOUSES = HOME / "data" / "houses.csv"
NAMES = ["**a** <b>x</b> $y$ :smile:", '%{y} "价格" </script>']


def download(dashboard, label):
    with dashboard.page.expect_download() as started:
        dashboard.page.get_by_role("button", name=label).click()
    return started.value.path()


def give(dashboard, label, name, content):
    uploader = dashboard.main.get_by_test_id("stFileUploader").filter(has_text=label)
    file = {"name": name, "mimeType": "text/plain", "buffer": content}
    with dashboard.page.expect_response(lambda response: response.request.method == "PUT"):
        uploader.locator("input[type=file]").set_input_files(file)
    dashboard.settle()


def open_tab(dashboard, name):
    dashboard.page.get_by_role("tab", name=name).click()
    dashboard.settle()


def type_value(dashboard, label, text):
    box = dashboard.main.get_by_test_id("stNumberInput").filter(has_text=label).locator("input")
    box.fill(text)
    box.press("Enter")
    dashboard.settle()


def test_from_an_upload_through_a_remedy_to_a_prediction_and_a_reloaded_model(dashboard):
    theirs = smf.ols("np.log(price) ~ area_m2 + age_years + district", pd.read_csv(HOUSES)).fit()
    house = pd.DataFrame({"district": ["harbour"], "age_years": [45], "area_m2": [87.5]})
    expected = np.exp(theirs.get_prediction(house).summary_frame().iloc[0])
    answer = dashboard.main.locator(".st-key-answer")

    def expect_the_house():
        type_value(dashboard, "area_m2", "87.5")
        dashboard.choose("district", "harbour")
        for name in ("mean", "mean_ci_lower", "mean_ci_upper", "obs_ci_lower", "obs_ci_upper"):
            expect(answer).to_contain_text(f"{expected[name]:,.0f}")

    dashboard.open("predict").upload("sales.csv", HOUSES.read_bytes())
    dashboard.main.get_by_role("link", name="See Diagnose").click()
    dashboard.press("logarithm of price").go_to("Predict")
    expect_the_house()
    type_value(dashboard, "area_m2", "900")
    expect(answer).to_contain_text("Extrapolation")
    saved = download(dashboard, "Download model").read_bytes()

    dashboard.open("predict").upload("few.csv", "a,b,c,y\n1,5,2,3\n4,2,7,9\n")
    expect(dashboard.main.get_by_role("alert")).to_contain_text("Too few rows")
    dashboard.main.get_by_text("A saved model").click()
    give(dashboard, "A model file", "cut.json", saved[:-50])
    expect(dashboard.main.get_by_role("alert")).to_contain_text("cut.json was not opened")
    give(dashboard, "A model file", "model.json", saved)
    expect_the_house()

    open_tab(dashboard, "Score a file")
    give(dashboard, "CSV or Excel", "new.csv", house.to_csv(index=False).encode() + b"moon,3,50")
    expect(dashboard.main).to_contain_text("1 left blank")
    got = pd.read_csv(download(dashboard, "Download predictions"))
    assert got["line"].tolist() == [2, 3]
    assert got["upper"][0] == pytest.approx(expected["obs_ci_upper"], rel=1e-9)


def test_a_question_about_new_rows_and_blank_targets(dashboard):
    days = "day,y\n2025-01-01,0\n2025-01-11,10\n2025-01-21,\n2025-03-02,60\n"
    dashboard.open("predict").upload("days.csv", days)
    expect(dashboard.main.locator(".st-key-answer").get_by_role("heading", level=1)).to_have_text(
        "23"
    )
    open_tab(dashboard, "Fill blank targets")
    got = pd.read_csv(download(dashboard, "Download predictions"), index_col="line")
    assert got["prediction"].to_dict() == pytest.approx({4: 20})

    open_tab(dashboard, "Score a file")
    give(dashboard, "CSV or Excel", "new.csv", b"day\n01/02/2025\n")
    dashboard.press("1 February 2025").go_to("Data").go_to("Predict")
    open_tab(dashboard, "Score a file")
    got = pd.read_csv(download(dashboard, "Download predictions"))
    assert got["prediction"].item() == pytest.approx(31)


def test_names_stay_literal_and_the_report_works_offline(dashboard, browser, tmp_path):
    rows = pd.read_csv(HOUSES)[["area_m2", "price"]].set_axis(NAMES, axis=1)
    dashboard.open("predict").upload("odd.csv", rows.to_csv(index=False))
    expect(dashboard.main.locator(".st-key-answer .xtitle")).to_have_text(NAMES[1])
    shown = dashboard.main.get_by_test_id("stNumberInput").inner_text()
    assert NAMES[0] in shown.replace("\u2060", "")
    report = tmp_path / "report.html"
    report.write_bytes(download(dashboard, "Download report").read_bytes())

    with browser.new_context(offline=True) as context:
        page, faults, requests = context.new_page(), [], []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        expect(page.get_by_role("heading", level=1)).to_have_text(f"{NAMES[1]} from {NAMES[0]}")
        expect(page.locator("#chart-fit .ytitle")).to_have_text(f"Actual {NAMES[1]}")
        expect(page.locator("#chart-fit .point")).to_have_count(len(rows))
        expect(page.locator(".chart:not(.js-plotly-plot)")).to_have_count(0)
        assert (faults, requests) == ([], [report.as_uri()])
