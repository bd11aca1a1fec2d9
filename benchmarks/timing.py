"""Helpers that all benchmarks share."""

import math
import time
from collections.abc import Callable, Iterable, Sequence


def best_time(work: Callable[[], object], repeats: int = 5, budget: float = 2.0) -> float:
    """The shortest of `repeats` runs in seconds, or of fewer once `budget` seconds are spent."""
    best, deadline = math.inf, time.perf_counter() + budget
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        end = time.perf_counter()
        best = min(best, end - start)
        if end > deadline:
            break
    return best


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def ratio(value: float) -> str:
    decimals = 0 if value >= 20 else 1 if value >= 1 else 2
    return f"{value:,.{decimals}f}x"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table under a heading, each row as soon as it is ready."""
    print(f"\n### {title}\n")
    for cells in (header, ["---"] * len(header)):
        print("|", " | ".join(cells), "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
