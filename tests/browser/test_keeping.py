"""A tab's work survives a reload, a cut connection and a restart, and is that tab's alone."""

import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from mlr_app.paths import HOME
from tests.browser.dashboard import checked_tab, serving

SALES = (HOME / "data" / "houses.csv").read_bytes()
# Notes whether the first sample is ever on the page, however briefly.
WATCH_FOR_THE_SAMPLE = """new MutationObserver(() => {
    window.sawSample ||= /deliveries|distance_km/.test(document.body?.textContent);
}).observe(document, { childList: true, subtree: true, characterData: true })"""
DATABASE = """await new Promise((resolve) => {
    indexedDB.open("mlr-lab").onsuccess = (event) => resolve(event.target.result);
})"""


def box(tab, label):
    return tab.sidebar.get_by_role("combobox", name=label, exact=True)


def wait_for_copies(tab, count):
    counted = f"""async () => {{
        const request = ({DATABASE}).transaction("files").objectStore("files").count();
        return new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    }}"""
    for _ in range(200):
        if tab.page.evaluate(counted) == count:
            return
        tab.page.wait_for_timeout(100)
    pytest.fail(f"The browser does not hold {count} copies.")


def start_work(tab):
    tab.open("data").upload("sales.csv", SALES).choose("Target", "area_m2")
    wait_for_copies(tab, 1)
    tab.page.evaluate(WATCH_FOR_THE_SAMPLE)
    tab.page.add_init_script(WATCH_FOR_THE_SAMPLE)


def expect_the_work(tab):
    expect(tab.main.get_by_role("heading", name="sales.csv")).to_be_visible()
    expect(box(tab, "Target")).to_have_value("area_m2")
    assert tab.page.evaluate("window.sawSample") is False


def expect_a_new_session_with_the_work(tab):
    """Only a new session has nothing to undo."""
    expect(tab.main.locator(".st-key-undo").get_by_text("Undo", exact=True).first).to_be_visible()
    expect_the_work(tab.settle())
    tab.choose("Target", "price").press("Undo: target")
    expect_the_work(tab)


def test_a_reload_keeps_the_work_for_that_tab_alone_until_the_file_is_closed(dashboard, browser):
    start_work(dashboard)
    dashboard.page.reload()
    expect_a_new_session_with_the_work(dashboard)
    transfers = [url for url in dashboard.requests if url.endswith("keeping/file")]
    assert len(transfers) == 2  # once to the browser, and once back

    next_person = dashboard.context.new_page()
    next_person.goto(dashboard.page.url)
    expect(next_person.get_by_role("heading", name="deliveries.csv")).to_be_visible()
    assert "sales.csv" not in next_person.content()
    next_person.close()
    with checked_tab(browser, dashboard.address) as visitor:
        expect(box(visitor.open("data"), "Data")).to_have_value("Delivery times")

    wait_for_copies(dashboard, 1)
    dashboard.sidebar.get_by_role("button", name="Close").click()
    wait_for_copies(dashboard, 0)
    assert "sales" not in dashboard.page.evaluate("JSON.stringify(sessionStorage)")


def test_a_copy_expires_and_the_tab_says_so_and_shows_nothing_else(dashboard):
    start_work(dashboard)
    later = dashboard.context.new_page()
    later.add_init_script("{ const now = Date.now; Date.now = () => now() + 8 * 86400e3 }")
    dashboard.page.goto("about:blank")
    later.goto(f"{dashboard.address}/data")
    expect(later.get_by_role("heading", name="deliveries.csv")).to_be_visible()
    later.wait_for_timeout(1000)
    later.close()

    dashboard.open("data")
    expect(dashboard.main.get_by_role("alert")).to_contain_text("sales.csv could not be restored")
    dashboard.upload("sales.csv", SALES)
    expect_the_work(dashboard)


def test_the_work_comes_back_after_a_long_disconnection_and_after_a_restart(browser):
    settings = {"DISCONNECTED_SESSION_TTL": "1", "BASE_URL_PATH": "lab"}
    env = os.environ | {f"STREAMLIT_SERVER_{name}": value for name, value in settings.items()}
    with serving(prefix="/lab", env=env) as (address, server), checked_tab(browser, address) as tab:
        tab.page.add_init_script(
            "window.WebSocket = class extends WebSocket {"
            "constructor(...given) { super(...given); window.socket = this } }"
        )
        start_work(tab)
        tab.context.set_offline(True)
        tab.page.evaluate("socket.close()")
        tab.page.wait_for_timeout(3000)
        tab.context.set_offline(False)
        expect_a_new_session_with_the_work(tab)

        tab.choose("Target", "price").choose("Target", "area_m2")
        server.kill()
        server.wait()
        with serving(prefix="/lab", env=env, port=urlsplit(address).port):
            expect_a_new_session_with_the_work(tab)


def test_a_project_opens_for_someone_else_with_its_choices(dashboard, browser):
    dashboard.open("data").upload("sales.csv", SALES)
    question = dashboard.main.locator(".st-key-target-question")
    expect(question.get_by_role("combobox")).to_have_value("price")
    dashboard.choose("What do you want to predict?", "area_m2")
    expect(question).to_have_count(0)
    with dashboard.press("Share").page.expect_download() as saved:
        dashboard.press("Save the project")

    with checked_tab(browser, dashboard.address) as other:
        other.open("data").upload(saved.value.suggested_filename, saved.value.path().read_bytes())
        expect(other.main.get_by_role("heading", name="sales.csv")).to_be_visible()
        expect(box(other, "Target")).to_have_value("area_m2")


def test_a_link_follows_the_choices_without_filling_the_history(dashboard, browser):
    entries = dashboard.open("data").page.evaluate("history.length")
    dashboard.choose("Data", "House prices").choose("Target", "area_m2")
    assert dashboard.page.evaluate("history.length") == entries
    dashboard.go_to("Predict").page.go_back()
    expect(dashboard.main.get_by_role("heading", name="houses.csv")).to_be_visible()
    link = dashboard.settle().press("Share").page.get_by_test_id("stCode").inner_text()
    assert link == dashboard.page.url

    with checked_tab(browser, dashboard.address) as other:  # a tab that has work of its own
        other.open("data").upload("mine.csv", "a,y\n1,2\n5,3\n3,9\n")
        wait_for_copies(other, 1)
        other.page.goto(link)
        expect(box(other, "Target")).to_have_value("area_m2")
        other.press("Undo: open House prices")
        expect(other.main.get_by_role("heading", name="mine.csv")).to_be_visible()


def test_the_sidebar_stays_as_it_is_left(dashboard):
    dashboard.page.set_viewport_size({"width": 1440, "height": 1500})
    dashboard.open("data").press("Paste cells")
    cells = dashboard.page.get_by_label("Cells copied")
    cells.fill("a\tb\tw\ty\n1\t7\t2\t2\n5\t1\t1\t3\n3\t4\t3\t9\n8\t2\t1\t4\n")
    dashboard.press("Use these cells")
    expect(cells).to_be_hidden()

    dashboard.sidebar.get_by_text("Rows and weights").click()
    dashboard.settle().choose("Weights", "w")
    box(dashboard, "Weights").click()
    dashboard.page.keyboard.press("Escape")
    dashboard.page.keyboard.press("Escape")
    dashboard.settle().choose("Target", "a")
    expect(box(dashboard, "Weights")).to_be_visible()
    expect(box(dashboard, "Weights")).to_have_value("w")
