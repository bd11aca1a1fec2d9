"""What one column holds, judged from its own cells."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlr_app.memo import lazy
from mlr_app.phrases import quote
from mlr_app.reading.dates import Dates, read_dates
from mlr_app.reading.grid import Positions, as_text, take, where, without
from mlr_app.reading.numbers import SAMPLE, Numbers, read_numbers, to_doubles
from mlr_app.reading.options import ColumnFormat, Kind, ReadOptions
from mlr_app.reading.receipt import Answer, Question, Receipt
from mlr_app.reading.spelling import Look, is_gap, look

FEW = 10
AS_LABELS = ColumnFormat(Kind.LABEL)
DIGIT_CODE = r"^(?:\d{4,}|\D*)$"
COMPACT_DATE = r"^ *(?:19|20)[0-9]{2}(?:0[1-9]|1[0-2])(?:0[1-9]|[12][0-9]|3[01]) *$"


@dataclass
class Column:
    name: str
    cells: Any
    lines: Positions
    receipt: Receipt
    markers: list[str]  # the user's, for a missing value
    fitted: ColumnFormat | None  # how a model that is to score these rows saw the column
    format: ColumnFormat = AS_LABELS
    reading: Numbers | Dates | None = None  # kept even if the user then made the column labels
    values: Any = None  # the reading, once the rest of the file has removed its doubts
    unread: Positions = field(default_factory=lambda: np.empty(0, np.intp))  # other than gaps

    @property
    def kind(self) -> Kind:
        return self.format.kind

    @lazy
    def extremes(self) -> tuple[float, float]:
        return float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))

    def text(self, row: int) -> str:
        return str(as_text(self.cells.slice(row, 1))[0].as_py() or "").strip()

    def note(self, text: str) -> None:
        self.receipt.note(text, self.name)

    def offer(self, text: str, label: str, options: ReadOptions) -> None:
        self.note(text)
        text = f"{quote(self.name)} {text}"
        self.receipt.offers += (Question(self.name, text, (Answer(label, options),)),)

    def ask(self, row: int, doubt: str, answers: dict[str, ReadOptions]) -> None:
        cell = f"{quote(self.text(row))} on line {self.lines[row]}"
        self.receipt.ask(f"In {quote(self.name)}, {cell} {doubt}.", answers, self.name)

    def ask_kind(self, row: int, doubt: str, kinds: dict[str, Kind]) -> None:
        """A model has decided that already, for rows to be scored."""
        options = self.receipt.given
        given = {label: dict(options.kinds) | {self.name: kind} for label, kind in kinds.items()}
        if not self.fitted:
            self.ask(row, doubt, {k: replace(options, kinds=(*given[k].items(),)) for k in given})

    def drop(self, rows: Positions) -> None:
        unread = np.setdiff1d(self.unread, rows)
        self.unread = unread - np.searchsorted(rows, unread)
        self.cells, self.lines = without(self.cells, rows), without(self.lines, rows)
        self.values = without(self.values, rows)
        vars(self).pop("extremes", None)


def read_column(column: Column, stored: Any) -> None:
    """Read the cells as the kind that is given, or else as the kind that most of them are.

    `stored` holds those cells of a workbook that are numbers already.
    """
    given, unit = (column.fitted.kind, column.fitted.unit) if column.fitted else (None, None)
    given = dict(column.receipt.given.kinds).get(column.name, given)
    cells = column.cells
    if pa.types.is_floating(cells.type) and given in (None, Kind.NUMBER):
        numbers = Numbers(to_doubles(cells), bare=np.arange(len(cells) if unit else 0))
        column.format, column.reading = ColumnFormat(Kind.NUMBER, unit or ""), numbers
        return
    kind = Kind.LABEL if pa.types.is_dictionary(cells.type) else None
    if not (pa.types.is_timestamp(cells.type) and given in (None, Kind.DATE)):
        cells = column.cells = as_text(cells)
    kind = given if given in (Kind.NUMBER, Kind.DATE) else kind or _likely_kind(cells)
    reading: Numbers | Dates
    if kind is Kind.DATE:
        if column.markers:
            text = pc.utf8_lower(pc.utf8_trim_whitespace(as_text(cells)))
            cells = pc.if_else(pc.is_in(text, pa.array(column.markers)), None, cells)
        reading = read_dates(cells, are_dates=given is Kind.DATE)
        is_read, unit = ~np.isnat(next(iter(reading.readings.values()))), None
    elif kind is Kind.NUMBER:
        reading = read_numbers(cells, unit, stored)
        is_read, unit = ~np.isnan(reading.values), reading.unit
    else:
        return
    read = int(np.count_nonzero(is_read))
    unread = column.unread
    if read < len(cells) - cells.null_count:
        words = cells.filter(~is_read)
        distinct = pc.unique(words).drop_null().to_pylist()
        lost = [w for w in distinct if not is_gap(w) and w.strip().lower() not in column.markers]
        unread = np.flatnonzero(~is_read)[where(pc.is_in(words, pa.array(lost, pa.string())))]
    if given is kind or _is_borne_out(column, reading, read, unread):
        column.reading, column.unread = reading, unread
        column.format = column.format if given is Kind.LABEL else ColumnFormat(kind, unit)


def _likely_kind(cells: Any) -> Kind:
    """Which reading is worth trying on every cell."""
    if pa.types.is_timestamp(cells.type):
        return Kind.DATE
    first = cells[:20].to_pylist()
    if all(cell and look(cell) is Look.NUMBER for cell in first):
        are_dates = all(re.match(COMPACT_DATE, cell) for cell in first)
        are_dates = are_dates and _all_match(cells, rf"{COMPACT_DATE}|^\D*$")
        return Kind.DATE if are_dates else Kind.NUMBER
    sample = take(cells, np.unique(np.linspace(0, len(cells) - 1, SAMPLE).astype(np.intp)))
    looks = Counter(map(look, sample.drop_null().to_pylist()))
    if looks.total() - looks[Look.GAP] - looks[Look.BLANK] < FEW:
        looks = Counter(map(look, pc.unique(cells).drop_null()[:SAMPLE].to_pylist()))
    numbers = looks[Look.NUMBER] + looks[Look.QUANTITY]
    if looks[Look.WORD] > 10 * (numbers + looks[Look.DATE]):
        return Kind.LABEL
    return Kind.DATE if looks[Look.DATE] > numbers else Kind.NUMBER


def _is_borne_out(column: Column, reading: Numbers | Dates, read: int, unread: Positions) -> bool:
    """Whether a column with so many values, and these other cells, is more than labels."""
    cells, filled = column.cells, read + len(unread)
    if isinstance(reading, Dates):
        return read > len(unread)
    # Postcodes and product numbers have leading zeros. Shorter ones are months and bearings.
    are_codes = all(re.match(DIGIT_CODE, cell.as_py() or "") for cell in cells[:20])
    is_padded = are_codes and pc.any(pc.starts_with(cells, "0")).as_py()
    if is_padded and read and _all_match(cells, DIGIT_CODE):
        column.note("has leading zeros, so it is read as labels. Set its type to use the numbers.")
        return False
    if not unread.size:
        return bool(read) or cells.null_count == len(cells)
    others = take(cells, unread)
    distinct, words = (len(pc.unique(some[:10_000])) for some in (cells, others))
    if distinct > max(3 * words + 2, FEW):
        return True  # many different numbers, beside a few words such as "trace"
    with_digits = read + len(where(pc.match_substring_regex(others, r"\d")))
    if 2 * with_digits <= filled or not read or (2 * reading.numerals <= filled > 3 * read):
        return False
    # Names such as 1Fam and 2Story recur, and seats such as 12A and 14C have no usual letter.
    are_names = reading.unit and (distinct**2 <= min(2 * filled, 2500) or 3 * read < filled)
    if are_names := are_names and read < 0.9 * filled:
        column.note(f"mixes numbers with text such as {quote(str(others[0]))}, so it is labels.")
    return not are_names


def _all_match(cells: Any, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, pattern)).as_py())
