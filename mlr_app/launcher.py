"""Starts the dashboard's server."""

from streamlit.web import cli

from mlr_app.paths import HOME


def launch(host: str, port: int | None, *, open_browser: bool) -> None:
    flags = [f"--server.address={host}"]
    if host not in ("0.0.0.0", "::"):
        flags.append(f"--browser.serverAddress={host}")
    if port is not None:  # left unset, Streamlit moves on when 8501 is taken
        flags.append(f"--server.port={port}")
    if not open_browser:
        flags.append("--server.headless=true")
    cli.main(["run", str(HOME / "app.py"), *flags], prog_name="streamlit")
