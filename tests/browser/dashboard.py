"""Starts the real dashboard, and drives it the way a person does. Benchmarks use this too."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

MLR_LAB = Path(sys.executable).with_name("mlr-lab")
SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
PATIENCE_MS = 60_000

expect.set_options(timeout=PATIENCE_MS)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command=(MLR_LAB, "--no-browser", "--port"), prefix="", port=None, **popen):
    """Run a server whose command ends with its port. Yields its address and its process."""
    port = port or free_port()
    process = subprocess.Popen([*command, str(port)], stdout=subprocess.DEVNULL, **popen)
    try:
        address = f"http://127.0.0.1:{port}{prefix}"
        _wait_until_healthy(address, process)
        yield address, process
    finally:
        process.kill()
        process.wait()


def _wait_until_healthy(address, process):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while process.poll() is None and time.monotonic() < deadline:
        try:
            return direct.open(f"{address}/_stcore/health", timeout=5).close()
        except OSError:
            time.sleep(0.1)
    raise RuntimeError("The server did not start.")


def chromium_path(playwright):
    """The Chromium on PATH, or else Playwright's own, or else None."""
    found = [*map(shutil.which, ["chromium", "chromium-browser"])]
    found.append(playwright.chromium.executable_path)
    return next((path for path in found if path and os.access(path, os.X_OK)), None)


def launch(playwright, flags=SOFTWARE_WEBGL):
    return playwright.chromium.launch(executable_path=chromium_path(playwright), args=flags)


class Dashboard:
    """One browser tab on the dashboard."""

    def __init__(self, browser, address, **context):
        self.address = address
        self.context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | context)
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.main = self.page.get_by_test_id("stMain")
        self.sidebar = self.page.get_by_test_id("stSidebar")
        self.requests, self.script_errors = [], []
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.page.on(
            "pageerror", lambda error: self.script_errors.append(error.stack or str(error))
        )

    def open(self, path=""):
        self.page.goto(f"{self.address}/{path}")
        self.page.get_by_test_id("stFileUploader").first.wait_for(state="attached")
        return self.settle()

    def settle(self):
        """Wait until the server has been idle for a moment."""
        self.page.evaluate(
            """() => new Promise(resolve => {
                let quiet = 0;
                const timer = setInterval(() => {
                    const state = document.querySelector(".stApp").dataset.testScriptState;
                    quiet = state === "notRunning" ? quiet + 1 : 0;
                    if (quiet > 8) resolve(clearInterval(timer));
                }, 50);
            })"""
        )
        return self

    def go_to(self, title):
        self.page.get_by_test_id("stTopNavLink").filter(has_text=title).click()
        return self.settle()

    def upload(self, name, content):
        content = content.encode() if isinstance(content, str) else content
        file = {"name": name, "mimeType": "text/csv", "buffer": content}
        with self.page.expect_response(lambda response: response.request.method == "PUT"):
            self.sidebar.locator("input[type=file]").set_input_files(file)
        return self.settle()

    def choose(self, label, option):
        """Pick an option of a select box, or add one to a multiselect."""
        box = self.page.get_by_role("combobox", name=label, exact=True)
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.keyboard.press("Escape")
        return self.settle()

    def press(self, label):
        self.page.get_by_role("button", name=label).first.click()
        return self.settle()

    def outside_requests(self):
        own = (self.address, "data:", "blob:")
        return [url for url in self.requests if not url.startswith(own)]


@contextmanager
def checked_tab(browser, address, **context):
    """A fresh tab, which must end with no exception shown and no request beyond the server."""
    tab = Dashboard(browser, address, **context)
    try:
        yield tab
        expect(tab.page.get_by_test_id("stException")).to_have_count(0, timeout=100)
        assert tab.script_errors == [], tab.script_errors
        assert tab.outside_requests() == [], tab.outside_requests()
    finally:
        tab.context.close()
