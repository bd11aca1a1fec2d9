import os

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.dashboard import Dashboard, chromium_path, launch, serving


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        if not chromium_path(playwright):
            give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            give_up("No Chromium: put one on PATH, or run `playwright install chromium`.")
        yield launch(playwright)


@pytest.fixture(scope="package")
def address():
    with serving() as (address, _):
        yield address


@pytest.fixture
def dashboard(browser, address):
    """A fresh tab, which must end with no exception shown and no request beyond the server."""
    tab = Dashboard(browser, address)
    yield tab
    try:
        expect(tab.page.get_by_test_id("stException")).to_have_count(0, timeout=100)
        assert tab.script_errors == []
        assert tab.outside_requests() == []
    finally:
        tab.context.close()
