"""Each page, solver and export in a real browser, from the click until the page is idle again,
and the bytes that a first visit costs.
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.tables import SHAPES, generated_csv, shape_name
from benchmarks.timing import duration, print_table
from mlr_app.ui.fit.solver_controls import MENU
from tests.browser.dashboard import Dashboard, launch, serving

TABS = {
    "Data": ["Correlations", "Target against features"],
    "Compare": ["Learning rates", "Penalties"],
    "Diagnose": [],
    "Explain": ["Profiler", "Coefficients"],
    "Predict": [],
}
EXPORTS = ["report", "model", "residuals", "script"]

# The page is idle from the end of the server's run or of the browser's last long task.
WATCH = """
window.busyUntil = 0;
const busy = () => { window.busyUntil = performance.now(); };
new PerformanceObserver(busy).observe({type: "longtask"});
new MutationObserver(busy).observe(
    document, {subtree: true, attributeFilter: ["data-test-script-state"]});
const asked = event => { window.askedAt = event.timeStamp; };
addEventListener("pointerdown", asked, true);
addEventListener("change", event => event.target.type === "file" && asked(event), true);
"""
IDLE = """() => document.querySelector(".stApp").dataset.testScriptState === "notRunning"
    && window.busyUntil > window.askedAt && performance.now() - window.busyUntil > 700"""


def until_idle(tab: Dashboard, act: Callable[[], object]) -> float:
    act()
    tab.page.wait_for_function(IDLE, polling=100)
    return tab.page.evaluate("window.busyUntil - window.askedAt") / 1000


def visit(tab: Dashboard, file: Path) -> Iterator[tuple[str, float]]:
    def upload() -> None:
        with tab.page.expect_response(lambda response: response.request.method == "PUT"):
            tab.sidebar.locator("input[type=file]").set_input_files(file)

    tab.page.add_init_script(WATCH)
    tab.open().page.locator(".equation").wait_for()
    yield "Upload, to the Fit page", until_idle(tab, upload)
    for title in reversed(MENU.values()):
        yield f"Fit: {title}", until_idle(tab, partial(tab.choose, "Solver", title))
    for page, tabs in TABS.items():
        yield page, until_idle(tab, partial(tab.go_to, page))
        for name in tabs:
            yield f"{page}: {name}", until_idle(tab, tab.page.get_by_role("tab", name=name).click)
    for export in EXPORTS:
        started = time.perf_counter()
        with tab.page.expect_download() as download:
            tab.page.get_by_role("button", name=f"Download {export}").click()
        download.value.path()
        yield f"Download {export}", time.perf_counter() - started


def first_visit(tab: Dashboard) -> dict[str, int]:
    """Bytes that each page adds, from an empty cache: responses as sent, and the app's messages."""
    sizes, pages = [], {}
    network = tab.context.new_cdp_session(tab.page)
    network.send("Network.enable")
    network.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
    tab.page.on(
        "websocket", lambda socket: socket.on("framereceived", lambda sent: sizes.append(len(sent)))
    )
    tab.open().page.locator(".solid canvas").first.wait_for()
    for link in tab.page.get_by_test_id("stTopNavLink").all():
        link.click()
        tab.settle().page.wait_for_timeout(1000)  # scripts are fetched as their elements appear
        pages[link.inner_text().split()[-1]] = sum(sizes) - sum(pages.values())
    return pages


def main() -> None:
    columns = []
    with sync_playwright() as playwright, serving() as (address, _), TemporaryDirectory() as folder:
        browser, file = launch(playwright), Path(folder, "rows.csv")
        tab = Dashboard(browser, address, reduced_motion="reduce")
        sent = first_visit(tab)
        tab.context.close()
        for shape in SHAPES:
            file.write_bytes(generated_csv(*shape))
            tab = Dashboard(browser, address, reduced_motion="reduce")
            columns.append(dict(visit(tab, file)))
            tab.context.close()
    rows = ([step, *(duration(times[step]) for times in columns)] for step in columns[0])
    print_table("Each page in the browser", ["Step", *(shape_name(*each) for each in SHAPES)], rows)
    sent["Every page"] = sum(sent.values())
    rows = ([page, f"{size / 1e6:.2f} MB"] for page, size in sent.items())
    print_table("Bytes sent on a first visit", ["Page", "Adds"], rows)


if __name__ == "__main__":
    main()
