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

from mlr_app.errors import InputError
from mlr_app.phrases import count
from mlr_app.reading import conventions, frames, gaps, labels, names, totals
from mlr_app.reading.columns import Column, read_column
from mlr_app.reading.grid import Grid, as_text
from mlr_app.reading.locate import locate
from mlr_app.reading.options import ColumnFormat, Kind, ReadOptions
from mlr_app.reading.receipt import Receipt
from mlr_app.reading.source import ReadRequest, opened
from mlr_app.reading.table import Table
from mlr_app.reading.text import THREADS, DelimitedText
from mlr_app.reading.workbook import Sheet

AUTOMATIC = ReadOptions()
Formats = Mapping[str, ColumnFormat]


def read_table(
    data: bytes | Path,
    options: ReadOptions = AUTOMATIC,
    wanted: Collection[str] = (),
    progress: Callable[[float], object] | None = None,
) -> Table:
    """Read delimited text, a workbook, or a Parquet, Stata or SPSS file.

    Of a large file, only the `wanted` columns are read. `progress` is told the share that is done.
    """
    table = _read(ReadRequest(data, options, {}, wanted, progress))
    numeric = (name for name, kind in table.kinds.items() if kind is Kind.NUMBER)
    if not table.receipt.questions and not any(table.frame[n].notna().any() for n in numeric):
        hint = next((f"{note.text} " for note in table.receipt.notes if note.column), "")
        raise InputError(f"The table has no numeric column. {hint}Check the separator and header.")
    return table


def read_new_rows(data: bytes | Path, expected: Formats, options: ReadOptions = AUTOMATIC) -> Table:
    """Read rows to be scored by a model with the `expected` feature columns. None is dropped."""
    return _read(ReadRequest(data, options, expected))


def table_from_frame(
    frame: pd.DataFrame, options: ReadOptions = AUTOMATIC, expected: Formats | None = None
) -> Table:
    """Take typed columns. Rows are numbered from 1, and none is dropped."""
    return _read(ReadRequest(frame.copy(deep=False), options, expected or {}))


def _read(request: ReadRequest) -> Table:
    receipt = Receipt(request.options, request.options)
    grid, may_have_totals = _locate(request, receipt)
    columns = _type_columns(grid, request.expected, receipt)
    conventions.apply_decimal_marks(columns, receipt)
    conventions.apply_date_orders(columns, receipt)
    for rows in totals.find_totals(columns, receipt) if may_have_totals else ():
        grid = grid.skipping(rows, "a totals row", receipt)
        for column in columns:
            column.drop(rows)
    faults = {column.name: gaps.report_unread(column) for column in columns if column.unread.size}
    for column in columns:
        if column.kind is Kind.LABEL:
            labels.read_labels(column)
        elif column.format.unit:
            conventions.apply_unit(column)
    gaps.apply_codes([column for column in columns if column.kind is Kind.NUMBER], receipt.given)

    index = pd.Index(grid.lines, name="line", copy=False)
    frame = pd.DataFrame({column.name: column.values for column in columns}, index, copy=False)
    formats = {column.name: column.format for column in columns}
    receipt.decide(f"{count(len(grid), 'row')} and {count(len(columns), 'column')} were read.")
    receipt.sum_up_skipped()
    del grid, columns
    pa.default_memory_pool().release_unused()
    cells = partial(_cells, request._replace(wanted=(), progress=None), index)
    return Table(frame, formats, receipt, cells, receipt.row_faults, faults)


def _locate(request: ReadRequest, receipt: Receipt) -> tuple[Grid, bool]:
    """The table's cells, and whether it may have rows that are not data."""
    if isinstance(request.data, pd.DataFrame):
        return frames.grid_of(request.data, receipt), False
    with opened(request.data) as source:
        if source.format in ("text", "workbook"):
            is_text = source.format == "text"
            page = DelimitedText(source, request, receipt) if is_text else Sheet(source, receipt)
            return locate(page, request, receipt), not request.expected
        receipt.decide(f"A table in {source.format} format.")
        return frames.grid_of(frames.read_frame(source, request), receipt), False


def _type_columns(grid: Grid, expected: Formats, receipt: Receipt) -> list[Column]:
    header, given = grid.cells.column_names, receipt.given
    kinds = {names.find(header, name): Kind(kind) for name, kind in given.kinds}
    merged = tuple(names.find(header, name) for name in given.merge_labels)
    receipt.given = replace(given, kinds=tuple(kinds.items()), merge_labels=merged)
    fitted = {n: form for name, form in expected.items() for n in names.matches(header, name)}
    markers = names.markers_by_column(header, given.missing)
    columns = [
        Column(n, grid.cells[n], grid.lines, receipt, markers[n], fitted.get(n)) for n in header
    ]
    if expected and receipt.row_faults:  # their cells may be in the wrong columns
        is_ragged = pa.array(np.isin(grid.lines, list(receipt.row_faults)))
        for column in columns:
            column.cells = pc.if_else(is_ragged, None, column.cells)
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(read_column, columns, grid.stored.columns if grid.stored else repeat(None)))
    return columns


def _cells(request: ReadRequest, lines: pd.Index) -> pd.DataFrame:
    """The text is not kept in memory, so the file is split again."""
    grid, _ = _locate(request, Receipt(request.options, request.options))
    texts = [as_text(cells).fill_null("") for cells in grid.cells.columns]
    cells: pd.DataFrame = pa.table(texts, grid.cells.column_names).to_pandas().set_axis(grid.lines)
    return cells if len(cells) == len(lines) else cells.reindex(lines, fill_value="")
