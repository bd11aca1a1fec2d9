"""What one column holds, judged from all of its cells."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlr_app.phrases import quote, quoted
from mlr_app.reading.dates import Dates, read_dates
from mlr_app.reading.grid import Positions, where
from mlr_app.reading.numbers import BARE, SAMPLE, Numbers, are_codes, read_numbers
from mlr_app.reading.options import Kind
from mlr_app.reading.spelling import COMPACT_DATE, MISSING_WORDS, Look, look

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
    """Read the cells as the given kind, or else as the kind that nearly all of them are."""
    gaps = pa.array(["", *MISSING_WORDS, *markers])
    likely = kind or _likely_kind(cells, gaps)
    if likely is Kind.DATE:
        dates = read_dates(cells, are_dates=kind is Kind.DATE)
        column = _with_gaps(Column(name, cells, dates), dates.unread, gaps)
        if kind or _strays_are_few(column, dates.day_first, dates.unread):
            return column
    if likely is not Kind.NUMBER:
        return Column(name, cells)
    numbers = read_numbers(cells)
    unread = np.isnan(numbers.values)
    column = _with_gaps(Column(name, cells, numbers), unread, gaps)
    if kind:
        return column
    if are_codes(cells, numbers.values):
        remark = "has leading zeros, so it is read as labels. Set its type to use the numbers."
        return Column(name, cells, remark=remark)
    if _strays_are_few(column, numbers.values, unread):
        return column
    return Column(name, cells, remark=_why_not_numbers(column, numbers))


def _likely_kind(cells: Any, gaps: Any) -> Kind:
    """Which reading is worth trying on every cell. It is kept only if they bear it out."""
    if _all_match(cells[:20], BARE):
        are_dates = _all_match(cells[:20], COMPACT_DATE) and _all_match(
            cells, rf"{COMPACT_DATE}|^\D*$"
        )
        return Kind.DATE if are_dates else Kind.NUMBER
    sample = _sample(cells)
    if pc.sum(pc.is_in(plain(sample), gaps)).as_py() > len(sample) / 2:
        sample = _sample(cells.filter(pc.invert(pc.is_in(plain(cells), gaps))))
    looks = Counter(map(look, sample.to_pylist()))
    numbers = looks[Look.NUMBER] + looks[Look.QUANTITY]
    if looks[Look.WORD] > 3 * (numbers + looks[Look.DATE]):
        return Kind.LABEL
    return Kind.DATE if looks[Look.DATE] > numbers else Kind.NUMBER


def _all_match(cells: Any, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, pattern)).as_py())


def _sample(cells: Any) -> Any:
    if len(cells) <= SAMPLE:
        return cells
    rows = np.sort(np.random.default_rng(0).integers(len(cells), size=SAMPLE))
    return pa.array([cells[row] for row in rows.tolist()], pa.string())


def plain(cells: Any) -> Any:
    return pc.utf8_lower(pc.utf8_trim_whitespace(cells))


def _with_gaps(column: Column, unread: Any, gaps: Any) -> Column:
    """Sort the cells that were not read into words for "missing" and strays."""
    rows = np.flatnonzero(unread)
    if rows.size:
        words = plain(column.cells.filter(unread))
        is_gap = pc.is_in(words, gaps)
        column.gap_words = set(pc.unique(words.filter(is_gap)).to_pylist()) - {""}
        column.strays = rows[where(pc.invert(is_gap))]
    return column


def _strays_are_few(column: Column, values: Any, unread: Any) -> bool:
    strays, read = len(column.strays), len(unread) - int(np.count_nonzero(unread))
    if not strays:
        return bool(read or not column.gap_words)
    if strays >= read:
        return False
    words = pc.unique(column.cells.take(column.strays))
    varied = len(np.unique(values[~unread][:10_000])) > min(2 * FEW, 0.7 * read)
    if varied:
        return strays <= STRAY_SHARE * (strays + read) or len(words) <= FEW
    # Among a few distinct numbers, a recurring "3+" is one more level of a scale.
    is_level = strays > len(words) and pc.any(pc.match_substring_regex(words, r"\d")).as_py()
    return not is_level and strays <= max(2, STRAY_SHARE * (strays + read))


def _why_not_numbers(column: Column, numbers: Numbers) -> str:
    read = np.count_nonzero(~np.isnan(numbers.values))
    varied = len(pc.unique(column.cells[:SAMPLE])) > min(2 * FEW, len(column.cells) / 2)
    if numbers.unit and numbers.other_units and varied:
        listed = quoted([numbers.unit, *numbers.other_units], FEW)
        return f"mixes the units {listed}, so it is read as labels. Use one unit to get numbers."
    if read and not numbers.other_units[1:] and 2 * read >= len(column.strays):
        example = quote(column.text(column.strays[0]))
        return (
            f"mixes numbers with text such as {example}, so it is read as labels. "
            "Set its type to number to read the text as missing."
        )
    return ""
