"""The account of how a file was read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from mlr_app.reading.options import ReadOptions

LINES_NAMED = 5


@dataclass(frozen=True, slots=True)
class Skipped:
    """A run of lines that are neither data rows nor the header, with the start of their text."""

    first_line: int
    last_line: int
    reason: str
    text: str


@dataclass(frozen=True)
class Note:
    column: str | None
    text: str


@dataclass(frozen=True)
class Answer:
    label: str
    options: ReadOptions


@dataclass(frozen=True)
class Question:
    """Two readings of a column that the file does not settle."""

    column: str
    text: str
    answers: tuple[Answer, ...]


@dataclass(frozen=True)
class Receipt:
    options: ReadOptions
    sheets: tuple[str, ...]
    description: tuple[str, ...]
    skipped: tuple[Skipped, ...]
    notes: tuple[Note, ...]
    questions: tuple[Question, ...]
    similar_labels: dict[str, tuple[tuple[str, ...], ...]]


def name_lines(lines: Collection[Any]) -> str:
    """Name the first few lines and count the rest: "line 7, line 9 and 40 more"."""
    return name_some([f"line {line}" for line in islice(lines, LINES_NAMED)], len(lines))


def name_some(names: list[str], total: int) -> str:
    parts = [*names, f"{total - len(names):,} more"] if total > len(names) else names
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def shorten(text: str, length: int = 60) -> str:
    text = " ".join(text[: 4 * length].split())
    return text if len(text) <= length else text[: length - 1] + "…"


def quote(text: str) -> str:
    return f'"{shorten(text)}"'


def quote_some(texts: Sequence[str], most: int = 12) -> str:
    return name_some([quote(text) for text in texts[:most]], len(texts))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
