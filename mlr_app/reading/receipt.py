"""The account of how a file was read."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from mlr_app.phrases import listing, quote
from mlr_app.reading.options import ReadOptions

BLANK = "blank"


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
    """Readings that the file does not decide between. With no column, it is about the table."""

    column: str | None
    text: str
    answers: tuple[Answer, ...]
    chosen: str | None = None  # the label of the answer that the options give


@dataclass(frozen=True)
class Receipt:
    options: ReadOptions  # those given, with what was decided from the file
    sheets: tuple[str, ...]
    description: tuple[str, ...]
    skipped: tuple[Skipped, ...]
    notes: tuple[Note, ...]
    questions: tuple[Question, ...]  # open ones, which stop a fit
    answered: tuple[Question, ...]
    offers: tuple[Question, ...]  # other readings that a user may prefer; they stop nothing
    rows_lost: int  # rows of data with the wrong number of fields


@dataclass
class Findings:
    """What each step of the reading has to tell or ask, gathered for the receipt."""

    options: ReadOptions
    decided: dict[str, Any] = field(default_factory=dict)  # options, as the file decided them
    sheets: tuple[str, ...] = ()
    description: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    offers: list[Question] = field(default_factory=list)
    row_faults: dict[int, str] = field(default_factory=dict)

    def note(self, text: str, column: str | None = None) -> None:
        self.notes.append(Note(column, f"{quote(column)} {text}" if column else text))

    def ask(self, text: str, answers: dict[str, ReadOptions], column: str | None = None) -> None:
        """The question is answered already if an answer would leave the options as they are."""
        chosen = next((label for label in answers if answers[label] == self.options), None)
        choices = tuple(Answer(*answer) for answer in answers.items())
        self.questions.append(Question(column, text, choices, chosen))

    def skips(self, line: int, text: str, *, is_sure: bool) -> bool:
        """Whether to skip rows that seem not to be data. Unless that is sure, ask."""
        skip = self.options.moving([line], "keep_lines", "skip_lines")
        keep = self.options.moving([line], "skip_lines", "keep_lines")
        if not is_sure or keep == self.options:
            self.ask(text, {"Not data: leave out": skip, "Data: keep": keep})
        return keep != self.options

    def receipt(self) -> Receipt:
        skipped = tuple(sorted(self.skipped, key=lambda run: run.first_line))
        answered = tuple(question for question in self.questions if question.chosen)
        answers = (Note(q.column, f"{q.text} Your answer: {q.chosen}.") for q in answered)
        return Receipt(
            options=replace(self.options, **self.decided),
            sheets=self.sheets,
            description=tuple(self.description),
            skipped=skipped,
            notes=(*islice(_note_skipped(skipped), 10), *self.notes, *answers),
            questions=tuple(question for question in self.questions if not question.chosen),
            answered=answered,
            offers=tuple(self.offers),
            rows_lost=len(self.row_faults),
        )


def _note_skipped(skipped: tuple[Skipped, ...]) -> Iterator[Note]:
    for reason in dict.fromkeys(run.reason for run in skipped if run.reason != BLANK):
        runs = [run for run in skipped if run.reason == reason]
        ends = (dict.fromkeys([run.first_line, run.last_line]) for run in runs)
        places = listing((" to ".join(f"line {n}" for n in each) for each in ends), 5, len(runs))
        texts = listing((f'"{run.text}"' for run in runs), 2, len(runs))
        yield Note(None, f"Skipped {places} ({reason}): {texts}.")
