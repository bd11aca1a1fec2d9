"""From moving the learning rate to the painted plane, beside a plain Streamlit app.

The clock starts at the mouse event that asks for a new picture: each move of a drag for the Fit
page, and the release for the plain app, whose slider sends nothing before. It stops at the first
frame after the 3D view has been drawn with the new plane and the graphics card has finished.
"""

import statistics
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from benchmarks.tables import generated_csv
from benchmarks.timing import duration, print_table, ratio
from tests.browser.dashboard import Dashboard, launch, serving

ROWS = (200, 10_000, 100_000, 1_000_000)
PLAIN_ROWS = (200, 100_000)
CHANGES = 5
PLAIN_APP = (sys.executable, "-m", "streamlit", "run", Path(__file__).with_name("plain_app.py"))

# Notes which plane was in the chart when WebGL last drew, and in which context.
WATCH_DRAWING = """
window.plane = () => JSON.stringify(
    document.querySelector(".js-plotly-plot:has(#scene canvas)")
        ?.data?.[0].z);
for (const {prototype} of [WebGLRenderingContext, WebGL2RenderingContext]) {
    const clear = prototype.clear;
    prototype.clear = function (mask) {
        window.drawn = {gl: this, plane: window.plane()};
        return clear.call(this, mask);
    };
}
"""
START_CLOCK = """event => {
    const before = window.plane();
    window.milliseconds = new Promise(resolve => addEventListener(event, async ({timeStamp}) => {
        const nextFrame = () => new Promise(requestAnimationFrame);
        while ([before, undefined].includes(window.drawn.plane)) await nextFrame();
        const {gl} = window.drawn;
        gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));  // waits for it
        await nextFrame();
        resolve(performance.now() - timeStamp);
    }, {once: true, capture: true}));
}"""


def timed(tab: Dashboard, event: str, act: Callable[[], None]) -> float:
    tab.page.evaluate(START_CLOCK, event)
    act()
    seconds: float = tab.page.evaluate("window.milliseconds") / 1000
    tab.settle()
    return seconds


def fit_page_changes(tab: Dashboard) -> Iterator[float]:
    """One drag through the slow rates, each of which ends at a plane of its own."""
    tab.page.locator(".equation", has_text="x1").wait_for()
    mouse, box = tab.page.mouse, tab.page.get_by_label("Learning rate").bounding_box()
    y = box["y"] + box["height"] / 2
    mouse.move(box["x"] + 10, y)
    mouse.down()
    tab.settle()
    for change in range(1, CHANGES + 1):
        x = box["x"] + box["width"] * 0.06 * change
        yield timed(tab, "pointermove", lambda x=x: mouse.move(x, y))


def start_changes(tab: Dashboard) -> Iterator[float]:
    """One drag of the start across the contours."""
    tab.page.locator(".equation", has_text="x1").wait_for()
    mouse, box = tab.page.mouse, tab.page.get_by_label("Start of the descent").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    mouse.move(x, y)
    mouse.down()
    tab.settle()
    for change in range(1, CHANGES + 1):
        yield timed(tab, "pointermove", lambda x=x + 8 * change: mouse.move(x, y))


def plain_app_changes(tab: Dashboard) -> Iterator[float]:
    mouse = tab.page.mouse
    for _ in range(CHANGES):
        thumb = tab.page.get_by_test_id("stSliderThumbValue").locator("..").bounding_box()
        x, y = thumb["x"] + thumb["width"] / 2, thumb["y"] + thumb["height"] / 2
        mouse.move(x, y)
        mouse.down()
        mouse.move(x + 60, y)
        yield timed(tab, "pointerup", mouse.up)


def median_time(
    browser: Browser, address: str, rows: int, changes: Callable[[Dashboard], Iterator[float]]
) -> float:
    tab = Dashboard(browser, address, reduced_motion="reduce")
    tab.page.add_init_script(WATCH_DRAWING)
    tab.open().upload("rows.csv", generated_csv(rows, 2))
    tab.page.wait_for_function("window.drawn?.plane")
    try:
        return statistics.median(changes(tab.settle()))
    finally:
        tab.context.close()


def main() -> None:
    with sync_playwright() as playwright:
        browser = launch(playwright)
        with serving() as (address, _):
            ours = {rows: median_time(browser, address, rows, fit_page_changes) for rows in ROWS}
            start = median_time(browser, address, ROWS[0], start_changes)
        with serving((*PLAIN_APP, "--server.headless=true", "--server.port")) as (address, _):
            plain = {
                rows: median_time(browser, address, rows, plain_app_changes) for rows in PLAIN_ROWS
            }
    print_table(
        f"From a change of learning rate to the painted plane (median of {CHANGES})",
        ["Rows", "Fit page", "Plain Streamlit app", "Sooner by"],
        (
            [f"{rows:,}", duration(seconds)]
            + ([duration(plain[rows]), ratio(plain[rows] / seconds)] if rows in plain else ["", ""])
            for rows, seconds in ours.items()
        ),
    )
    print(f"\nA million rows take {ratio(ours[1_000_000] / ours[10_000])} as long as 10,000.")
    print(f"Dragging the start takes {ratio(start / ours[ROWS[0]])} as long as the learning rate.")


if __name__ == "__main__":
    main()
