"""The charts that every page shares, and what they cost to fetch."""

import pytest
from playwright.sync_api import expect

from benchmarks.pages import first_visit
from tests.browser.dashboard import checked_tab

SIZE = "plot => [plot._fullLayout.width, plot._fullLayout.height]"


def test_a_first_visit_to_every_page_sends_plotly_once_and_at_most_5_mb(dashboard):
    assert 1e6 < sum(first_visit(dashboard).values()) <= 5e6
    assert not [url for url in dashboard.requests if "PlotlyChart" in url]
    assert sum(url.endswith("plotly.min.js") for url in dashboard.requests) == 1


def test_a_chart_follows_its_box_into_full_screen_and_back(dashboard):
    page = dashboard.open("compare").page
    plot = page.locator(".figure .js-plotly-plot").first
    drawing, (width, height) = plot.locator(".main-svg").first, plot.evaluate(SIZE)
    for expected in (page.viewport_size["height"], height):
        plot.hover()
        plot.get_by_role("button", name="Full screen").click()
        expect(drawing).to_have_attribute("height", str(expected))
    page.set_viewport_size({"width": 1100, "height": 900})
    expect(drawing).not_to_have_attribute("width", str(width))
    assert plot.evaluate(SIZE)[0] == pytest.approx(plot.bounding_box()["width"], abs=1)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_chart_is_in_the_colours_of_the_page(browser, address, scheme):
    with checked_tab(browser, address, color_scheme=scheme) as tab:
        page = tab.open("compare").page
        text = page.locator(".stApp").evaluate("app => getComputedStyle(app).color")
        expect(page.locator(".figure .xtitle").first).to_have_css("fill", text)
