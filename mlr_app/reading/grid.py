"""Rows of cells that know their lines in the file."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from mlr_app.memo import lazy
from mlr_app.phrases import shorten
from mlr_app.reading.receipt import Receipt, Skipped
from mlr_app.reading.spelling import VALUES, Look, look

Positions = NDArray[np.intp]
HEAD_RECORDS = 120  # enough to find the table by


@dataclass(frozen=True)
class Record:
    """One row, for the few that are looked at one by one."""

    line: int
    last_line: int  # later than `line` where a cell holds a line break
    cells: list[str]

    @lazy
    def looks(self) -> list[Look]:
        return [look(cell) for cell in self.cells]

    @lazy
    def filled(self) -> list[int]:
        return [position for position, cell in enumerate(self.cells) if cell.strip()]

    @property
    def has_values(self) -> bool:
        return any(look(cell) in VALUES for cell in filter(None, self.cells))

    @property
    def text(self) -> str:
        return shorten(" ".join(self.cells))

    @property
    def is_comment(self) -> bool:
        return self.cells[0] == "#" or self.cells[0].startswith(("# ", "##", "#\t"))


@dataclass(frozen=True)
class Grid:
    """An empty cell is null. Until they get their names, columns go by position in the file."""

    cells: pa.Table
    lines: Positions
    last_lines: Positions
    stored: pa.Table | None = None  # in a workbook, the cells that are numbers and not text

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def positions(self) -> list[int]:
        return list(map(int, self.cells.column_names))

    def record(self, row: int, width: int) -> Record:
        cells = [""] * width
        for position, column in zip(self.positions, self.cells.columns, strict=True):
            cells[position] = column[row].as_py() or ""
        return Record(int(self.lines[row]), int(self.last_lines[row]), cells)

    def after_gaps(self) -> Positions:
        """The rows that have a skipped line just above them."""
        if not len(self) or self.last_lines[-1] - self.lines[0] < len(self):
            return np.empty(0, np.intp)
        return np.flatnonzero(self.lines[1:] > self.last_lines[:-1] + 1) + 1

    def skipping(self, rows: ArrayLike, reason: str, receipt: Receipt) -> "Grid":
        """Remove the rows, given in order, and list them on the receipt."""
        if not (gone := np.asarray(rows, np.intp)).size:
            return self
        starts = np.flatnonzero(self.lines[gone[1:]] != self.last_lines[gone[:-1]] + 1) + 1
        firsts, lasts = gone[np.r_[0, starts]], gone[np.r_[starts - 1, -1]]
        shown = (take(cells, firsts).fill_null("") for cells in self.cells.columns[:12])
        texts = map(shorten, pc.binary_join_element_wise(*shown, " ").to_pylist())
        runs = zip(self.lines[firsts].tolist(), self.last_lines[lasts].tolist(), texts, strict=True)
        receipt.skipped += tuple(Skipped(first, last, reason, text) for first, last, text in runs)
        return self.without(gone)

    def without(self, rows: Positions) -> "Grid":
        parts = (self.cells, self.lines, self.last_lines, self.stored)
        return Grid(*(without(part, rows) for part in parts))

    def with_records(self, records: list[Record]) -> "Grid":
        """Put the records in their places, padded or cut to the grid's width."""
        if not records:
            return self
        columns = [
            pa.array([r.cells[p] or None if p < len(r.cells) else None for r in records], "string")
            for p in self.positions
        ]
        lines = np.r_[self.lines, [record.line for record in records]]
        last_lines = np.r_[self.last_lines, [record.last_line for record in records]]
        order = np.argsort(lines, kind="stable")
        cells = pa.concat_tables([self.cells, pa.table(columns, self.cells.column_names)])
        return Grid(cells.take(order), lines[order], last_lines[order])


def without(values: Any, rows: Positions) -> Any:
    """Of an array or a table. Most skipped rows are at the end, where a slice saves a copy."""
    if values is None or not rows.size:
        return values
    if rows[0] == len(values) - len(rows):
        return values[: rows[0]]
    keep = np.ones(len(values), dtype=bool)
    keep[rows] = False
    return values[keep] if isinstance(values, np.ndarray) else values.filter(keep)


def take(cells: Any, rows: Positions) -> Any:
    """Arrow's own `take` would first join all the column's chunks."""
    if len(rows) > 200:
        return cells.take(rows)
    return pa.array([cells[row] for row in rows.tolist()], cells.type)


def where(mask: Any) -> Positions:
    """The positions at which an Arrow mask is true."""
    return np.flatnonzero(pc.fill_null(mask, False).to_numpy(zero_copy_only=False))


def is_blank(cells: Any) -> Any:
    return pc.utf8_is_space(cells).fill_null(True)


def as_text(values: Any) -> Any:
    """Typed values as text, with whole numbers written in full."""
    if not pa.types.is_floating(values.type):
        return values.cast(pa.string())
    is_whole = pc.and_(pc.equal(values, pc.floor(values)), pc.less(pc.abs(values), 1e18))
    whole = pc.if_else(is_whole, values, None).cast(pa.int64(), safe=False)
    return pc.coalesce(whole.cast(pa.string()), values.cast(pa.string()))
