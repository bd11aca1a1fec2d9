"""Where the table begins: titles, the header, a row of units, then data."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.phrases import count, quote
from mlr_app.reading.dialect import GAPS, usual_width
from mlr_app.reading.grid import Record
from mlr_app.reading.names import fold
from mlr_app.reading.receipt import Receipt
from mlr_app.reading.spelling import VALUES, Look

YEARS = range(1800, 2101)
ROWS_JUDGED = 20


class TypicalRows:
    """What the rows of data look like, and how any record compares with them."""

    def __init__(self, records: list[Record]) -> None:
        self.width = usual_width(records)
        regular = [record for record in records if len(record.cells) == self.width]
        # Empty columns do not count: spreadsheets may save thousands of them.
        check_width(self.width if self.width > limits.SHEET_COLUMNS else len(regular[-1].filled))
        # The later records are the likeliest to be data.
        valued = [record for record in regular[-3 * ROWS_JUDGED :] if record.has_values]
        self.sample = (valued[len(valued) // 3 :] or regular)[-ROWS_JUDGED:]
        in_use = {position for record in self.sample for position in record.filled}
        self.first_column, self.has_one_column = min(in_use), len(in_use) == 1
        self.values: dict[int, Look] = {}  # the columns of numbers or dates, by position
        for position, looks in enumerate(zip(*(r.looks for r in self.sample), strict=True)):
            seen = Counter(look for look in reversed(looks) if look not in (Look.BLANK, Look.GAP))
            if seen and (commonest := seen.most_common(1)[0][0]) in VALUES:
                self.values[position] = commonest

    def tally(self, record: Record) -> tuple[int, int]:
        """In the columns of values: how many cells hold such a value, and how many do not."""
        fitting = foreign = 0
        for position in record.filled:
            usual, look = self.values.get(position), record.looks[position]
            if usual and (look is usual or (usual, look) == (Look.QUANTITY, Look.NUMBER)):
                fitting += 1
            elif usual and look is not Look.GAP:
                foreign += 1
        return fitting, foreign

    def is_caption(self, record: Record) -> bool:
        """A title, or a detail such as "Exported, 2024-05-01", where the rows are fuller."""
        is_short = len(record.filled) <= 2 and record.looks[record.filled[0]] is Look.WORD
        fuller = sum(len(row.filled) > len(record.filled) for row in self.sample)
        return (is_short or len(record.cells) == 1) and 2 * fuller > len(self.sample)

    def is_data(self, record: Record) -> bool:
        fitting, foreign = self.tally(record)
        return 0 < fitting >= foreign and not self.is_caption(record) and not record.is_comment

    def is_heading(self, record: Record) -> bool:
        """Whether names stand where the rows have values, as in a header or a row of units."""
        fitting, foreign = self.tally(record)
        if not fitting and 1 < len(record.filled) <= len(record.cells) == self.width - 1:
            return True  # R writes no name for the first column
        spreads = self.has_one_column or record.filled[-1] > self.first_column
        return (spreads and foreign > fitting) or bool(self.names_a_series(record))

    def names_a_series(self, record: Record) -> bool | None:
        """Whether its numbers are names, as in "land, 2019, 2020". None if they may be."""
        places = [p for p in record.filled if record.looks[p] is Look.NUMBER]
        series = [int(record.cells[p]) for p in places if record.cells[p].strip().isdecimal()]
        steps = {after - before for before, after in pairwise(series)}
        if not 0 < len(series) == len(places) or len(record.cells) < self.width - 1 or 0 in steps:
            return False
        are_years, are_steady = all(x in YEARS for x in series), len(steps) == 1
        counts = steps == {1} and series[0] in (0, 1)
        if not (are_years or are_steady or min(steps, default=0) > 0):
            return False
        has_words = self.tally(record)[1] and (are_years or are_steady)
        if has_words or (are_years and steps == {1} and len(series) > 2):
            return True
        below = [row.cells for row in self.sample if row.line > record.line]
        columns = ([row[p] for row in below if p < len(row)] for p in places)
        unlike = 2 * sum(map(_lies_apart, series, columns)) > len(series)
        if are_years and len(series) > 1:
            return unlike
        is_suspect = unlike and (are_years or counts or len(series) > 2)
        return None if is_suspect or (counts and len(series) > 3) else False


class Layout(NamedTuple):
    header: Record | None
    names: list[str]  # one for each column; blank where the file gives none
    rows: TypicalRows
    first_line: int  # of the data


def check_width(columns: int) -> None:
    if columns > limits.COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns, and the limit is {limits.COLUMNS:,}. "
            "Keep only the columns that you need."
        )


def find_layout(records: list[Record], expected: Collection[str], receipt: Receipt) -> Layout:
    rows, given = TypicalRows(records), receipt.given.header_line
    header = _named_header(records, expected) if expected else _best_heading(records, rows)
    if expected and not header and rows.values:  # the model's names are not there, or are misspelt
        header = next((r for r in records[:1] if rows.tally(r)[1] == len(rows.values)), None)
    first = next((r for r in records if not _is_title(r, rows, bool(expected))), records[-1])
    if not header and not expected and rows.names_a_series(first) is None:
        header, shown = first, quote(first.text)
        lines = {"It is the header": first.line, "It is a row of data": 0}
        answers = {label: replace(receipt.given, header_line=n) for label, n in lines.items()}
        receipt.ask(f"Line {first.line} ({shown}) could be a header or a row of data.", answers)
    header = header if given is None else records[0] if given else None
    said = f"The header is on line {header.line}." if header else "There is no header."
    receipt.decide(said, header_line=header.line if header else 0)
    if header is None:
        return Layout(None, [""] * rows.width, rows, first.line)

    below = [record for record in records if record.line > header.last_line]
    if not below:
        raise InputError("The file has a header but no rows of data. Add rows below the header.")
    rows = TypicalRows(below) if len(records) < 2 * ROWS_JUDGED else rows
    first_line = header.last_line + 1
    for record in below[:3]:
        is_rule = all(re.fullmatch(r"[-=:+ ]{3,}|", cell) for cell in record.cells)
        has_units = rows.is_heading(record) or {cell.strip() for cell in record.cells} <= {"", "-"}
        if not (is_rule or (has_units and not expected)) or Look.NUMBER in record.looks:
            break
        first_line = record.last_line + 1
    if given is None and not expected and rows.tally(header)[0] > rows.tally(header)[1]:
        receipt.note(f"The numbers on line {header.line} are read as column names.")
    below = [record for record in below if record.line >= first_line] or below
    return Layout(header, _align(header, below, rows.width, receipt), rows, first_line)


def _lies_apart(number: int, cells: list[str]) -> bool:
    """Whether a whole number is unlike some cells, read roughly: the decimal mark is not known."""
    found = (re.search(r"-?\d+(?:[.,]\d+)?", cell) for cell in cells)
    if not (below := [float(each[0].replace(",", ".")) for each in found if each]):
        return False
    gap = max(min(below) - number, number - max(below))
    return all(x % 1 for x in below) or gap > max(max(below) - min(below), number, 4) / 2


def _is_title(record: Record, rows: TypicalRows, scoring: bool) -> bool:
    """Whether a line at the top of a table with no header is something other than its first row."""
    if len(record.cells) == rows.width and (scoring or Look.GAP in record.looks):
        return False
    holds_last_value = record.filled[-1] == max(rows.values, default=0) and rows.tally(record)[0]
    return not (rows.is_data(record) or holds_last_value)


def _named_header(records: list[Record], expected: Collection[str]) -> Record | None:
    names = {fold(name) for name in expected}

    def held(record: Record) -> int:
        found = names.intersection(map(fold, record.cells))
        # A column may be called "2", and a row of data may hold a 2.
        return len(found) if found == names or not all(map(str.isdigit, found)) else 0

    best = max(records, key=held)
    return best if held(best) else None


def _best_heading(records: list[Record], rows: TypicalRows) -> Record | None:
    """Of the headings above the data, the one that names the most columns."""
    if not rows.values:
        return max(records, key=lambda record: len(record.filled))
    headings: list[Record] = []
    details = 0  # lines with values, such as a station's position, that may come before the table
    for before, record in pairwise([records[0], *records]):
        if rows.is_heading(record):
            is_apart = record.line > before.last_line + 1 or _is_prose(before) > _is_prose(record)
            if details and not is_apart and (headings or details > 2 or rows.tally(record)[0]):
                break
            if details or (is_apart and (len(before.filled) <= 2 or Look.NUMBER in before.looks)):
                headings, details = [], 0
            if not record.is_comment or 0 <= len(record.cells) - rows.width <= 1:
                headings.append(record)
        elif rows.is_data(record):
            details += 1
            if details > 2:
                break

    def merit(record: Record) -> tuple[int, bool, bool]:
        # The first column often has no name; group headings and units repeat or leave gaps.
        named = [p for p in record.filled if rows.first_column < p < rows.width]
        names = {p if record.looks[p] is Look.NUMBER else record.cells[p] for p in named}
        lacks_first = len(record.cells) == rows.width - 1
        return len(names) + lacks_first, record.filled[-1] < rows.width, not _is_prose(record)

    best = max(headings, key=merit, default=None)
    return best if best and 2 * len(best.filled) >= len(rows.values) else None


def _is_prose(record: Record) -> bool:
    return record.is_comment or record.cells[-1].startswith(" ")


def _align(header: Record, below: list[Record], width: int, receipt: Receipt) -> list[str]:
    """Give each column its name, or refuse if the names cannot be matched to the fields."""
    names = header.cells[: max(width, header.filled[-1] + 1)]
    if names[0] == "#" and len(names) == width + 1:
        del names[0]
    regular = [record for record in below if len(record.cells) == width]
    overhang = sum(record.filled[-1] >= len(names) for record in regular) > len(regular) / 2
    if receipt.options.separator in GAPS and len(names) > width:
        raise InputError(
            "Most rows have fewer values than the header has names, and spaces do not show which "
            "are missing. Write NA in the gaps, or separate the columns with commas."
        )
    if not overhang and len(names) <= max(width, *(len(record.cells) for record in below)):
        return names + [""] * (width - len(names))
    firsts = [record.cells[0].strip() for record in regular]
    are_names = all(r.looks[0] is not Look.NUMBER or r.cells[0].strip().isdigit() for r in regular)
    reach = max((record.filled[-1] + 1 for record in regular), default=0)
    if overhang and reach == len(names) + 1 and are_names and len(set(firsts)) == len(firsts):
        receipt.note("The header is one name short, so the first column is the rows' names.")
        return ["", *names] + [""] * (width - reach)
    raise InputError(
        f"The header on line {header.line} has {count(len(names), 'name')}, but the rows have "
        f"{count(width, 'field')}. Give each column one name, and put quotation marks around "
        "any name or number that contains the separator, or set the header line."
    )
