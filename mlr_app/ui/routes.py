"""What the server sends besides pages: the charts' scripts, from no other host, and downloads."""

from importlib.resources import files
from pathlib import Path

from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

TIMELINE_FILES = Path(__file__).parent / "fit" / "timeline" / "web"


def _script(path: str, file: object) -> Route:
    async def send(_: Request) -> FileResponse:
        # Fetched on each visit, so that an upgrade never meets a stale script.
        headers = {"Cache-Control": "no-cache"} if path.startswith("/timeline") else None
        return FileResponse(str(file), media_type="text/javascript", headers=headers)

    return Route(path, send)


def _uncompressed_downloads(app: ASGIApp) -> ASGIApp:
    """Streamlit would gzip them, which takes ten times as long as writing a million rows."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path", "").startswith("/media/"):
            scope["headers"] = [pair for pair in scope["headers"] if pair[0] != b"accept-encoding"]
        await app(scope, receive, send)

    return serve


MIDDLEWARE = [Middleware(_uncompressed_downloads)]
ROUTES = [
    _script("/plotly.min.js", files("plotly") / "package_data" / "plotly.min.js"),
    *(_script(f"/timeline/{file.name}", file) for file in TIMELINE_FILES.glob("*.js")),
]
