"""Which lines below the header are rows of data."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from statistics import median_high
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlr_app.errors import InputError
from mlr_app.phrases import count, shorten
from mlr_app.reading.grid import BLANK, Grid, Positions, no_rows, where
from mlr_app.reading.layout import Layout
from mlr_app.reading.names import fold
from mlr_app.reading.receipt import Skipped
from mlr_app.reading.separators import Record
from mlr_app.reading.spelling import VALUES, Look, look

FOOTNOTE_ROWS = 50
GAPS_EXAMINED = 20


def tidy(grid: Grid, layout: Layout, scoring: bool) -> Grid:
    """Set aside the lines that are not data. When scoring, rows with bad cells keep their place."""
    grid = _fit_rows(grid, layout)
    blank = _rows_where(grid, dict.fromkeys(range(grid.cells.num_columns), _is_blank))
    if scoring and len(layout.names) == 1:
        # In a single column, a blank line between two values is a row with a missing value.
        blank = blank[blank - np.arange(len(blank)) == len(grid) - len(blank)]
    grid = grid.skipping(blank, BLANK)
    if not scoring:
        grid = grid.skipping(_second_table(grid, layout), "another table, below the first")
    if names := {p: partial(pc.equal, name) for p, name in enumerate(layout.names) if name.strip()}:
        grid = grid.skipping(_rows_where(grid, names), "the header again")
    if scoring:
        grid = grid.with_records(list(grid.misshapen))
    else:
        grid = grid.skipping(_footnotes(grid, layout), "a note below the table")
        skipped = [_skip(record, layout) for record in grid.misshapen]
        grid = replace(grid, skipped=(*grid.skipped, *skipped), misshapen=())
    if not len(grid):
        raise no_rows()
    return grid


def _fit_rows(grid: Grid, layout: Layout) -> Grid:
    """Take in those rows of unusual width whose cells are sure to be in the right columns."""
    cells, usual = grid.cells, layout.rows.width
    for position in range(usual, len(layout.names)):
        cells = cells.append_column(str(position), pa.repeat("", len(grid)))
    grid = replace(grid, cells=cells)
    named = [position for position, name in enumerate(layout.names) if name.strip()]
    reach = 1 + max([*named, median_high(record.filled[-1] for record in layout.rows.sample)])
    if layout.header and len(layout.header.cells) == reach == usual - 1:
        # Only the rows end in a separator, so a value after it has been pushed there.
        spilled = filled_rows(cells[reach])
        if len(spilled) > 10_000:
            raise InputError("The last column has no name. Add one to the header.")
        records = [grid.record(row) for row in spilled]
        grid = replace(grid.removing(spilled), misshapen=(*grid.misshapen, *records))
    last_value = max(layout.rows.values, default=reach)
    is_full = (
        sum(r.filled[-1] == reach - 1 for r in layout.rows.sample) > len(layout.rows.sample) / 2
    )

    def fits(record: Record) -> bool:
        if not record.filled:
            return True
        end = record.filled[-1]
        if end >= reach:
            return False
        if usual <= len(record.cells) <= len(layout.names):
            return True
        if len(record.cells) > usual:
            return is_full  # only separators are extra, and no blank cell has been pushed out
        # A short row may lack a trailing separator, or the labels that follow its last value.
        return end == reach - 1 or (end == last_value and look(record.cells[end]) in VALUES)

    fitting = [record for record in grid.misshapen if fits(record)]
    misshapen = tuple(record for record in grid.misshapen if not fits(record))
    return replace(grid, misshapen=misshapen).with_records(fitting)


def _skip(record: Record, layout: Layout) -> Skipped:
    reason = f"{count(len(record.cells), 'field')} instead of {len(layout.names)}"
    if len(record.cells) == len(layout.names):
        reason = "a value past the last column"
    elif len(record.cells) < len(layout.names) and set(record.looks) <= {Look.WORD, Look.BLANK}:
        reason = "a note"
    return Skipped(record.line, record.last_line, reason, shorten(" ".join(record.cells)))


def _second_table(grid: Grid, layout: Layout) -> range:
    """The rows from a new header on: one that comes after a blank line, and perhaps a title."""
    for start in grid.after_gaps()[:GAPS_EXAMINED]:
        for row in range(start, min(start + 2, len(grid) - 2)):
            record = grid.record(row)
            words = {p: record.cells[p] for p in layout.rows.values if record.looks[p] is Look.WORD}
            is_new = any(fold(word) != fold(layout.names[p]) for p, word in words.items())
            if is_new and len(set(words.values())) == len(layout.rows.values) > 1:
                return range(start, len(grid))
            if len(record.filled) > 1:
                break
    return range(0)


def _footnotes(grid: Grid, layout: Layout) -> range:
    first = max(len(grid) - FOOTNOTE_ROWS, 1)
    last_gap = grid.after_gaps().max(initial=0)
    end = len(grid)
    while end > first and layout.rows.is_footnote(grid.record(end - 1), first <= last_gap < end):
        end -= 1
    return range(end, len(grid))


def _is_blank(cells: Any) -> Any:
    return pc.or_(pc.equal(cells, ""), pc.utf8_is_space(cells))


def filled_rows(column: Any) -> Positions:
    return where(pc.invert(_is_blank(column)))


def is_empty(column: Any) -> bool:
    return not filled_rows(column[:20]).size and not filled_rows(column).size


def _rows_where(grid: Grid, tests: Mapping[int, Callable[[Any], Any]]) -> Positions:
    """The rows that pass each column's test. Only the first test sees every row."""
    (first, test), *others = tests.items()
    rows = where(test(grid.cells[first]))
    for position, test in others:
        if rows.size:
            rows = rows[where(test(grid.cells[position].take(rows)))]
    return rows
