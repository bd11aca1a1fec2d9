"""The server around the pages: how it starts, what it compresses, and its housekeeping."""

import asyncio
import gzip
import os
import subprocess
import sys
import time
from contextlib import suppress
from types import SimpleNamespace

import pytest
from starlette.responses import Response

from mlr_app.ui import housekeeping
from mlr_app.ui.compression import compress_scripts
from tests.browser.dashboard import MLR_LAB, serving

# Stands in for a browser: notes its URL, if a page is already there.
BROWSER = """
import pathlib, sys, urllib.request
urllib.request.build_opener(urllib.request.ProxyHandler({})).open(sys.argv[1])
pathlib.Path(__file__).with_name("opened").write_text(sys.argv[1])
"""


def test_the_browser_is_opened_on_this_server_when_another_has_the_first_port(tmp_path):
    (tmp_path / "browser.py").write_text(BROWSER)
    opened, browser = tmp_path / "opened", f"{sys.executable} {tmp_path / 'browser.py'} %s"
    env = os.environ | {"BROWSER": browser, "STREAMLIT_SERVER_BASE_URL_PATH": "lab"}
    with serving(prefix="/lab", env=env) as (other, _):
        # Streamlit moves on only from its default port, which a test should not take.
        first_port = other.removesuffix("/lab").rpartition(":")[2]
        entry = (
            "from streamlit import config; from mlr_app.cli import main;"
            f"config._config_options_template['server.port'].set_value({first_port}); main()"
        )
        assert not opened.exists()  # that one has --no-browser
        with subprocess.Popen(
            [sys.executable, "-c", entry], env=env, stdout=subprocess.PIPE
        ) as lab:
            deadline = time.monotonic() + 60
            while not opened.exists() and lab.poll() is None and time.monotonic() < deadline:
                time.sleep(0.1)
            lab.terminate()
            printed = lab.stdout.read().decode()
    assert opened.read_text() == printed.split("URL: ")[1].split()[0] != other


def test_an_address_that_cannot_be_listened_on_is_a_refusal():
    outcome = subprocess.run([MLR_LAB, "--host", "127.0.0.1:8501"], capture_output=True, text=True)
    assert outcome.returncode == 2
    assert "--host" in outcome.stderr.splitlines()[-1]


async def fetch(response, accepted="gzip, br"):
    sent = []

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "method": "GET", "headers": [(b"accept-encoding", accepted.encode())]}
    await compress_scripts(response)(scope, None, send)
    assert b"gzip" not in dict(scope["headers"]).get(b"accept-encoding", b"")  # or Streamlit would
    return dict(sent[0]["headers"]), sent[1]["body"]


def test_a_script_is_compressed_once_for_a_class_that_arrives_together(monkeypatch):
    script, compress, calls = os.urandom(200_000).hex().encode(), gzip.compress, []

    def counted(content, **level):
        calls.append(content)
        return compress(content, **level)

    async def arrive():
        visits = [fetch(Response(script, media_type="text/javascript")) for _ in range(30)]
        return await asyncio.gather(*visits)

    monkeypatch.setattr(gzip, "compress", counted)
    for headers, body in asyncio.run(arrive()):
        assert gzip.decompress(body) == script
        assert (headers[b"content-encoding"], int(headers[b"content-length"])) == (
            b"gzip",
            len(body),
        )
    assert calls == [script]


@pytest.mark.parametrize(("kind", "accepted"), [("text/csv", "gzip"), ("text/css", "identity")])
def test_downloads_and_clients_without_gzip_get_the_bytes_as_they_are(kind, accepted):
    headers, body = asyncio.run(fetch(Response(b"1,2\n" * 999, media_type=kind), accepted))
    assert b"content-encoding" not in headers
    assert body == b"1,2\n" * 999


def test_a_sweep_that_fails_is_logged_and_tried_again(monkeypatch, caplog):
    async def sweep_for_a_while():
        with suppress(TimeoutError):
            await asyncio.wait_for(housekeeping._sweep(), 0.5)

    monkeypatch.setattr(housekeeping, "SWEEP_SECONDS", 0.01)
    monkeypatch.setattr(housekeeping.Runtime, "instance", SimpleNamespace)
    asyncio.run(sweep_for_a_while())
    assert "_session_mgr" in caplog.text
    assert len(caplog.records) > 1
