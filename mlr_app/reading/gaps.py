"""Cells that are lost or may stand for no value: stray text, and codes such as -999."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mlr_app.errors import InputError
from mlr_app.phrases import count, name_lines, quote, quoted
from mlr_app.reading.columns import Column
from mlr_app.reading.grid import take, where
from mlr_app.reading.names import markers_by_column
from mlr_app.reading.numbers import Numbers, read_numbers
from mlr_app.reading.options import Kind, ReadOptions

# The codes that people make up: 99, 98, 888, -9, -99.9, -200.
MADE_UP = re.compile(r"-?(?:([6-9])\1+(?:\.\1+)?|(\d)\2\2+|9+[78])|-[1-9]|-\d0{2,}")


def report_unread(column: Column) -> dict[int, str]:
    """A few stray cells are gaps; before more are lost, ask. In rows to score, say why, by line."""
    rows, name, unit = column.unread, column.name, column.format.unit
    kind = Kind.NUMBER if isinstance(column.reading, Numbers) else Kind.DATE
    cells, filled = take(column.cells, rows), len(column.cells) - column.cells.null_count
    examples = quoted(pc.unique(cells)[:3].to_pylist())
    what = f"a {kind} in {unit}" if unit else f"a plain {kind}"
    if column.kind is kind and not column.fitted and np.all(np.isnan(column.values)):
        raise InputError(
            f"{quote(name)} cannot be read as {kind}s: {quote(column.text(rows[0]))} on line "
            f"{column.lines[rows[0]]} is not one. Correct the cells, or choose another type."
        )
    # Unlike a word, a cell such as <5.5 or 125 b does hold a value, and often an extreme one.
    valued = rows[where(pc.match_substring_regex(cells, r"\d"))]
    if len(valued) > max(1, filled / 100) or len(rows) > max(2, filled / 10):
        doubt = f"is not {what}, like {count(len(rows), 'cell')} in all ({examples})"
        kinds = {f"Use the {kind}s, with the rest as gaps": kind, "Use labels": Kind.LABEL}
        column.ask_kind([*valued[:1], rows[0]][0], doubt, kinds)
    if column.kind is kind:
        lines = name_lines(column.lines[rows])
        column.note(f"has text that is not {what} ({examples}), read as missing: {lines}.")
    faults = zip(column.lines[rows].tolist(), cells, strict=True) if column.fitted else ()
    return {line: f"{name} {quote(str(text))} is not {what}." for line, text in faults}


def apply_codes(columns: list[Column], options: ReadOptions) -> None:
    """In columns of numbers, ask about suspected codes, and blank the user's markers."""
    real = markers_by_column([column.name for column in columns], options.not_missing)
    suspects: dict[float, dict[str, bool]] = defaultdict(dict)
    for column in columns:
        for code, is_far in _outlying(column.values, *column.extremes):
            suspects[code][column.name] = is_far
    for column in columns:
        missing = _as_numbers(column.markers, column)
        # A code that one column gives away is suspect in others too, on less evidence.
        for code in (c for c, s in suspects.items() if column.name in s and any(s.values())):
            text, rows = f"{code:.12g}", np.flatnonzero(column.values == code)
            evident = [name for name, is_far in suspects[code].items() if is_far or code < 0]
            # The answer must not blank an age of 99 because a rating has the code 99.
            ranges = (other.extremes for other in columns if other.name not in evident)
            is_ordinary = any(low <= code <= high for low, high in ranges)
            scope = evident if column.name in evident else [column.name]
            markers = [f"{name}={text}" for name in scope] if is_ordinary else [text]
            gap = options if code in missing else options.moving(markers, "not_missing", "missing")
            is_real = code in _as_numbers(real[column.name], column)
            value = options if is_real else options.moving(markers, "missing", "not_missing")
            place = f"it lies far from the column's other values, in {count(len(rows), 'row')}"
            doubt = f"could be a real value or a code for a missing one: {place}"
            column.ask(rows[0], doubt, {f"{text} means missing": gap, f"{text} is real": value})
        if missing and (marked := np.isin(column.values, missing)).any():
            column.values = np.where(marked, np.nan, column.values)
            column.note(f"has {count(marked.sum(), 'cell')} with a missing-value marker.")


def _outlying(values: NDArray[np.float64], low: float, high: float) -> Iterator[tuple[float, bool]]:
    """The least and greatest values, if they stand apart, and whether they do so beyond doubt."""
    for end in (high, low) if -1e150 < low < high < 1e150 else ():
        # Surveys use several codes side by side, such as 98 and 99.
        reach, first = max(abs(end) / 2, (high - low) / 10), values[:1000]
        if len(np.unique(first[np.abs(first - end) <= reach])) > 4:
            continue  # the usual case, told without a pass over the column
        is_code = (values >= end - reach) if end == high else (values <= end + reach)
        codes, repeats = np.unique(values[is_code])[:5].tolist(), np.count_nonzero(is_code)
        made_up = all(MADE_UP.fullmatch(f"{code:.12g}") for code in codes)
        if not made_up and (len(codes) > 1 or repeats == 1):
            continue
        others = values[~is_code & ~np.isnan(values)]
        if others.size < 3 or not (spread := np.ptp(others)):
            continue
        gap, is_only_negative = max(others.min() - end, end - others.max()), end < 0 <= others.min()
        # 99 is also an age, and the top of some tenfold doses is nine times the others' spread.
        is_varied = len(np.unique(others[:1000])) >= 8
        least = 10 if repeats == 1 else 2 if made_up else 10 if is_varied else 100
        is_far = gap > least * spread and (repeats > 1 or abs(end) > 100)
        if is_only_negative and repeats > 1:
            is_far = is_far or (made_up and end < -9) or (is_varied and gap > spread / 5)
        yield from ((code, bool(is_far)) for code in codes if is_far or (made_up and abs(end) > 8))


def _as_numbers(markers: list[str], column: Column) -> list[float]:
    return [_as_number(marker, column.format.decimal or ".") for marker in markers]


@lru_cache
def _as_number(marker: str, decimal: str) -> float:
    numbers = read_numbers(pa.chunked_array([[marker]]))
    numbers.use_decimal(decimal)
    return float(numbers.values[0])
