"""Settle each column with the evidence of the whole file, and ask about what stays in doubt."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlr_app.phrases import count, name_lines, quote, quoted
from mlr_app.reading.codes import Code, find_codes, spans
from mlr_app.reading.columns import Column, plain
from mlr_app.reading.dates import Dates
from mlr_app.reading.grid import Positions
from mlr_app.reading.labels import Groups, read_labels
from mlr_app.reading.names import markers_by_column
from mlr_app.reading.numbers import Numbers, read_numbers
from mlr_app.reading.options import ReadOptions
from mlr_app.reading.receipt import Answer, Note, Question
from mlr_app.reading.spelling import POINT_CURRENCIES, SPREADSHEET_ERRORS


@dataclass
class Meaning:
    """Turns columns into values, and collects what the user should be told or asked."""

    columns: list[Column]
    lines: Positions
    options: ReadOptions
    separator: str
    notes: list[Note] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    similar_labels: dict[str, Groups] = field(default_factory=dict)

    def __post_init__(self) -> None:
        numbers = [c.reading for c in self.columns if isinstance(c.reading, Numbers)]
        dates = [c.reading for c in self.columns if isinstance(c.reading, Dates)]
        # Where no cell is proof, a sum such as $1,200 or a run of months will do.
        marks = {mark for n in numbers for mark in n.marks} or {
            "." for n in numbers if n.unit in POINT_CURRENCIES and set(n.doubtful) == {","}
        }
        self.orders = {o for d in dates for o in d.orders} or {
            o for d in dates for o in d.monthly_orders
        }
        self.marks = marks | {"."} if self.separator == "," else marks
        likely = marks or {mark for n in numbers if self.separator == ";" for mark in n.doubtful}
        self.decimal = self.options.decimal or ("," if likely == {","} else ".")
        self.day_first = self.orders != {False}
        if self.options.day_first is not None:
            self.day_first = self.options.day_first
        names = [column.name for column in self.columns]
        self.missing = markers_by_column(names, self.options.missing)
        self.real = markers_by_column(names, self.options.not_missing)

    def values(self, merged: set[str], labels_keep_words: bool) -> dict[str, Any]:
        gaps = set(SPREADSHEET_ERRORS)
        if not labels_keep_words:
            numeric = [column for column in self.columns if isinstance(column.reading, Numbers)]
            gaps.update(*(c.gap_words.difference(self.missing[c.name]) for c in numeric))
        values: dict[str, Any] = {}
        for column in self.columns:
            if isinstance(column.reading, Numbers):
                values[column.name] = self._numbers(column, column.reading)
            elif isinstance(column.reading, Dates):
                values[column.name] = self._dates(column, column.reading)
            else:
                values[column.name] = self._labels(column, gaps, column.name in merged)
            if column.remark:
                self._note(column, column.remark)
            self._note_unread(column, column.strays, f"is not a {column.kind}")
        self._ask_about_codes()
        return values

    def _note(self, column: Column, text: str) -> None:
        self.notes.append(Note(column.name, f"{quote(column.name)} {text}"))

    def _note_unread(self, column: Column, rows: Positions, why: str) -> None:
        if rows.size:
            words = list(dict.fromkeys(quote(column.text(row)) for row in rows[:3]))
            self._note(
                column,
                f"has text that {why} ({', '.join(words)}), read as missing: "
                f"{name_lines(self.lines[rows])}.",
            )

    def _ask(self, column: Column, row: int, doubt: str, answers: dict[str, ReadOptions]) -> None:
        example = f"{quote(column.text(row))} on line {self.lines[row]}"
        self.questions.append(
            Question(
                column.name,
                f"In {quote(column.name)}, {example} {doubt}.",
                tuple(Answer(label, options) for label, options in answers.items()),
            )
        )

    def _as_numbers(self, markers: list[str]) -> list[float]:
        return [_as_number(marker, self.decimal) for marker in markers]

    def _numbers(self, column: Column, numbers: Numbers) -> Any:
        marks = numbers.marks
        if self.separator == "," and "." in numbers.doubtful:
            marks = marks and marks | {"."}  # here a lone 1,5 may be a slip among true points
        is_settled = len(marks or self.marks) == 1 or self.options.decimal
        if numbers.doubtful and not is_settled:
            self._ask_about_decimal(column, numbers)
        numbers.settle(next(iter(marks)) if len(marks) == 1 else self.decimal)
        if len(numbers.marks) > 1:
            self._note(column, "mixes decimal points and decimal commas. Both are read.")
        if numbers.unit:
            self._note(column, f"is read as numbers without the {quote(numbers.unit)}.")
        missing = self._as_numbers(self.missing[column.name])
        if missing and (marked := np.isin(numbers.values, missing)).any():
            numbers.values[marked] = np.nan
            self._note(column, f"has {count(marked.sum(), 'cell')} with a missing-value marker.")
        return numbers.values

    def _ask_about_decimal(self, column: Column, numbers: Numbers) -> None:
        mark, rows = next(iter(numbers.doubtful.items()))
        value = numbers.values[rows[0]]
        readings = {mark: f"{value:g}", "," if mark == "." else ".": f"{value * 1000:.0f}"}
        self._ask(
            column,
            rows[0],
            f"could be {' or '.join(readings.values())}, depending on the decimal mark",
            {f"It is {text}": replace(self.options, decimal=m) for m, text in readings.items()},
        )

    def _dates(self, column: Column, dates: Dates) -> Any:
        orders, doubtful = dates.orders, dates.doubtful
        day_first = self.day_first
        if len(orders) == 1:
            (day_first,) = orders
        elif doubtful.size and self.options.day_first is None and len(self.orders) != 1:
            row = doubtful[0]
            readings = {True: dates.day_first[row], False: dates.month_first[row]}
            spelled = {order: _spell(moment) for order, moment in readings.items()}
            self._ask(
                column,
                row,
                f"could be {spelled[True]} (day first) or {spelled[False]} (month first)",
                {
                    f"It is {text}": replace(self.options, day_first=order)
                    for order, text in spelled.items()
                },
            )
        values = dates.day_first if day_first else dates.month_first
        misordered = np.flatnonzero(np.isnat(values) & ~dates.unread)
        self._note_unread(column, misordered, "has the day and month the other way round")
        if markers := self.missing[column.name]:
            marked = pc.is_in(plain(column.cells), pa.array(markers)).to_numpy()
            values = np.where(marked, np.datetime64("NaT", "s"), values)
        return values

    def _labels(self, column: Column, gaps: set[str], merge: bool) -> pd.Categorical:
        values, similar = read_labels(column.cells, [*gaps, *self.missing[column.name]], merge)
        if similar:
            self.similar_labels[column.name] = similar
            spellings = quoted(similar[0], 3)
            self._note(
                column,
                f"has labels that differ only in case or spacing, such as {spellings}. "
                "Merge them if they mean the same.",
            )
        return values

    def _ask_about_codes(self) -> None:
        numeric = {c.name: c.reading.values for c in self.columns if isinstance(c.reading, Numbers)}
        found = [
            (column, code)
            for column in self.columns
            if column.name in numeric
            for code in find_codes(numeric[column.name])
            if code.value not in self._as_numbers(self.real[column.name])
        ]
        # A code that one column gives away is suspect in others too, on less evidence.
        known = {code.value for _, code in found if code.is_far and len(code.rows) > 1}
        known.update(*map(self._as_numbers, self.missing.values()))
        for value in sorted({code.value for _, code in found}):
            marker = f"{value:.12g}"
            suspects = [(column, code) for column, code in found if code.value == value]
            evident = [column.name for column, code in suspects if code.is_far or value < -9]
            is_ordinary = any(spans(numeric[name], value) for name in numeric.keys() - evident)
            for column, code in suspects:
                if value in known:
                    # The answer must not blank an age of 99 because a rating has the code 99.
                    scope = evident if column.name in evident else [column.name]
                    markers = [f"{name}={marker}" for name in scope] if is_ordinary else [marker]
                    self._ask_about_code(column, code, marker, markers)
                elif code.is_far:
                    place = name_lines(self.lines[code.rows])
                    self._note(
                        column, f"has {marker} on {place}. If it means missing, set it as a marker."
                    )

    def _ask_about_code(self, column: Column, code: Code, text: str, markers: list[str]) -> None:
        missing = replace(self.options, missing=(*self.options.missing, *markers))
        kept = replace(self.options, not_missing=(*self.options.not_missing, *markers))
        self._ask(
            column,
            code.rows[0],
            f"could be a real value or a code for a missing one: {text} lies far from "
            f"the column's other values, in {count(len(code.rows), 'row')}",
            {f"{text} means missing": missing, f"{text} is a real value": kept},
        )


@lru_cache
def _as_number(marker: str, decimal: str) -> float:
    numbers = read_numbers(pa.chunked_array([[marker]]))
    numbers.settle(decimal)
    return float(numbers.values[0])


def _spell(moment: np.datetime64) -> str:
    day = pd.Timestamp(moment)
    return f"{day.day} {day.month_name()} {day.year}"
