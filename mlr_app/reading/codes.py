"""Numbers such as -999 that may stand for a missing value."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mlr_app.reading.grid import Positions

NINES = [float("9" * digits + tail) for digits in range(2, 10) for tail in ("", ".9", ".99")]
EITHER_SIGN = [*NINES, 98, 998, 9998, 888, 8888, 32767]
CODES = {-9, -200, -777, -32768, 65535, *EITHER_SIGN, *(-code for code in EITHER_SIGN)}


@dataclass(frozen=True)
class Code:
    value: float
    rows: Positions
    is_far: bool


def find_codes(values: NDArray[np.float64]) -> Iterator[Code]:
    """The column's least and greatest values, where they look like codes and stand apart."""
    for code in sorted({end for end in _extremes(values) if end in CODES}):
        # Surveys use several codes side by side, such as 98 and 99.
        alike = [other for other in CODES if 0.75 < other / code <= 1]
        first = values[:1000]
        if (np.abs(first[~np.isin(first, alike)] - code) <= abs(code) / 2).any():
            continue  # the usual case, told without a pass over the column
        others = values[~np.isin(values, alike) & ~np.isnan(values)]
        if others.size < 3:
            continue
        low, high = _extremes(others)
        gap, spread = max(low - code, code - high), high - low
        if code < -9:
            is_far = low >= 0 or gap > spread
        else:  # 99 and 999 are also ages and prices, so they have to stand out more
            like_prices = np.mean(others % 10 >= 9) > 0.5
            is_far = gap > (5 if like_prices else 2) * spread and (code < 0) == (code < low)
        if spread and gap > abs(code) / 2:
            yield Code(code, np.flatnonzero(values == code), is_far)


def spans(values: NDArray[np.float64], number: float) -> bool:
    low, high = _extremes(values)
    return low <= number <= high


def _extremes(values: NDArray[np.float64]) -> tuple[float, float]:
    return float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
