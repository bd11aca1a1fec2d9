"""Delimited text: decode it, and split it into cells, a block at a time."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, islice
from typing import Any

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.csv

from mlr_app import limits
from mlr_app.errors import InputError
from mlr_app.reading.dialect import SEPARATORS, choose_dialect
from mlr_app.reading.grid import Grid, Record
from mlr_app.reading.receipt import Receipt
from mlr_app.reading.source import SAVE_AS_TABLE, ReadRequest, Source

ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "gb18030", "cp949"),
]
HEAD_CHARACTERS = 1 << 19
THREADS = min(pa.cpu_count(), 8)

csv.field_size_limit(2**31 - 1)


class OpenQuote(InputError):
    def __init__(self, line: int) -> None:
        super().__init__(f"A quotation mark on line {line} is never closed. Close it or remove it.")


class DelimitedText:
    title = "file"

    def __init__(self, source: Source, request: ReadRequest, receipt: Receipt) -> None:
        self.source, self.size, self.progress = source, source.size, request.progress
        self.encoding = receipt.given.encoding or _detect_encoding(source)
        self.top: list[str] = []
        for block in _blocks(source, self.encoding, HEAD_CHARACTERS):
            self.top += block.removesuffix("\n").split("\n")
            if len(self.top) > (receipt.given.header_line or 0) + 10:
                break
        self.dialect = choose_dialect(self.top, request.expected, receipt)
        separator = self.dialect.separator
        between = SEPARATORS.get(separator, f'"{separator}"')
        said = f"Text in {self.encoding}, separated by {between}."
        receipt.decide(said, sheet=None, encoding=self.encoding, separator=separator)

    def head(self, from_line: int) -> list[Record]:
        records = self.dialect.records(self.top, from_line)
        for first in records[:1]:  # an open quotation mark here would hide the whole table
            text = "\n".join([*self.top[first.line - 1 : first.last_line], ""])
            self._row_spans(self.dialect.normalised(text), first.line)
        return records

    def line(self, number: int) -> str:
        return self.top[number - 1]

    def split(self, first_line: int, width: int, kept: list[int]) -> tuple[Grid, list[Record], int]:
        """The `kept` columns of the rows from a line on, the ragged rows, and the last line."""
        parse = partial(self._parse, width=width, kept=list(map(str, kept)))
        blocks = _blocks(self.source, self.encoding, max(width << 13, 1 << 21), first_line - 1)
        grids: list[Grid] = []
        ragged: list[Record] = []
        line, unclosed = first_line, b""
        for data, parsed in _in_threads(parse, map(self.dialect.normalised, chain(blocks, [""]))):
            # A block that ended inside a quoted cell is read again, together with the next.
            cells, odd = parse(unclosed + data) if unclosed else parsed
            unclosed += data
            try:
                lines, last_lines, after = self._row_spans(unclosed, line, len(cells) + len(odd))
            except OpenQuote:
                if data and len(unclosed) < 8 * limits.LINE_BYTES:
                    continue
                raise
            ragged += [Record(int(lines[r]), int(last_lines[r]), odd[r]) for r in odd]
            grids.append(Grid(cells, np.delete(lines, [*odd]), np.delete(last_lines, [*odd])))
            line, unclosed = after, b""
            if self.progress:
                self.progress(self.source.file.tell() / self.size)
            if len(ragged) > limits.RAGGED_ROWS:
                raise InputError(f"Too many rows do not have {width} fields. Check the separator.")
        lines, last_lines = np.hstack([(grid.lines, grid.last_lines) for grid in grids])
        return Grid(pa.concat_tables(g.cells for g in grids), lines, last_lines), ragged, line - 1

    def _parse(self, data: bytes, width: int, kept: list[str]) -> tuple[Any, dict[int, list[str]]]:
        """The rows of the right width, and the cells of the others by their place among all."""
        odd, delimiter = {}, self.dialect.delimiter

        def set_aside(row: Any) -> str:
            odd[row.number - 1] = next(csv.reader([row.text], delimiter=delimiter))
            return "skip"

        # Arrow numbers the ragged rows only when it reads on one thread.
        reading = pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1)
        reading.column_names = list(map(str, range(width)))
        parsing = pyarrow.csv.ParseOptions(delimiter=delimiter, invalid_row_handler=set_aside)
        as_text = pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(kept, pa.string()),
            include_columns=kept,
            include_missing_columns=True,
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        )
        return pyarrow.csv.read_csv(pa.py_buffer(data or b"\n"), reading, parsing, as_text), odd

    def _row_spans(self, data: bytes, line: int, rows: int = -1) -> tuple[Any, Any, int]:
        """Each row's first and last line, in a block that starts on `line`, and the next line."""
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        firsts = line + np.flatnonzero(np.diff(ends, prepend=-1) > 1)
        if len(firsts) == rows and data[data.rfind(b"\n", 0, -1) + 1 :].count(b'"') % 2 == 0:
            return firsts, firsts, line + len(ends)
        lines = [*io.StringIO(data.decode()), "\n"]  # some quoted cell holds a line break
        reader = csv.reader(lines, delimiter=self.dialect.delimiter)
        spans, first = [], 0
        for cells in reader:
            if reader.line_num > first + 1:
                # A stray quotation mark would swallow the rows after it into one cell.
                row = re.sub('" +', '"', "".join(lines[first : reader.line_num]))
                try:
                    next(csv.reader([row], delimiter=self.dialect.delimiter, strict=True))
                except csv.Error:
                    raise OpenQuote(line + first) from None
            spans += [(first, reader.line_num - 1)] if cells else []
            first = reader.line_num
        firsts, lasts = line + np.array(spans, np.intp).reshape(-1, 2).T
        return firsts, lasts, line + len(ends)


def _in_threads(work: Callable[[bytes], Any], blocks: Iterator[bytes]) -> Iterator[Any]:
    """Each block with its result. Unlike `Executor.map`, this reads only a few blocks ahead."""
    with ThreadPoolExecutor(THREADS) as pool:
        started = ((block, pool.submit(work, block)) for block in blocks)
        ahead = deque(islice(started, THREADS + 1))
        while ahead:
            block, future = ahead.popleft()
            ahead.extend(islice(started, 1))
            yield block, future.result()


def _detect_encoding(source: Source) -> str:
    data, most = source.file.read(limits.ENCODING_BYTES + 1), limits.ENCODING_BYTES
    found = chardet.detect(data, max_bytes=most, include_encodings=ENCODINGS, compat_names=False)
    if found["encoding"] is None:
        raise InputError(f"The file holds binary data, not text. {SAVE_AS_TABLE}")
    return found["encoding"].replace("ascii", "utf-8")


def _blocks(source: Source, encoding: str, size: int, skip: int = 0) -> Iterator[str]:
    """Whole lines, after the first `skip`, with every kind of line end made a line feed."""
    source.file.seek(0)
    text = io.TextIOWrapper(source.file, encoding)
    try:
        deque(islice(text, skip), maxlen=0)
        while block := text.read(size):
            rest = "" if block.endswith("\n") else text.readline(limits.LINE_BYTES)
            if len(rest) == limits.LINE_BYTES:
                raise InputError("The file has a line of several megabytes. Give each row a line.")
            block = (block + rest).removeprefix("\ufeff")
            yield block if block.endswith("\n") else block + "\n"
    except UnicodeError:
        raise InputError(
            f"Part of the file is not {encoding} text. "
            "Choose another encoding, or save the file as CSV in UTF-8."
        ) from None
    finally:
        if not source.file.closed:
            text.detach()
