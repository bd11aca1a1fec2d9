"""Where the table begins: titles, the header, a row of units, then data."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import pairwise

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.reading.names import fold
from mlr_app.reading.receipt import Note, count
from mlr_app.reading.separators import Record, is_comment, usual_width
from mlr_app.reading.spelling import VALUES, Look

YEARS = range(1800, 2101)
ROWS_JUDGED = 20
SHEET_COLUMNS = 16_384


class Rows:
    """What the data rows look like, and how other records compare with them."""

    def __init__(self, records: list[Record]) -> None:
        self.width = usual_width(records)
        regular = [record for record in records if len(record.cells) == self.width]
        # Empty columns do not count: spreadsheets may save thousands of them.
        if len(regular[-1].filled) > limits.COLUMNS or self.width > SHEET_COLUMNS:
            raise too_many_columns(self.width)
        valued = [record for record in regular[-3 * ROWS_JUDGED :] if self._has_value(record)]
        self.sample = (valued[len(valued) // 3 :] or regular)[-ROWS_JUDGED:]
        in_use = {position for record in self.sample for position in record.filled}
        self.first_column, self.is_single = min(in_use), len(in_use) == 1
        self.values: dict[int, Look] = {}
        for position, looks in enumerate(zip(*(r.looks for r in self.sample), strict=True)):
            seen = Counter(look for look in reversed(looks) if look not in (Look.BLANK, Look.GAP))
            if seen and (commonest := seen.most_common(1)[0][0]) in VALUES:
                self.values[position] = commonest

    @staticmethod
    def _has_value(record: Record) -> bool:
        return any(look in VALUES for look in record.looks)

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
        """A comment, a title, or a detail such as "Exported, 2024-05-01"."""
        first = record.filled[0]
        if record.looks[first] is not Look.WORD:
            return len(record.cells) == 1 < self.width
        return len(record.filled) <= 2 or record.cells[first].startswith("#")

    def is_data(self, record: Record) -> bool:
        fitting, foreign = self.tally(record)
        return fitting > 0 and fitting >= foreign and not self._stands_out(record)

    def _stands_out(self, record: Record) -> bool:
        return self.is_caption(record) and not any(
            map(self.is_caption, self.sample[:-3] or self.sample)
        )

    def is_footnote(self, record: Record, after_gap: bool) -> bool:
        fitting, foreign = self.tally(record)
        if fitting or Look.GAP in record.looks:
            return (
                after_gap
                and self._stands_out(record)
                and record.cells[record.filled[0]].endswith(":")
            )
        return bool(self.values) and (
            foreign > 0 or (len(record.filled) == 1 and Look.WORD in record.looks)
        )

    def is_wordy(self, record: Record) -> bool:
        fitting, foreign = self.tally(record)
        if not fitting and len(record.cells) == self.width - 1 and len(record.filled) > 1:
            return True
        spreads = self.is_single or record.filled[-1] > self.first_column
        return spreads and foreign > fitting

    def is_numbered_header(self, record: Record) -> bool:
        """Whether a record's numbers are names (years, or a steady series) unlike those below."""
        places = [p for p in record.filled if record.looks[p] is Look.NUMBER]
        below = [row for row in self.sample if row.line > record.line]
        if (
            not places
            or not below
            or places[-1] >= self.width
            or len(record.cells) < self.width - 1
        ):
            return False
        numbers = _whole_numbers(record, places)
        if len(numbers) < len(places):
            return False
        steps = {after - before for before, after in pairwise(numbers)}
        has_names = self.tally(record)[1] > 0
        lower = [number for row in below for number in _whole_numbers(row, places)]
        cells_below = len(below) * len(places)
        if all(number in YEARS for number in numbers):
            in_order = all(step > 0 for step in steps) or all(step < 0 for step in steps)
            unlike = sum(number in YEARS for number in lower) < cells_below / 2
            if len(numbers) == 1:
                return has_names or not any(_is_near(row, places[0], numbers[0]) for row in below)
            if not in_order:
                return unlike and len(numbers) > 3  # the same years under several headings
            return has_names or unlike or (steps == {1} and len(numbers) > 2)
        if len(steps) != 1 or steps == {0} or len(numbers) < 3:
            return False
        return has_names or ((numbers[0] == 0 or len(numbers) > 4) and len(lower) < cells_below / 2)


@dataclass(frozen=True)
class Layout:
    header: Record | None
    names: list[str]  # one for each column; blank where the file gives none
    rows: Rows
    first_line: int  # of the data
    notes: list[Note] = field(default_factory=list)


def _whole_numbers(record: Record, places: list[int]) -> list[int]:
    cells = (record.cells[place].strip() for place in places if place < len(record.cells))
    return [int(cell) for cell in cells if re.fullmatch(r"\d{1,9}", cell)]


def _is_near(record: Record, place: int, number: int) -> bool:
    digits = re.search(r"\d{1,9}", re.sub(r"[, ](?=\d{3})", "", record.cells[place]))
    return bool(digits and number / 4 < int(digits[0]) < number * 4)


def too_many_columns(columns: int) -> InputError:
    return InputError(
        f"The table has {columns:,} columns, and the limit is {limits.COLUMNS:,}. "
        "Keep only the columns that you need."
    )


def find_layout(
    records: list[Record], header_line: int | None, expected: Collection[str]
) -> Layout:
    rows = Rows(records)
    if header_line is None:
        header = _named_header(records, expected) or _guess_header(records, rows, bool(expected))
    else:
        header = records[0] if header_line else None
    if header is None:
        titles = 0
        while titles < len(records) - 1 and _is_title(records[titles], rows, bool(expected)):
            titles += 1
        return Layout(None, [""] * rows.width, rows, records[titles].line)

    first_line = header.last_line + 1
    below = [record for record in records if record.line >= first_line]
    if not below:
        raise InputError("The file has a header but no rows of data. Add rows below the header.")
    rows = Rows(below) if len(records) < ROWS_JUDGED else rows
    for record in below[:3]:
        is_rule = all(re.fullmatch(r"[-=:+ ]{3,}|", cell) for cell in record.cells)
        is_units = not expected and rows.is_wordy(record) and not rows.tally(record)[0]
        if not (is_rule or is_units) or Look.NUMBER in record.looks:
            break
        first_line = record.last_line + 1
    names, notes = _align(header, [r for r in below if r.line >= first_line] or below, rows.width)
    if header_line is None and not expected and not rows.is_wordy(header) and rows.values:
        notes.append(Note(None, f"The numbers on line {header.line} are read as column names."))
    return Layout(header, names, rows, first_line, notes)


def _is_title(record: Record, rows: Rows, scoring: bool) -> bool:
    if scoring and len(record.cells) == rows.width:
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


def _guess_header(records: list[Record], rows: Rows, scoring: bool) -> Record | None:
    if not rows.values:
        return None if scoring else max(records, key=lambda record: len(record.filled))
    # A blank line ends the captions, even if some of them would pass for a header or for data.
    start = 0
    for index, (before, record) in enumerate(pairwise(records[:ROWS_JUDGED]), start=1):
        if not rows.is_caption(before):
            break
        is_header = rows.is_wordy(record) or rows.is_numbered_header(record)
        if record.line > before.last_line + 1 and is_header:
            start = index
    candidates: list[Record] = []

    def merit(record: Record) -> tuple[int, bool, bool]:
        # The first column often has no name; group headings and units repeat or leave gaps.
        names = {record.cells[p].strip() for p in record.filled if p < rows.width}
        named_first = record.filled[0] <= rows.first_column and len(record.cells) >= rows.width
        is_prose = is_comment(record.cells[0]) or record.cells[-1].startswith(" ")
        numbers = rows.tally(record)[0] if record is not candidates[0] else 0
        return len(names) - named_first - numbers, record.filled[-1] < rows.width, not is_prose

    for record in records[start:]:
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
