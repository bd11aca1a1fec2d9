"""The steps from a file to a table, in order: decode, split, locate, type and judge."""

from collections.abc import Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import repeat
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.phrases import count, quote
from mlr_app.reading import names
from mlr_app.reading.columns import Column, read_column
from mlr_app.reading.conventions import apply_date_orders, apply_decimal_marks, apply_fractions
from mlr_app.reading.frames import grid_of, read_frame
from mlr_app.reading.gaps import apply_codes, report_unread
from mlr_app.reading.grid import Grid, as_text
from mlr_app.reading.labels import read_labels
from mlr_app.reading.locate import locate
from mlr_app.reading.options import ColumnFormat, Kind, ReadOptions
from mlr_app.reading.receipt import Findings
from mlr_app.reading.source import opened
from mlr_app.reading.table import Table
from mlr_app.reading.text import THREADS, DelimitedText
from mlr_app.reading.totals import find_totals
from mlr_app.reading.workbook import Sheet

DECIDE_FROM_FILE = ReadOptions()
Formats = Mapping[str, ColumnFormat]
Data = bytes | Path | pd.DataFrame


def read_table(
    data: bytes | Path,
    options: ReadOptions = DECIDE_FROM_FILE,
    wanted: Collection[str] = (),
    progress: Callable[[float], object] = float,
) -> Table:
    """Read delimited text, a workbook, or a Parquet, Stata or SPSS file.

    Of a large file, only the `wanted` columns are read, if any are named. `progress` is told the
    share of a text that has been split.
    """
    table = _read(data, {}, options, wanted, progress)
    numeric = (name for name, kind in table.kinds.items() if kind is Kind.NUMBER)
    if not table.receipt.questions and not any(table.frame[n].notna().any() for n in numeric):
        hints = [note.text for note in table.receipt.notes if note.column][:1]
        raise InputError(
            " ".join(["The table has no numeric column, and a regression needs numbers.", *hints])
            + " Check the separator and the header line, or choose another file."
        )
    return table


def read_new_rows(
    data: bytes | Path, expected: Formats, options: ReadOptions = DECIDE_FROM_FILE
) -> Table:
    """Read rows to be scored by a model with the `expected` feature columns. None is dropped."""
    return _read(data, expected, options)


def table_from_frame(
    frame: pd.DataFrame, options: ReadOptions = DECIDE_FROM_FILE, expected: Formats | None = None
) -> Table:
    """Take typed columns. Rows are numbered from 1, and none is dropped."""
    return _read(frame.copy(deep=False), expected or {}, options)


def _read(
    data: Data,
    expected: Formats,
    options: ReadOptions,
    wanted: Collection[str] = (),
    progress: Callable[[float], object] = float,
) -> Table:
    findings = Findings(options)
    grid = _locate(data, expected, findings, wanted, progress)
    columns = _type_columns(grid, expected, findings)
    apply_decimal_marks(columns, findings)
    apply_date_orders(columns, findings)
    if not expected and "header_line" in findings.decided:  # typed formats hold only data
        for rows in map(np.array, find_totals(columns, findings)):
            grid = grid.skipping(rows, "a totals row", findings)
            for column in columns:
                column.drop(rows)
    faults = {column.name: report_unread(column) for column in columns if column.unread.size}
    for column in columns:
        _finish(column)
    apply_codes([column for column in columns if column.kind is Kind.NUMBER], findings.options)

    index = pd.Index(grid.lines, name="line", copy=False)
    frame = pd.DataFrame({column.name: column.values for column in columns}, index, copy=False)
    formats = {column.name: column.format for column in columns}
    findings.description += [
        f"{count(len(grid), 'row')} and {count(len(columns), 'column')} were read."
    ]
    del grid, columns
    pa.default_memory_pool().release_unused()
    cells = partial(_cells, data, expected, options, index)
    return Table(frame, formats, findings.receipt(), cells, findings.row_faults, faults)


def _locate(
    data: Data,
    expected: Formats,
    findings: Findings,
    wanted: Collection[str] = (),
    progress: Callable[[float], object] = float,
) -> Grid:
    if isinstance(data, pd.DataFrame):
        return grid_of(data, findings)
    options = findings.options
    marked = (marker.rpartition("=")[0] for marker in (*options.missing, *options.not_missing))
    named = [*wanted, *dict(options.kinds), *options.merge_labels, *filter(None, marked)]

    def choose(header: list[str]) -> list[int]:
        # Other columns are evidence about decimal marks and totals, so a small file is read whole.
        found = [names.matches(header, name) for name in named]
        is_partial = wanted and all(found) and source.size > limits.WHOLE_FILE_BYTES
        return [
            p for p, name in enumerate(header) if not is_partial or any(name in f for f in found)
        ]

    with opened(data, progress) as source:
        if source.format == "text":
            return locate(DelimitedText(source, expected, findings), expected, choose, findings)
        if source.format == "workbook":
            return locate(Sheet(source, findings), expected, choose, findings)
        findings.description.append(f"A table in {source.format} format.")
        return grid_of(read_frame(source, choose), findings)


def _type_columns(grid: Grid, expected: Formats, findings: Findings) -> list[Column]:
    header, options = grid.cells.column_names, findings.options
    findings.options = replace(  # from here on, they name each column as the header does
        options,
        kinds=tuple({names.find(header, name): Kind(kind) for name, kind in options.kinds}.items()),
        merge_labels=tuple(names.find(header, name) for name in options.merge_labels),
    )
    fitted = {n: form for name, form in expected.items() for n in names.matches(header, name)}
    markers = names.markers_by_column(header, options.missing)
    cells = grid.cells.columns
    if expected and findings.row_faults:  # their cells may be in the wrong columns
        is_ragged = pa.array(np.isin(grid.lines, list(findings.row_faults)))
        cells = [pc.if_else(is_ragged, None, each) for each in cells]
    named = zip(header, cells, strict=True)
    columns = [
        Column(n, each, grid.lines, findings, markers[n], fitted.get(n)) for n, each in named
    ]
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(read_column, columns, grid.stored.columns if grid.stored else repeat(None)))
    return columns


def _finish(column: Column) -> None:
    if column.kind is Kind.LABEL:
        read_labels(column)
    elif column.kind is Kind.DATE and column.markers:
        text = pc.utf8_lower(pc.utf8_trim_whitespace(as_text(column.cells)))
        is_marked = pc.is_in(text, pa.array(column.markers)).to_numpy()
        column.values = np.where(is_marked, np.datetime64("NaT", "us"), column.values)
    elif column.fitted and column.fitted.percent:
        apply_fractions(column)
    elif column.format.unit and not column.fitted:
        column.note(f"is read as numbers without the {quote(column.format.unit)}.")


def _cells(data: Data, expected: Formats, options: ReadOptions, lines: pd.Index) -> pd.DataFrame:
    """The text is not kept in memory, so the file is split again."""
    grid = _locate(data, expected, Findings(options))
    texts = [as_text(cells).fill_null("") for cells in grid.cells.columns]
    cells: pd.DataFrame = pa.table(texts, grid.cells.column_names).to_pandas().set_axis(grid.lines)
    return cells if len(cells) == len(lines) else cells.reindex(lines, fill_value="")
