"""Compresses scripts and styles, each only once, and nothing else.

Streamlit does the reverse: its own scripts go uncompressed, and it would gzip each download,
which takes ten times as long as writing a million rows.
"""

import asyncio
import gzip
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COMPRESSED_TYPES = ("text/javascript", "application/javascript", "text/css")

# With one worker, visitors who arrive together wait for the first one's result.
_WORKER = ThreadPoolExecutor(1)


def compress_scripts(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") == "GET":
            headers = MutableHeaders(scope=scope)
            if "gzip" in headers.get("Accept-Encoding", ""):
                del headers["Accept-Encoding"]
                send = _compressing(send)
        await app(scope, receive, send)

    return serve


def _compressing(send: Send) -> Send:
    start: Message = {}
    chunks: list[bytes] = []

    async def relay(message: Message) -> None:
        if _starts_a_script(message):
            start.update(message)
        elif not start:
            await send(message)
        elif message.get("more_body"):
            chunks.append(message["body"])
        else:
            content = b"".join([*chunks, message["body"]])
            body = await asyncio.wrap_future(_WORKER.submit(_gzipped, content))
            headers = MutableHeaders(scope=start)
            headers.update({"Content-Encoding": "gzip", "Content-Length": str(len(body))})
            headers.add_vary_header("Accept-Encoding")
            await send(start)
            await send({"type": "http.response.body", "body": body})

    return relay


def _starts_a_script(message: Message) -> bool:
    content_type = Headers(raw=message.get("headers", [])).get("Content-Type", "")
    return message.get("status") == 200 and content_type.startswith(COMPRESSED_TYPES)


@lru_cache(maxsize=512)
def _gzipped(content: bytes) -> bytes:
    return gzip.compress(content, compresslevel=6)
