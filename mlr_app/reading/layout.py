"""Where the table begins: titles, the header, a row of units, then data."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise

from mlr_app.errors import InputError
from mlr_app.phrases import count
from mlr_app.reading.names import fold
from mlr_app.reading.receipt import Note
from mlr_app.reading.rows import ROWS_JUDGED, Rows
from mlr_app.reading.separators import Record, is_comment
from mlr_app.reading.spelling import VALUES, Look


@dataclass(frozen=True)
class Layout:
    header: Record | None
    names: list[str]  # one for each column; blank where the file gives none
    rows: Rows
    first_line: int  # of the data
    notes: list[Note] = field(default_factory=list)


def find_layout(
    records: list[Record], header_line: int | None, expected: Collection[str]
) -> Layout:
    rows = Rows(records)
    if header_line is None:
        header = _named_header(records, expected) or _guess_header(records, rows, bool(expected))
    else:
        header = records[0] if header_line else None
    if header is None:
        starts = (
            r for r, below in pairwise(records) if not _is_title(r, below, rows, bool(expected))
        )
        return Layout(None, [""] * rows.width, rows, next(starts, records[-1]).line)

    first_line = header.last_line + 1
    below = [record for record in records if record.line >= first_line]
    if not below:
        raise InputError("The file has a header but no rows of data. Add rows below the header.")
    rows = Rows(below) if len(records) < ROWS_JUDGED else rows
    for record in below[:3]:
        is_rule = all(re.fullmatch(r"[-=:+ ]{3,}|", cell) for cell in record.cells)
        has_words = rows.is_wordy(record) or {cell.strip() for cell in record.cells} <= {"", "-"}
        is_units = not expected and has_words and not rows.tally(record)[0]
        if not (is_rule or is_units) or Look.NUMBER in record.looks:
            break
        first_line = record.last_line + 1
    names, notes = _align(header, [r for r in below if r.line >= first_line] or below, rows.width)
    if header_line is None and not expected and not rows.is_wordy(header) and rows.values:
        notes.append(Note(None, f"The numbers on line {header.line} are read as column names."))
    return Layout(header, names, rows, first_line, notes)


def _is_title(record: Record, below: Record, rows: Rows, scoring: bool) -> bool:
    """Whether a line at the top of a table with no header is something other than its first row."""
    joins_rows = rows.tally(record)[0] and below.line == record.last_line + 1
    if len(record.cells) == rows.width and (scoring or joins_rows):
        return False
    is_prose = rows.is_caption(record) or not rows.tally(record)[0]
    return is_prose and not rows.is_data(record) and Look.GAP not in record.looks


def _named_header(records: list[Record], expected: Collection[str]) -> Record | None:
    names = {fold(name) for name in expected}

    def held(record: Record) -> int:
        found = names.intersection(map(fold, record.cells))
        # A column may be called "2", and a row of data may hold a 2.
        return len(found) if found == names or not all(map(str.isdigit, found)) else 0

    best = max(records, key=held) if names else None
    return best if best and held(best) else None


def _is_prose(record: Record) -> bool:
    return is_comment(record.cells[0]) or record.cells[-1].startswith(" ")


def _end_of_details(records: list[Record], rows: Rows) -> int:
    """Pass over titles and details, even if some would pass for a header or for data."""
    start = 0
    wide: list[Record] = []
    for index, (before, record) in enumerate(pairwise(records[:ROWS_JUDGED]), start=1):
        wide += [] if rows.is_caption(before) else [before]
        is_apart = record.line > before.last_line + 1
        if not wide:
            starts = is_apart and (rows.is_wordy(record) or rows.is_numbered_header(record))
        else:  # a line or two with values, such as a station's position, above a longer table
            starts = (
                (is_apart or _is_prose(before) > _is_prose(record))
                and len(wide) <= 2 < sum(map(rows.is_data, records[index : index + 10]))
                and not set(wide[-1].looks).isdisjoint(VALUES)
                and rows.tally(record) == (0, len(rows.values))
                and record.cells != wide[0].cells
            )
        start = index if starts else start
    return start


def _guess_header(records: list[Record], rows: Rows, scoring: bool) -> Record | None:
    if not rows.values:
        return None if scoring else max(records, key=lambda record: len(record.filled))
    candidates: list[Record] = []

    def merit(record: Record) -> tuple[int, bool, bool]:
        # The first column often has no name; group headings and units repeat or leave gaps.
        names = {record.cells[p].strip() for p in record.filled if p < rows.width}
        named_first = record.filled[0] <= rows.first_column and len(record.cells) >= rows.width
        numbers = rows.tally(record)[0] if record is not candidates[0] else 0
        return (
            len(names) - named_first - numbers,
            record.filled[-1] < rows.width,
            not _is_prose(record),
        )

    for record in records[_end_of_details(records, rows) :]:
        if rows.is_data(record) or rows.is_numbered_header(record):
            # Words above a row of years are a title or group headings, unless they name it all.
            needed = sum(position > rows.first_column for position in record.filled)
            covered = any(merit(other)[0] >= needed for other in candidates)
            if not covered and not scoring and rows.is_numbered_header(record):
                return record
            break
        words = len(record.cells) - (record.cells[0] == "#" and len(record.cells) > rows.width)
        if rows.is_wordy(record) and (words == rows.width or not is_comment(record.cells[0])):
            candidates.append(record)

    best = max(candidates, key=merit, default=None)
    return best if best and 2 * len(best.filled) >= len(rows.values) else None


def _align(header: Record, below: list[Record], width: int) -> tuple[list[str], list[Note]]:
    """Give each column its name, or refuse if the names cannot be matched to the fields."""
    names = header.cells[: max(width, header.filled[-1] + 1)]
    names[0] = re.sub(r"^# +(?=\S)", "", names[0])
    if names[0] == "#" and len(names) == width + 1:
        del names[0]
    regular = [record for record in below if len(record.cells) == width]
    overhang = sum(record.filled[-1] >= len(names) for record in regular) > len(regular) / 2
    if not overhang and len(names) <= max(width, *(len(record.cells) for record in below)):
        return names + [""] * (width - len(names)), []
    firsts = [record.cells[0].strip() for record in regular]
    are_names = all(r.looks[0] is not Look.NUMBER or r.cells[0].strip().isdigit() for r in regular)
    reach = max((record.filled[-1] + 1 for record in regular), default=0)
    if overhang and reach == len(names) + 1 and are_names and len(set(firsts)) == len(firsts):
        note = "The header is one name short, so the first column is read as the rows' names."
        return ["", *names] + [""] * (width - reach), [Note(None, note)]
    raise InputError(
        f"The header on line {header.line} has {count(len(names), 'name')}, but the rows have "
        f"{count(width, 'field')}. Give each column one name, and put quotation marks around "
        "any name or number that contains the separator, or set the header line."
    )
