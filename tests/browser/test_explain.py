"""The Explain page, the click that excludes a row, and the checklist of a wide table."""

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from playwright.sync_api import expect

from mlr_app.paths import HOME

HOUSES = HOME / "data" / "houses.csv"
CLIPBOARD = """async () => {
    const [item] = await navigator.clipboard.read();
    return Promise.all(["text/html", "text/plain"].map(async t => (await item.getType(t)).text()));
}"""


def open_tab(dashboard, name):
    dashboard.page.get_by_role("tab", name=name).click()
    return dashboard.settle()


def click_on(dashboard, element, across=0.5, down=0.5):
    """With the mouse, since a transparent layer lies over a chart's points."""
    element.scroll_into_view_if_needed()
    box = element.bounding_box()
    place = box["x"] + across * box["width"], box["y"] + down * box["height"]
    dashboard.page.mouse.move(*place)
    dashboard.page.wait_for_timeout(150)
    dashboard.page.mouse.click(*place)


def test_moving_one_value_updates_the_rest_and_the_predict_page(dashboard):
    houses = pd.read_csv(HOUSES)
    theirs = smf.ols("price ~ area_m2 + age_years + district", houses).fit()
    main = open_tab(dashboard.open("explain").upload("h.csv", HOUSES.read_bytes()), "Profiler").main
    other = main.locator(".st-key-profile-1 .js-plotly-plot")
    height = "plot => plot.data.at(-1).y[0]"
    expect(other).to_be_visible()
    before = other.evaluate(height)

    click_on(dashboard, main.locator(".st-key-profile-0 .nsewdrag"), across=0.995, down=0.97)
    expect(main.get_by_label("area_m2")).to_have_value(f"{houses['area_m2'].max():g}")
    row = {"area_m2": houses["area_m2"].max(), "age_years": round(houses["age_years"].mean())}
    expected = theirs.predict(pd.DataFrame([row | {"district": houses["district"].mode()[0]}]))
    expect(main).to_contain_text(f"Predicted price: {expected.item():,.0f}")
    assert dashboard.settle() and other.evaluate(height) > before
    expect(dashboard.go_to("Predict").main).to_contain_text(f"{expected.item():,.0f}")
    expect(main.get_by_label("age_years")).to_have_value(str(row["age_years"]))


def test_a_click_on_a_point_offers_to_exclude_its_row(dashboard):
    x = np.arange(30) % 10
    y = 2.0 * x + np.sin(np.arange(30))
    y[[4, 15, 26]] += 90, 60, 30
    table = pd.DataFrame({"x": x, "y": y}).to_csv(index=False)
    main = dashboard.open("explain").upload("typos.csv", table).main
    for page, tab, chart, point, line in (
        ("Explain", "Profiler", "profile-0", 4, 6),
        ("Data", "Target against", "against-0", 14, 17),
        ("Diagnose", "Checks", "curvature", 24, 28),
    ):
        open_tab(dashboard.go_to(page), tab)
        click_on(dashboard, main.locator(f".st-key-{chart} .point").nth(point))
        main.locator(".figure").get_by_role("button", name=f"Exclude line {line}").click()
        expect(dashboard.settle().page.get_by_text(f"Line {line} is excluded")).to_be_visible()
    open_tab(dashboard.go_to("Explain"), "Coefficients")
    expect(main).to_contain_text("excluded by you): line 6, line 17 and line 28")


def test_a_table_is_copied_and_downloaded_with_no_formula(dashboard):
    rows = pd.read_csv(HOUSES)[["area_m2", "price"]].set_axis(["=1+<b>1", "price"], axis=1)
    dashboard.context.grant_permissions(["clipboard-read"])
    dashboard.open("explain").upload("h.csv", rows.to_csv(index=False))
    table = open_tab(dashboard, "Coefficients").main.locator(".st-key-table-coefficients")
    table.get_by_role("button", name="Copy").first.click()
    html, text = dashboard.page.evaluate(CLIPBOARD)
    assert "<table" in html and "'=1+&lt;b&gt;1</td>" in html
    assert [line.split("\t")[0] for line in text.splitlines()] == ["Term", "intercept", "'=1+<b>1"]
    with dashboard.page.expect_download() as started:
        table.get_by_role("button", name="CSV").first.click()
    assert pd.read_csv(started.value.path())["Term"].tolist() == ["intercept", "'=1+<b>1"]


def test_a_wide_table_has_a_checklist(dashboard):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 14))).add_prefix("x")
    rows["y"] = rows["x7"] + 0.1 * rows["x0"].sample(frac=1, random_state=0).to_numpy()
    main = dashboard.open("explain").upload("wide.csv", rows.to_csv(index=False)).main
    checklist = dashboard.sidebar.get_by_role("group", name="Features")
    expect(checklist.locator(".name").first).to_have_text("x7")
    checklist.get_by_role("searchbox").fill("x1")
    checklist.get_by_role("button", name="None").click()
    checklist.get_by_role("checkbox", name="x12").check()
    expect(main.locator(".st-key-importance .ytick")).to_have_count(10)
    dashboard.press("Back to the default features")
    expect(checklist).to_contain_text("14 of 14")
