"""Serves Plotly's script and the timeline's from the installed packages, and no other host."""

from importlib.resources import files
from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

TIMELINE_FILES = Path(__file__).parent / "fit" / "timeline" / "web"


def _script(path: str, file: object) -> Route:
    async def send(_: Request) -> FileResponse:
        # Fetched on each visit, so that an upgrade never meets a stale script.
        headers = {"Cache-Control": "no-cache"} if path.startswith("/timeline") else None
        return FileResponse(str(file), media_type="text/javascript", headers=headers)

    return Route(path, send)


ROUTES = [
    _script("/plotly.min.js", files("plotly") / "package_data" / "plotly.min.js"),
    *(_script(f"/timeline/{file.name}", file) for file in TIMELINE_FILES.glob("*.js")),
]
