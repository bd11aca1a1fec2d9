"""Starts the dashboard's server, and opens a browser on it."""

import threading
import time
import urllib.request
import webbrowser

import streamlit as st
from streamlit import runtime
from streamlit.web import cli

from mlr_app.paths import HOME

EVERY_INTERFACE = ("0.0.0.0", "::")
POLL_SECONDS = 0.05


def launch(host: str, port: int | None, *, open_browser: bool) -> None:
    name = "localhost" if host in EVERY_INTERFACE else host
    flags = [f"--server.address={host}"]
    if host not in EVERY_INTERFACE:
        flags.append(f"--browser.serverAddress={host}")
    if port is not None:  # left unset, Streamlit moves on when 8501 is taken
        flags.append(f"--server.port={port}")
    if open_browser:  # Streamlit opens none for an `st.App`
        threading.Thread(target=_open_when_ready, args=(name,), daemon=True).start()
    cli.main(["run", str(HOME / "app.py"), *flags], prog_name="streamlit")


def _open_when_ready(host: str) -> None:
    while not runtime.exists():  # until then, the port may be another program's
        time.sleep(POLL_SECONDS)
    name = f"[{host}]" if ":" in host else host
    port, prefix = st.get_option("server.port"), st.get_option("server.baseUrlPath").strip("/")
    url = f"http://{name}:{port}/{prefix}"
    # The socket is already listening, so this returns as soon as the server answers.
    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).close()
    webbrowser.open(url)
