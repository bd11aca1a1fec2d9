"""Column names and labels that look like markup appear literally, on every page and chart."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

MARKDOWN = "**a** $x$ :smile: www.a.test"
HTML = '<b>b</b> %{y} "q"'
FORMULA = "=1+1"
LABELS = ["![i](/picture.png)", "<img src=/picture.png>", "=2+2"]
INTERPRETED = "img[src*='picture'], a[href*='a.test'], .katex:not(.st-key-maths *)"


@pytest.fixture
def awkward(dashboard):
    rng = np.random.default_rng(0)
    a, b, kind = rng.uniform(1, 9, 60), rng.uniform(1, 9, 60), rng.integers(0, 3, 60)
    y = np.exp(0.4 * a + 0.1 * b + 0.2 * kind + rng.normal(0, 0.05, 60))
    table = pd.DataFrame({MARKDOWN: a, HTML: b, "kind": np.take(LABELS, kind), FORMULA: y})
    dashboard.page.emulate_media(reduced_motion="reduce")
    return dashboard.open("data").upload("_x_ <i>.csv", table.round(3).to_csv(index=False))


def shows(dashboard, *texts):
    """Wait until the page has these texts, and nothing that was made from them."""
    dashboard.settle().page.wait_for_function(
        """texts => {
            const shown = document.querySelector("[data-testid=stMain]").textContent;
            return texts.every(text => shown.replaceAll("\\u2060", "").includes(text));
        }""",
        arg=list(texts),
    )
    expect(dashboard.page.locator(INTERPRETED)).to_have_count(0)
    assert "😄" not in dashboard.page.locator("body").text_content()


def test_every_page_and_chart(awkward):
    def tab(name):
        awkward.page.get_by_role("tab", name=name).click()
        return awkward

    shows(awkward, "_x_ <i>.csv", MARKDOWN, HTML)
    shows(tab("Correlations"), HTML, FORMULA)
    shows(tab("Target against"), MARKDOWN, HTML, *LABELS)
    shows(awkward.go_to("Fit"), MARKDOWN, HTML, FORMULA, LABELS[1])
    awkward.go_to("Compare")
    shows(tab("Penalties"), MARKDOWN, HTML, LABELS[1])
    shows(awkward.go_to("Diagnose"), f"Use the logarithm of {FORMULA}")
    shows(awkward.go_to("Explain"), f"Rows with {MARKDOWN} 0.1", f"Rows with {HTML} 0.1", *LABELS)
    shows(tab("Profiler"), f"Predicted {FORMULA}", MARKDOWN, HTML, LABELS[2])
    shows(awkward.go_to("Predict"), f"Predict {FORMULA}", MARKDOWN, HTML)
    assert not [url for url in awkward.requests if "picture.png" in url]


def test_a_grid_does_not_offer_its_own_unescaped_csv(awkward):
    awkward.main.get_by_test_id("stDataFrame").hover()
    expect(awkward.main.get_by_role("button", name="Search")).to_be_visible()
    expect(awkward.main.get_by_role("button", name="Download")).to_be_hidden()
