"""The steps from bytes to a table, in order."""

from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.reading import names, workbook
from mlr_app.reading.columns import Column, read_column
from mlr_app.reading.grid import BLANK, Grid, blank_rows, is_empty, no_rows, rows_equal_to, split
from mlr_app.reading.layout import Layout, find_layout, too_many_columns
from mlr_app.reading.meaning import Meaning
from mlr_app.reading.options import Kind, ReadOptions
from mlr_app.reading.receipt import Note, Receipt, Skipped, count, name_some, quote, shorten
from mlr_app.reading.separators import (
    SEPARATORS,
    choose_separator,
    declared_separator,
    delimited,
    head_records,
    top_lines,
)
from mlr_app.reading.table import Table
from mlr_app.reading.text import to_utf8
from mlr_app.reading.totals import find_totals, footnotes

DECIDE_FROM_FILE = ReadOptions()


def read_table(data: bytes, options: ReadOptions = DECIDE_FROM_FILE) -> Table:
    """Read delimited text or a workbook."""
    table = _read(data, {}, options)
    numeric = (name for name, kind in table.kinds.items() if kind is Kind.NUMBER)
    if not any(table.frame[name].notna().any() for name in numeric):
        hints = [note.text for note in table.receipt.notes if note.column][:1]
        raise InputError(
            " ".join(["The table has no numeric column, and a regression needs numbers.", *hints])
            + " Check the separator and the header line, or choose another file."
        )
    return table


def read_new_rows(
    data: bytes, expected: Mapping[str, Kind], options: ReadOptions = DECIDE_FROM_FILE
) -> Table:
    """Read rows to be scored by a model with the `expected` feature columns."""
    return _read(data, dict(expected), options)


@dataclass(frozen=True)
class _Located:
    """A table whose place in the file is known, and whose cells are still text."""

    grid: Grid
    names: list[str]
    used: ReadOptions
    sheets: tuple[str, ...]
    notes: list[Note]


def _read(data: bytes, expected: dict[str, Kind], options: ReadOptions) -> Table:
    located = _locate(data, expected, options)
    grid, notes = located.grid, located.notes
    kinds = {
        name: kind
        for wanted, kind in expected.items()
        for name in names.matches(located.names, wanted)
    }
    kinds |= {names.find(located.names, wanted): Kind(kind) for wanted, kind in options.kinds}
    merged = {names.find(located.names, wanted) for wanted in options.merge_labels}

    columns = _read_columns(grid, located.names, kinds, options)
    totals, doubted = find_totals(grid, columns)
    for line in grid.lines[doubted]:
        text = f"The row on line {line} is labelled as a total but does not add up, so it is kept."
        notes.append(Note(None, text))
    if 0 < len(totals) < len(grid):
        grid = grid.without(totals, "a totals row")
        del columns
        columns = _read_columns(grid, located.names, kinds, options)
    if grid.misshapen:
        # Their cells may be in the wrong columns, so they are echoed but not read.
        columns = _read_columns(_blank_misshapen(grid), located.names, kinds, options)

    meaning = Meaning(columns, grid.lines, options, located.used.separator or ",")
    values = meaning.values(merged, labels_keep_words=bool(expected))
    frame = pd.DataFrame(values, index=pd.Index(grid.lines, name="line"), copy=False)
    used = replace(located.used, decimal=meaning.decimal, day_first=meaning.day_first)
    skipped = tuple(sorted(grid.skipped, key=lambda run: run.first_line))
    receipt = Receipt(
        options=used,
        sheets=located.sheets,
        description=_describe(used, located.sheets, frame),
        skipped=skipped,
        notes=(*_note_skipped(skipped), *notes, *meaning.notes),
        questions=tuple(meaning.questions),
        similar_labels=meaning.similar_labels,
    )
    table = Table(
        frame,
        {column.name: column.kind for column in columns},
        receipt,
        partial(_cells, data, expected, options, frame.index),
    )
    del located, grid, columns, meaning
    pa.default_memory_pool().release_unused()
    return table


def _read_columns(
    grid: Grid, column_names: list[str], kinds: dict[str, Kind], options: ReadOptions
) -> list[Column]:
    markers = [marker.strip().lower() for marker in options.missing]

    def read(name: str, cells: pa.ChunkedArray) -> Column:
        return read_column(name, cells, kinds.get(name), markers)

    with ThreadPoolExecutor(min(pa.cpu_count(), 8)) as pool:
        return list(pool.map(read, column_names, grid.cells.columns))


def _blank_misshapen(grid: Grid) -> Grid:
    rows = np.searchsorted(grid.lines, [record.line for record in grid.misshapen])
    blanks = [replace(record, cells=[]) for record in grid.misshapen]
    return grid.without(rows, BLANK).with_records(blanks)


def _cells(
    data: bytes, expected: dict[str, Kind], options: ReadOptions, lines: "pd.Index[int]"
) -> pd.DataFrame:
    located = _locate(data, expected, options)
    cells: pd.DataFrame = located.grid.cells.rename_columns(located.names).to_pandas()
    return cells.set_axis(located.grid.lines).loc[lines]


def _locate(data: bytes, expected: dict[str, Kind], options: ReadOptions) -> _Located:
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
        raise InputError("The file is empty. Choose one with rows of data.")
    layout = find_layout(records, options.header_line, expected)
    grid = _tidy(split(text, delimiter, layout), layout, scoring=bool(expected))
    grid = replace(grid, skipped=(*_lines_above(text, layout), *grid.skipped))

    header = layout.names
    kept = [p for p, name in enumerate(header) if name.strip() or not is_empty(grid.cells[p])]
    if layout.header is None and len(kept) <= len(expected) <= len(header):
        start = 0 if kept[-1] < len(expected) else kept[-1] + 1 - len(expected)
        kept = sorted({*kept, *range(start, start + len(expected))})
    if len(kept) > limits.COLUMNS:
        raise too_many_columns(len(kept))
    header = [header[position] for position in kept]
    if layout.header is None and len(kept) == len(expected):
        header = list(expected)
    elif layout.header is None and len(kept) < len(expected):
        listed = name_some([quote(name) for name in list(expected)[:12]], len(expected))
        raise InputError(
            f"The rows have {count(len(kept), 'value')} and no header, but the model needs "
            f"{listed}. Give one value for each, in that order."
        )
    column_names, renamed = names.unique_names(header)
    notes = [*layout.notes, *renamed[:5]]
    if len(sheets) > 1 and not options.sheet:
        notes.append(Note(None, f"Read the sheet {quote(sheet)}, one of {len(sheets)}."))
    used = replace(used, header_line=layout.header.line if layout.header else 0)
    return _Located(replace(grid, cells=grid.cells.select(kept)), column_names, used, sheets, notes)


def _tidy(grid: Grid, layout: Layout, scoring: bool) -> Grid:
    """Set aside the lines below the header that are not rows of data."""
    grid = grid.without(blank_rows(grid), BLANK)
    if layout.header:
        grid = grid.without(rows_equal_to(grid, layout.names), "the header again")
    if scoring:
        grid = grid.with_records(list(grid.misshapen))
    else:
        grid = grid.without(footnotes(grid), "a note below the table")
        skipped = [
            Skipped(
                record.line,
                record.last_line,
                "a note"
                if len(record.filled) == 1 and not record.cells[0][:1].isdigit()
                else f"{count(len(record.cells), 'field')} instead of {layout.width}",
                shorten(" ".join(record.cells)),
            )
            for record in grid.misshapen
        ]
        grid = replace(grid, skipped=(*grid.skipped, *skipped), misshapen=())
    if not len(grid):
        raise no_rows()
    return grid


def _lines_above(text: bytes, layout: Layout) -> list[Skipped]:
    header = range(layout.header.line, layout.header.last_line + 1) if layout.header else range(0)
    skipped: list[Skipped] = []
    lines = top_lines(text, layout.first_line).splitlines()[: layout.first_line - 1]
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


def _note_skipped(skipped: tuple[Skipped, ...]) -> list[Note]:
    by_reason = defaultdict(list)
    for run in skipped:
        if run.reason != BLANK:
            by_reason[run.reason].append(run)
    notes = []
    for reason, runs in list(by_reason.items())[:10]:
        places = [
            f"line {run.first_line}"
            + f" to line {run.last_line}" * (run.last_line > run.first_line)
            for run in runs[:5]
        ]
        text = f"Skipped {name_some(places, len(runs))} ({reason}): {quote(runs[0].text)}."
        notes.append(Note(None, text))
    return notes


def _describe(used: ReadOptions, sheets: tuple[str, ...], frame: pd.DataFrame) -> tuple[str, ...]:
    if used.separator:
        between = SEPARATORS.get(used.separator, f'"{used.separator}"')
        mark = "commas" if used.decimal == "," else "points"
        form = f"Text in {used.encoding}, separated by {between}, with decimal {mark}."
    else:
        form = (
            f"The sheet {quote(used.sheet or '')} of a workbook with {count(len(sheets), 'sheet')}."
        )
    header = f"The header is on line {used.header_line}."
    return (
        form,
        header if used.header_line else "There is no header.",
        f"{count(len(frame), 'row')} and {count(frame.shape[1], 'column')} were read.",
    )
