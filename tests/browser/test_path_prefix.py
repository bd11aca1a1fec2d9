"""The dashboard under a path prefix: one that it is told of, and one that a proxy hides from it."""

import os
import re
import socket
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.dashboard import checked_tab, serving

PREFIX = "/user/ada/lab"
CSV = "hours,breaks,output\n1,4,2\n2,1,7\n3,5,5\n4,2,11\n5,6,8\n6,2,16\n7,7,12\n"


@contextmanager
def stripping_proxy(address):
    """Passes on what is asked of PREFIX, without it, as JupyterHub's proxy does."""
    request_line = re.compile(rf"\A([A-Z]+ ){PREFIX}(?=/)".encode())

    def pump(source, sink):
        with suppress(OSError):
            while chunk := source.recv(65536):
                sink.sendall(request_line.sub(rb"\1", chunk))
            sink.shutdown(socket.SHUT_WR)

    class Relay(BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", urlsplit(address).port)) as server:
                threading.Thread(target=pump, args=(self.request, server), daemon=True).start()
                pump(server, self.request)

    with ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{proxy.server_address[1]}{PREFIX}"
        proxy.shutdown()


@pytest.fixture(params=["server.baseUrlPath", "proxy"])
def prefixed(request):
    if request.param == "proxy":
        with stripping_proxy(request.getfixturevalue("address")) as address:
            yield address
    else:
        told = os.environ | {"STREAMLIT_SERVER_BASE_URL_PATH": PREFIX}
        with serving(prefix=PREFIX, env=told) as (address, _):
            yield address


def test_every_page_works_from_a_deep_link_and_nothing_is_asked_of_the_root(browser, prefixed):
    with checked_tab(browser, prefixed, reduced_motion="reduce") as tab:
        page = tab.open("compare").page
        expect(page.locator(".js-plotly-plot").first).to_be_visible()
        tab.go_to("Fit")
        expect(page.locator(".solid canvas").first).to_be_visible()
        page.reload()
        expect(page.locator(".solid canvas").first).to_be_visible()

        tab.settle().upload("work.csv", CSV)
        expect(page.locator(".equation")).to_contain_text("hours")
        for link in page.get_by_test_id("stTopNavLink").all():
            link.click()
            expect(tab.settle().page.get_by_test_id("stException")).to_have_count(0)
            assert page.url.startswith(prefixed)

        with page.expect_download() as download:
            tab.go_to("Predict").press("Download model")
        assert "breaks" in Path(download.value.path()).read_text()
