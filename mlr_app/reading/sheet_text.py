"""A script: a workbook on standard input becomes one sheet's text on standard output.

calamine lays a sheet out as one dense block and aborts the process when it cannot, which a damaged
file can cause. So it runs here, in a process of its own with a cap on memory. The first line of
the output is JSON: the sheet's name, all the sheets' names, and the sheet's number of cells.
"""

import contextlib
import csv
import io
import json
import sys
from itertools import islice
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

ENOUGH_ROWS = 5


def main(wanted: str, most_cells: int, most_bytes: int, memory: int) -> None:
    if sys.platform != "win32":
        import resource

        with contextlib.suppress(ValueError):  # a lower cap is already in force
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    book = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    sheet = _first_table(book, [wanted] if wanted in names else visible or names)
    cells = sheet.width * (sheet.end[0] + 1) if sheet.end else 0
    print(json.dumps([sheet.name, names, cells]), flush=True)
    if 0 < cells <= most_cells:
        with io.TextIOWrapper(sys.stdout.buffer, "utf-8", newline="") as output:
            writer = csv.writer(output, lineterminator="\n")
            for row in sheet.iter_rows(preserve_errors=True):
                most_bytes -= writer.writerow(map(_text, row))
                if most_bytes < 0:
                    raise MemoryError


def _first_table(book: CalamineWorkbook, names: list[str]) -> Any:
    """Pass over cover sheets and notes: they have few rows with numbers."""
    best, most = None, -1
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        rows = islice(sheet.iter_rows(), 100) if sheet.end else ()
        numeric = sum(any(_text(cell)[:1].isdigit() for cell in row[:100]) for row in rows)
        if numeric > most:
            best, most = sheet, numeric
        if most >= ENOUGH_ROWS:
            break
    return best


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, CellError):
        return cell.value
    return " ".join(str(cell).splitlines())  # so that line numbers are the sheet's row numbers


if __name__ == "__main__":
    main(json.loads(sys.argv[1]), *map(int, sys.argv[2:]))
