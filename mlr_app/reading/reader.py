"""The steps from bytes to a table, in order."""

from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from mlr_app.errors import InputError
from mlr_app.phrases import count, listing, name_lines, quote
from mlr_app.reading import names
from mlr_app.reading.columns import Column, read_column
from mlr_app.reading.grid import BLANK, Grid
from mlr_app.reading.locate import locate
from mlr_app.reading.meaning import Meaning
from mlr_app.reading.options import ColumnFormat, Kind, ReadOptions
from mlr_app.reading.receipt import Note, Receipt, Skipped
from mlr_app.reading.separators import SEPARATORS
from mlr_app.reading.table import Table
from mlr_app.reading.totals import find_totals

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
    data: bytes, expected: Mapping[str, ColumnFormat], options: ReadOptions = DECIDE_FROM_FILE
) -> Table:
    """Read rows to be scored by a model with the `expected` feature columns."""
    return _read(data, {name: written.kind for name, written in expected.items()}, options)


def table_from_frame(
    frame: pd.DataFrame,
    options: ReadOptions = DECIDE_FROM_FILE,
    expected: Mapping[str, ColumnFormat] | None = None,
) -> Table:
    """Take typed columns. Rows are numbered from 1, and none is dropped."""
    header, notes = names.unique_names([str(name) for name in frame.columns])
    texts = [pa.array(cells.astype("str").fillna(""), pa.string()) for _, cells in frame.items()]
    lines = np.arange(1, len(frame) + 1)
    grid = Grid(pa.table(texts, header), lines, lines)
    kinds = {n: f.kind for name, f in (expected or {}).items() for n in names.matches(header, name)}
    kinds |= {names.find(header, wanted): Kind(kind) for wanted, kind in options.kinds}
    columns = _read_columns(grid, header, kinds, options)
    meaning = Meaning(columns, lines, options, ",")
    typed = pd.DataFrame(meaning.values(set(), True), index=pd.Index(lines, name="line"))
    receipt = Receipt(options, (), (), (), (*notes, *meaning.notes), (*meaning.questions,), {})
    formats = {column.name: ColumnFormat(column.kind) for column in columns}
    return Table(typed, formats, receipt, lambda: grid.cells.to_pandas().set_axis(lines))


def _read(data: bytes, expected: dict[str, Kind], options: ReadOptions) -> Table:
    located = locate(data, expected, options)
    grid, notes = located.grid, located.notes
    kinds = {
        name: kind
        for wanted, kind in expected.items()
        for name in names.matches(located.names, wanted)
    }
    kinds |= {names.find(located.names, wanted): Kind(kind) for wanted, kind in options.kinds}
    merged = {names.find(located.names, wanted) for wanted in options.merge_labels}

    if grid.misshapen:
        # Their cells may be in the wrong columns, so they are echoed but not read.
        lines = sorted(record.line for record in grid.misshapen)
        text = f"Left blank for having too few or too many fields: {name_lines(lines)}."
        notes.append(Note(None, text))
        blanks = [replace(record, cells=[]) for record in grid.misshapen]
        grid = grid.removing(np.searchsorted(grid.lines, lines)).with_records(blanks)

    columns = _read_columns(grid, located.names, kinds, options)
    totals, doubted = find_totals(grid, columns)
    for line in grid.lines[doubted]:
        text = f"The row on line {line} is labelled as a total but does not add up, so it is kept."
        notes.append(Note(None, text))
    if 0 < len(totals) < len(grid):
        grid = grid.skipping(totals, "a totals row")
        del columns
        columns = _read_columns(grid, located.names, kinds, options)

    meaning = Meaning(columns, grid.lines, options, located.used.separator or ",")
    values = meaning.values(merged, labels_keep_words=bool(expected))
    frame = pd.DataFrame(values, index=pd.Index(grid.lines, name="line", copy=False), copy=False)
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
        {column.name: ColumnFormat(column.kind) for column in columns},
        receipt,
        partial(_cells, data, expected, options, frame.index),
    )
    del located, grid, columns, meaning
    pa.default_memory_pool().release_unused()
    return table


def _read_columns(
    grid: Grid, column_names: list[str], kinds: dict[str, Kind], options: ReadOptions
) -> list[Column]:
    markers = names.markers_by_column(column_names, options.missing)

    def read(name: str, cells: pa.ChunkedArray) -> Column:
        return read_column(name, cells, kinds.get(name), markers[name])

    with ThreadPoolExecutor(min(pa.cpu_count(), 8)) as pool:
        return list(pool.map(read, column_names, grid.cells.columns))


def _cells(
    data: bytes, expected: dict[str, Kind], options: ReadOptions, lines: "pd.Index[int]"
) -> pd.DataFrame:
    located = locate(data, expected, options)
    cells: pd.DataFrame = located.grid.cells.rename_columns(located.names).to_pandas()
    cells = cells.set_axis(located.grid.lines)
    return cells if len(cells) == len(lines) else cells.loc[lines]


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
        text = f"Skipped {listing(places, 5, len(runs))} ({reason}): {quote(runs[0].text)}."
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
