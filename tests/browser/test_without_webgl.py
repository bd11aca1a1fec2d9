"""The Fit page in a browser that has no WebGL, or that takes it away."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import checked_tab, launch

RNG = np.random.default_rng(5)
FEATURES = RNG.uniform([0, 0], [50, 8], (40, 2)).round(2)
TARGET = (10 + FEATURES @ [2, -3] + RNG.normal(0, 3, 40)).round(2)
CSV = "R&amp;D,breaks,output\n" + "".join(
    f"{a},{b},{y}\n" for (a, b), y in zip(FEATURES, TARGET, strict=True)
)
PLANE = np.linalg.lstsq(np.column_stack([np.ones(40), FEATURES]), TARGET)[0]
LIVE = "document.querySelector('.solid .js-plotly-plot')?._fullLayout?.scene._scene"
LOSE_CONTEXT = f"(window.lost = {LIVE}.glplot.gl).getExtension('WEBGL_lose_context').loseContext()"


def flat_lines(page):
    """The points of each drawn line, in the data's units."""
    path, size, ranges = page.evaluate(
        """() => {
            const {xaxis, yaxis} = document.querySelector(".flat .js-plotly-plot")._fullLayout;
            const path = document.querySelector(".flat .overlay .line").getAttribute("d");
            return [path, [xaxis._length, yaxis._length], [xaxis.range, yaxis.range.toReversed()]];
        }"""
    )
    start, end = np.transpose(ranges)
    lines = [re.findall(r"([-\d.]+),([-\d.]+)", line) for line in path.split("M")[1:]]
    return [start + np.array(line, dtype=float) / size * (end - start) for line in lines]


def assert_the_plane_is_seen_from_the_side(page):
    expect(page.get_by_text("3D needs WebGL")).to_be_visible()
    expect(page.locator(".flat .xtitle")).to_have_text("R&amp;D")
    expect(page.locator(".flat .point")).to_have_count(40)
    lines, breaks = flat_lines(page), FEATURES[:, 1]
    for line, held in [(lines[0], breaks.min()), (lines[-1], breaks.max())]:
        across, up = line.T
        assert up == pytest.approx(PLANE[0] + PLANE[1] * across + PLANE[2] * held, abs=0.2)


def open_table(tab):
    tab.page.emulate_media(reduced_motion="reduce")
    tab.open().upload("work.csv", CSV)
    expect(tab.page.locator(".equation")).to_contain_text("breaks")
    return tab.page


def test_all_but_the_third_dimension_works(playwright, address):
    with launch(playwright, ["--disable-3d-apis"]) as plain, checked_tab(plain, address) as tab:
        page = open_table(tab)
        assert_the_plane_is_seen_from_the_side(page)

        moving = page.locator(".loss .curve, .contours .path, .flat .line")
        at_the_end = [each.get_attribute("d") for each in moving.all()]
        page.get_by_role("slider", name="Step", exact=True).press("Home")
        assert len(at_the_end) == 3
        assert not {each.get_attribute("d") for each in moving.all()} & {*at_the_end}
        assert np.vstack(flat_lines(page))[:, 1] == pytest.approx(TARGET.mean(), abs=0.1)

        expect(tab.press("Bowl").page.locator(".bowl .ribs")).to_be_visible()
        tab.press("Fit by hand")
        page.get_by_label("Handle 1").press("ArrowUp")
        assert flat_lines(page)[0][0, 1] > TARGET.mean() + 1
        tab.settle().press("Let descent finish")
        assert_the_plane_is_seen_from_the_side(page)

        page.get_by_label("Exact rate").fill("3")
        page.keyboard.press("Enter")
        expect(page.locator(".pace")).to_have_text("diverges")


def test_a_lost_context_is_replaced_and_the_camera_kept(dashboard):
    page = open_table(dashboard)
    page.locator(".solid").hover()
    page.mouse.down()
    page.mouse.move(700, 500, steps=3)
    page.mouse.up()
    view = f"[Object.values({LIVE}.getCamera().eye), {LIVE}.graphDiv.data[0].z]"
    eye, heights = dashboard.settle().page.evaluate(view)

    page.evaluate(LOSE_CONTEXT)
    page.wait_for_function(f"{LIVE}?.glplot.gl.isContextLost() === false")
    assert page.evaluate("lost.isContextLost()")
    assert page.evaluate(view) == [pytest.approx(eye, abs=0.01), heights]
    page.get_by_role("slider", name="Step", exact=True).press("Home")
    assert page.evaluate(view)[1] == pytest.approx([TARGET.mean()] * len(heights))
    expect(page.get_by_text("3D needs WebGL")).to_be_hidden()


def test_a_context_that_cannot_be_replaced_leaves_the_flat_view(dashboard):
    page = open_table(dashboard)
    page.evaluate(
        """() => {
            const {prototype} = HTMLCanvasElement, {getContext} = prototype;
            prototype.getContext = function (kind, options) {
                return kind.includes("webgl") ? null : getContext.call(this, kind, options);
            };
        }"""
    )
    page.evaluate(LOSE_CONTEXT)
    assert_the_plane_is_seen_from_the_side(page)
