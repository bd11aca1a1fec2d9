"""Sheets of a workbook as comma-separated text, so that one reader serves both."""

import csv
import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.reading.receipt import name_some, quote

ZIP, COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(data: bytes) -> bool:
    return data.startswith((ZIP, COMPOUND_FILE))


def read_sheet(data: bytes, wanted: str | None) -> tuple[bytes, str, tuple[str, ...]]:
    """Return a sheet as text with one line for each row, its name, and all the sheets' names."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    with _refusing_damage():
        if data.startswith(ZIP):
            _check_archive(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [s.name for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if wanted and wanted not in sheets:
            listed = name_some([quote(name) for name in sheets[:12]], len(sheets))
            raise InputError(f"There is no sheet {quote(wanted)}. The workbook has {listed}.")
        name = wanted or sheets[0]
        rows: Any = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
    text = io.StringIO()
    csv.writer(text, lineterminator="\r").writerows(rows)
    return text.getvalue().encode(), name, tuple(sheets)


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_WORKBOOK_BYTES:
            raise InputError("The workbook is too large. Save the sheet as CSV.")


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError("The workbook cannot be opened. Save the sheet as CSV.") from error
