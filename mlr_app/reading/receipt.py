"""The account of how a file was read."""

from dataclasses import dataclass

from mlr_app.reading.options import ReadOptions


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
    """Two readings that the file does not settle. With no column, it is about the whole table."""

    column: str | None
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
