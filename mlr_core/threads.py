"""Threads for the folds of a wide problem, in a process that has given up BLAS's own.

With both kinds at once each waits for the other, so by default there are none of these.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Fold = TypeVar("Fold")
Outcome = TypeVar("Outcome")

FEWEST_COLUMNS = 200  # with fewer, a fold is mostly Python, on which threads only queue
CORES = min(os.cpu_count() or 1, 4)  # each thread holds a fold's matrices

_threads = 1


@contextmanager
def fold_threads(count: int = CORES) -> Iterator[None]:
    """Work on so many folds at once, throughout the process."""
    global _threads
    before, _threads = _threads, count
    try:
        yield
    finally:
        _threads = before


def map_folds(work: Callable[[Fold], Outcome], folds: Iterable[Fold], width: int) -> list[Outcome]:
    if _threads == 1 or width < FEWEST_COLUMNS:
        return list(map(work, folds))
    with ThreadPoolExecutor(_threads) as pool:
        return list(pool.map(work, folds))
