"""The numbers in whatever a notebook printed, and the ways in which they could be steps."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

import numpy as np

from mlr_app import limits
from mlr_core import Matrix
from mlr_core.inputs import Indices

STRIDES = (1, 10, 100, 1000)  # how often a loop may print, where it does not say

_NUMBER = r"[-+]?(?:(?:\d++\.?+\d*+|\.\d++)(?:e[-+]?\d+)?|nan|inf)"
# A number that is no part of a name, such as w1, x^2 or 20ms; or else a name.
_TOKEN = re.compile(rf"(?<![\w.^])(?P<number>{_NUMBER})(?!\w|\.\d)|(?P<name>[^\W\d][\w.]*)", re.I)
_STEP = re.compile(
    r"\b(?:(?:iter\w*|it|epoch|step)[^\w\n]*(\d+)(?![\d.]\d)|after (\d+) (?:iter|epoch|step))", re.I
)
_NOT_THE_RUN = re.compile(r"grad.*|d\w?_?d?[wb]\d*|lr|alpha|(learning_)?rate|time|val_.*", re.I)
_TIDYING: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"−", "-"),
    (r"np\.float\d*|array|tensor|grad_fn|(?<=\w)\[\d+\]", ""),  # wrappers and subscripts
    (r"(?<=[:=] )\d{1,3}(,\d{3})+\.", lambda grouped: grouped[0].replace(",", "")),
    (r"\[[^][]*\]", lambda vector: " ".join(vector[0].split())),  # NumPy wraps long ones
    (r"(?<=[])}])[ ,]*(?=[\[({])", "\n"),  # a list of lists is a table
]


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to take the pasted numbers: a row for each step."""

    values: Matrix
    rounding: Matrix  # half a unit in the last printed place
    steps: Indices  # how many updates lie behind each row
    labels: Indices | None  # the step numbers that were printed
    surprise: float  # how unlikely this way is, in decimal digits


def readings(text: str, coefficients: int, iterations: int) -> list[Reading]:
    """The likeliest first. There are none if the text has no numbers."""
    if len(text) > limits.CHECKED_CHARACTERS:
        text = text[: limits.CHECKED_CHARACTERS].rpartition(" ")[0]
    for pattern, replacement in _TIDYING:
        text = re.sub(pattern, replacement, text)
    rows, labels = _numbered_rows(text)
    if labels:
        table, steps = _table(rows), np.array(labels)
        numberings = [(steps, 0.0), (steps + 1, 0.2), (steps - 1, 0.4)]
        found = [_reading(table, each, steps, odd) for each, odd in numberings if each[0] >= 0]
    else:
        found = [
            _reading(table, steps, None, odd + odder)
            for table, odd in _shapes(text, coefficients)
            for steps, odder in _numberings(len(table), iterations)
        ]
    return sorted((each for each in found if each.values.size), key=lambda each: each.surprise)


def _numbered_rows(text: str) -> tuple[list[list[str]], list[int]]:
    """Rows whose step is named, as in "Epoch 3", or else stands in a column of rising integers."""
    records: list[tuple[int, list[str]]] = []
    for line in text.splitlines():
        if step := _STEP.search(line):
            rest = re.sub(r"^/\d+", "", line[step.end() :])
            number, line = int((step[1] or step[2])[:9]), f"{line[: step.start()]} {rest}"
            if not records or records[-1][0] != number:
                records.append((number, []))
        if records:
            records[-1][1].append(line)
    labels = [step for step, _ in records]
    rows = [_numbers("\n".join(lines)) for _, lines in records]
    if not records:
        rows = _regular(_lines(text))
        while len(rows) > 1 and len(rows[0]) > 1 and _is_count([row[0] for row in rows]):
            labels, rows = [int(float(row[0])) for row in rows], [row[1:] for row in rows]
    width = _usual_width(rows)  # a last line may add to the last row
    kept = [(row[:width], at) for row, at in zip(rows, labels, strict=False) if len(row) >= width]
    rising = 1 + len(list(takewhile(lambda pair: pair[0][1] < pair[1][1], pairwise(kept))))
    return [row for row, _ in kept[:rising]], [step for _, step in kept[:rising]]


def _shapes(text: str, coefficients: int) -> Iterator[tuple[Matrix, float]]:
    """A line to a step, or else the same numbers in a column or dealt into rows."""
    lines = _lines(re.split(r"\.\.\.|…", text)[0])  # what follows an ellipsis cannot be placed
    rows, flat = _regular(lines), [number for line in lines for number in line]
    is_a_list = len(rows) == 1 and len(rows[0]) > coefficients + 1
    if rows:
        yield _table(rows), 1.0 * is_a_list
    for width in dict.fromkeys([1, coefficients, coefficients + 1, coefficients - 1]):
        if flat and width and not len(flat) % width:
            dealt = [flat[at : at + width] for at in range(0, len(flat), width)]
            if dealt != rows:
                yield _table(dealt), 0.0 if is_a_list and width == 1 else 0.6


def _numberings(rows: int, iterations: int) -> Iterator[tuple[Indices, float]]:
    for place, stride in enumerate(STRIDES if rows > 1 else (iterations,)):
        for first, odd in {stride: 0.2, 1: 0.1, 0: 0.0}.items():
            yield first + stride * np.arange(rows), 0.5 * place + odd


def _reading(table: Matrix, steps: Indices, labels: Indices | None, surprise: float) -> Reading:
    """Up to the first number that overflowed, or the last step that can be run."""
    usable = np.isfinite(table).all(axis=(1, 2)) & (steps <= limits.ITERATIONS)
    rows = np.logical_and.accumulate(usable)
    labels = None if labels is None else labels[rows]
    return Reading(table[rows, :, 0], table[rows, :, 1], steps[rows], labels, surprise)


def _table(rows: list[list[str]]) -> Matrix:
    """Rows x columns x (value, rounding)."""
    cells = [(float(number), _rounding(number)) for row in rows for number in row]
    return np.array(cells).reshape(len(rows), len(rows[0]), 2)


def _rounding(number: str) -> float:
    digits, _, exponent = number.lower().partition("e")
    return float(f"0.{'0' * len(digits.partition('.')[2])}5e{exponent or 0}")


def _lines(text: str) -> list[list[str]]:
    if "\t" in text and "." not in text:  # a spreadsheet's cells, with decimal commas
        text = text.replace(",", ".")
    return [row for row in map(_numbers, text.splitlines()) if row]


def _numbers(text: str) -> list[str]:
    """Without those that are named as gradients, rates or times."""
    numbers, name = [], ""
    for token in _TOKEN.finditer(re.sub(r"\b\d++/\d+", " ", text)):
        name = token["name"] or name
        if token["number"] and not _NOT_THE_RUN.fullmatch(name):
            numbers.append(token["number"])
    return numbers


def _regular(rows: list[list[str]]) -> list[list[str]]:
    width = _usual_width(rows)
    return [row for row in rows if len(row) == width]


def _usual_width(rows: list[list[str]]) -> int:
    return max(Counter(map(len, rows)).items(), key=lambda pair: pair[::-1], default=(0, 0))[0]


def _is_count(column: list[str]) -> bool:
    values = np.array([*map(float, column)])
    is_whole = all(0 <= value < 1e9 and value.is_integer() for value in values.tolist())
    return is_whole and bool((np.diff(values) > 0).all())
