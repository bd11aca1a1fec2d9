"""How the command and the server share the machine's cores."""

from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import threadpool_limits

from mlr_core.threads import fold_threads


@contextmanager
def sharing_cores() -> Iterator[None]:
    """Threads for folds in place of BLAS's, which spin for seconds when the cores are busy."""
    with threadpool_limits(1, "blas"), fold_threads():
        yield
