import os

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.dashboard import checked_tab, chromium_path, launch, serving


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as playwright:
        if not chromium_path(playwright):
            give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            give_up("No Chromium: put one on PATH, or run `playwright install chromium`.")
        yield playwright


@pytest.fixture(scope="package")
def browser(playwright):
    return launch(playwright)


@pytest.fixture(scope="package")
def address():
    with serving() as (address, _):
        yield address


@pytest.fixture
def dashboard(browser, address):
    with checked_tab(browser, address) as tab:
        yield tab
