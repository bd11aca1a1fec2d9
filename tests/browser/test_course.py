"""Homework in a browser: checking a run, and the report with and without WebGL."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from mlr_app.api import analyse
from mlr_app.paths import HOME
from tests.browser.dashboard import SOFTWARE_WEBGL, launch


def test_a_pasted_step_is_recognised_and_its_convention_adopted(dashboard):
    rows = pd.DataFrame({"x": [1, 2, 4, 7, 11], "y": [3.1, 4.2, 8.9, 15.3, 22.4]})
    scaled = (rows["x"] - 1) / 10
    step = [0.3 * rows["y"].mean(), 0.3 * (scaled * rows["y"]).mean()]
    dashboard.open().upload("homework.csv", rows.to_csv(index=False))
    fold_out = dashboard.main.locator(".st-key-course")
    fold_out.get_by_text("Match your course").click()
    fold_out.locator("textarea").fill(f"Iteration 0: w = {step[1]:.5f}, b = {step[0]:.5f}")
    fold_out.get_by_test_id("stFormSubmitButton").get_by_role("button").click()
    expect(fold_out.get_by_role("status").or_(fold_out.get_by_role("alert"))).to_contain_text(
        "learning rate 0.3"
    )
    dashboard.press("Use these settings")
    scaling = fold_out.get_by_role("combobox", name="Scaling")
    expect(scaling).to_have_value("min-max of the features")


@pytest.mark.parametrize(
    ("flags", "surface"), [(SOFTWARE_WEBGL, "canvas"), (["--disable-3d-apis"], ".js-line")]
)
def test_the_report_draws_the_surface_and_the_loss_offline(playwright, tmp_path, flags, surface):
    report = tmp_path / "report.html"
    analyse(HOME / "data" / "deliveries.csv", solver="gd", iterations=5).report(report)
    with launch(playwright, flags) as browser:
        page, faults = browser.new_context(offline=True).new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(report.as_uri())
        expect(page.locator(f"#chart-scene {surface}").first).to_be_visible()
        expect(page.locator("#chart-loss .ytitle")).to_have_text("half-MSE")
        assert (faults, page.locator(".no-webgl").count()) == ([], 0)
