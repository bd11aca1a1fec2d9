"""The account of how a file was read."""

from dataclasses import dataclass, field, replace
from itertools import starmap
from typing import Any, NamedTuple

import pandas as pd

from mlr_app.phrases import listing, quote
from mlr_app.reading.options import ReadOptions

BLANK = "blank"


class Skipped(NamedTuple):
    """A run of lines that are neither data rows nor the header, with the start of their text."""

    first_line: int
    last_line: int
    reason: str
    text: str


class Note(NamedTuple):
    column: str | None
    text: str


class Answer(NamedTuple):
    label: str
    options: ReadOptions


class Question(NamedTuple):
    """Readings that the file does not decide between. With no column, it is about the table."""

    column: str | None
    text: str
    answers: tuple[Answer, ...]
    chosen: str | None = None  # the label of the answer that the options give


@dataclass
class Receipt:
    """Each step of the reading writes here what it did, and what it has to tell or ask."""

    given: ReadOptions
    options: ReadOptions  # the same, with what was decided from the file
    sheets: tuple[str, ...] = ()
    description: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[Note, ...] = ()
    questions: tuple[Question, ...] = ()  # open ones, which stop a fit
    answered: tuple[Question, ...] = ()
    offers: tuple[Question, ...] = ()  # other readings that a user may prefer; they stop nothing
    row_faults: dict[int, str] = field(default_factory=dict)  # of ragged rows of data, by line
    utc_offsets: dict[str, pd.Series] = field(default_factory=dict)  # by column and line

    @property
    def rows_lost(self) -> int:
        return len(self.row_faults)

    def decide(self, description: str, **options: Any) -> None:
        self.description += (description,)
        self.options = replace(self.options, **options)

    def note(self, text: str, column: str | None = None) -> None:
        self.notes += (Note(column, f"{quote(column)} {text}" if column else text),)

    def ask(self, text: str, answers: dict[str, ReadOptions], column: str | None = None) -> None:
        """The question is answered already if an answer would leave the options as they are."""
        chosen = next((label for label in answers if answers[label] == self.given), None)
        question = Question(column, text, tuple(starmap(Answer, answers.items())), chosen)
        if chosen:
            self.answered += (question,)
            self.notes += (Note(column, f"{text} Your answer: {chosen}."),)
        else:
            self.questions += (question,)

    def skips(self, line: int, text: str, *, is_sure: bool) -> bool:
        """Whether to skip rows that seem not to be data. Unless that is sure, ask."""
        skip = self.given.moving([line], "keep_lines", "skip_lines")
        keep = self.given.moving([line], "skip_lines", "keep_lines")
        if not is_sure or keep == self.given:
            self.ask(text, {"Not data: leave out": skip, "Data: keep": keep})
        return keep != self.given

    def sum_up_skipped(self) -> None:
        self.skipped = tuple(sorted(self.skipped, key=lambda run: run.first_line))
        for reason in [*{run.reason: 0 for run in self.skipped if run.reason != BLANK}][9::-1]:
            runs = [run for run in self.skipped if run.reason == reason]
            ends = (dict.fromkeys([run.first_line, run.last_line]) for run in runs)
            lines = listing((" to ".join(f"line {n}" for n in each) for each in ends), 5, len(runs))
            texts = listing((f'"{run.text}"' for run in runs), 2, len(runs))
            self.notes = (Note(None, f"Skipped {lines} ({reason}): {texts}."), *self.notes)
