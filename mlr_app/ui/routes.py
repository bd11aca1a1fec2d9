"""Serves Plotly's script from the installed package, so that no page asks another host for it."""

from importlib.resources import files

from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import Route

PLOTLY_PATH = "/plotly.min.js"


async def _plotly(_: Request) -> FileResponse:
    return FileResponse(str(files("plotly") / "package_data" / "plotly.min.js"))


ROUTES = [Route(PLOTLY_PATH, _plotly)]
