"""From bytes to named columns of text."""

from dataclasses import dataclass, replace

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.phrases import count, name_lines, quote, quoted, shorten
from mlr_app.reading import workbook
from mlr_app.reading.grid import BLANK, Grid, check_quotes, split
from mlr_app.reading.layout import Layout, find_layout
from mlr_app.reading.names import unique_names
from mlr_app.reading.options import Kind, ReadOptions
from mlr_app.reading.receipt import Note, Skipped
from mlr_app.reading.rows import too_many_columns
from mlr_app.reading.separators import (
    GAPS,
    choose_separator,
    declared_separator,
    delimited,
    end_of_line,
    head_records,
    repaired,
)
from mlr_app.reading.text import to_utf8
from mlr_app.reading.tidy import filled_rows, is_empty, tidy


@dataclass(frozen=True)
class Located:
    """A table whose place in the file is known, and whose cells are still text."""

    grid: Grid
    names: list[str]
    used: ReadOptions
    sheets: tuple[str, ...]
    notes: list[Note]


def locate(data: bytes, expected: dict[str, Kind], options: ReadOptions) -> Located:
    if len(data) > limits.FILE_BYTES:
        raise InputError(
            f"The file is larger than the limit of {limits.FILE_BYTES // limits.MEGABYTE} MB. "
            "Keep only the rows and columns that you need."
        )
    sheets: tuple[str, ...] = ()
    if workbook.is_workbook(data):
        text, sheet, sheets = workbook.read_sheet(data, options.sheet)
        used, delimiter = replace(options, sheet=sheet, encoding=None, separator=None), ","
    else:
        text, encoding = to_utf8(data, options.encoding)
        text = text if len(expected) == 1 else repaired(text)
        separator = (
            options.separator or declared_separator(text) or choose_separator(text, expected)
        )
        used = replace(options, sheet=None, encoding=encoding, separator=separator)
        text, delimiter = delimited(text, separator)

    records = head_records(text, delimiter, options.header_line or 0)
    if options.header_line and not (records and records[0].line == options.header_line):
        raise InputError(
            f"There is no header on line {options.header_line}. Choose the line with the names."
        )
    if declared_separator(text) and not options.header_line:
        records = records[1:]
    if not records:
        source = f"sheet {quote(sheet)}" if sheets else "file"
        raise InputError(f"The {source} is empty. Choose one with rows of data.")
    if (first := records[0]).last_line > first.line:
        start, end = end_of_line(text, first.line - 1), end_of_line(text, first.last_line)
        check_quotes(text[start:end], delimiter, first.line)
    layout = find_layout(records, options.header_line, expected)
    if used.separator in GAPS and len(layout.names) > layout.rows.width:
        raise InputError(
            "Most rows have fewer values than the header has names, and spaces do not show which "
            "are missing. Write NA in the gaps, or separate the columns with commas."
        )
    grid = tidy(split(text, delimiter, layout), layout, scoring=bool(expected))
    grid = replace(grid, skipped=(*_lines_above(text, layout), *grid.skipped))
    kept = _columns_in_use(grid, layout, len(expected))
    grid = replace(grid, cells=grid.cells.select(kept))
    header = [layout.names[position] for position in kept]
    if layout.header is None and len(kept) < len(expected):
        raise InputError(
            f"The rows have {count(len(kept), 'value')} and no header, but the model needs "
            f"{quoted(list(expected))}. Give one value for each, in that order."
        )
    if layout.header is None and len(kept) == len(expected):
        header = list(expected)
    names, renamed = unique_names(header)
    notes = [*layout.notes, *renamed[:5]]
    if len(sheets) > 1 and not options.sheet:
        notes.append(Note(None, f"Read the sheet {quote(sheet)}, one of {len(sheets)}."))
    if not sheets and not header[-1].strip():
        notes += _note_spill(grid)
    used = replace(used, header_line=layout.header.line if layout.header else 0)
    return Located(grid, names, used, sheets, notes)


def _columns_in_use(grid: Grid, layout: Layout, expected: int) -> list[int]:
    """The positions of the columns that have a name or a value."""
    kept = [p for p, name in enumerate(layout.names) if name.strip() or not is_empty(grid.cells[p])]
    if layout.header is None and len(kept) < expected <= len(layout.names):
        # An empty column among rows to be scored is a missing value, and holds its place.
        start = max(0, max(kept, default=0) + 1 - expected)
        kept = sorted({*kept, *range(start, start + expected)})
    if len(kept) > limits.COLUMNS:
        raise too_many_columns(len(kept))
    return kept


def _note_spill(grid: Grid) -> list[Note]:
    """A nearly empty last column with no name may hold what a stray separator pushed there."""
    last = grid.cells[-1]
    if len(filled_rows(last[:1000])) < min(len(grid), 1000) / 10:
        lines = name_lines(grid.lines[filled_rows(last)])
        return [Note(None, f"Check for shifted cells: {lines} ran past the last column.")]
    return []


def _lines_above(text: bytes, layout: Layout) -> list[Skipped]:
    header = range(layout.header.line, layout.header.last_line + 1) if layout.header else range(0)
    skipped: list[Skipped] = []
    lines = text[: end_of_line(text, layout.first_line - 1)].splitlines()
    for number, line in enumerate(lines, start=1):
        if number in header:
            continue
        written = shorten(line.decode().strip(',;|\t" '))
        reason = "units or a second header" if header and number > header[0] else "above the table"
        reason = reason if written else BLANK
        if skipped and (skipped[-1].reason, skipped[-1].last_line) == (reason, number - 1):
            skipped[-1] = replace(skipped[-1], last_line=number)
        else:
            skipped.append(Skipped(number, number, reason, written))
    return skipped
