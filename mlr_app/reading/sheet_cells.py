"""A script: a workbook on standard input becomes one sheet's cells, as JSON, on standard output.

calamine lays a sheet out as one dense block and aborts the process when it cannot, which a damaged
file can cause. So it runs here, in a process of its own with a cap on memory.
"""

import contextlib
import datetime
import io
import json
import sys
from itertools import islice
from typing import Any

import python_calamine as calamine

ENOUGH_ROWS = 5


def main(wanted: str, most_cells: int, memory: int) -> None:
    """Print a line about the sheet, then one for each column: its numbers and its text."""
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(ValueError):  # a lower cap is already in force
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    sheets = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    visible = [each.name for each in sheets if each.visible == calamine.SheetVisibleEnum.Visible]
    sheet = _first_table(book, [wanted] if wanted in names else visible or names)
    cells = (sheet.end[1] + 1) * (sheet.end[0] + 1) if sheet.end else 0
    print(json.dumps([sheet.name, names, cells]))
    if not 0 < cells <= most_cells:
        return
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    with contextlib.suppress(calamine.MergedCellsNotSupported):
        # A label merged down a column belongs to each of its rows. A number is counted once.
        for (top, left), (bottom, _) in sheet.merged_cell_ranges:
            for row in rows[top + 1 : bottom + 1]:
                if left < len(row) and not isinstance(rows[top][left], int | float):
                    row[left] = rows[top][left]
    for column in zip(*rows, strict=True):
        has_times = any(isinstance(cell, datetime.timedelta | datetime.time) for cell in column)
        numbers = [_number(cell) for cell in column]
        texts = [_text(c) if n is None else None for c, n in zip(column, numbers, strict=True)]
        print(json.dumps([numbers, texts, has_times]))


def _first_table(book: calamine.CalamineWorkbook, names: list[str]) -> Any:
    """Pass over cover sheets and notes: they have few rows with numbers."""
    best, most = None, -1
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        rows = islice(sheet.iter_rows(), 100) if sheet.end else ()
        numeric = sum(any(str(cell)[:1].isdigit() for cell in row[:100]) for row in rows)
        if numeric > most:
            best, most = sheet, numeric
        if most >= ENOUGH_ROWS:
            break
    return best


def _number(cell: object) -> float | None:
    if isinstance(cell, datetime.time):  # a duration under a day may be stored as one
        cell = datetime.datetime.combine(datetime.date.min, cell) - datetime.datetime.min
    if isinstance(cell, datetime.timedelta):
        return cell.total_seconds()
    return float(cell) if isinstance(cell, int | float) and not isinstance(cell, bool) else None


def _text(cell: object) -> str | None:
    text = cell.value if isinstance(cell, calamine.CellError) else str(cell)
    return " ".join(text.splitlines()) or None


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
