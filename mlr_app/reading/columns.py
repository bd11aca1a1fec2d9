"""What one column holds, judged from all of its cells."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlr_app.reading.dates import Dates, read_dates
from mlr_app.reading.grid import Positions, where
from mlr_app.reading.numbers import SAMPLE, Numbers, are_codes, read_numbers
from mlr_app.reading.options import Kind
from mlr_app.reading.receipt import name_some, quote
from mlr_app.reading.spelling import MISSING_WORDS

STRAY_SHARE = 0.1
FEW = 5


@dataclass
class Column:
    """A column's reading, before the rest of the file settles what is still in doubt."""

    name: str
    cells: Any
    reading: Numbers | Dates | None = None  # None for labels
    gap_words: set[str] = field(default_factory=set)
    strays: Positions = field(default_factory=lambda: np.empty(0, np.intp))
    remark: str = ""

    @property
    def kind(self) -> Kind:
        if self.reading is None:
            return Kind.LABEL
        return Kind.NUMBER if isinstance(self.reading, Numbers) else Kind.DATE

    def text(self, row: int) -> str:
        return str(self.cells[int(row)].as_py().strip())


def read_column(name: str, cells: Any, kind: Kind | None, markers: Collection[str]) -> Column:
    gaps = pa.array(["", *MISSING_WORDS, *markers])
    remark = ""
    if kind is Kind.NUMBER or (kind is None and _may_be_values(cells, gaps)):
        numbers = read_numbers(cells)
        column = _with_gaps(Column(name, cells, numbers), np.isnan(numbers.values), gaps)
        if kind:
            return column
        if are_codes(cells, numbers.values):
            remark = "has leading zeros, so it is read as labels. Set its type to use numbers."
            return Column(name, cells, remark=remark)
        if _strays_are_few(column, numbers.values):
            return column
        remark = _why_not_numbers(column, numbers)
    elif kind is not Kind.DATE:
        return Column(name, cells)
    sample = read_dates(_spread(cells))
    if kind or not sample.unread.all():
        dates = read_dates(cells)
        column = _with_gaps(Column(name, cells, dates), dates.unread, gaps)
        if kind or _strays_are_few(column, np.where(dates.unread, np.nan, np.arange(len(cells)))):
            return column
    return Column(name, cells, remark=remark)


def _spread(cells: Any) -> Any:
    """A sample of the cells that are not empty, from the whole length of the column."""
    filled = cells.filter(pc.not_equal(cells, ""))
    return filled.take(np.arange(0, len(filled), max(1, len(filled) // SAMPLE)))


def _may_be_values(cells: Any, gaps: Any) -> bool:
    """Rule out a column of words cheaply: nearly every number or date begins with a digit."""
    start = r"^\s*(?:\PL{0,3}|[A-Z]{1,3}[\p{Sc} ]+-?|Rs\.? ?|kr\.? ?|\pL{3,9}[-.,/ ]+)\pN"
    if pc.any(pc.match_substring_regex(cells[:20], start)).as_py():
        return True
    words = pc.unique(cells)
    words = words.filter(pc.invert(pc.is_in(_plain(words), gaps)))
    return not len(words) or bool(pc.any(pc.match_substring_regex(words, start)).as_py())


def _plain(cells: Any) -> Any:
    return pc.utf8_lower(pc.utf8_trim_whitespace(cells))


def _with_gaps(column: Column, unread: Any, gaps: Any) -> Column:
    """Sort the cells that were not read into words for "missing" and strays."""
    rows = np.flatnonzero(unread)
    if rows.size:
        words = _plain(column.cells.filter(unread))
        is_gap = pc.is_in(words, gaps)
        column.gap_words = set(pc.unique(words.filter(is_gap)).to_pylist()) - {""}
        column.strays = rows[where(pc.invert(is_gap))]
    return column


def _strays_are_few(column: Column, values: Any) -> bool:
    read = values[~np.isnan(values)] if column.strays.size or column.gap_words else values
    strays = len(column.strays)
    if not strays:
        return bool(read.size or not column.gap_words)
    if strays >= read.size:
        return False
    words = pc.unique(column.cells.take(column.strays))
    varied = len(np.unique(read[:10_000])) > 2 * FEW
    if varied:
        return strays <= STRAY_SHARE * (strays + read.size) or len(words) <= FEW
    # Among a few distinct numbers, a recurring "3+" is one more level of a scale.
    is_level = strays > len(words) and pc.any(pc.match_substring_regex(words, r"\d")).as_py()
    return not is_level and strays <= max(2, STRAY_SHARE * (strays + read.size))


def _why_not_numbers(column: Column, numbers: Numbers) -> str:
    read = np.count_nonzero(~np.isnan(numbers.values))
    if numbers.unit and numbers.other_units:
        units = [numbers.unit, *numbers.other_units]
        listed = name_some([quote(unit) for unit in units[:FEW]], len(units))
        return f"mixes the units {listed}, so it is read as labels. Use one unit to get numbers."
    if read and 2 * read >= len(column.strays):
        example = quote(column.text(column.strays[0]))
        return (
            f"mixes numbers with text such as {example}, so it is read as labels. "
            "Set its type to number to read the text as missing."
        )
    return ""
