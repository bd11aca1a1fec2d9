"""Carries a user's file to their browser and back, once each way, outside Streamlit's reruns."""

import io
import secrets
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import Response

from mlr_app import limits
from mlr_app.ui.workspace import Workspace

TRANSFER_URL = "ui/keeping/file"
NO_STORE = {"Cache-Control": "no-store"}


@dataclass(eq=False)
class Tab:
    """A session's side of the exchange. Only its own browser tab is ever told the `secret`."""

    secret: str = field(default_factory=secrets.token_urlsafe)
    has_answered: bool = False  # whether the browser has said what it kept
    outgoing: Workspace | None = None
    incoming: bytes | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        _tabs[self.secret] = self


_tabs: WeakValueDictionary[str, Tab] = WeakValueDictionary()


async def transfer(request: Request) -> Response:
    tab = _tabs.get(request.headers.get("X-Tab", ""))
    if tab and request.method == "PUT" and not tab.has_answered:
        received = io.BytesIO()
        async for block in request.stream():
            received.write(block)
            if received.tell() > limits.UPLOAD_BYTES:
                return Response(status_code=413)
        tab.incoming = received.getvalue()
        return Response(status_code=204)
    own = tab.outgoing if tab and request.method == "GET" else None
    if own and own.file and own.digest == request.headers.get("X-Digest"):
        return Response(own.file, headers=NO_STORE, media_type="application/octet-stream")
    return Response(status_code=404, headers=NO_STORE)
