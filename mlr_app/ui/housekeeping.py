"""Keeps a long-running server quick, and gives back the memory of those who have left."""

import asyncio
import ctypes
import gc
import importlib
import logging
import platform
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import pyarrow as pa
from streamlit.runtime import Runtime

from mlr_app.cores import sharing_cores

SWEEP_SECONDS = 10


@asynccontextmanager
async def housekeeping(_: object) -> AsyncIterator[None]:
    # Freezing what the imports made spares the garbage collector a walk over them each time,
    # and importing now spares the first visitor the wait.
    for module in ("mlr_app.ui.sidebar", "scipy.special"):
        importlib.import_module(module)
    gc.freeze()
    sweeper = asyncio.create_task(_sweep())
    with sharing_cores():
        yield
    sweeper.cancel()


async def _sweep() -> None:
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        try:
            gc.collect()  # a cycle of few objects can hold a large table, and seldom prompts one
            _drop_expired_sessions()
        except Exception:
            logging.getLogger(__name__).exception("The memory of ended sessions was not freed.")


def _drop_expired_sessions() -> None:
    """Streamlit drops one only when another ends, which may be never.

    It has no public way to ask: a session's `on_release` fires as soon as its connection breaks,
    while the visitor may yet return. So `pyproject.toml` allows only the tested versions.
    """
    manager: Any = Runtime.instance()._session_mgr
    ended = manager._session_storage._cache
    expired = [entry.session for key, entry in ended._data.copy().items() if key not in ended]
    for session in expired:
        if "session" in session.session_state:
            session.session_state["session"].close()
        session.session_state.clear()  # the runtime holds on to its last session, and its callbacks
        session.shutdown()
    if expired:
        ended.expire()
        _give_back_memory()


def _give_back_memory() -> None:
    gc.collect()
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":  # which otherwise keeps what each thread has freed
        ctypes.CDLL(None).malloc_trim(0)
