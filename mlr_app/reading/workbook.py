"""A workbook's sheet as comma-separated text, so that one reader serves both."""

import io
import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.phrases import quote, quoted

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')
SCRIPT = Path(__file__).with_name("sheet_text.py")
BYTES_PER_CELL = 40
SECONDS_ALLOWED = 120
DAMAGED = (
    "The file cannot be opened as a workbook: it is damaged, protected by a password, or another "
    "kind of document or archive. Save the table as CSV or as a new Excel workbook."
)


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, COMPOUND_FILE))


def read_sheet(data: bytes, wanted: str | None) -> tuple[bytes, str, tuple[str, ...]]:
    """Return a sheet as text with one line for each row, its name, and all the sheets' names."""
    unpacked = _check_archive(data) if data.startswith(ZIP) else len(data)
    memory = limits.WORKBOOK_CELLS * BYTES_PER_CELL + 5 * unpacked + 100 * limits.MEGABYTE
    bounds = (limits.WORKBOOK_CELLS, limits.FILE_BYTES, memory)
    command = [sys.executable, "-P", str(SCRIPT), json.dumps(wanted), *map(str, bounds)]
    try:
        run = subprocess.run(command, input=data, capture_output=True, timeout=SECONDS_ALLOWED)
    except subprocess.TimeoutExpired:
        raise InputError("The workbook takes too long to open. Save the sheet as CSV.") from None
    if run.returncode and re.search(rb"MemoryError|memory allocation|Cell limit", run.stderr):
        raise InputError("The workbook is damaged, or too large to open. Save the sheet as CSV.")
    if run.returncode:
        raise InputError(DAMAGED)
    summary, _, text = run.stdout.partition(b"\n")
    name, sheets, cells = json.loads(summary)
    if wanted and wanted != name:
        raise InputError(f"There is no sheet {quote(wanted)}. Choose from {quoted(sheets)}.")
    _check_cells(cells)
    return text, name, tuple(sheets)


def _check_archive(data: bytes) -> int:
    """Refuse what is past the limits, from the archive alone. Return its unpacked size."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
            if unpacked > limits.UNPACKED_WORKBOOK_BYTES:
                raise InputError(
                    f"The workbook unpacks to {unpacked // limits.MEGABYTE:,} MB, and the limit is "
                    f"{limits.UNPACKED_WORKBOOK_BYTES // limits.MEGABYTE} MB. "
                    "Save the sheet as CSV."
                )
            for name in archive.namelist():
                if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                    _check_cells(_extent(archive, name))
    except InputError:
        raise
    except Exception as error:  # zipfile reports damage with many kinds of exception
        raise InputError(DAMAGED) from error
    return unpacked


def _extent(archive: zipfile.ZipFile, name: str) -> int:
    """Rows times columns, up to the farthest filled cell. The declared size may be wrong."""
    letters: set[bytes] = set()
    rows = 0
    with archive.open(name) as part:
        while block := part.read(limits.MEGABYTE):
            if found := FILLED_CELL.findall(block):
                columns, numbers = zip(*found, strict=True)
                letters.update(columns)
                rows = max(rows, *map(int, set(numbers)))
    last = max(letters, key=lambda column: (len(column), column), default=b"")
    return rows * sum((letter - ord("@")) * 26**place for place, letter in enumerate(last[::-1]))


def _check_cells(cells: int) -> None:
    if cells > limits.WORKBOOK_CELLS:
        raise InputError(
            f"A sheet spans {cells:,} cells, and the limit is {limits.WORKBOOK_CELLS:,}. "
            "Delete any stray cells far from the table, or save the sheet as CSV."
        )
