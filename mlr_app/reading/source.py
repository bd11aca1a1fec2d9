"""Open a file, unpack it if it is compressed, and tell its format from its first bytes."""

import gzip
import io
import re
import subprocess
import sys
import zipfile
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

import pandas as pd

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.phrases import quoted
from mlr_app.reading.names import matches
from mlr_app.reading.options import ColumnFormat, ReadOptions

SAVE_AS_TABLE = "Save the table as CSV or as an Excel workbook."
TOO_LARGE = "The table is too large to open. Delete any stray cells far from it, or save it as CSV."
NOT_TABLES = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*": "an image",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!": "a compressed archive",
    rb"\s*<(?i:!doctype|html|table|\?xml|svg)": "a web page or XML",
    rb'\s*(\[\s*)?\{\s*"|\s*\[\s*\[': "JSON",
    rb"\{\\rtf": "a rich-text document",
}
FORMATS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "workbook",
    rb"PAR1\x15": "Parquet",
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00": "Stata",
    rb"\$FL[23]": "SPSS",
    rb"": "text",
}


class ReadRequest(NamedTuple):
    """All that a caller asks of the reader."""

    data: bytes | Path | pd.DataFrame
    options: ReadOptions
    expected: Mapping[str, ColumnFormat]  # by a model that is to score the rows
    wanted: Collection[str] = ()
    progress: Callable[[float], object] | None = None

    def needed(self, header: list[str], size: int) -> list[int]:
        """The columns to read. In a small file, the others are cheap evidence about totals."""
        options = self.options
        marked = (marker.rpartition("=")[0] for marker in (*options.missing, *options.not_missing))
        named = [*self.wanted, *dict(options.kinds), *options.merge_labels, *filter(None, marked)]
        found = [matches(header, name) for name in named]
        is_partial = self.wanted and all(found) and size > limits.WHOLE_FILE_BYTES
        kept = set().union(*found) if is_partial else set(header)
        return [position for position, name in enumerate(header) if name in kept]


class Source(NamedTuple):
    file: IO[bytes]
    format: str
    size: int
    limit: int  # on its size once unpacked


@contextmanager
def opened(data: bytes | Path) -> Iterator[Source]:
    """Bytes are an upload, which has the lower limit."""
    limit = limits.LOCAL_FILE_BYTES if isinstance(data, Path) else limits.UPLOAD_BYTES
    with ExitStack() as stack:
        try:
            file: IO[bytes] = data.open("rb") if isinstance(data, Path) else io.BytesIO(data)
        except OSError as why:
            raise InputError(f"{data!s} cannot be read: {why.strerror}. Check the path.") from why
        stack.enter_context(file)
        unpacked = stack.enter_context(SpooledTemporaryFile(2 * limits.UPLOAD_BYTES))
        with refusing_damage("a workbook or an archive"):
            if stream := _packed_table(file) if file.seekable() else file:
                # Stop just past the limit. An upload stays in memory, off the server's disk.
                while unpacked.tell() <= limit and (block := stream.read(limits.MEGABYTE)):
                    unpacked.write(block)
                file = unpacked
        size = file.seek(0, io.SEEK_END)
        check_size(size, limit, "The file's content is")
        start = _first_bytes(file)
        for signature, what in NOT_TABLES.items():
            if re.match(signature, start, re.DOTALL):
                raise InputError(f"The file is {what}, not a table. {SAVE_AS_TABLE}")
        format = next(name for signature, name in FORMATS.items() if re.match(signature, start))
        yield Source(file, format, size, limit)


def check_size(size: int, limit: int, subject: str) -> None:
    if size > limit:
        raise InputError(
            f"{subject} larger than the limit of {limit // limits.MEGABYTE:,} MB. "
            "Keep only the rows and columns that you need."
        )


@contextmanager
def refusing_damage(expected: str) -> Iterator[None]:
    """Libraries report a damaged file with many kinds of exception."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(
            f"The file cannot be opened as {expected}: it is damaged, protected by a password, "
            f"or another kind of document. {SAVE_AS_TABLE}"
        ) from error


def run_script(name: str, source: Source, argument: str) -> bytes:
    """Give the file to a parser in a process of its own, whose crash leaves this one running."""
    command = [sys.executable, "-P", str(Path(__file__).with_name(name)), argument]
    source.file.seek(0)
    data, seconds = source.file.read(), limits.WORKBOOK_SECONDS
    try:
        run = subprocess.run(command, input=data, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise InputError(f"The file takes too long to open. {SAVE_AS_TABLE}") from None
    if run.returncode and re.search(rb"MemoryError|memory allocation|Cell limit", run.stderr):
        raise InputError(TOO_LARGE)
    run.check_returncode()
    return run.stdout


def _first_bytes(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(200)
    file.seek(0)
    return start


def _packed_table(file: IO[bytes]) -> Any:
    start = _first_bytes(file)
    if start.startswith(b"\x1f\x8b"):
        return gzip.open(file)
    if not start.startswith(b"PK\x03\x04"):
        return None
    archive = zipfile.ZipFile(file)
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        return None  # workbooks are zip files too
    # Folders, the hidden files that macOS adds, and a README do not count.
    names = [n for n in archive.namelist() if re.search(r"(?i)(^|/)(?!readme)[^./][^/]*$", n)]
    if len(names) != 1:
        raise InputError(f"The archive holds {quoted(names) or 'no table'}. Give one table alone.")
    return archive.open(names[0])
