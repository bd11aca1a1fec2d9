"""Numbers such as -999 that may stand for a missing value."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mlr_app.reading.grid import Positions

NINES = [float("9" * digits + tail) for digits in range(2, 10) for tail in ("", ".9", ".99")]
CODES = {-9.0, -200.0, -888.0, -8888.0, -32768.0, *NINES, *(-code for code in NINES)}


@dataclass(frozen=True)
class Code:
    value: float
    rows: Positions
    is_far: bool


def find_codes(values: NDArray[np.float64]) -> Iterator[Code]:
    """The column's least and greatest values, where they look like codes and stand apart."""
    for code in sorted(CODES.intersection(_extremes(values))):
        others = values[values != code]
        if others.size < 3:
            continue
        low, high = _extremes(others)
        gap, spread = max(low - code, code - high), high - low
        if code < -9:
            is_far = low >= 0 or gap > spread
        else:  # 99 and 999 are also prices and ages, so they have to stand out more
            is_far = gap > (5 if code > 0 else 2) * spread and (code < 0) == (code < low)
        if spread and gap > abs(code) / 2:
            yield Code(code, np.flatnonzero(values == code), is_far)


def _extremes(values: NDArray[np.float64]) -> tuple[float, float]:
    return float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
