"""One sheet of a workbook, as cells. Its row numbers are the lines."""

import json
import re
import subprocess
import sys
import zipfile
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.phrases import count, listing, name_lines, quote, quoted
from mlr_app.reading.grid import HEAD_RECORDS, Grid, Record, as_text
from mlr_app.reading.receipt import Receipt
from mlr_app.reading.source import Source, check_size, refusing_damage

SCRIPT = Path(__file__).with_name("sheet_cells.py")
BYTES_PER_CELL = 100
TOO_LARGE = "The sheet is too large to open. Delete any stray cells far from the table, or use CSV."
HIDDEN_ROW = re.compile(rb'<row (?=[^>]*hidden="(?:1|true)")[^>]*\br="(\d+)"')
EMPTY_FORMULA = re.compile(  # one whose result is text may rightly be empty
    rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)


class Sheet:
    def __init__(self, source: Source, receipt: Receipt) -> None:
        wanted, self.size = receipt.given.sheet, source.size
        with refusing_damage("a workbook"):
            archive = zipfile.ZipFile(source.file) if zipfile.is_zipfile(source.file) else None
            unpacked = sum(part.file_size for part in archive.infolist()) if archive else 0
            check_size(unpacked, limits.UNPACKED_WORKBOOK_BYTES, "Unpacked, the workbook is")
            summary, *columns = _run_script(source, wanted, max(unpacked, source.size))
            name, sheets, cells = json.loads(summary)
            if archive and "xl/workbook.xml" in archive.namelist():
                _note_unseen(_sheet_xml(archive, name), receipt)
        if wanted and wanted != name:
            raise InputError(f"There is no sheet {quote(wanted)}. Choose from {quoted(sheets)}.")
        if cells > limits.WORKBOOK_CELLS:
            raise InputError(f"{TOO_LARGE} It spans {cells:,} cells.")
        self.title, receipt.sheets = f"sheet {quote(name)}", tuple(sheets)
        said = f"The {self.title} of a workbook with {count(len(sheets), 'sheet')}."
        receipt.decide(said, sheet=name, encoding=None, separator=None)
        if len(sheets) > 1 and not wanted:
            receipt.note(f"Read the {self.title}, one of {len(sheets)}.")
        stored, texts = {}, {}
        for position, (numbers, words, has_times) in enumerate(map(json.loads, columns)):
            values = stored[str(position)] = pa.array(numbers, pa.float64())
            texts[str(position)] = pc.coalesce(pa.array(words, pa.string()), as_text(values))
            if has_times:
                receipt.note(f"The times in the sheet's column {position + 1} are read as seconds.")
        lines = np.arange(1, cells // max(len(columns), 1) + 1)
        self.grid, self.width = Grid(pa.table(texts), lines, lines, pa.table(stored)), len(texts)

    def head(self, from_line: int) -> list[Record]:
        rows = (self.grid.record(row, self.width) for row in range(from_line - 1, len(self.grid)))
        return list(islice((record for record in rows if record.filled), HEAD_RECORDS))

    def line(self, number: int) -> str:
        return " ".join(self.grid.record(number - 1, self.width).cells)

    def split(self, first_line: int, width: int, kept: list[int]) -> tuple[Grid, list[Record], int]:
        """As for text. A sheet has no ragged rows, and all its columns are kept."""
        return self.grid.without(np.arange(first_line - 1)), [], len(self.grid)


def _run_script(source: Source, wanted: str | None, size: int) -> list[bytes]:
    memory = limits.WORKBOOK_CELLS * BYTES_PER_CELL + 5 * size + 100 * limits.MEGABYTE
    arguments = json.dumps([wanted, limits.WORKBOOK_CELLS, memory])
    command = [sys.executable, "-P", str(SCRIPT), arguments]
    source.file.seek(0)
    data, seconds = source.file.read(), limits.WORKBOOK_SECONDS
    try:
        run = subprocess.run(command, input=data, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise InputError("The workbook takes too long to open. Save the sheet as CSV.") from None
    if run.returncode and re.search(rb"MemoryError|memory allocation|Cell limit", run.stderr):
        raise InputError(TOO_LARGE)
    run.check_returncode()
    return run.stdout.splitlines()


def _sheet_xml(archive: zipfile.ZipFile, name: str) -> bytes:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return archive.read(target[1:] if target.startswith("/") else f"xl/{target}")


def _note_unseen(xml: bytes, receipt: Receipt) -> None:
    """Where what is read differs from what the spreadsheet shows."""
    if hidden := [int(row) for row in HIDDEN_ROW.findall(xml)]:
        receipt.note(f"Hidden or filtered rows are read too: {name_lines(hidden)}.")
    if cells := [cell.decode() for cell in EMPTY_FORMULA.findall(xml)]:
        receipt.note(
            f"The formulas in {listing(cells, 3)} have no stored value, so they are gaps. "
            "Open the workbook in a spreadsheet, and save it, to compute them."
        )
