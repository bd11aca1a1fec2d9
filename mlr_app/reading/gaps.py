"""Cells that are lost or may stand for no value: stray text, and codes such as -999."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import takewhile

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
MADE_UP = re.compile(r"-?(?:([6-9])\1+(?:\.\1+)?|(\d)\2\2+|9+[78])|-9|-\d0{2,}")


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
    faults = zip(
        column.lines[rows].tolist(), cells.to_pylist() if column.fitted else (), strict=False
    )
    return {line: f"{name} {quote(text)} is not {what}." for line, text in faults}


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
            markers = [text]
            # The answer must not blank an age of 99 because a rating has the code 99.
            if any(
                c.extremes[0] <= code <= c.extremes[1] for c in columns if c.name not in evident
            ):
                markers = [
                    f"{n}={text}" for n in (evident if column.name in evident else [column.name])
                ]
            gap = options if code in missing else options.moving(markers, "not_missing", "missing")
            is_real = code in _as_numbers(real[column.name], column)
            value = options if is_real else options.moving(markers, "missing", "not_missing")
            doubt = (
                f"could be a real value or a code for a missing one: {text} lies far from "
                f"the column's other values, in {count(len(rows), 'row')}"
            )
            column.ask(rows[0], doubt, {f"{text} means missing": gap, f"{text} is real": value})
        if missing and (marked := np.isin(column.values, missing)).any():
            column.values = np.where(marked, np.nan, column.values)
            column.note(f"has {count(marked.sum(), 'cell')} with a missing-value marker.")


def _outlying(values: NDArray[np.float64], low: float, high: float) -> Iterator[tuple[float, bool]]:
    """The least and greatest values, if they stand apart, and whether they do so beyond doubt."""
    for end in (float(high), float(low)) if -1e15 < low < high < 1e15 else ():
        # Surveys use several codes side by side, such as 98 and 99.
        beside = (end - float(np.sign(end)) * step for step in range(3))
        made_up = [*takewhile(lambda code: MADE_UP.fullmatch(f"{code:.12g}"), beside)]
        codes, first = made_up or [end], values[:1000]
        distances = np.abs(first[~np.isin(first, codes)] - end)
        if np.any(distances <= max(abs(end) / 2, (high - low) / 10)):
            continue  # the usual case, told without a pass over the column
        is_code = np.isin(values, codes) if made_up else values == end
        if (repeats := np.count_nonzero(is_code)) == 1 and not made_up:
            continue
        others = values[~is_code & ~np.isnan(values)]
        if others.size < 3 or not (spread := np.ptp(others)):
            continue
        gap, is_only_negative = max(others.min() - end, end - others.max()), end < 0 <= others.min()
        if repeats == 1:
            is_far = abs(end) > 100 and gap > 10 * spread
        elif made_up:  # 99 and 999 are also ages and prices
            is_far = gap > 2 * spread or (is_only_negative and end < -9)
        else:  # the largest of some tenfold doses is nine times as far as the rest are wide
            is_varied = len(np.unique(others[:1000])) >= 8
            is_far = is_varied and gap > (spread / 5 if is_only_negative else 10 * spread)
        if gap > abs(end) / 2 and (is_far or made_up):
            yield from ((code, bool(is_far)) for code in codes if code in values)


def _as_numbers(markers: list[str], column: Column) -> list[float]:
    return [_as_number(marker, column.format.decimal or ".") for marker in markers]


@lru_cache
def _as_number(marker: str, decimal: str) -> float:
    numbers = read_numbers(pa.chunked_array([[marker]]))
    numbers.use_decimal(decimal)
    return float(numbers.values[0])
