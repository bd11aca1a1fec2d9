"""Keeps a long-running server quick, and gives back the memory of those who have left."""

import asyncio
import gc
import importlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import pyarrow as pa
from streamlit.runtime import Runtime
from threadpoolctl import threadpool_limits

SWEEP_SECONDS = 10


@asynccontextmanager
async def housekeeping(_: object) -> AsyncIterator[None]:
    # Streamlit collects garbage after every rerun. Freezing what the imports made spares it a
    # walk over them each time, and importing now spares the first visitor the wait.
    importlib.import_module("mlr_app.ui.sidebar")
    gc.freeze()
    # Sessions already share the cores. BLAS threads that wait for a busy one cost seconds.
    threadpool_limits(1, "blas")
    sweeper = asyncio.create_task(_sweep())
    yield
    sweeper.cancel()


async def _sweep() -> None:
    """Streamlit drops an expired session only when it next lists them, which may be never."""
    sessions, held = Runtime.instance()._session_mgr, 0
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        before, held = held, len(sessions.list_sessions())
        if held < before:
            gc.collect()
            pa.default_memory_pool().release_unused()
