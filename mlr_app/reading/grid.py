"""The rows below the header, split into cells of text that know their lines."""

import csv
import io
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import ArrayLike, NDArray

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.phrases import count, shorten
from mlr_app.reading.layout import Layout
from mlr_app.reading.receipt import Skipped
from mlr_app.reading.separators import Record, end_of_line, unix_lines

Positions = NDArray[np.intp]
BLANK = "blank"
IRREGULAR_ROWS = 1_000_000


@dataclass(frozen=True)
class Grid:
    cells: pa.Table
    lines: Positions
    last_lines: Positions  # later than `lines` where a cell holds a line break
    skipped: tuple[Skipped, ...] = ()
    misshapen: tuple[Record, ...] = ()  # rows with too few or too many fields

    def __len__(self) -> int:
        return len(self.lines)

    def record(self, row: int) -> Record:
        cells = [column[row].as_py() for column in self.cells.columns]
        return Record(int(self.lines[row]), int(self.last_lines[row]), cells)

    def after_gaps(self) -> Positions:
        """The rows that have a skipped line just above them."""
        if not len(self) or self.last_lines[-1] - self.lines[0] < len(self):
            return np.empty(0, np.intp)
        return np.flatnonzero(self.lines[1:] > self.last_lines[:-1] + 1) + 1

    def skipping(self, rows: ArrayLike, reason: str) -> "Grid":
        """Remove the rows, given in order, and list them for the receipt."""
        gone = np.asarray(rows, np.intp)
        if not gone.size:
            return self
        starts = np.flatnonzero(self.lines[gone[1:]] != self.last_lines[gone[:-1]] + 1) + 1
        firsts, lasts = gone[np.r_[0, starts]], gone[np.r_[starts - 1, -1]]
        texts = [""] * len(firsts)
        if reason != BLANK:
            shown = self.cells.take(firsts).columns[:12]
            texts = pc.binary_join_element_wise(*shown, " ").to_pylist()
        runs = zip(self.lines[firsts].tolist(), self.last_lines[lasts].tolist(), texts, strict=True)
        skipped = [Skipped(first, last, reason, shorten(text)) for first, last, text in runs]
        return replace(self.removing(gone), skipped=(*self.skipped, *skipped))

    def removing(self, rows: Positions) -> "Grid":
        keep = np.ones(len(self), dtype=bool)
        keep[rows] = False
        kept = len(self) - len(rows)
        # Most skipped rows are at the end, where a slice saves copying the table.
        cells = self.cells.slice(0, kept) if keep[:kept].all() else self.cells.filter(keep)
        return replace(self, cells=cells, lines=self.lines[keep], last_lines=self.last_lines[keep])

    def with_records(self, records: list[Record]) -> "Grid":
        """Put the records in their places, padded or cut to the grid's width."""
        if not records:
            return self
        width = self.cells.num_columns
        columns = zip(*((record.cells + [""] * width)[:width] for record in records), strict=True)
        added = pa.table([pa.array(c, pa.string()) for c in columns], self.cells.column_names)
        lines = np.r_[self.lines, [record.line for record in records]]
        last_lines = np.r_[self.last_lines, [record.last_line for record in records]]
        order = np.argsort(lines, kind="stable")
        cells = pa.concat_tables([self.cells, added]).take(order)
        return replace(self, cells=cells, lines=lines[order], last_lines=last_lines[order])


def where(mask: Any) -> Positions:
    """The positions at which an Arrow mask is true."""
    return np.flatnonzero(pc.fill_null(mask, False).to_numpy(zero_copy_only=False))


def split(text: bytes, delimiter: str, layout: Layout) -> Grid:
    start = end_of_line(text, layout.first_line - 1)
    if start == len(text):
        raise no_rows()
    lines = _count_lines(text, start)
    # An empty line takes one byte of the file, and a whole row of cells in memory.
    if lines * (len(layout.names) + 1) > len(text) + limits.WORKBOOK_CELLS:
        raise InputError(f"Most of the file's {lines:,} lines are empty. Remove the empty lines.")
    try:
        cells = _parse(pa.py_buffer(text)[start:], delimiter, layout.rows.width)
    except pa.ArrowInvalid:
        cells = None
    if cells is not None and len(cells) == lines and not _open_at_end(cells):
        numbers = np.arange(layout.first_line, layout.first_line + lines)
        return Grid(cells, numbers, numbers)
    del cells
    return _split_irregular(unix_lines(text[start:]), delimiter, layout)


def no_rows() -> InputError:
    return InputError("The file has no rows of data. Add rows below the header.")


def _count_lines(text: bytes, start: int) -> int:
    codes = np.frombuffer(text, np.uint8)[start:]
    end = b"\n" if text.find(b"\n", start) >= 0 else b"\r"
    blocks = (codes[at : at + (1 << 18)] for at in range(0, len(codes), 1 << 18))
    return sum(int(np.count_nonzero(block == ord(end))) for block in blocks) + (text[-1:] != end)


def _open_at_end(cells: pa.Table) -> bool:
    return bool(cells.columns[-1][-1].as_py().endswith(("\n", "\r")))


def _parse(body: pa.Buffer, delimiter: str, width: int, on_irregular: Any = None) -> pa.Table:
    names = [str(position) for position in range(width)]
    careful = on_irregular is not None
    return pyarrow.csv.read_csv(
        body,
        # Arrow numbers the irregular rows only when it reads on one thread.
        pyarrow.csv.ReadOptions(
            column_names=names,
            use_threads=not careful,
            block_size=max(min(width << 13, 1 << 24), 1 << (23 if careful else 21)),
        ),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            ignore_empty_lines=False,
            newlines_in_values=careful,
            invalid_row_handler=on_irregular,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()), check_utf8=False
        ),
    )


def _split_irregular(body: bytes, delimiter: str, layout: Layout) -> Grid:
    """Split text in which a row may have the wrong width, or run over several lines."""
    irregular: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        irregular[row.number - 1] = row.text
        return "skip" if len(irregular) < IRREGULAR_ROWS else "error"

    try:
        cells = _parse(pa.py_buffer(body), delimiter, layout.rows.width, set_aside)
    except pa.ArrowInvalid:
        raise InputError(
            f"The lines cannot be split into {count(layout.rows.width, 'column')}. Check the "
            "separator, and look for a quotation mark that is never closed."
        ) from None
    regular = np.ones(len(cells) + len(irregular), dtype=bool)
    regular[list(irregular)] = False
    spans = np.ones(len(regular), dtype=np.intp)
    if b'"' in body:
        spans[list(irregular)] += np.array([t.count("\n") for t in irregular.values()], np.intp)
        for column in cells.columns:
            spans[regular] += pc.count_substring(column, "\n").to_numpy()
    last_lines = layout.first_line - 1 + np.cumsum(spans)
    lines = last_lines - spans + 1
    if spans.max() > 1:
        _check_long_rows(
            body, delimiter, layout.first_line, lines[spans > 1], last_lines[spans > 1]
        )
    misshapen = tuple(
        Record(int(lines[row]), int(last_lines[row]), _fields(text, delimiter))
        for row, text in irregular.items()
    )
    return Grid(cells, lines[regular], last_lines[regular], misshapen=misshapen)


def _check_long_rows(
    body: bytes, delimiter: str, first_line: int, lines: Positions, last_lines: Positions
) -> None:
    ends = np.flatnonzero(np.frombuffer(body, np.uint8) == ord("\n")) + 1
    starts = np.r_[0, ends, len(body), len(body)]
    for longest in np.argsort(lines - last_lines, kind="stable")[:1000]:
        line, last_line = lines[longest], last_lines[longest]
        text = body[starts[line - first_line] : starts[last_line - first_line + 1]]
        check_quotes(text, delimiter, line)


def check_quotes(row: bytes, delimiter: str, line: int) -> None:
    """A stray quotation mark would swallow the rows after it into one cell."""
    try:
        _fields(re.sub('" +', '"', row.decode()), delimiter, strict=True)
    except csv.Error:
        raise InputError(
            f"A quotation mark on line {line} is never closed. Close it or remove it."
        ) from None


def _fields(row: str, delimiter: str, strict: bool = False) -> list[str]:
    return next(csv.reader(io.StringIO(row, ""), delimiter=delimiter, strict=strict), [])
