"""One sheet of a workbook, as cells. Its row numbers are the lines."""

import json
import re
import zipfile
from itertools import islice
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.phrases import count, listing, name_lines, quote, quoted
from mlr_app.reading.grid import HEAD_RECORDS, Grid, Record, as_text
from mlr_app.reading.receipt import Receipt
from mlr_app.reading.source import TOO_LARGE, Source, check_size, refusing_damage, run_script

BYTES_PER_CELL = 100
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
            memory = limits.WORKBOOK_CELLS * BYTES_PER_CELL + 5 * max(unpacked, source.size)
            arguments = json.dumps([wanted, limits.WORKBOOK_CELLS, memory + 100 * limits.MEGABYTE])
            summary, *columns = run_script("sheet_cells.py", source, arguments).splitlines()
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
