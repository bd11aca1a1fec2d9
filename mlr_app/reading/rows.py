"""Tell a row of data from a title, a header or a footnote, by comparing it with the others."""

import re
from collections import Counter
from itertools import pairwise

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.reading.separators import Record, usual_width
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
        # The later records are the likeliest to be data.
        valued = [r for r in regular[-3 * ROWS_JUDGED :] if not set(r.looks).isdisjoint(VALUES)]
        self.sample = (valued[len(valued) // 3 :] or regular)[-ROWS_JUDGED:]
        in_use = {position for record in self.sample for position in record.filled}
        self.first_column, self.is_single = min(in_use), len(in_use) == 1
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
        """Words stand where the rows have values, as in a header or a row of units."""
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
