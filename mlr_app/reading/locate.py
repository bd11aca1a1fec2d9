"""Which lines and columns of a text or a sheet are the table."""

from collections.abc import Callable
from dataclasses import replace
from itertools import groupby
from statistics import median_high
from typing import Any

import numpy as np
import pyarrow.compute as pc

from mlr_app.errors import InputError
from mlr_app.phrases import count, quote, quoted, shorten
from mlr_app.reading.grid import Grid, Positions, Record, is_blank, take, where
from mlr_app.reading.header import Layout, check_width, find_layout
from mlr_app.reading.names import fold, unique_names
from mlr_app.reading.receipt import BLANK, Receipt, Skipped
from mlr_app.reading.source import ReadRequest
from mlr_app.reading.spelling import VALUES, Look
from mlr_app.reading.text import DelimitedText
from mlr_app.reading.workbook import Sheet

FOOTNOTE_ROWS, GAPS_EXAMINED = 50, 20


def locate(page: DelimitedText | Sheet, request: ReadRequest, receipt: Receipt) -> Grid:
    given, expected = request.options.header_line, list(request.expected)
    records = page.head(given or 1)
    if given and not (records and records[0].line == given):
        raise InputError(f"There is no header on line {given}. Choose the line with the names.")
    if not records:
        raise InputError(f"The {page.title} is empty. Choose one with rows of data.")
    layout = find_layout(records, expected, receipt)
    _skip_lines_above(page, layout, receipt)

    needed = request.needed([name.strip() for name in layout.names], page.size)
    grid, ragged, last_line = page.split(layout.first_line, layout.rows.width, needed)
    empty = _empty_lines(grid, ragged, layout.first_line, last_line)
    grid, ragged = _take_ragged(grid, ragged, layout)
    if expected and len(layout.names) == 1:  # here an empty line between rows is a gap
        lines = (n for first, last in empty if last < last_line for n in range(first, last + 1))
        grid = grid.with_records([Record(n, n, []) for n in lines])
        empty = [run for run in empty if run[1] == last_line]
    skipped = [Skipped(*run, BLANK, "") for run in empty]
    for record in ragged:
        reason = f"{count(len(record.cells), 'field')} instead of {len(layout.names)}"
        reason = "a value in no column" if len(record.cells) == len(layout.names) else reason
        if not expected and (record.is_comment or not record.has_values):
            reason = "a note"
        else:
            receipt.row_faults[record.line] = f"The row has {reason}."
        if not expected:
            skipped += [Skipped(record.line, record.last_line, reason, record.text)]
    receipt.skipped += tuple(skipped)

    named = [p for p in grid.positions if layout.names[p]]
    again = _rows_where(grid, named, lambda cells, p: pc.equal(cells, layout.names[p]))
    grid = grid.skipping(again, "the header again", receipt)
    grid = grid.with_records(ragged) if expected else _rows_of_data(grid, layout, receipt)
    if not len(grid):
        raise InputError("The file has no rows of data. Add rows below the header.")
    return _name_columns(grid, layout, expected, receipt)


def _skip_lines_above(page: DelimitedText | Sheet, layout: Layout, receipt: Receipt) -> None:
    header = range(layout.header.line, layout.header.last_line + 1) if layout.header else range(0)
    texts = {n: shorten(page.line(n).strip(',;|\t" '), 100) for n in range(1, layout.first_line)}

    def reason(line: int) -> str | None:
        if line in header or not texts[line]:
            return None if line in header else BLANK
        return "units or a second header" if header and line > header[0] else "above the table"

    for why, run in groupby(texts, reason):
        if why and (lines := list(run)):
            text = " / ".join(filter(None, (texts[line] for line in lines[:5])))
            receipt.skipped += (Skipped(lines[0], lines[-1], why, text),)


def _empty_lines(grid: Grid, ragged: list[Record], first: int, last: int) -> list[tuple[int, int]]:
    if len(grid) + len(ragged) > last - first:
        return []
    starts = np.sort(np.r_[grid.lines, [r.line for r in ragged], last + 1], kind="stable")
    ends = np.sort(np.r_[first - 1, grid.last_lines, [r.last_line for r in ragged]], kind="stable")
    return [(int(ends[at]) + 1, int(starts[at]) - 1) for at in np.flatnonzero(starts > ends + 1)]


def _take_ragged(grid: Grid, ragged: list[Record], layout: Layout) -> tuple[Grid, list[Record]]:
    """Take in those rows of unusual width whose cells are sure to be in the right columns."""
    usual, sample = layout.rows.width, layout.rows.sample
    named = [position for position, name in enumerate(layout.names) if name.strip()]
    reach = 1 + max([*named, median_high(record.filled[-1] for record in sample)])
    if layout.header and len(layout.header.cells) == reach == usual - 1 and reach in grid.positions:
        # Only the rows end in a separator, so a value after it has been pushed there.
        spilled = where(pc.invert(is_blank(grid.cells[str(reach)])))
        if len(spilled) > 10_000:
            raise InputError("The last column has no name. Add one to the header.")
        grid, ragged = grid.without(spilled), [*ragged, *(grid.record(r, usual) for r in spilled)]
    last_value = max(layout.rows.values, default=reach)
    is_full = 2 * sum(record.filled[-1] == reach - 1 for record in sample) > len(sample)

    def fits(record: Record) -> bool:
        if not record.filled or (end := record.filled[-1]) >= reach:
            return not record.filled
        if len(record.cells) >= usual:  # only separators are extra, and no blank was pushed out
            return is_full or len(record.cells) <= len(layout.names)
        # A short row may lack a trailing separator, or the labels that follow its last value.
        return end == reach - 1 or (end == last_value and record.looks[end] in VALUES)

    return grid.with_records(list(filter(fits, ragged))), [r for r in ragged if not fits(r)]


def _rows_where(grid: Grid, positions: list[int], test: Callable[[Any, int], Any]) -> Positions:
    """The rows that pass the test in each of some columns. Only the first sees every row."""
    rows = where(test(grid.cells[str(positions[0])], positions[0])) if positions else np.arange(0)
    for position in positions[1:] if rows.size else ():
        rows = rows[where(test(take(grid.cells[str(position)], rows), position))]
    return rows


def _rows_of_data(grid: Grid, layout: Layout, receipt: Receipt) -> Grid:
    blank = _rows_where(grid, grid.positions, lambda cells, _: is_blank(cells))
    grid = grid.skipping(blank, BLANK, receipt)
    below = range(_second_table(grid, layout, receipt), len(grid))
    grid = grid.skipping(below, "another table, below the first", receipt)
    rows, end, last_gap = layout.rows, len(grid), grid.after_gaps().max(initial=0)
    while rows.values and end > max(len(grid) - FOOTNOTE_ROWS, 1):
        record = grid.record(end - 1, len(layout.names))
        fitting, foreign = rows.tally(record)
        if fitting or Look.GAP in record.looks:  # only a detail such as "Exported:, 2024" will do
            is_note = 0 < last_gap < end and record.cells[record.filled[0]].endswith(":")
        else:
            is_note = foreign > 0 or (len(record.filled) == 1 and Look.WORD in record.looks)
        if not is_note or (fitting and not rows.is_caption(record)):
            break
        end -= 1
    return grid.skipping(range(end, len(grid)), "a note below the table", receipt)


def _second_table(grid: Grid, layout: Layout, receipt: Receipt) -> int:
    """The row at which a new header comes after a blank line, or else the number of rows."""
    values = layout.rows.values
    for start in (row for row in grid.after_gaps()[:GAPS_EXAMINED] if row + 3 <= len(grid)):
        first, second, third = (grid.record(start + n, len(layout.names)) for n in range(3))
        record = second if len(first.filled) == 1 else first
        words = {record.cells[p] for p in values if record.looks[p] is Look.WORD}
        known = [fold(a) == fold(b) for a, b in zip(record.cells, layout.names, strict=True) if a]
        if len(words) == len(values) > 1 and not all(known) and layout.rows.is_data(third):
            text = f"Line {record.line} ({quote(record.text)}) could be data, or a new header."
            if receipt.skips(record.line, text, is_sure=record is second or any(known)):
                return int(start)
    return len(grid)


def _name_columns(grid: Grid, layout: Layout, expected: list[str], receipt: Receipt) -> Grid:
    """Keep the columns that have a name or a value."""
    unnamed = (p for p in grid.positions if not layout.names[p].strip())
    empty = {p for p in unnamed if pc.all(is_blank(grid.cells[str(p)])).as_py()}
    if not layout.header and len(layout.names) - len(empty) < len(expected) <= len(layout.names):
        # An empty column among rows to be scored is a missing value, and holds its place.
        end = max([len(expected), *(p + 1 for p in grid.positions if p not in empty)])
        empty -= set(range(end - len(expected), end))
    header = {p: name for p, name in enumerate(layout.names) if p not in empty}
    check_width(len(header))
    if not layout.header and len(header) < len(expected):
        raise InputError(
            f"The rows have {count(len(header), 'value')} and no header, but the model needs "
            f"{quoted(expected)}. Give one value for each, in that order."
        )
    written = expected if not layout.header and len(header) == len(expected) else header.values()
    names = dict(zip(header, unique_names(list(written), receipt), strict=True))
    kept = {str(p): names[p] for p in grid.positions if p in names}
    cells = grid.cells.select([*kept]).rename_columns(kept)
    return replace(grid, cells=cells, stored=grid.stored and grid.stored.select([*kept]))
