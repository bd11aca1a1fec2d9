"""The scripts that the server sends besides Streamlit's own, so that no other host is needed."""

from pathlib import Path

import plotly
import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.staticfiles import StaticFiles

from mlr_app.ui.keeping.transfer import TRANSFER_URL, transfer

UI = Path(__file__).parent
PLOTLY = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"


def url_of(module: Path) -> str:
    """Relative to the dashboard's root. URLs mirror the folders, so relative imports work."""
    return module.relative_to(UI.parent).as_posix()


def script_routes() -> list[Route]:
    scripts = {url_of(module): module for module in UI.rglob("*.js")}
    scripts[url_of(UI / "web" / PLOTLY.name)] = PLOTLY
    prefix = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    routes = [_route(f"{prefix}/{url}", file) for url, file in scripts.items()]
    return [*routes, Route(f"{prefix}/{TRANSFER_URL}", transfer, methods=["GET", "PUT"])]


def _route(path: str, file: Path) -> Route:
    async def send(request: Request) -> Response:
        response = StaticFiles().file_response(file, file.stat(), request.scope)
        # Windows takes the type from its registry, where it may be one that no module can have.
        response.headers["Content-Type"] = "text/javascript"
        # Checked on each visit, so that an upgrade never meets a stale script.
        response.headers["Cache-Control"] = "no-cache"
        return response

    return Route(path, send)
